package daemon

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"path/filepath"
	"sync"

	"github.com/cohelm/cohelm/internal/access"
	"github.com/cohelm/cohelm/internal/browser"
	"github.com/cohelm/cohelm/internal/capability"
	"github.com/cohelm/cohelm/internal/config"
	"github.com/cohelm/cohelm/internal/mcpserver"
)

// isolatedName is that of an isolated server's client, and of its first workspace.
const isolatedName = "isolated"

// IsolatedOptions configure an isolated server.
type IsolatedOptions struct {
	Version   string
	Config    config.Config
	Policy    access.Policy
	Sites     access.Sites
	OutputDir string
	// Folders are granted, each as --allow-folder words it. None reaches Home, where the shared daemon keeps its state.
	Folders []string
	Home    string
}

// Isolated is a self-contained server for one client, with its store in memory and a throw-away profile.
type Isolated struct {
	capability.Session
	core    *core
	version string
}

// NewIsolated wires a server. It starts nothing until a call needs the browser.
func NewIsolated(o IsolatedOptions) (*Isolated, error) {
	c, err := assemble(wiring{version: o.Version, config: o.Config, sites: &o.Sites, barred: o.Home, outputDir: func(workspace string) string {
		if workspace == isolatedName {
			return o.OutputDir
		}
		return filepath.Join(o.OutputDir, workspace)
	}})
	if err != nil {
		return nil, err
	}
	broker, token := c.registry.Broker, access.NewToken()
	err = broker.Pair(isolatedName, o.Policy, token)
	w, unmade := broker.CreateWorkspace(isolatedName, "", access.Persistent)
	if err = errors.Join(err, unmade, broker.SetHome(isolatedName, w.ID)); err != nil {
		return nil, errors.Join(err, c.close())
	}
	_, grant, err := c.files.Offer(isolatedName, o.Folders)
	if err == nil {
		err = grant()
	}
	if err != nil {
		return nil, errors.Join(err, c.close())
	}
	addConsole(c, w, o)
	id, _ := broker.Authenticate(token)
	return &Isolated{Session: capability.Session{Registry: c.registry, Caller: capability.Caller{Identity: id}}, core: c, version: o.Version}, nil
}

// addConsole declares what the console tab needs, and only a daemon would otherwise have.
func addConsole(c *core, home access.Workspace, o IsolatedOptions) {
	addStatus(c.registry, Options{Version: o.Version, Config: o.Config}, "")
	capability.Add(c.registry, capability.Spec{Path: "session.close", For: capability.Person, Effect: capability.Acts, Summary: "Close the browser, and delete its profile."},
		func(ctx context.Context, _ *capability.Call, _ struct{}) (capability.Reply, error) {
			return capability.Reply{Head: "session ended"}, c.browser.Dismiss(ctx, home)
		})
}

// Companion says why the companion extension does not run in the browser that a call has started.
func (d *Isolated) Companion(ctx context.Context) error {
	w, err := d.Registry.Broker.Home(isolatedName)
	if err != nil {
		return err
	}
	return d.core.browser.Companion(ctx, w.ID)
}

// Serve speaks MCP until the host leaves or ctx ends, and then closes the
// server. Meanwhile it clears the profiles of killed runs.
func (d *Isolated) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	var sweeping sync.WaitGroup
	defer sweeping.Wait()
	sweeping.Go(func() {
		if err := browser.Sweep(); err != nil {
			slog.Warn("clearing old profiles", "error", err)
		}
	})
	server := mcpserver.New(ctx, mcpserver.Options{Version: d.version, Elicit: true, Open: func(string) mcpserver.Door { return d.Session }})
	server.Open("")
	return errors.Join(server.Serve(in, out), d.Close())
}

// Close stops the browser and removes its profile.
func (d *Isolated) Close() error { return d.core.close() }
