package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

var folderSizes = []int{10_000, 100_000}

var moreCursor = regexp.MustCompile(`more: cursor=(\w+)`)

func folderMetrics() []metric {
	var metrics []metric
	for _, n := range folderSizes {
		title := fmt.Sprintf("A folder of %d files: ", n)
		metrics = append(metrics,
			metric{title + "its first page", millis, 0},
			metric{title + "all its pages", millis, 0},
			metric{title + "search by name", millis, 0},
			metric{title + "search by text", millis, 0},
			metric{title + "the daemon's memory after that", megabytes, 0})
	}
	return metrics
}

// measureFolders gives each size a new daemon, so that the memory is its alone.
func measureFolders(ctx context.Context, t trial) (figures, error) {
	var all figures
	for _, n := range folderSizes {
		some, err := t.atDesk(ctx, func(d *desk) (figures, error) { return timeFolder(ctx, t, d, n) })
		if err != nil {
			return nil, fmt.Errorf("with %d files: %w", n, err)
		}
		all = append(all, some...)
	}
	return all, nil
}

func timeFolder(ctx context.Context, t trial, d *desk, n int) (_ figures, err error) {
	dir, err := os.MkdirTemp(t.lab.scratch, "folder")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	for i := range n {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("note-%06d.txt", i)), fmt.Appendf(nil, "This is note %d.\n", i), 0o600); err != nil {
			return nil, err
		}
	}
	if _, err := d.run(ctx, "pair", "reader", "--preset", "develop", "--allow-folder", dir); err != nil {
		return nil, err
	}
	call, err := d.mcp(ctx, "reader", "--client", "reader")
	if err != nil {
		return nil, err
	}
	took, err := t.medians(func(int) (figures, error) {
		first, all, listed := timePages(ctx, call, "files.list", args{"path": dir}, n)
		_, byName, named := timePages(ctx, call, "files.search", args{"path": dir, "name": "*000.txt"}, n/1000)
		_, byText, found := timePages(ctx, call, "files.search", args{"path": dir, "text": fmt.Sprintf("note %d.", n-1)}, 1)
		return figures{first, all, byName, byText}, errors.Join(listed, named, found)
	})
	if err != nil {
		return nil, err
	}
	own, _, err := memory(d.daemon.Process.Pid)
	return append(took, own), err
}

// timePages follows a reply's cursors to the end. The pages must name just the wanted number of files.
func timePages(ctx context.Context, call door, path string, arguments args, want int) (first, all float64, err error) {
	began, count := time.Now(), 0
	for {
		said, err := call(ctx, "capability_call", args{"path": path, "args": arguments})
		if err != nil {
			return 0, 0, err
		}
		if count += strings.Count(said, "note-"); first == 0 {
			first = millisSince(began)
		}
		more := moreCursor.FindStringSubmatch(said)
		if more == nil {
			break
		}
		arguments["cursor"] = more[1]
	}
	if count != want {
		err = fmt.Errorf("%s named %d files, not %d", path, count, want)
	}
	return first, millisSince(began), err
}
