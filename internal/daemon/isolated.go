// Package daemon is the only place where Cohelm's parts are wired together.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cohelm/cohelm/internal/access"
	"github.com/cohelm/cohelm/internal/browser"
	"github.com/cohelm/cohelm/internal/capability"
	"github.com/cohelm/cohelm/internal/config"
	"github.com/cohelm/cohelm/internal/control"
	"github.com/cohelm/cohelm/internal/mcpserver"
)

// Options configure an isolated server.
type Options struct {
	Version   string
	Config    config.Config
	Policy    access.Policy
	Headless  bool
	OutputDir string
}

// Isolated is a self-contained server for one client, with all its state in
// memory and a throw-away profile.
type Isolated struct {
	Registry *capability.Registry
	Client   *access.Client

	options Options
	board   *control.Board
	browser *browser.Service
}

// NewIsolated wires a server. It starts nothing until a call needs the browser.
func NewIsolated(options Options) *Isolated {
	board := control.NewBoard(options.Config.Limits.WorkersPerClient)
	d := &Isolated{
		Registry: capability.NewRegistry(board),
		Client:   &access.Client{Name: "isolated", Policy: options.Policy},
		options:  options,
		board:    board,
		browser: browser.New(board, browser.Options{
			Headless: options.Headless, Args: options.Config.Browser.Args, Policy: options.Policy,
			OutputDir: options.OutputDir, MaxTabs: options.Config.Limits.Tabs,
		}),
	}
	d.browser.Register(d.Registry)
	d.addSession()
	return d
}

// Serve speaks MCP on a transport until the host leaves or ctx ends, and then
// closes the server. Meanwhile it clears the profiles of killed runs.
func (d *Isolated) Serve(ctx context.Context, transport mcp.Transport) error {
	var sweeping sync.WaitGroup
	defer sweeping.Wait()
	sweeping.Go(func() {
		if err := browser.Sweep(); err != nil {
			slog.Warn("clearing old profiles", "error", err)
		}
	})
	// Closing the browser ends the calls under way, for which the MCP server would wait.
	stop := context.AfterFunc(ctx, func() { _ = d.Close() }) // the Close below reports
	defer stop()
	err := mcpserver.New(d.Registry, d.Client, d.options.Version).Run(ctx, transport)
	if ctx.Err() != nil {
		err = nil
	}
	return errors.Join(err, d.Close())
}

// Close stops the browser and removes its profile.
func (d *Isolated) Close() error { return d.browser.Close() }

func (d *Isolated) addSession() {
	capability.Add(d.Registry, capability.Spec{
		Path: "session.status", Needs: access.Read,
		Summary: "Show the session's browser, tabs, workers, policy, allowed sites and output folder.",
	}, func(context.Context, *capability.Call, struct{}) (capability.Reply, error) {
		return capability.Reply{Head: d.status()}, nil
	})
	capability.Add(d.Registry, capability.Spec{
		Path: "session.end", Needs: access.Interact, Effect: capability.Acts,
		Summary: "Close the browser with every worker's tabs, and delete its profile: cookies, storage and history.",
		Details: "Saved files stay. The next navigation starts a new session.",
	}, func(ctx context.Context, _ *capability.Call, _ struct{}) (capability.Reply, error) {
		if err := d.browser.End(ctx); err != nil {
			return capability.Reply{}, err
		}
		return capability.Reply{Head: "session ended: the browser is closed and its profile deleted"}, nil
	})
}

func (d *Isolated) status() string {
	status, policy := d.browser.Status(), d.options.Policy
	state := "not started"
	if status.Browser != "" {
		state = status.Browser + ", running"
	}
	if d.options.Headless {
		state += ", headless"
	}
	workers := []string{}
	for _, w := range d.board.Active(d.Client.Name) {
		workers = append(workers, fmt.Sprintf("%q", w.Name))
	}
	preset := policy.Preset
	if policy.StrictEvidence {
		preset += ", strict_evidence"
	}
	return capability.Lines(
		"isolated session, workspace "+browser.Workspace+", cohelm "+d.options.Version,
		"browser: "+state,
		fmt.Sprintf("tabs: %d of %d", status.Tabs, d.options.Config.Limits.Tabs),
		strings.TrimSpace(fmt.Sprintf("workers: %d of %d %s", len(workers), d.board.Limit(), strings.Join(workers, " "))),
		"preset: "+preset,
		"sites: "+policy.Sites.String(),
		"output folder: "+d.options.OutputDir,
	)
}
