package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A desk is a running daemon, in a new home, and the MCP servers that were started beside it.
type desk struct {
	lab      *lab
	env      []string
	daemon   *exec.Cmd
	stop     context.CancelFunc
	sessions []*session
	// screen has the display and its window manager, and browser is the person's own. Either may be missing.
	screen  []*exec.Cmd
	browser *pipe
}

// A door runs one of Cohelm's tools and returns the text of the reply.
type door func(ctx context.Context, tool string, arguments args) (string, error)

// atDesk starts a headless daemon and does the work. Nothing outlives it.
func (t trial) atDesk(ctx context.Context, work func(*desk) (figures, error), flags ...string) (figures, error) {
	return t.withDaemon(ctx, false, work, flags...)
}

func (t trial) withDaemon(ctx context.Context, windows bool, work func(*desk) (figures, error), flags ...string) (_ figures, err error) {
	home, err := os.MkdirTemp(t.lab.scratch, "desk")
	if err != nil {
		return nil, err
	}
	d := &desk{lab: t.lab, env: cohelmEnv(t.lab, home)}
	life, stop := context.WithCancel(ctx)
	d.stop = stop
	defer func() { err = errors.Join(err, d.close()) }()
	if windows {
		if err := d.startScreen(ctx); err != nil {
			return nil, err
		}
	}
	if d.daemon, err = d.command(life, append([]string{"serve", fmt.Sprint("--headless=", !windows), "--trust-cli"}, flags...)...); err != nil {
		return nil, err
	}
	if err := d.serve(); err != nil {
		return nil, err
	}
	return work(d)
}

func (d *desk) launch(words ...string) launch {
	return launch{argv: append([]string{d.lab.cohelm}, words...), env: d.env}
}

func (d *desk) command(ctx context.Context, words ...string) (*exec.Cmd, error) {
	return d.lab.command(ctx, cohelm, d.launch(words...))
}

// serve starts the daemon, and waits until it is ready.
func (d *desk) serve() error {
	d.daemon.Cancel = func() error { return d.daemon.Process.Signal(os.Interrupt) }
	d.daemon.WaitDelay = exitTimeout
	d.daemon.Stderr = os.Stderr
	stdout, err := d.daemon.StdoutPipe()
	if err != nil {
		return err
	}
	if err := d.daemon.Start(); err != nil {
		return err
	}
	defer time.AfterFunc(callTimeout, d.stop).Stop()
	if line, _ := bufio.NewReader(stdout).ReadString('\n'); !strings.Contains(line, "is ready") {
		return fmt.Errorf("the daemon did not start; it printed %q", line)
	}
	return nil
}

// close ends the servers before the daemon, which they would start again. How they exit is not measured.
func (d *desk) close() (err error) {
	for _, s := range d.sessions {
		_ = s.client.Close()
	}
	if d.stop(); d.daemon != nil {
		_ = d.daemon.Wait()
	}
	if d.browser != nil {
		err = d.browser.quit()
	}
	for _, cmd := range slices.Backward(d.screen) {
		_ = cmd.Process.Signal(syscall.SIGTERM) // so that the display removes its socket
		_ = cmd.Wait()
	}
	return errors.Join(err, endDescendants())
}

// run runs a command to its end, and returns what it printed.
func (d *desk) run(ctx context.Context, words ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	cmd, err := d.command(ctx, words...)
	if err != nil {
		return "", err
	}
	out, err := cmd.CombinedOutput()
	if d.lab.verbose {
		log.Printf("> cohelm %s\n%s", strings.Join(words, " "), out)
	}
	if err != nil {
		return "", fmt.Errorf("cohelm %s: %w: %s", words[0], err, out)
	}
	return string(out), nil
}

func (d *desk) pair(ctx context.Context, client string) error {
	_, err := d.run(ctx, "pair", client, "--preset", "browse")
	return err
}

// mcp starts cohelm mcp with these flags. The name is that of its folder.
func (d *desk) mcp(ctx context.Context, name string, flags ...string) (door, error) {
	s, err := connect(ctx, d.lab, contestant{name: name, launch: func(*lab) (launch, error) {
		return d.launch(append([]string{"mcp", "--headless"}, flags...)...), nil
	}})
	if err != nil {
		return nil, err
	}
	d.sessions = append(d.sessions, s)
	return s.text, nil
}

// isolated starts a server that does not use the daemon.
func (d *desk) isolated(ctx context.Context, name string) (door, error) {
	return d.mcp(ctx, name, "--isolated")
}

// client pairs a client, and starts its server.
func (d *desk) client(ctx context.Context, name string) (door, error) {
	if err := d.pair(ctx, name); err != nil {
		return nil, err
	}
	return d.mcp(ctx, name, "--client", name)
}

// commandLine pairs a client whose every call is a new process.
func (d *desk) commandLine(ctx context.Context, name string) (door, error) {
	return func(ctx context.Context, tool string, arguments args) (string, error) {
		words := []string{"call", "--client", name, strings.Replace(tool, "_", ".", 1)}
		for key, value := range arguments {
			words = append(words, fmt.Sprintf("%s=%v", key, value))
		}
		return d.run(ctx, words...)
	}, d.pair(ctx, name)
}
