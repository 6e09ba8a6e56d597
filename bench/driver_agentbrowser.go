package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
)

const agentBrowserPackage = "agent-browser"

var agentBrowser = contestant{
	name:   "agent-browser",
	title:  "agent-browser",
	pkg:    agentBrowserPackage,
	launch: func(l *lab) (launch, error) { return agentBrowserCommand(l, "mcp") },
	drive:  func(s *session) driver { return agentBrowserDriver{s} },
	refs:   regexp.MustCompile(`\bref=(e\d+)`),
	ways: ways{
		setup:      "`mcp` from the native executable, without the Node launcher; `set viewport` after the start, untimed",
		start:      "`open`, `snapshot`",
		click:      "`click` by ref, `get_text` of the body",
		form:       "`fill` by ref, then the click",
		screenshot: "`screenshot`",
		look:       "`snapshot`: the whole page's controls and headings, without its prose",
		find:       "`read` with `filter`: the sections that hold the text, without refs",
		links:      "`click` on each XPath match of the name until one is visible, `wait_for_load`, `get_url`; no snapshot",
	},
}

// agentBrowserCommand runs the native executable directly, as a global install does. The launcher of a local install
// would add a Node process to the start and to the memory.
func agentBrowserCommand(l *lab, arguments ...string) (launch, error) {
	arch := strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	native := filepath.Join(l.modules, agentBrowserPackage, "bin", "agent-browser-linux-"+arch)
	// The package leaves this to its install script, which is not run.
	if err := os.Chmod(native, 0o755); err != nil {
		return launch{}, err
	}
	return launch{
		argv: append([]string{native}, arguments...),
		env: []string{
			"AGENT_BROWSER_EXECUTABLE_PATH=" + l.browser,
			"AGENT_BROWSER_NO_VERSION_CHECK=1",
			"AGENT_BROWSER_IDLE_TIMEOUT_MS=120000", // Its daemon leaves by itself should the benchmark be killed.
		},
	}, nil
}

type agentBrowserDriver struct{ *session }

// resize goes through the command line, because the default tool list has no tool for it. The window is 1280x720, but
// the page in it is lower.
func (d agentBrowserDriver) resize(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	program, err := agentBrowserCommand(d.lab, "set", "viewport", strconv.Itoa(viewWidth), strconv.Itoa(viewHeight))
	if err != nil {
		return err
	}
	cmd, err := d.lab.command(ctx, d.contestant, program)
	if err != nil {
		return err
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("set viewport: %w: %s", err, out)
	}
	return nil
}

func (d agentBrowserDriver) open(ctx context.Context, url string) error {
	return d.do(ctx, "agent_browser_open", args{"url": url})
}

func (d agentBrowserDriver) see(ctx context.Context, url string) (string, error) {
	if err := d.open(ctx, url); err != nil {
		return "", err
	}
	return d.look(ctx)
}

func (d agentBrowserDriver) look(ctx context.Context) (string, error) {
	return d.text(ctx, "agent_browser_snapshot", args{})
}

// click reads the page's text, which is quicker than a snapshot with the text in it.
func (d agentBrowserDriver) click(ctx context.Context, ref string) (string, error) {
	if err := d.do(ctx, "agent_browser_click", args{"selector": "@" + ref}); err != nil {
		return "", err
	}
	return d.text(ctx, "agent_browser_get_text", args{"selector": "body"})
}

func (d agentBrowserDriver) fill(ctx context.Context, ref, value string) error {
	return d.do(ctx, "agent_browser_fill", args{"selector": "@" + ref, "text": value})
}

func (d agentBrowserDriver) screenshot(ctx context.Context) (reply, error) {
	return d.call(ctx, "agent_browser_screenshot", args{"format": "jpeg", "quality": jpegQuality})
}

func (d agentBrowserDriver) find(ctx context.Context, text string) (string, error) {
	return d.text(ctx, "agent_browser_read", args{"filter": text})
}

// follow uses XPath, which spares the snapshot that a ref would need. XPath cannot tell a hidden link from a visible
// one, so it tries the matches in turn; the server refuses a hidden one. A click does not wait for the new page.
func (d agentBrowserDriver) follow(ctx context.Context, to link) (string, error) {
	const maxHidden = 3
	for skipped := 0; ; skipped++ {
		selector := fmt.Sprintf("xpath=(//a[normalize-space()=%q])[last()-%d]", to.name, skipped)
		err := d.do(ctx, "agent_browser_click", args{"selector": selector})
		if err == nil {
			break
		}
		if _, refused := errors.AsType[*refusal](err); !refused || skipped == maxHidden {
			return "", err
		}
	}
	if err := d.do(ctx, "agent_browser_wait_for_load", args{"state": "domcontentloaded"}); err != nil {
		return "", err
	}
	return d.text(ctx, "agent_browser_get_url", args{})
}
