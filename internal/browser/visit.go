package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cohelm/cohelm/internal/access"
	"github.com/cohelm/cohelm/internal/browser/evidence"
	"github.com/cohelm/cohelm/internal/browser/page"
	"github.com/cohelm/cohelm/internal/browser/records"
	"github.com/cohelm/cohelm/internal/capability"
)

// A memory is what one worker knows of one tab.
type memory struct {
	// document and lines are its last look at the viewport.
	document uint64
	lines    []evidence.Line
	// shot is its last screenshot, without the picture, and scrolls the tab's count at the time.
	shot    *page.Shot
	scrolls int
	cursors []*cursor
	// console is the last message that it has been told of.
	console int
}

// A visit is one call's turn on a tab.
type visit struct {
	*Service
	*memory
	call *capability.Call
	tab  *tab
	page *page.Page
	// arrivedAt is the tab's address when the turn began.
	arrivedAt string
	// reply is built up as the call goes. Its head is given the tab's id at the end.
	reply capability.Reply
	// last is the latest look that went into the reply, and unseen what all of them withheld.
	last   *page.Look
	unseen int
}

// A destination says which tab a call means, and what it needs there.
type destination struct {
	tab, ref string
	// changes is set for a call that only the tab's owner may make.
	changes bool
	// leaves is set for a call that replaces the page, and so needs no recovery from a crash.
	leaves bool
}

// locate finds a call's tab: that of its ref, else the one named, else the worker's current one.
func (s *Service) locate(call *capability.Call, to destination) (*tab, error) {
	if err := call.Admit(); err != nil {
		return nil, err
	}
	if to.ref != "" {
		t, target, err := s.refs.resolve(call.Worker, to.ref)
		switch {
		case capability.HasCode(err, capability.StaleRef):
			// A crash that took the ref with it is the greater news.
			if _, lost := s.lookup(call.Worker, to.tab); capability.HasCode(lost, capability.PageCrashed) {
				return nil, lost
			}
			return nil, err
		case err != nil:
			return nil, err
		case to.tab != "" && to.tab != t.id:
			return nil, capability.Fail(capability.InvalidArgument, "%s is in tab %s, not in %.20q", target.Ref, t.id, to.tab).Then("leave tab out, or pass a ref of that tab")
		}
		to.tab = t.id
	}
	t, err := s.lookup(call.Worker, to.tab)
	if err != nil {
		return nil, err
	}
	if owner := s.board.Owner(t.id); to.changes && owner != call.Worker {
		return nil, capability.Fail(capability.NotOwner, "%s belongs to the worker %q; nothing was done", t.id, owner.Name).
			Then("you may look at it; to act, open a tab of your own with browser_tabs")
	}
	return t, nil
}

// visit waits for the call's turn on its tab, and runs work there.
func (s *Service) visit(ctx context.Context, call *capability.Call, to destination, work func(*visit) error) (capability.Reply, error) {
	t, err := s.locate(call, to)
	if err != nil {
		return capability.Reply{}, err
	}
	leave, err := enter(ctx, t.queue)
	if err != nil {
		return capability.Reply{}, err
	}
	defer leave()
	if t.memories[call.Worker] == nil {
		t.memories[call.Worker] = &memory{}
	}
	v := &visit{Service: s, memory: t.memories[call.Worker], call: call, tab: t, page: t.page, arrivedAt: t.page.URL()}
	v.mentionRefusal() // one from between calls is no failure of this call
	if err = v.recover(ctx, to); err == nil {
		err = work(v)
	}
	return v.finish(err)
}

// recover loads a crashed page again, once the crash has been reported.
func (v *visit) recover(ctx context.Context, to destination) error {
	if !v.page.Crashed() || to.leaves {
		return nil
	}
	if !v.tab.crashTold {
		return v.page.Trouble()
	}
	v.note("loaded again after the crash")
	_, err := v.page.Reload(ctx)
	return err
}

func (v *visit) say(format string, args ...any) { v.reply.Head = fmt.Sprintf(format, args...) }

func (v *visit) note(format string, args ...any) {
	v.reply.Notes = append(v.reply.Notes, fmt.Sprintf(format, args...))
}

// quote adds text that the page wrote.
func (v *visit) quote(text string) { v.reply.Untrusted = capability.Lines(v.reply.Untrusted, text) }

func (v *visit) strict() bool { return v.call.Client.Policy.StrictEvidence }

// beyondViewport refuses what strict evidence does not allow.
func (v *visit) beyondViewport(what string) error {
	if !v.strict() {
		return nil
	}
	return capability.Fail(capability.Denied, "%s reaches beyond the viewport, and this client's policy has strict_evidence", what).
		Then("scroll, and use the refs of browser_snapshot; the person can drop --strict-evidence")
}

// finish adds what else the worker should hear of.
func (v *visit) finish(err error) (capability.Reply, error) {
	v.tab.crashTold = capability.HasCode(err, capability.PageCrashed) || v.tab.crashTold && v.page.Crashed()
	v.mentionRefusal()
	v.mentionTabs()
	v.mentionConsole()
	for _, n := range v.takeNews(v.call.Worker) {
		v.note("%s", n.note)
		v.quote(n.untrusted)
	}
	select {
	case <-v.tab.instance.conn.Done():
		<-v.tab.gone
	default:
	}
	select {
	case <-v.tab.gone:
		if lost := v.loss(v.tab.id); lost != nil {
			v.board.Leave(v.call.Worker)
			return capability.Reply{}, lost
		}
		v.mentionClosing()
	default:
	}
	if v.reply.Head != "" || err == nil {
		v.reply.Head = strings.TrimSuffix(v.tab.id+" · "+v.reply.Head, " · ")
	}
	return v.reply, err
}

// mentionRefusal tells of a stopped navigation that no action has answered for.
func (v *visit) mentionRefusal() {
	if err := v.page.Refusal(); err != nil {
		refusal := capability.AsError(err)
		v.note("%s", refusal.Message)
		v.quote("stopped: " + refusal.Quoted)
	}
}

func (v *visit) mentionClosing() {
	v.board.Leave(v.call.Worker)
	v.note("%s has closed", v.tab.id)
	if now := v.board.Current(v.call.Worker); now != "" {
		v.note("your current tab is %s", now)
	}
}

// mentionTabs names the worker's popups that no reply has named yet.
func (v *visit) mentionTabs() {
	for _, t := range v.allTabs() {
		if v.board.Owner(t.id) == v.call.Worker && v.announce(t) && t != v.tab {
			v.note("new tab %s: pass it as tab, or select it with browser_tabs", t.id)
			v.quote(t.id + " " + capability.Clip(t.page.URL(), 300))
		}
	}
}

// awaitPopups lets the tabs that an action opened reach their first page, be
// stopped by the gate, or turn into a download.
func (v *visit) awaitPopups(ctx context.Context, outcome *page.Outcome) error {
	for _, t := range v.allTabs() {
		if t.opener == v.tab && !v.announced(t) {
			t.page.AwaitFirstPage(ctx)
		}
	}
	if err := v.page.Refusal(); err != nil {
		return err
	}
	if t := v.popupOf(v.tab); t != nil && !v.announced(t) && !t.page.Visited() {
		var patience time.Duration
		if errors.Is(t.page.Trouble(), page.ErrClosed) { // word of its download can come after that of its end
			v.announce(t)
			patience = time.Second
		}
		outcome.Download = v.page.AwaitDownload(ctx, patience)
	}
	return nil
}

func (s *Service) announced(t *tab) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return t.announced
}

// announce marks a tab as named, and reports whether this is the first time.
func (s *Service) announce(t *tab) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	first := !t.announced
	t.announced = true
	return first
}

// mentionConsole counts new errors. Their text is hidden from a person, so only a client that may inspect gets it.
func (v *visit) mentionConsole() {
	messages := v.page.Console.Since(v.console)
	if len(messages) > 0 {
		v.console = messages[len(messages)-1].Number
	}
	messages = slices.DeleteFunc(messages, func(m records.Message) bool { return m.Level != "error" })
	if len(messages) == 0 {
		return
	}
	v.note("%s", page.Count(len(messages), "new console error"))
	if v.call.Require(access.Inspect, v.page.URL()) == nil {
		first, _, _ := strings.Cut(messages[0].Text, "\n")
		v.quote("console: " + capability.Clip(first, 160))
	}
}
