package home

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const launchLimit = 10 * time.Second

// Launch returns once a daemon listens, and if need be starts one by running
// executable, detached from the caller. It waits for a daemon that is starting or
// stopping, and any number of processes may call it at once. If the daemon cannot
// start, the error is what it wrote to stderr. Launch gives up after ten seconds,
// and leaves a daemon that is merely slow running.
func (d Dir) Launch(ctx context.Context, executable string, args ...string) error {
	return (&launcher{home: d, executable: executable, args: args}).launch(ctx)
}

// LaunchAndHear is Launch for a daemon that writes one line to its standard output once
// it listens. It returns that line, or "" if the daemon is not one that this call started.
func (d Dir) LaunchAndHear(ctx context.Context, executable string, args ...string) (string, error) {
	heard, stdout, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer heard.Close()
	err = (&launcher{home: d, executable: executable, args: args, stdout: stdout}).launch(ctx)
	if err = errors.Join(err, stdout.Close()); err != nil {
		return "", err
	}
	defer context.AfterFunc(ctx, func() { _ = heard.Close() })()
	line, _ := bufio.NewReader(heard).ReadString('\n') // it ends at once unless a child holds the other end
	return strings.TrimSpace(line), ctx.Err()
}

func (l *launcher) launch(ctx context.Context) error {
	d := l.home
	if err := d.prepare(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, launchLimit,
		fmt.Errorf("the daemon did not answer within %v; see the logs in %s", launchLimit, d.path("logs")))
	defer cancel()

	l.turn = flock.New(filepath.Join(d.runDir(), "launch.lock"))
	defer l.turn.Close()
	for {
		conn, err := d.Dial(ctx)
		switch {
		case err == nil:
			return conn.Close()
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case !errors.Is(err, ErrNotRunning):
			return err
		}
		if err := l.advance(); err != nil {
			return err
		}
		time.Sleep(pollInterval)
	}
}

// A launcher is the state of one call of Launch.
type launcher struct {
	home       Dir
	executable string
	args       []string
	stdout     io.Writer // a file, or nil for the null device
	// turn lets one launcher at a time start a child, so that children do not fail
	// for having met each other, and what is new on stderr is this one's.
	turn  *flock.Flock
	child *child
}

// advance does what can be done now about nobody listening. It does not wait.
func (l *launcher) advance() error {
	mine, err := l.turn.TryLock()
	if err != nil {
		return fmt.Errorf("start the daemon: %w", err)
	}
	if !mine || l.child != nil && !l.child.hasExited() {
		return nil
	}
	running, err := l.home.HasDaemon()
	switch {
	case err != nil:
		return err
	case running:
		l.child = nil // if there was one, it lost to a daemon that was started by hand
		return nil
	case l.child != nil:
		return l.child.failure()
	}
	if l.child, err = l.home.spawn(l.executable, l.args, l.stdout); err != nil {
		return fmt.Errorf("start the daemon: %w", err)
	}
	return nil
}
