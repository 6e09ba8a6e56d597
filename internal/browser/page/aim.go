package page

import (
	"context"
	"errors"

	proto "github.com/chromedp/cdproto/cdp"

	"github.com/cohelm/cohelm/internal/browser/evidence"
	"github.com/cohelm/cohelm/internal/capability"
)

// A Point is a position in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// A Target is an element as a worker last saw it, or else a point of the viewport.
type Target struct {
	// Ref names it in errors.
	Ref     string
	Element evidence.Element
	Mark    evidence.Mark
	Point   Point
}

// A spot is where input for a target goes: a point of the viewport, and the document that will get it.
type spot struct {
	Point
	doc      *document
	scrolled bool
	// list marks a native drop-down list.
	list bool
}

type aimResult struct {
	Problem  string  `json:"problem"`
	Cover    int     `json:"cover"`
	Points   []Point `json:"points"`
	Scrolled bool    `json:"scrolled"`
	List     bool    `json:"list"`
}

// framePoints is how many points of a target in a frame are tried against what covers the frame.
const framePoints = 26

// examine calls one of the probe's checks on a target.
func (p *Page) examine(ctx context.Context, t Target, function string, args fields) (*document, aimResult, error) {
	if err := p.Trouble(); err != nil {
		return nil, aimResult{}, err
	}
	d := p.document(t.Element.Document)
	if d == nil {
		return nil, aimResult{}, StalePage(t.Ref)
	}
	args["id"], args["mark"] = t.Element.ID, t.Mark
	result, err := probe[aimResult](ctx, p, d, function, args)
	return d, result, p.explain(ctx, t, d, result, err)
}

// Check refuses a target that no longer means what it meant.
func (p *Page) Check(ctx context.Context, t Target) error {
	_, _, err := p.examine(ctx, t, "check", fields{})
	return err
}

// aim checks a target and finds where to press it, which is where the person sees the cursor. A passive aim takes a disabled target too.
func (p *Page) aim(ctx context.Context, t Target, passive bool) (spot, error) {
	at, err := p.locate(ctx, t, passive)
	if err == nil {
		p.pointAt(at.Point)
	}
	return at, err
}

func (p *Page) locate(ctx context.Context, t Target, passive bool) (spot, error) {
	if t.Element.ID == 0 {
		d, _, err := p.descend(ctx, &t.Point)
		return spot{Point: t.Point, doc: d}, err
	}
	wanted := 1
	if d := p.document(t.Element.Document); d != nil && d.frame != p.id {
		wanted = framePoints
	}
	d, result, err := p.examine(ctx, t, "aim", fields{"passive": passive, "points": wanted})
	if err != nil {
		return spot{}, err
	}
	return p.lift(ctx, t, d, result)
}

// lift carries points of a document out to the viewport, checking at each frame that nothing covers them.
func (p *Page) lift(ctx context.Context, t Target, d *document, result aimResult) (spot, error) {
	scrolled, list := result.Scrolled, result.List
	for inner := d; inner.frame != p.id; {
		outer := p.parentOf(inner)
		if outer == nil {
			return spot{}, StalePage(t.Ref)
		}
		var err error
		result, err = probe[aimResult](ctx, p, outer, "through", fields{"frame": inner.frame, "points": result.Points})
		if err := p.explain(ctx, t, outer, result, err); err != nil {
			return spot{}, err
		}
		inner, scrolled = outer, scrolled || result.Scrolled
	}
	return spot{Point: result.Points[0], doc: d, scrolled: scrolled, list: list}, nil
}

// descend finds the innermost document at a point of the viewport, and the
// point in its coordinates. Without a point it follows the keyboard's focus.
func (p *Page) descend(ctx context.Context, point *Point) (*document, *Point, error) {
	type step struct {
		Frame proto.FrameID `json:"frame"`
		Point *Point        `json:"point"`
	}
	d, err := p.top(ctx)
	for err == nil && len(p.childrenOf(d)) > 0 {
		if err = p.knowFrames(ctx, d); err != nil {
			break
		}
		var next step
		next, err = probe[step](ctx, p, d, "frameAt", fields{"point": point})
		inner := p.documentIn(next.Frame)
		if inner == nil {
			break
		}
		d, point = inner, next.Point
	}
	return d, point, err
}

// StalePage is the error for a ref whose document has been replaced.
func StalePage(ref string) error {
	return capability.Fail(capability.StaleRef, "%s is from a page that is no longer there; nothing was done", ref).Then("use a ref of the page as it is now")
}

// problems words what the probe can find wrong with a target.
var problems = map[string]struct {
	code       capability.Code
	what, next string
}{
	"gone":        {capability.StaleRef, "is no longer on the page", "use a ref of the page as it is now"},
	"renamed":     {capability.StaleRef, "has changed its name since you saw it", "check that it is still what you want before you act on it"},
	"reused":      {capability.StaleRef, "is in a row that has changed since you saw it", "check that it is still the record that you want before you act on it"},
	"disabled":    {capability.NotActionable, "is disabled", "do what enables it first, such as filling the required fields"},
	"hidden":      {capability.NotActionable, "is not visible now", "open the menu or section that it is in"},
	"moving":      {capability.NotActionable, "does not stop moving", "wait with browser_wait, then try again"},
	"unreachable": {capability.NotActionable, "cannot be brought into view", "scroll to it, or open the section that it is in"},
	"inert":       {capability.NotActionable, "does not take pointer input now", "close any dialog, or do what enables it first"},
	"covered":     {capability.Covered, "is covered by another element", "close or move what covers it, then try again"},
}

// explain turns the result of a check in document d into an error, if it is one.
func (p *Page) explain(ctx context.Context, t Target, d *document, result aimResult, err error) error {
	if errors.Is(err, errGone) {
		return StalePage(t.Ref)
	} else if err != nil || result.Problem == "" {
		return err
	}
	problem := problems[result.Problem]
	failure := capability.Fail(problem.code, "%s %s; nothing was done", t.Ref, problem.what).Then("%s", problem.next)
	if result.Cover > 0 {
		// Described by a look, so that what a person cannot see of it stays out.
		if look, err := p.Look(ctx, Scope{Root: evidence.Element{Document: d.serial, ID: result.Cover}, Strict: true}); err == nil {
			if text := evidence.Plain(look.Nodes); text != "" {
				return failure.Quoting("covered by " + evidence.Quoted(capability.Clip(text, 120)))
			}
		}
	}
	return failure
}
