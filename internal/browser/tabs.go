package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/cohelm/cohelm/internal/access"
	"github.com/cohelm/cohelm/internal/browser/cdp"
	"github.com/cohelm/cohelm/internal/browser/page"
	"github.com/cohelm/cohelm/internal/capability"
	"github.com/cohelm/cohelm/internal/control"
)

// headlessViewport is the size of a tab that has no window.
var headlessViewport = page.Size{Width: 1280, Height: 720}

// A tab is a page that a worker owns.
type tab struct {
	id, target string
	instance   *instance
	session    *cdp.Session
	page       *page.Page
	queue      *control.Queue
	opener     *tab
	// stray marks a tab that is neither a worker's nor the person's.
	stray bool
	// gone is closed when the tab is.
	gone chan struct{}
	// announced says that a reply has named the tab. Guarded by the Service's mu.
	announced bool
	// popup is the last tab that this one opened, even if it has gone. Guarded by the Service's mu.
	popup *tab

	// Only the call whose turn it is touches these.
	memories map[control.Worker]*memory
	// crashTold is set between the reply that reports a crash and the call that recovers from it.
	crashTold bool
	// scrolls counts the times that an action scrolled something.
	scrolls int
}

// watchTargets takes charge of the tabs that agents' pages open. The person's
// run untouched. One that Cohelm creates stays paused until open claims it,
// since setting up a tab while its first page commits can crash its renderer.
func (s *Service) watchTargets(in *instance) {
	cdp.On(in.session, target.AttachedToTarget, func(e target.EventAttachedToTarget) {
		t := &tab{
			target: string(e.TargetInfo.TargetID), instance: in, session: in.conn.Session(string(e.SessionID)),
			queue: control.NewQueue(), gone: make(chan struct{}), memories: map[control.Worker]*memory{},
		}
		if t.opener = s.openerOf(e.TargetInfo); t.opener == nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			in.unowned[t.target] = t
			// What an agent's page opened as it closed is nobody's, and without a window no tab is the person's.
			t.stray = s.options.Headless || in.adopted[string(e.TargetInfo.OpenerID)]
			if !in.creating {
				t.leave()
			}
			return
		}
		defer t.opener.page.Opened()
		owner := s.board.Owner(t.opener.id)
		if s.Status().Tabs < s.options.MaxTabs {
			s.adopt(t, owner)
			return
		}
		s.tell(owner, notice{note: fmt.Sprintf("a popup was closed: %d tabs are open (limits.tabs)", s.options.MaxTabs)})
		t.stray = true
		t.leave()
	})
	cdp.On(in.session, target.DetachedFromTarget, func(e target.EventDetachedFromTarget) {
		session := in.conn.Session(string(e.SessionID))
		if t := s.find(func(t *tab) bool { return t.session == session }); t != nil {
			s.forget(t)
		}
		session.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		maps.DeleteFunc(in.unowned, func(_ string, t *tab) bool { return t.session == session })
	})
}

// leave lets a tab that no worker will own run, since its opener may be paused along with it, and closes a stray one.
func (t *tab) leave() {
	cdp.Send(t.session, runtime.RunIfWaitingForDebugger, cdp.None)
	if t.stray {
		cdp.Send(t.instance.session, target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(t.target)})
	}
}

// openerOf finds the tab that opened a target. A Control-click leaves no
// opener on the target, but the tab in which it happened is waiting for one.
func (s *Service) openerOf(info *target.Info) *tab {
	if info.OpenerID != "" {
		return s.tabOfTarget(string(info.OpenerID))
	}
	if info.URL == access.Blank || strings.HasPrefix(info.URL, "chrome") {
		return nil
	}
	return s.find(func(t *tab) bool { return t.page.ExpectsPopup() })
}

func (s *Service) adopt(t *tab, owner control.Worker) {
	options := page.Options{
		Secrets: &s.secrets, Allows: s.options.Policy.Sites.Allows,
		KeepNetwork: s.options.Policy.Level(access.Network) >= access.AllowLocal,
	}
	if s.options.Headless {
		options.Viewport = headlessViewport
	}
	if t.opener != nil {
		options.Opener = t.opener.page
	}
	t.page = page.Attach(t.session, t.target, options)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastTab++
	t.id, t.announced = fmt.Sprint("t", s.lastTab), t.opener == nil
	if t.opener != nil {
		t.opener.popup = t
	}
	s.board.Own(t.id, owner)
	s.tabs = append(s.tabs, t)
	t.instance.adopted[t.target] = true
}

// forget drops a tab that has gone.
func (s *Service) forget(t *tab) {
	s.mu.Lock()
	at := slices.Index(s.tabs, t)
	if at >= 0 {
		s.tabs = slices.Delete(s.tabs, at, at+1)
	}
	s.mu.Unlock()
	if at >= 0 {
		s.board.Remove(t.id)
		s.refs.drop(func(r *ref) bool { return r.tab == t })
		close(t.gone) // first, so that a call that Detach ends can tell why
		t.page.Detach()
	}
}

func (s *Service) allTabs() []*tab {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.tabs)
}

func (s *Service) find(is func(*tab) bool) *tab {
	tabs := s.allTabs()
	if at := slices.IndexFunc(tabs, is); at >= 0 {
		return tabs[at]
	}
	return nil
}

func (s *Service) tabOfTarget(id string) *tab {
	return s.find(func(t *tab) bool { return t.target == id })
}

func (s *Service) popupOf(t *tab) *tab {
	s.mu.Lock()
	defer s.mu.Unlock()
	return t.popup
}

// isPersons reports whether a target is a tab that the person opened.
func (s *Service) isPersons(in *instance, id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return in.unowned[id] != nil && !in.unowned[id].stray
}

// open makes a blank tab, and makes it the worker's current one.
func (s *Service) open(ctx context.Context, w control.Worker) (*tab, error) {
	leave, err := enter(ctx, s.lifecycle)
	if err != nil {
		return nil, err
	}
	defer leave()
	if s.Status().Tabs >= s.options.MaxTabs {
		return nil, capability.Fail(capability.LimitReached, "%d tabs are open (limits.tabs)", s.options.MaxTabs).Then("close one with browser_tabs")
	}
	in, err := s.running(ctx)
	if err != nil {
		return nil, err
	}
	// Not cancelled with the call, which would leave a tab that nobody owns.
	creating, cancel := context.WithTimeout(context.WithoutCancel(ctx), createLimit)
	defer cancel()
	s.mu.Lock()
	in.creating = true
	s.mu.Unlock()
	created, err := cdp.Call(creating, in.session, target.CreateTarget, target.CreateTargetParams{URL: access.Blank})
	s.mu.Lock()
	t := in.unowned[string(created.TargetID)]
	delete(in.unowned, string(created.TargetID))
	in.creating = false
	for _, other := range in.unowned {
		other.leave()
	}
	s.mu.Unlock()
	if t == nil {
		return nil, capability.Fail(capability.PageCrashed, "the browser did not open a tab").Then("try again; session.end restarts the browser").Quoting(fmt.Sprint(err))
	}
	s.adopt(t, w)
	select {
	case <-in.conn.Done(): // too late for supervise to have seen it
		s.forget(t)
	default:
	}
	s.board.Select(w, t.id)
	return t, t.page.AwaitBlank(ctx)
}

// createLimit is how long the browser may take to open a tab.
const createLimit = 15 * time.Second

func enter(ctx context.Context, queue *control.Queue) (leave func(), err error) {
	leave, err = queue.Enter(ctx)
	switch {
	case errors.Is(err, control.ErrQueueFull):
		err = capability.Fail(capability.LimitReached, "%d calls are already waiting their turn (queue per surface)", control.QueueLimit).Then("wait for their answers")
	case err != nil:
		err = capability.Fail(capability.Timeout, "the call ended while waiting for earlier ones; nothing was done").Then("try again")
	}
	return leave, err
}

// lookup finds the tab that a call means: the one named, else the worker's current one.
func (s *Service) lookup(w control.Worker, id string) (*tab, error) {
	current := s.board.Current(w)
	id = cmp.Or(id, current)
	if t := s.find(func(t *tab) bool { return t.id == id }); t != nil {
		return t, nil
	}
	if id == "" {
		return nil, errNoTab
	}
	if id == current {
		s.board.Leave(w)
	}
	if err := s.loss(id); err != nil {
		return nil, err
	}
	if now := s.board.Current(w); id == current && now != "" {
		return nil, capability.Fail(capability.NotFound, "your tab %s has closed; nothing was done", id).Then("your current tab is %s again", now)
	}
	if id == current {
		return nil, errNoTab
	}
	return nil, capability.Fail(capability.NotFound, "there is no tab %.20q", id).Then("see the open tabs with browser_tabs")
}

var errNoTab = capability.Fail(capability.NotFound, "this worker has no open tab").Then("open a page with browser_navigate")

// loss reports, once, that a tab went down with the browser.
func (s *Service) loss(id string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.lost[id]
	if t == nil {
		return nil
	}
	delete(s.lost, id)
	return capability.Fail(capability.PageCrashed, "the browser was closed or has crashed, and its tabs and sign-ins are lost").
		Then("browser_navigate starts a new one").Quoting(id + " was at " + capability.Clip(t.page.URL(), 300))
}
