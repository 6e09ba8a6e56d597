package chromium

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A group is the job object that holds a browser's processes. Windows ends them
// when its handle closes, and so also when Cohelm is killed.
type group struct{ job windows.Handle }

// startGroup starts cmd in a new job, with the two ends of its debugging pipe.
func startGroup(cmd *exec.Cmd, commands, replies *os.File, _ string) (*group, error) {
	handles := []syscall.Handle{syscall.Handle(commands.Fd()), syscall.Handle(replies.Fd())}
	for _, handle := range handles {
		if err := syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT); err != nil {
			return nil, fmt.Errorf("share the pipe: %w", err)
		}
	}
	cmd.Args = append(cmd.Args,
		fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", handles[0], handles[1]),
		// A browser that starts itself anew loses the pipe.
		"--do-not-de-elevate", "--edge-skip-compat-layer-relaunch",
	)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		AdditionalInheritedHandles: handles,
		CreationFlags:              windows.CREATE_NEW_PROCESS_GROUP,
	}

	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("create a job: %w", err)
	}
	g := &group{job: job}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, g.finish())
	}
	// The browser runs for a moment outside the job, but far too briefly to start a child.
	if err := g.adopt(cmd.Process.Pid); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return nil, errors.Join(fmt.Errorf("put the browser in a job: %w", err), g.finish())
	}
	return g, nil
}

func (g *group) adopt(pid int) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(g.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(pid))
	if err != nil {
		return err
	}
	return errors.Join(windows.AssignProcessToJobObject(g.job, process), windows.CloseHandle(process))
}

// finish kills what is left in the job, waits until it is empty, and releases it.
func (g *group) finish() error {
	err := windows.TerminateJobObject(g.job, 1)
	if err == nil {
		err = retry(killTimeout, g.checkEmpty)
	}
	if err := errors.Join(err, windows.CloseHandle(g.job)); err != nil {
		return fmt.Errorf("end the browser's processes: %w", err)
	}
	return nil
}

func (g *group) checkEmpty() error {
	// JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, which package windows lacks.
	var info struct {
		_      [4]int64
		_      [2]uint32
		active uint32
		_      uint32
	}
	if err := windows.QueryInformationJobObject(g.job, windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info)), nil); err != nil {
		return err
	}
	if info.active > 0 {
		return fmt.Errorf("%d are still running", info.active)
	}
	return nil
}
