package browser

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cohelm/cohelm/internal/browser/evidence"
	"github.com/cohelm/cohelm/internal/browser/page"
	"github.com/cohelm/cohelm/internal/capability"
)

// candidateChars bounds the candidates that come back for a name.
const candidateChars = 2500

// pointing are the arguments that name a target.
type pointing struct {
	Ref  string   `json:"ref,omitempty"`
	Name string   `json:"name,omitempty"`
	X    *float64 `json:"x,omitempty"`
	Y    *float64 `json:"y,omitempty"`
}

func (p pointing) given() bool { return p != pointing{} }

// target resolves a ref, a name, or pixels of the last screenshot.
func (v *visit) target(ctx context.Context, p pointing) (page.Target, error) {
	switch {
	case p.X == nil && p.Y == nil:
		return v.element(ctx, p.Ref, p.Name)
	case p.X == nil || p.Y == nil || p.Ref != "" || p.Name != "":
		return page.Target{}, invalid("x and y go together, and without ref or name").Then("name the target in one way")
	}
	points, err := v.pixels(ctx, *p.X, *p.Y)
	if err != nil {
		return page.Target{}, err
	}
	return points[0], nil
}

// pixels maps x, y pairs of the worker's last screenshot to the viewport.
func (v *visit) pixels(ctx context.Context, pairs ...float64) ([]page.Target, error) {
	shot := v.shot
	if shot == nil {
		return nil, invalid("coordinates are pixels of your last screenshot of this tab, and you have none").Then("take one with browser_screenshot, or pass a ref")
	}
	document, view, err := v.page.Position(ctx)
	if err != nil {
		return nil, err
	}
	was := shot.View
	was.PageWidth, was.PageHeight = view.PageWidth, view.PageHeight // growing below moves nothing
	if document != shot.Document || view != was || v.scrolls != v.tab.scrolls {
		return nil, capability.Fail(capability.StaleRef, "the page has moved, been resized or been replaced since your last screenshot; nothing was done").Then("take a new screenshot")
	}
	var targets []page.Target
	for pair := range slices.Chunk(pairs, 2) {
		x, y := pair[0], pair[1]
		at := shot.At(x, y)
		if x < 0 || y < 0 || x > float64(shot.Size.X) || y > float64(shot.Size.Y) {
			return nil, invalid("%g,%g is outside your last screenshot, of %d×%d", x, y, shot.Size.X, shot.Size.Y).Then("pass pixels of that picture")
		}
		if at.X < 0 || at.Y < 0 || at.X > view.Width || at.Y > view.Height {
			return nil, capability.Fail(capability.NotActionable, "%g,%g is not in view", x, y).Then("scroll there, and take a new screenshot")
		}
		targets = append(targets, page.Target{Ref: fmt.Sprintf("%g,%g", x, y), Point: at})
	}
	return targets, nil
}

// element resolves a ref or a name. A name does not mean a control with one of the given roles.
func (v *visit) element(ctx context.Context, ref, name string, unlessRole ...string) (page.Target, error) {
	if (ref == "") == (name == "") {
		return page.Target{}, invalid("pass either ref or name").Then("take a ref from browser_snapshot, or pass a control's name")
	}
	if name != "" {
		var err error
		if ref, err = v.named(ctx, name, unlessRole); err != nil {
			return page.Target{}, err
		}
	}
	in, target, err := v.refs.resolve(v.call.Worker, ref)
	if err == nil && in != v.tab {
		err = invalid("%s is in tab %s, not in %s", target.Ref, in.id, v.tab.id).Then("pass refs of one tab")
	}
	return target, err
}

// named finds the ref of the one control with a name. Failing that, it puts the candidates into the reply.
func (v *visit) named(ctx context.Context, name string, unlessRole []string) (string, error) {
	if err := cmp.Or(v.beyondViewport("name"), checkQuery("name", name)); err != nil {
		return "", err
	}
	var nodes []*evidence.Node
	for scope := (page.Scope{Page: true, Query: name, Controls: true}); ; {
		look, err := v.look(ctx, scope)
		if err != nil {
			return "", err
		}
		nodes = append(nodes, look.Nodes...)
		if scope.Resume = look.Resume; scope.Resume == 0 || len(evidence.Named(nodes, name, unlessRole)) > 1 {
			break
		}
	}
	found := evidence.Named(nodes, name, unlessRole)
	if len(found) == 1 {
		return v.refs.see(v.tab, v.call.Worker, found[0]), nil
	}

	// The candidates are shown with their rows, which is what tells them apart.
	look, err := v.look(ctx, page.Scope{Page: true, Query: name})
	if err != nil {
		return "", err
	}
	lines, _ := evidence.Fit(evidence.Candidates(look.Nodes, name, found), candidateChars)
	for _, line := range lines {
		v.quote(v.word(line))
	}
	if len(found) > 1 {
		return "", invalid("several controls have that name; nothing was done").Then("pass the ref of the one that you mean")
	}
	return "", capability.Fail(capability.NotFound, "no visible control has exactly that name; nothing was done").Then("pass a ref, from the candidates if there are any, or from browser_snapshot")
}
