package main

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	playwright = newPlaywright("playwright", "Playwright MCP")
	// As shipped, each action sleeps 500 ms, writes a whole snapshot to a file and echoes its code. The work needs none
	// of the three.
	playwrightTuned = newPlaywright("playwright-tuned", "Playwright MCP, tuned",
		"--timeout-settle", "0", "--snapshot-mode", "none", "--codegen", "none")
)

func newPlaywright(name, title string, tuning ...string) contestant {
	const pkg = "@playwright/mcp"
	flags := append([]string{"--headless", "--isolated", "--viewport-size", viewSize}, tuning...)
	return contestant{
		name:  name,
		title: title,
		pkg:   pkg,
		launch: func(l *lab) (launch, error) {
			cli := filepath.Join(l.modules, pkg, "cli.js")
			return launch{argv: append([]string{"node", cli, "--executable-path", l.browser}, flags...)}, nil
		},
		drive: func(s *session) driver { return playwrightDriver{s} },
		refs:  regexp.MustCompile(`\[ref=(\w+)\]`),
		ways: ways{
			setup:      "`" + strings.Join(flags, " ") + "`",
			start:      "`browser_navigate`, `browser_snapshot`",
			click:      "`browser_click` by ref, `browser_snapshot`",
			form:       "`browser_type` by ref, then the click",
			screenshot: "`browser_take_screenshot`",
			look:       "`browser_snapshot`: the whole page",
			find:       "`browser_find`",
			links:      "`browser_click` on `role=link[name=…]`, whose reply has the address; no snapshot",
		},
	}
}

// playwrightDriver asks for each snapshot: an action's reply at most links to a file that holds one.
type playwrightDriver struct{ *session }

func (d playwrightDriver) open(ctx context.Context, url string) error {
	return d.do(ctx, "browser_navigate", args{"url": url})
}

func (d playwrightDriver) see(ctx context.Context, url string) (string, error) {
	if err := d.open(ctx, url); err != nil {
		return "", err
	}
	return d.look(ctx)
}

func (d playwrightDriver) look(ctx context.Context) (string, error) {
	return d.text(ctx, "browser_snapshot", args{})
}

func (d playwrightDriver) click(ctx context.Context, ref string) (string, error) {
	if err := d.do(ctx, "browser_click", args{"target": ref}); err != nil {
		return "", err
	}
	return d.look(ctx)
}

func (d playwrightDriver) fill(ctx context.Context, ref, value string) error {
	return d.do(ctx, "browser_type", args{"target": ref, "text": value})
}

func (d playwrightDriver) screenshot(ctx context.Context) (reply, error) {
	return d.call(ctx, "browser_take_screenshot", args{"type": "jpeg", "scale": "css"})
}

func (d playwrightDriver) find(ctx context.Context, text string) (string, error) {
	return d.text(ctx, "browser_find", args{"text": text})
}

// follow uses a selector, which spares the snapshot that a ref would need.
func (d playwrightDriver) follow(ctx context.Context, to link) (string, error) {
	return d.text(ctx, "browser_click", args{"target": fmt.Sprintf("role=link[name=%q] >> nth=-1", to.name)})
}
