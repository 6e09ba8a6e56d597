package main

import (
	"context"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	devtoolsPackage = "chrome-devtools-mcp"
	devtoolsPage    = 1 // the id of the tab that the server opens at its start
)

var (
	devtoolsFlags = []string{"--headless", "--isolated", "--viewport", viewSize, "--no-usage-statistics", "--no-performance-crux"}
	devtoolsRefs  = regexp.MustCompile(`uid=(\w+)`)
)

var devtools = contestant{
	name:  "devtools",
	title: "Chrome DevTools MCP",
	pkg:   devtoolsPackage,
	launch: func(l *lab) (launch, error) {
		cli := filepath.Join(l.modules, ".bin", devtoolsPackage)
		return launch{
			argv: append([]string{"node", cli, "--executablePath", l.browser}, devtoolsFlags...),
			env:  []string{"CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS=1", "CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS=1"},
		}, nil
	},
	drive: func(s *session) driver { return &devtoolsDriver{session: s} },
	refs:  devtoolsRefs,
	ways: ways{
		setup:      "`" + strings.Join(devtoolsFlags, " ") + "`",
		start:      "`navigate_page`, `take_snapshot`",
		click:      "`click` by uid with `includeSnapshot`",
		form:       "`fill` by uid, then the click",
		screenshot: "`take_screenshot`",
		look:       "`take_snapshot`: the whole page",
		find:       "`take_snapshot`, as it has no search",
		links:      "`take_snapshot` once per document, as it clicks only by uid; `click`; `list_pages` if the reply has no address",
	},
}

type devtoolsDriver struct {
	*session
	links string // a look at the current document, kept for follow; empty after a navigation
}

func (d *devtoolsDriver) open(ctx context.Context, url string) error {
	d.links = ""
	return d.do(ctx, "navigate_page", args{"pageId": devtoolsPage, "url": url})
}

func (d *devtoolsDriver) see(ctx context.Context, url string) (string, error) {
	if err := d.open(ctx, url); err != nil {
		return "", err
	}
	return d.look(ctx)
}

func (d *devtoolsDriver) look(ctx context.Context) (string, error) {
	return d.text(ctx, "take_snapshot", args{"pageId": devtoolsPage})
}

func (d *devtoolsDriver) click(ctx context.Context, ref string) (string, error) {
	return d.text(ctx, "click", args{"pageId": devtoolsPage, "uid": ref, "includeSnapshot": true})
}

func (d *devtoolsDriver) fill(ctx context.Context, ref, value string) error {
	return d.do(ctx, "fill", args{"pageId": devtoolsPage, "uid": ref, "value": value})
}

func (d *devtoolsDriver) screenshot(ctx context.Context) (reply, error) {
	return d.call(ctx, "take_screenshot", args{"pageId": devtoolsPage, "format": "jpeg", "quality": jpegQuality})
}

// find takes a plain snapshot: wait_for, the nearest thing to a search, answers with a whole one too, and later.
func (d *devtoolsDriver) find(ctx context.Context, _ string) (string, error) {
	return d.look(ctx)
}

func (d *devtoolsDriver) follow(ctx context.Context, to link) (said string, err error) {
	if d.links == "" {
		if d.links, err = d.look(ctx); err != nil {
			return "", err
		}
	}
	ref, err := findRef(devtoolsRefs, d.links, "link", to.name)
	if err != nil {
		return "", err
	}
	said, err = d.text(ctx, "click", args{"pageId": devtoolsPage, "uid": ref})
	if err == nil && !strings.Contains(said, to.path) {
		said, err = d.text(ctx, "list_pages", args{})
	}
	if !strings.Contains(said, "#") { // A link within the document leaves its uids good.
		d.links = ""
	}
	return said, err
}
