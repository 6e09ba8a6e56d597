package page

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cohelm/cohelm/internal/access"
	"github.com/cohelm/cohelm/internal/browser/evidence"
	"github.com/cohelm/cohelm/internal/capability"
)

const (
	// stepLimit is how long a page may take over one step of a sign-in while it is seen to be busy, and stepGrace while it is not.
	stepLimit = 10 * time.Second
	stepGrace = 1500 * time.Millisecond
)

// A Step is the part of a sign-in that a page shows, as the ids of its fields. A code may have one for each digit.
type Step struct {
	Username []int `json:"username"`
	Password []int `json:"password"`
	Code     []int `json:"code"`
	// More says that it also asks for what no account has.
	More    bool   `json:"more"`
	Button  int    `json:"button"`
	Problem string `json:"problem"`

	doc     *document
	origin  string
	byFocus bool
}

func (s Step) ids() []int { return slices.Concat(s.Username, s.Password, s.Code) }

// Empty reports whether the page shows no step.
func (s Step) Empty() bool { return len(s.ids()) == 0 }

// Answers are what goes into a step. An empty one leaves its field alone.
type Answers struct{ Username, Password, Code string }

// loginProblems words why a step gets nothing.
var loginProblems = map[string]string{
	"origin":    "the sign-in form is in a frame of another origin",
	"get":       "the form is sent by GET, which would put the account into an address",
	"elsewhere": "the form is sent to another origin",
	"ambiguous": "it is not clear which fields are the sign-in's",
	"new":       "the form asks for a new password, and is no sign-in",
	"changed":   "the form changed while it was being filled",
	"length":    "a field does not take as many characters as the account has for it",
}

func loginProblem(problem string) error {
	return capability.Fail(capability.NotActionable, "%s", loginProblems[problem])
}

// ErrLeftOrigin is the error of a sign-in whose tab is no longer where the account belongs.
var ErrLeftOrigin = capability.Fail(capability.Denied, "the tab has left the account's origin, and the page there got nothing").
	Then("look at the page; an account is for one exact origin")

// belongs reports whether a document and every frame around it have an origin.
func (p *Page) belongs(d *document, origin string) bool {
	for ; d != nil && access.Origin(p.siteOf(d)) == origin; d = p.parentOf(d) {
		if d.frame == p.id {
			return true
		}
	}
	return false
}

// Step finds the step of a sign-in that the tab shows for an origin, and refuses one that is
// not safe to fill. With byFocus, the keyboard's focus settles which of several forms is meant.
func (p *Page) Step(ctx context.Context, origin string, byFocus bool) (Step, error) {
	return onTop(ctx, p, func(top *document) (Step, error) {
		if !p.belongs(top, origin) {
			return Step{}, ErrLeftOrigin
		}
		var own []Step
		foreign := false
		for _, d := range p.documents() {
			limited, cancel := context.WithTimeout(ctx, map[bool]time.Duration{true: capability.CallTimeout, false: framePatience}[d == top])
			step, err := p.readStep(limited, Step{doc: d, origin: origin, byFocus: byFocus})
			switch cancel(); {
			case err != nil && d == top:
				return Step{}, err
			case err != nil || step.Empty() && step.Problem == "": // a frame that does not answer gets nothing
			case step.Problem == "origin" || !p.belongs(d, origin):
				foreign = true
			default:
				own = append(own, step)
			}
		}
		switch {
		case len(own) > 1:
			return Step{}, loginProblem("ambiguous")
		case len(own) == 1 && own[0].Problem != "":
			return Step{}, loginProblem(own[0].Problem)
		case len(own) == 1:
			return own[0], nil
		case foreign:
			return Step{}, loginProblem("origin")
		}
		return Step{}, nil
	})
}

func (p *Page) readStep(ctx context.Context, s Step) (Step, error) {
	now, err := probe[Step](ctx, p, s.doc, "signInStep", fields{"origin": s.origin, "byFocus": s.byFocus})
	now.doc, now.origin, now.byFocus = s.doc, s.origin, s.byFocus
	return now, err
}

// Enter fills a step, and sends nothing. Each value goes to the very document in which
// the step was found, which checks its origin and its form again in the task that sets the field.
func (p *Page) Enter(ctx context.Context, s Step, a Answers) error {
	for _, part := range []struct {
		name, value string
		ids         []int
	}{{"username", a.Username, s.Username}, {"password", a.Password, s.Password}, {"code", a.Code, s.Code}} {
		if part.value == "" || len(part.ids) == 0 {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if !p.belongs(s.doc, s.origin) {
			return ErrLeftOrigin
		}
		if part.name != "username" {
			p.expose(s, part.value)
		}
		problem, err := probe[string](ctx, p, s.doc, "enterPart", fields{"origin": s.origin, "byFocus": s.byFocus, "part": part.name, "ids": part.ids, "value": part.value})
		if errors.Is(err, errGone) {
			problem = "changed"
		} else if err != nil {
			return err
		}
		if problem != "" {
			return loginProblem(problem)
		}
	}
	return nil
}

// Answer fills a step as an agent's action.
func (p *Page) Answer(ctx context.Context, s Step, a Answers) (Outcome, error) {
	return p.act(ctx, s.doc, guard{}, 0, func() error { return p.Enter(ctx, s, a) })
}

// Send sends a step that has been filled, unless the page has done so, and waits for the page to take it.
func (p *Page) Send(ctx context.Context, s Step) (outcome Outcome, err error) {
	if waits, err := p.waits(ctx, s); err != nil || !waits {
		return p.awaitStep(ctx, s)
	}
	now, err := p.readStep(ctx, s)
	switch {
	case err != nil:
		return p.awaitStep(ctx, s)
	case now.Problem != "" || now.Empty():
		return outcome, loginProblem(cmp.Or(now.Problem, "changed"))
	case now.Button != 0:
		outcome, err = p.Click(ctx, Target{Ref: "the form's button", Element: evidence.Element{Document: s.doc.serial, ID: now.Button}}, Press{})
	}
	if now.Button == 0 || !outcome.Sent && (capability.HasCode(err, capability.Covered) || capability.HasCode(err, capability.NotActionable)) {
		outcome, err = p.enterIn(ctx, now)
	}
	if err != nil || outcome.Stalled() && !outcome.Navigating {
		return outcome, err
	}
	later, err := p.awaitStep(ctx, s)
	later.Status, later.Download = cmp.Or(later.Status, outcome.Status), later.Download || outcome.Download
	return later, err
}

// enterIn presses Enter in a step's last field, which a banner over the page does not hinder.
func (p *Page) enterIn(ctx context.Context, s Step) (Outcome, error) {
	ids := s.ids()
	last := &filling{Page: p, at: spot{doc: s.doc}, target: Target{Ref: "the form's last field", Element: evidence.Element{ID: ids[len(ids)-1]}}}
	return p.act(ctx, s.doc, guard{}, 0, func() error {
		if _, err := last.focus(ctx); err != nil {
			return err
		}
		return last.press(ctx, "Enter")
	})
}

// Stalled reports whether the page cannot be talked to for now.
func (o Outcome) Stalled() bool { return o.Dialog || o.Closed || o.Navigating || o.Held }

func (p *Page) waits(ctx context.Context, s Step) (bool, error) {
	waits, err := probe[bool](ctx, p, s.doc, "stepWaits", s.ids())
	if interrupted(err) {
		return false, nil
	}
	return waits, err
}

// awaitStep waits until a step's fields have gone, or the page has plainly left them standing.
func (p *Page) awaitStep(ctx context.Context, s Step) (Outcome, error) {
	deadline, calm := time.Now().Add(stepLimit), time.Now().Add(stepGrace)
	for {
		outcome, err := p.Settle(ctx, settleLimit)
		if outcome.Sent = true; err != nil || outcome.Stalled() {
			return outcome, err
		}
		if get, _ := probe[bool](ctx, p, s.doc, "sentByGet", nil); get { // a document that has gone tried nothing
			return outcome, loginProblem("get")
		}
		waits, err := p.waits(ctx, s)
		busy := len(outcome.UnderWay) > 0
		if err != nil || !waits || time.Now().After(deadline) || !busy && time.Now().After(calm) {
			return outcome, err
		}
		if err := p.AwaitChange(ctx); err != nil && !interrupted(err) {
			return outcome, err
		}
	}
}
