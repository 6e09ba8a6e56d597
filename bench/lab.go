package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tiktoken-go/tokenizer"
)

const (
	viewWidth   = 1280
	viewHeight  = 720
	jpegQuality = 70 // asked of every contestant that takes a quality
)

var viewSize = fmt.Sprintf("%dx%d", viewWidth, viewHeight)

// loopbackFlags keep every browser's traffic on this machine.
var loopbackFlags = []string{
	"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
	"--host-resolver-rules=MAP *.test 127.0.0.1,MAP * ~NOTFOUND,EXCLUDE localhost,EXCLUDE 127.0.0.*",
}

// A lab is what all contestants share.
type lab struct {
	scratch string // holds every file of the run
	browser string // a script that starts Chromium with loopbackFlags
	cohelm  string
	modules string // node_modules, with the peers
	site    *site
	codec   tokenizer.Codec
	verbose bool
}

// newLab checks and prepares what the chosen contestants need. The caller closes it.
func newLab(ctx context.Context, opts options, chosen []contestant) (*lab, error) {
	if err := adoptOrphans(); err != nil {
		return nil, err
	}
	chromium, err := findChromium(opts.browser)
	if err != nil {
		return nil, err
	}
	l := &lab{verbose: opts.verbose}
	if slices.ContainsFunc(chosen, contestant.isCohelm) {
		if l.cohelm, err = executable(opts.cohelm); err != nil {
			return nil, fmt.Errorf("build Cohelm and name it with -cohelm, or leave it out with -only: %w", err)
		}
	}
	if slices.ContainsFunc(chosen, contestant.isPeer) {
		if l.modules, err = installPeers(ctx); err != nil {
			return nil, err
		}
	}
	if l.codec, err = tokenizer.Get(tokenizer.O200kBase); err != nil {
		return nil, err
	}
	if l.site, err = serveSite(opts.docs); err != nil {
		return nil, err
	}
	// The name is short because Unix sockets, whose paths are limited to 108 bytes, are made below it.
	if l.scratch, err = os.MkdirTemp("", "bench"); err != nil {
		return nil, errors.Join(err, l.close())
	}
	l.browser = filepath.Join(l.scratch, "chromium")
	if err := os.WriteFile(l.browser, []byte(wrapperScript(chromium)), 0o700); err != nil {
		return nil, errors.Join(err, l.close())
	}
	return l, nil
}

func (l *lab) close() error {
	l.site.Close()
	return errors.Join(endDescendants(), os.RemoveAll(l.scratch))
}

// home is a contestant's HOME. It lasts for the whole run, so that what a server caches at its first start serves
// the later ones, as it would for a user.
func (l *lab) home(c contestant) string {
	return filepath.Join(l.scratch, c.name)
}

// command prepares a program to run in a contestant's home, with nothing of the user's environment but PATH.
func (l *lab) command(ctx context.Context, c contestant, program launch) (*exec.Cmd, error) {
	home := l.home(c)
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program.argv[0], program.argv[1:]...)
	cmd.Dir = home
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + home, "LANG=C.UTF-8", "DO_NOT_TRACK=1"},
		program.env...)
	return cmd, nil
}

func (l *lab) countTokens(texts ...string) (float64, error) {
	n, err := l.codec.Count(strings.Join(texts, "\n"))
	return float64(n), err
}

func findChromium(named string) (string, error) {
	if named != "" {
		return executable(named)
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := executable(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("no Chromium on PATH: install it, or name it with -browser")
}

func executable(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// wrapperScript puts its flags last, where they override a contestant's own.
func wrapperScript(chromium string) string {
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	words := []string{"exec", quote(chromium), `"$@"`}
	for _, flag := range loopbackFlags {
		words = append(words, quote(flag))
	}
	if os.Geteuid() == 0 {
		words = append(words, "--no-sandbox") // Chromium does not start as root without it.
	}
	return "#!/bin/sh\n" + strings.Join(words, " ") + "\n"
}
