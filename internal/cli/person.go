package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/cohelm/cohelm/internal/capability"
	"github.com/cohelm/cohelm/internal/config"
	"github.com/cohelm/cohelm/internal/home"
	"github.com/cohelm/cohelm/internal/remote"
)

func homeDir() (home.Dir, error) {
	dir, err := config.Home()
	return home.Dir(dir), err
}

// A request is one call as the person.
type request struct {
	path string
	args any
	// passive keeps it from starting a daemon, because it asks about the daemon.
	passive bool
}

type fields = map[string]any

// A refusal is a capability's error, worded for a terminal.
type refusal struct{ cause *capability.Error }

func (r refusal) Error() string {
	return capability.Lines(r.cause.Message, capability.Visible(r.cause.Quoted), "next: "+r.cause.Next)
}
func (r refusal) Unwrap() error { return r.cause }

// send makes the request, and decodes the data of its answer into data, which is a pointer or nil.
func (r request) send(ctx context.Context, data any) (text string, err error) {
	dir, err := homeDir()
	if err != nil {
		return "", err
	}
	args, err := json.Marshal(r.args)
	if err != nil {
		return "", err
	}
	var asked atomic.Bool
	ctx = remote.OnWaiting(ctx, func() {
		asked.Store(true)
		fmt.Fprintln(os.Stderr, "waiting for you to confirm this in the Desk")
	})
	person := remote.New(dir, "")
	defer person.Close()
	result, err := person.Call(ctx, r.path, args, data)
	if errors.Is(err, remote.ErrNotRunning) && !r.passive {
		if err = person.Start(ctx); err == nil {
			result, err = person.Call(ctx, r.path, args, data)
		}
	}
	switch {
	case errors.Is(err, remote.ErrNotRunning):
		return "", notRunning{}
	case err != nil && ctx.Err() != nil && asked.Load():
		return "", errWithdrawn
	case err != nil && ctx.Err() != nil:
		return "", errInterrupted
	case err != nil:
		return "", refusal{capability.AsError(err)}
	case result.Error != nil:
		return "", refusal{result.Error}
	}
	return result.Text, nil
}

var (
	errWithdrawn   = errors.New("interrupted: the question is withdrawn, and nothing was done unless you had already allowed it")
	errInterrupted = errors.New("interrupted before the daemon answered\nnext: cohelm log shows whether anything was done")
)

type notRunning struct{}

func (notRunning) Error() string {
	return "the daemon is not running\nnext: start it with cohelm, or in the foreground with cohelm serve"
}

// tell makes the request, and prints its answer.
func (r request) tell(cmd *cobra.Command) error {
	text, err := r.send(cmd.Context(), nil)
	if err == nil {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), text)
	}
	return err
}

// command makes a command of one request. use names its arguments, all of which it needs.
func command(use, short string, build func(args []string) request) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: exactly(use),
		RunE: func(cmd *cobra.Command, args []string) error { return build(args).tell(cmd) },
	}
}

func exactly(use string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != len(strings.Fields(use))-1 {
			return fmt.Errorf("usage: %s\nsee %s --help", cmd.UseLine(), cmd.CommandPath())
		}
		return nil
	}
}

// A table says how a list is printed.
type table[T any] struct {
	path, heads, empty string
	row                func(T) []any
}

// listCommand makes a command that prints a list, also under the name list, with the commands that edit it below.
func listCommand[T any](use, short string, t table[T], edits ...*cobra.Command) *cobra.Command {
	list := func(use string) *cobra.Command {
		var asJSON bool
		cmd := &cobra.Command{
			Use: use, Short: short, Args: cobra.NoArgs,
			RunE: func(cmd *cobra.Command, _ []string) error {
				var items []T
				if _, err := (request{path: t.path}).send(cmd.Context(), &items); err != nil {
					return err
				}
				if asJSON {
					return printJSON(cmd.OutOrStdout(), items)
				}
				return t.print(cmd.OutOrStdout(), items)
			},
		}
		cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
		return cmd
	}
	cmd := list(use)
	cmd.AddCommand(append(edits, list("list"))...)
	return cmd
}

func (t table[T]) print(out io.Writer, items []T) error {
	if len(items) == 0 {
		_, err := fmt.Fprintln(out, t.empty)
		return err
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, strings.ReplaceAll(t.heads, " ", "\t"))
	for _, item := range items {
		var cells []string
		for _, value := range t.row(item) {
			cells = append(cells, plain(fmt.Sprint(value)))
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	return w.Flush()
}

// plain keeps what an agent or a page wrote on one line, and from steering the terminal.
func plain(text string) string { return strings.Join(strings.Fields(capability.Visible(text)), " ") }

func printJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
