package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/cohelm/cohelm/e2e/fileserver"
)

const transferBytes = 1 << 30

// measureTransfer gives each way a new daemon, so that the peak is that transfer's own.
func measureTransfer(ctx context.Context, t trial) (figures, error) {
	return t.coldMedians(func(int) (all figures, err error) {
		err = asTest(t.lab.scratch, func(test fileserver.T) {
			web, here := fileserver.OpenSSH(test), test.TempDir()
			for _, source := range []string{filepath.Join(here, "big"), filepath.Join(web.Folder, "big")} {
				if err := errors.Join(os.WriteFile(source, nil, 0o644), os.Truncate(source, transferBytes)); err != nil {
					test.Fatal(err)
				}
			}
			for _, way := range [][3]string{
				{here + "/big", "web/copy", web.Folder + "/copy"}, {"web/big", here + "/copy", here + "/copy"}, {here + "/big", here + "/copy", here + "/copy"},
			} {
				added, err := t.atDesk(ctx, func(d *desk) (figures, error) { return addedMemory(ctx, d, web, way[0], way[1]) })
				if err != nil {
					test.Fatal(err)
				}
				if info, err := os.Stat(way[2]); err != nil || info.Size() != transferBytes || os.Remove(way[2]) != nil {
					test.Fatal("the copy is not whole: ", way[1])
				}
				all = append(all, added...)
			}
		})
		return all, err
	})
}

// addedMemory is the daemon's highest resident size by the end of a transfer, less its size before.
func addedMemory(ctx context.Context, d *desk, web *fileserver.Server, from, to string) (figures, error) {
	if _, err := d.run(ctx, "remotes", "add", "web", web.URL, "--key", web.KeyFile, "--fingerprint", web.Fingerprint); err != nil {
		return nil, err
	}
	status := fmt.Sprintf("/proc/%d/status", d.daemon.Process.Pid)
	before, err := procMegabytes(status, "VmRSS")
	if err != nil {
		return nil, err
	}
	cmd, err := d.command(ctx, "transfers", "start", from, to) // not run, which has a time limit
	if err != nil {
		return nil, err
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, out)
	}
	peak, err := procMegabytes(status, "VmHWM")
	return figures{peak - before}, err
}

// A standIn is what the tests' file servers take for a test.
type standIn struct {
	scratch  string
	cleanups []func()

	mu  sync.Mutex // guards err
	err error
}

// asTest does work and then its cleanups, and returns what they have failed with.
func asTest(scratch string, work func(fileserver.T)) error {
	s := &standIn{scratch: scratch}
	apart(func() { work(s) })
	for _, cleanup := range slices.Backward(s.cleanups) {
		apart(cleanup)
	}
	return s.err
}

// apart lets Fatal end a function.
func apart(do func()) {
	var running sync.WaitGroup
	running.Go(do)
	running.Wait()
}

func (*standIn) Helper()                         {}
func (*standIn) Logf(format string, args ...any) { log.Printf(format, args...) }
func (s *standIn) Cleanup(do func())             { s.cleanups = append(s.cleanups, do) }

func (s *standIn) TempDir() string {
	dir, err := os.MkdirTemp(s.scratch, "transfer")
	if err != nil {
		s.Fatal(err)
	}
	return dir
}

func (s *standIn) Failed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err != nil
}

func (s *standIn) Error(args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = errors.Join(s.err, errors.New(fmt.Sprint(args...)))
}

func (s *standIn) Fatal(args ...any) {
	s.Error(args...)
	runtime.Goexit()
}
