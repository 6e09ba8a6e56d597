package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// describeSetting returns the date, the hardware and the versions, as pairs of a subject and its description.
func describeSetting(ctx context.Context, l *lab, chosen []contestant) ([][]string, error) {
	version := func(argv ...string) string {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		cmd, err := l.command(ctx, contestant{name: "versions"}, launch{argv: argv})
		if err != nil {
			return "unknown"
		}
		out, _ := cmd.Output()
		return cmp.Or(excerpt(string(out)), "unknown")
	}
	memory, err := procMegabytes("/proc/meminfo", "MemTotal")
	if err != nil {
		return nil, err
	}
	loads, err := os.ReadFile("/proc/loadavg")
	if err != nil {
		return nil, err
	}
	load, _, _ := strings.Cut(string(loads), " ")
	processor, _ := procValue("/proc/cpuinfo", "model name") // Arm has none.

	setting := [][]string{
		{"Date", time.Now().Format(time.DateOnly)},
		{"Machine", fmt.Sprintf("%s, %d cores, %.0f GB, %s/%s; load %s at the start",
			cmp.Or(processor, "Unnamed processor"), runtime.NumCPU(), memory/1000, runtime.GOOS, runtime.GOARCH, load)},
		{"Browser", version(l.browser, "--version") + ", headless, " + viewSize},
	}
	if slices.ContainsFunc(chosen, contestant.isPeer) {
		setting = append(setting, []string{"Node.js", version("node", "--version")})
	}
	for _, c := range chosen {
		switch {
		case c.isCohelm():
			setting = append(setting, []string{c.title, version(l.cohelm, "version")})
		case c.isPeer():
			installed, err := readManifest(filepath.Join(l.modules, c.pkg))
			if err != nil {
				return nil, err
			}
			setting = append(setting, []string{c.title, fmt.Sprintf("`%s` %s", c.pkg, installed.Version)})
		}
	}
	return setting, nil
}

// procValue returns the first value for a key in a file of "key: value" lines.
func procValue(path, key string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(string(data)) {
		if name, value, _ := strings.Cut(line, ":"); strings.TrimSpace(name) == key {
			return strings.TrimSpace(value), nil
		}
	}
	return "", fmt.Errorf("%s has no %s", path, key)
}

// procMegabytes is procValue for a size, which the kernel gives in units of 1,024 bytes.
func procMegabytes(path, key string) (float64, error) {
	value, err := procValue(path, key)
	if err != nil {
		return 0, err
	}
	size, err := strconv.ParseFloat(strings.TrimSuffix(value, " kB"), 64)
	return size * 1024 / 1e6, err
}
