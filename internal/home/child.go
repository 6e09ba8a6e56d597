package home

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	// maxStderr is the size past which the next daemon gets a new file for its stderr.
	maxStderr = 1 << 20
	// maxQuoted is how much of that file an error holds.
	maxQuoted = 4 << 10
)

// A child is a daemon that this process has started.
type child struct {
	cmd    *exec.Cmd
	exited chan struct{}
	stderr string // a file, since a pipe would break when this process exits
	offset int64  // where this child's part of it begins
}

func (d Dir) spawn(executable string, args []string, stdout io.Writer) (*child, error) {
	// A relative path would be looked for in the home.
	executable, err := exec.LookPath(executable)
	if err == nil {
		executable, err = filepath.Abs(executable)
	}
	if err != nil {
		return nil, err
	}
	c := &child{exited: make(chan struct{}), stderr: d.path("logs", "stderr.log")}
	stderr, err := openStderr(c.stderr)
	if err != nil {
		return nil, err
	}
	defer stderr.Close()
	if c.offset, err = stderr.Seek(0, io.SeekEnd); err != nil {
		return nil, err
	}
	for _, detached := range detachments() {
		// It never gets our standard input and output, which may carry MCP.
		c.cmd = exec.Command(executable, args...)
		c.cmd.Dir, c.cmd.Stdout, c.cmd.Stderr, c.cmd.SysProcAttr = string(d), stdout, stderr, detached
		c.cmd.Env = append(c.cmd.Environ(), "COHELM_HOME="+string(d))
		if err = c.cmd.Start(); err == nil {
			go c.reap()
			return c, nil
		}
	}
	return nil, err
}

// openStderr keeps what earlier daemons wrote, since a panic is at once followed by a new start.
func openStderr(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.Size() > maxStderr {
		_ = os.Rename(path, path+".old") // on Windows this fails while someone reads it
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

// reap runs for as long as the child does, so that it leaves no zombie.
func (c *child) reap() {
	_ = c.cmd.Wait() // the status is kept in cmd
	close(c.exited)
}

func (c *child) hasExited() bool {
	select {
	case <-c.exited:
		return true
	default:
		return false
	}
}

// failure says why a child has exited, in its own words if there are any.
func (c *child) failure() error {
	var said []byte
	if file, err := os.Open(c.stderr); err == nil {
		said, _ = io.ReadAll(io.NewSectionReader(file, c.offset, maxQuoted))
		_ = file.Close()
	}
	if text := strings.TrimSpace(strings.ToValidUTF8(string(said), "")); text != "" {
		return errors.New(text)
	}
	// On a full disk it could not say why, and the logs have nothing either.
	if file, err := openStderr(c.stderr); err == nil {
		_, err = fmt.Fprintf(file, "the daemon ended as it started (%v)\n", c.cmd.ProcessState)
		if err = errors.Join(err, file.Close()); err != nil {
			return fmt.Errorf("the daemon ended as it started, and Cohelm's home cannot be written: %w", err)
		}
	}
	return fmt.Errorf("the daemon ended as it started (%v); see the logs in %s", c.cmd.ProcessState, filepath.Dir(c.stderr))
}
