package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/cohelm/cohelm/internal/browser/chromium"
	"github.com/cohelm/cohelm/internal/deskserver"
	"github.com/cohelm/cohelm/internal/remote"
)

func deskCommand() *cobra.Command {
	var link bool
	cmd := &cobra.Command{
		Use: "desk", Short: "Open the Desk, where you watch agents and answer them", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case link:
				return request{path: "desk.link"}.tell(cmd)
			case !chromium.HasDisplay():
				return offerLink(cmd)
			}
			return request{path: "desk.show"}.tell(cmd)
		},
	}
	cmd.Flags().BoolVar(&link, "print", false, "print a one-time link for another browser")
	return cmd
}

// begin is cohelm with no arguments.
func begin(cmd *cobra.Command, _ []string) error {
	if !chromium.HasDisplay() {
		return offerLink(cmd)
	}
	if err := (request{path: "desk.show"}).tell(cmd); err != nil {
		return err
	}
	if _, err := (request{path: "tab.open"}).send(cmd.Context(), nil); err != nil {
		return err
	}
	_, err := request{path: "desk.show"}.send(cmd.Context(), nil) // that tab's window has come over it
	return err
}

// offerLink prints the link that a daemon gives to whoever starts it. One that runs already must be asked, which widens.
func offerLink(cmd *cobra.Command) error {
	dir, err := homeDir()
	if err != nil {
		return err
	}
	link, err := remote.StartForLink(cmd.Context(), dir)
	if err == nil && link == "" {
		link, err = request{path: "desk.link"}.send(cmd.Context(), nil)
	}
	if err == nil {
		printLink(cmd.OutOrStdout(), link)
	}
	return err
}

func printLink(out io.Writer, link string) {
	fmt.Fprintf(out, "there is no display; this link opens the Desk, once, within %.0f minutes:\n%s\n", deskserver.LinkLife.Minutes(), link)
}
