package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var contestants = []contestant{cohelm, playwright, playwrightTuned, devtools, agentBrowser, bareCDP}

// A contestant is a column of the report: an MCP server and the way to drive it, or the bare protocol.
type contestant struct {
	name   string // for -only
	title  string
	pkg    string // a peer's npm package
	launch func(*lab) (launch, error)
	drive  func(*session) driver
	// refs matches an element's ref, as its first group, in the element's line of a look.
	refs *regexp.Regexp
	// ways tells the reader how it is set up and how it does each piece of work.
	ways ways
}

type launch struct {
	argv, env []string
}

type ways struct {
	setup, start, click, form, screenshot, look, find, links string
}

// A driver does the work in one contestant's tools, by the cheapest way that keeps to these rules: it uses MCP calls
// alone, runs no script of its own in the page, and knows a page's visible names but not its markup. It hands back what
// the server said, and the rows judge that.
type driver interface {
	// open goes to an address without looking at the page.
	open(ctx context.Context, url string) error
	// see goes to an address and returns a look with the refs of its controls.
	see(ctx context.Context, url string) (string, error)
	// look returns the snapshot that a model gets when it passes no options.
	look(ctx context.Context) (string, error)
	// click returns text that shows the click's effect on the page.
	click(ctx context.Context, ref string) (string, error)
	fill(ctx context.Context, ref, value string) error
	// screenshot asks for a JPEG of the viewport.
	screenshot(ctx context.Context) (reply, error)
	// find returns the places where the page has this text.
	find(ctx context.Context, text string) (string, error)
	// follow clicks the last visible link of a name and returns text with the address that it led to.
	follow(ctx context.Context, to link) (string, error)
}

// A resizer is a driver whose server cannot be given the viewport's size at its start.
type resizer interface {
	resize(ctx context.Context) error
}

type link struct {
	name string
	path string // where it leads; a driver uses this only to tell that it has arrived
}

func (c contestant) String() string { return c.name }
func (c contestant) isCohelm() bool { return c.name == cohelm.name }
func (c contestant) isPeer() bool   { return c.pkg != "" }
func (c contestant) isFloor() bool  { return c.drive == nil }

// findRef returns the ref of the last element with this role and name. Every contestant writes those as role "name".
func findRef(refs *regexp.Regexp, look, role, name string) (string, error) {
	element := fmt.Sprintf("%s %q", role, name)
	for _, line := range slices.Backward(strings.Split(look, "\n")) {
		if !strings.Contains(line, element) {
			continue
		}
		if match := refs.FindStringSubmatch(line); match != nil {
			return match[1], nil
		}
	}
	return "", fmt.Errorf("no ref for %s in: %s", element, excerpt(look))
}
