package chromium

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"
)

const (
	// exitGrace is how long a browser gets to exit by itself once its pipe has
	// closed. It usually needs a tenth of this.
	exitGrace = 3 * time.Second
	// killTimeout bounds the wait for processes that have been killed.
	killTimeout = 5 * time.Second
)

// Options say which browser to start, and how.
type Options struct {
	Executable string // as from [Find]
	ProfileDir string // Chromium's user data folder; one browser at a time
	Headless   bool
	// App, if set, is a page to start with, in a window that has no tabs or address bar.
	App string
	// Args are further flags. They override Cohelm's own, but lists of features
	// are merged.
	Args []string
}

// A Process is a running browser, with all that it started. Reading and writing
// use its debugging pipe; one goroutine may do each at a time.
type Process struct {
	cmd      *exec.Cmd
	group    *group
	commands *os.File // our end of the pipe that the browser reads
	replies  *os.File // our end of the pipe that the browser writes
	stderr   tail

	done     chan struct{}
	leftover error // set before done closes
	close    func() error
}

// Launch starts a browser with no tab but its App, and returns without waiting for it to
// answer. A browser that fails to start ends the pipe, closes [Process.Done] and
// says why in [Process.Stderr]. The caller must call [Process.Close].
func Launch(opts Options) (*Process, error) {
	if opts.ProfileDir == "" {
		// Chromium would take the user's everyday profile.
		return nil, errors.New("start the browser: no profile folder was given")
	}
	p, err := launch(opts)
	if err != nil {
		return nil, fmt.Errorf("start the browser: %w", err)
	}
	return p, nil
}

func launch(opts Options) (_ *Process, err error) {
	if opts.ProfileDir, err = filepath.Abs(opts.ProfileDir); err != nil {
		return nil, err
	}
	args, err := flags(opts, os.Geteuid() == 0)
	if err != nil {
		return nil, err
	}
	env, err := confineLitter(opts.ProfileDir)
	if err != nil {
		return nil, err
	}

	var commands, replies, stderr pipe
	defer func() {
		closeAll(commands.r, replies.w, stderr.w) // the browser has its own copies
		if err != nil {
			closeAll(commands.w, replies.r, stderr.r)
		}
	}()
	if err := errors.Join(commands.open(), replies.open(), stderr.open()); err != nil {
		return nil, err
	}

	// Standard input and output stay unset, and so go to the null device: ours carry MCP.
	cmd := exec.Command(opts.Executable, args...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stderr = stderr.w
	group, err := startGroup(cmd, commands.r, replies.w, opts.ProfileDir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, exec.ErrNotFound) {
		return nil, fmt.Errorf("%w: %w", ErrMissing, err)
	}
	if err != nil {
		return nil, err
	}

	p := &Process{cmd: cmd, group: group, commands: commands.w, replies: replies.r, done: make(chan struct{})}
	p.close = sync.OnceValue(p.stop)
	go p.supervise(stderr.r)
	return p, nil
}

// supervise waits for the main process to exit, however that comes about, and
// then for all the others.
func (p *Process) supervise(stderr *os.File) {
	defer close(p.done)
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(&p.stderr, stderr)
	}()

	_ = p.cmd.Wait() // the exit status adds nothing to what stderr says
	p.leftover = p.group.finish()

	// Each of the browser's processes holds stderr open, so its end shows that they
	// are gone. That covers the crash handlers, which leave the group and exit
	// after their last client.
	select {
	case <-drained:
	case <-time.After(killTimeout):
		p.leftover = errors.New("a process that the browser started is still running")
	}
	closeAll(stderr)
	<-drained
}

// Read reads from the debugging pipe. It fails once the browser has exited or
// [Process.Close] has returned.
func (p *Process) Read(b []byte) (int, error) { return p.replies.Read(b) }

// Write writes to the debugging pipe.
func (p *Process) Write(b []byte) (int, error) { return p.commands.Write(b) }

// PID returns the id of the browser's main process.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Done is closed when the browser and all its processes have exited.
func (p *Process) Done() <-chan struct{} { return p.done }

// Stderr returns the last few kilobytes of the browser's log. It is complete once
// [Process.Done] is closed. Pages can put text in it.
func (p *Process) Stderr() string { return p.stderr.String() }

// Close makes the browser exit, by force if it takes more than a few seconds, and
// returns when none of its processes runs any more. It may be called more than
// once, and from any goroutine.
func (p *Process) Close() error { return p.close() }

func (p *Process) stop() error {
	// The timer comes first: on Windows, closing waits for a write that is stuck.
	force := time.AfterFunc(exitGrace, func() { _ = p.cmd.Process.Kill() })
	defer force.Stop()
	closeAll(p.commands) // the end of its input tells the browser to exit
	<-p.done
	closeAll(p.replies)
	return p.leftover
}

type pipe struct{ r, w *os.File }

func (p *pipe) open() (err error) {
	p.r, p.w, err = os.Pipe()
	return err
}

// closeAll closes files that hold no unwritten data. Nil ones are allowed.
func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
