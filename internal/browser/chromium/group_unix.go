//go:build unix

package chromium

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// A group is the process group that a browser leads. Being apart from ours, it
// also keeps the terminal's Ctrl-C from reaching the browser before we are ready.
type group struct{ id int }

// startGroup starts cmd in a new group, with the two ends of its debugging pipe.
func startGroup(cmd *exec.Cmd, commands, replies *os.File, profileDir string) (*group, error) {
	inUse, err := markInUse(profileDir)
	if err != nil {
		return nil, err
	}
	defer inUse.Close()

	cmd.ExtraFiles = []*os.File{commands, replies, inUse} // Chromium expects the pipe on 3 and 4
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &group{id: cmd.Process.Pid}, nil
}

// finish kills what is left of the group. It must follow the leader's exit at
// once, because the id of an empty group can be given to another.
func (g *group) finish() error {
	// macOS answers EPERM for a group of zombies.
	err := syscall.Kill(-g.id, syscall.SIGKILL)
	if err != nil && !errors.Is(err, syscall.ESRCH) && !errors.Is(err, syscall.EPERM) {
		return fmt.Errorf("end the browser's processes: %w", err)
	}
	return nil
}
