package page

import (
	"context"
	"errors"
	"time"

	cdpage "github.com/chromedp/cdproto/page"

	"github.com/cohelm/cohelm/internal/browser/cdp"
	"github.com/cohelm/cohelm/internal/capability"
)

// settleLimit is how long an action waits for the requests, timers and transitions that it began.
const settleLimit = time.Second

// An Outcome is what an action set off, beyond what a look shows.
type Outcome struct {
	// Sent says that the input had begun when something went wrong, if anything did.
	Sent bool
	// UnderWay names what had not finished when the wait ended.
	UnderWay []string
	// Navigating says that the tab is between pages, and cannot be looked at.
	Navigating bool
	// Dialog says that a dialog has opened, and Closed that the tab has gone.
	Dialog, Closed bool
	// Held says that the gate held a navigation while the action waited.
	Held bool
	// Posted says that the page came by sending a form.
	Posted bool
	// Revived says that a navigation found the page's process dead, or had to end it.
	Revived bool
	// Canvas says that the input landed on a canvas.
	Canvas bool
	// Chooser says that the page asked for a file, and Download that it sent one.
	Chooser, Download bool
	// Status is the HTTP status of a new page.
	Status int64
	// Unread says that a dialog or a change of page kept a filled field from being read back.
	Unread bool
	// Suggests says that a filled field has opened a list of suggestions.
	Suggests bool
	// Submitted says that Enter was pressed after a fill.
	Submitted bool
	// Scrolled says that the target had to be scrolled into view.
	Scrolled bool

	witness witness
}

// A witness is what the probe's guard saw of the input.
type witness struct {
	Moved     bool    `json:"moved"`
	Pressed   bool    `json:"pressed"`
	BlockedBy int     `json:"blockedBy"`
	Copied    *string `json:"copied"`
	Paste     string  `json:"paste"`
	Canvas    bool    `json:"canvas"`
	Dragging  bool    `json:"dragging"`

	Timers      bool `json:"timers"`
	Transitions bool `json:"transitions"`
	// heard is set when the document lived to tell.
	heard bool
}

type guard struct {
	ID        int    `json:"id,omitzero"`
	Clipboard string `json:"clipboard,omitzero"`
}

// act sends input meant for a document, and waits for what it sets off.
// frames is how many frames the input takes to show.
func (p *Page) act(ctx context.Context, d *document, g guard, frames int, input func() error) (Outcome, error) {
	if err := p.checkSite(d); err != nil {
		return Outcome{}, err
	}
	defer d.tell("end", nil)
	// The chooser is the person's, so it is taken over only for the length of an action.
	cdp.Send(d.session, cdpage.SetInterceptFileChooserDialog, cdpage.SetInterceptFileChooserDialogParams{Enabled: true, Cancel: new(true)})
	defer cdp.Send(d.session, cdpage.SetInterceptFileChooserDialog, cdpage.SetInterceptFileChooserDialogParams{})
	// This may be the input that sends a secret on, with no look before it.
	secrets, err := probe[[]string](ctx, p, d, "begin", g)
	p.options.Secrets.Add(secrets...)
	if errors.Is(err, errGone) {
		return Outcome{}, capability.Fail(capability.StaleRef, "the page changed just before the action, and nothing was done").Then("look at the new page")
	} else if err != nil {
		return Outcome{}, err
	}
	if err := ctx.Err(); err != nil { // the call has been cut off
		return Outcome{}, err
	}
	p.inputs++
	p.update(p.activity.begin)
	if err := input(); err != nil && !interrupted(err) {
		p.update(func() { p.activity.open = false })
		return Outcome{Sent: true}, err
	}
	outcome, err := p.finish(ctx, d, frames)
	outcome.Sent = true
	return outcome, err
}

// Inputs counts the actions and navigations that have been sent to the tab.
func (p *Page) Inputs() int { return p.inputs }

// interrupted reports whether an error only means that the input had an effect that ends the conversation.
func interrupted(err error) bool {
	return errors.Is(err, errGone) || errors.Is(err, ErrClosed) || errors.Is(err, errNavigating) ||
		capability.HasCode(err, capability.DialogOpen) || capability.HasCode(err, capability.ApprovalPending)
}

// finish settles and says how things stand.
func (p *Page) finish(ctx context.Context, d *document, frames int) (Outcome, error) {
	seen, err := p.settle(ctx, d, frames, settleLimit)
	// A navigation that turns into a download can be heard to end before the download begins.
	if err == nil && locked(p, func() bool { return p.activity.departed && p.nav.phase == idle && p.nav.refused == "" }) {
		p.AwaitDownload(ctx, settleLimit)
	}
	return p.conclude(seen, err)
}

func (p *Page) conclude(seen witness, err error) (Outcome, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	a, nav := &p.activity, &p.nav
	a.open = false
	if err != nil && !interrupted(err) {
		return Outcome{}, err
	}
	o := Outcome{
		Navigating: nav.phase == started && p.dialogs[p] == nil, Dialog: p.dialogs[p] != nil, Closed: p.closed,
		Held: capability.HasCode(err, capability.ApprovalPending), Canvas: seen.Canvas, Chooser: a.chooser, Download: a.download, Status: nav.status, Posted: nav.posted, witness: seen,
	}
	for _, item := range []struct {
		name string
		on   bool
	}{
		{"a navigation", o.Navigating},
		{"the page's load", nav.phase == parsing},
		{capability.Count(len(a.requests), "request"), len(a.requests) > 0},
		{capability.Count(len(a.frames), "frame"), len(a.frames) > 0},
		{"timers", seen.Timers},
		{"transitions", seen.Transitions},
	} {
		if item.on && !o.Dialog && !o.Closed {
			o.UnderWay = append(o.UnderWay, item.name)
		}
	}
	refusal, failed := p.refusalLocked(), nav.failed
	nav.failed, a.chooser = "", false
	if nav.phase != started {
		nav.status = 0
	}
	switch {
	case refusal != nil:
		return o, refusal
	case failed != "" && p.promptLocked() != nil:
		return o, p.promptLocked()
	case failed != "" && nav.netErr == "net::ERR_CACHE_MISS":
		return o, capability.Fail(capability.NavigationFailed, "that page was the answer to a form, and has not been kept").
			Then("go elsewhere; a reload would send the form again").Quoting(capability.Clip(failed, 300))
	case failed != "" && o.Status < 400:
		return o, capability.Fail(capability.NavigationFailed, "the page could not be loaded").
			Then("check the address, and that its server is running").Quoting(nav.netErr + " " + capability.Clip(failed, 300))
	}
	return o, nil
}

// settle waits until nothing that the action began is under way: a navigation
// to its first render, and then up to limit for the rest. Each of these may
// begin another, so it goes round until one round finds nothing.
func (p *Page) settle(ctx context.Context, d *document, frames int, limit time.Duration) (witness, error) {
	var seen witness
	navigationDeadline, deadline := time.Now().Add(max(navigationLimit, limit)), time.Now().Add(limit)
	acted, current := d, p.documentIn(p.id)
	for {
		if locked(p, func() bool { return p.nav.phase != idle }) {
			if err := p.awaitRender(ctx, navigationDeadline); err != nil {
				return seen, err
			}
			if locked(p, func() bool { return p.nav.phase == started }) {
				return seen, nil
			}
		}
		top, err := p.top(ctx)
		if err != nil {
			return seen, err
		}
		if top != current && time.Now().Before(navigationDeadline) {
			current, deadline, frames = top, time.Now().Add(limit), 0
		}
		if d == nil || !p.Holds(d.serial) {
			d = top
		}

		now, err := probe[witness](ctx, p, d, "settle", fields{"ms": time.Until(deadline).Milliseconds(), "frames": frames})
		if errors.Is(err, errGone) {
			_, err = p.until(ctx, time.Now().Add(requestGrace), func() bool { f := p.frames[d.frame]; return f == nil || f.doc != d })
			if d = nil; err == nil && time.Now().Before(navigationDeadline) {
				continue
			}
		}
		if err != nil {
			return seen, err
		}
		if d == acted {
			seen, seen.heard = now, true
		}
		seen.Timers, seen.Transitions, frames = now.Timers, now.Transitions, 0

		leaving := func() bool { return p.nav.phase == requested || p.nav.phase == started || p.frames[p.id].doc != top }
		busy := locked(p, func() bool { p.activity.direct = false; return !p.activity.quiet() })
		if busy {
			if busy, err = p.until(ctx, deadline, func() bool { return p.activity.quiet() || leaving() }); err != nil {
				return seen, err
			}
		}
		if !busy && !locked(p, leaving) || time.Now().After(navigationDeadline) {
			return seen, nil
		}
	}
}

// Settle waits up to limit for what earlier actions left under way.
func (p *Page) Settle(ctx context.Context, limit time.Duration) (Outcome, error) {
	if err := p.Trouble(); err != nil {
		return Outcome{}, err
	}
	p.update(func() { p.activity.open = true })
	return p.conclude(p.settle(ctx, nil, 0, limit))
}

// AnswerDialog closes the open dialog. It may be called while another method is running.
func (p *Page) AnswerDialog(ctx context.Context, accept bool, text *string) error {
	dialog := p.Dialog()
	if dialog == nil {
		return capability.Fail(capability.NotFound, "this tab has no open dialog").
			Then("a dialog drawn by the page is part of its snapshot: click its buttons")
	}
	if text == nil {
		text = &dialog.Default
	}
	p.update(func() { p.activity.open, p.activity.direct = true, true })
	if _, err := cdp.Call(ctx, p.session, cdpage.HandleJavaScriptDialog, cdpage.HandleJavaScriptDialogParams{Accept: accept, PromptText: *text}); err != nil {
		return err
	}
	p.update(func() {
		if p.dialogs[p] == dialog {
			delete(p.dialogs, p)
		}
		if dialog.Kind == "beforeunload" && accept && p.nav.phase == idle {
			p.nav.phase = requested
		}
	})
	return nil
}

// Resume waits for what the page does once its dialog is answered.
func (p *Page) Resume(ctx context.Context) (Outcome, error) { return p.finish(ctx, nil, 0) }
