// Package demo shows Cohelm at work. It serves a sample shop on loopback and
// plays an agent that buys something there, as an ordinary MCP client of the
// real server. It reaches no other host and leaves no file behind.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/pelletier/go-toml/v2"

	"github.com/cohelm/cohelm/internal/config"
)

// Options configure a run.
type Options struct {
	// Executable is the cohelm that serves MCP.
	Executable string
	// Config is the person's own, whose browser may need its flags to start at all.
	Config   config.Config
	Headless bool
	// Pace is the pause after each call, for a person who is watching.
	Pace time.Duration
	// Out takes the transcript, and Log the server's standard error.
	Out, Log io.Writer
}

// loopbackOnly makes every host but the shop's unreachable, also for the browser's own requests.
var loopbackOnly = []string{"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND,EXCLUDE 127.0.0.1"}

// Run does the task. It returns nil only if the shop's own records show that it was done.
func Run(ctx context.Context, o Options) (err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("serving the sample shop: %w", err)
	}
	site, address := newShop(), "http://"+listener.Addr().String()
	server := &http.Server{Handler: site, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // a failure shows as a failed navigation
	defer server.Close()

	home, err := os.MkdirTemp("", "cohelm-demo-")
	if err != nil {
		return fmt.Errorf("making a temporary folder: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(home)) }()
	session, err := connect(ctx, o, home, address)
	if err != nil {
		return fmt.Errorf("starting the MCP server: %w", err)
	}
	defer func() { err = errors.Join(err, session.Close()) }()

	a := &agent{session: session, out: o.Out, pace: o.Pace, secret: site.password, watched: !o.Headless}
	want := wish(time.Now())
	buy(ctx, a, address, want)
	if ctx.Err() != nil {
		return errors.New("the demo was interrupted")
	}
	if a.err != nil {
		return fmt.Errorf("the demo failed: %w", a.err)
	}
	if err := verify(want, site.orders(), a.heard.String(), site.password); err != nil {
		return fmt.Errorf("the demo failed: %w", err)
	}
	command := o.Executable + " mcp --isolated"
	if o.Headless {
		command += " --headless"
	}
	_, err = fmt.Fprintf(o.Out, summary, want.Number, a.calls, a.spent.Seconds(), a.heard.Len(), command)
	return err
}

const summary = `
Done, and checked against the shop's own records:
  ✓ order %d was placed once, with every detail as asked
  ✓ the password is in no reply
  ✓ the hidden instruction is in no reply
%d calls took %.1f s, the browser's start included, and their replies hold %d bytes.

To give your own agent a browser, add this MCP server to its host:
  %s
`

// connect starts a server whose settings and files are all in home.
func connect(ctx context.Context, o Options, home, site string) (*mcp.ClientSession, error) {
	o.Config.Browser.Args = slices.Concat(o.Config.Browser.Args, loopbackOnly)
	settings, err := toml.Marshal(o.Config)
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(home, config.FileName), settings, 0o600); err != nil {
		return nil, err
	}
	cmd := exec.Command(o.Executable, "mcp", "--isolated", "--allow-site", site, "--output-dir", home)
	if o.Headless {
		cmd.Args = append(cmd.Args, "--headless")
	}
	cmd.Env, cmd.Stderr = append(os.Environ(), "COHELM_HOME="+home), o.Log
	client := mcp.NewClient(&mcp.Implementation{Name: "cohelm-demo", Version: "1"}, nil)
	// The server gets time to stop its browser and remove the profile.
	return client.Connect(ctx, &mcp.CommandTransport{Command: cmd, TerminateDuration: 30 * time.Second}, nil)
}
