package browser

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/target"

	"github.com/cohelm/cohelm/internal/access"
	"github.com/cohelm/cohelm/internal/browser/cdp"
	"github.com/cohelm/cohelm/internal/control"
	"github.com/cohelm/cohelm/internal/journal"
)

const (
	// pauseLasts is how long after the person's last input their pause ends.
	pauseLasts = 2 * time.Second
	// recheckEvery is how often a pause that is kept up looks at whether it still is.
	recheckEvery = 100 * time.Millisecond
	// longestJourney is how long a navigation of the person's keeps their pause up.
	longestJourney = 30 * time.Second
)

// A pause is the person's hand on one tab. The zero value is ready.
type pause struct {
	mu sync.Mutex // guards the fields below, and is held while the board is told
	// timer is nil while the tab is not paused.
	timer *time.Timer
	last  time.Time
	// held is until when the person keeps the pause up without touching the page.
	held time.Time
	// steering is set from input that can follow a link until the pause ends, or is only held.
	steering bool
}

// touched pauses a tab's agent until the person has left it alone for a while.
// If the input steers, the tab's navigations meanwhile count as the person's, and pass the gate.
func (s *Service) touched(t *tab, steers bool) {
	if !t.offering.listens.Swap(true) {
		s.background.Go(func() { s.hearSignIns(t) }) // the caller may have the page's state locked
	}
	p := &t.pause
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.last = time.Now(); p.timer != nil {
		p.steering = p.steering || steers
		return
	}
	on, there := s.board.Surface(t.id)
	if !there || on.Owner == control.Person {
		return
	}
	s.board.SetPaused(t.id, true)
	p.steering = steers
	p.timer = time.AfterFunc(pauseLasts, func() { s.resumeIfLeft(t) })
	if on.Owner != control.Nobody {
		t.instance.work.Go(func() {
			s.door.Note(journal.Entry{Worker: control.Person.Name, Action: "tab.pause", Workspace: on.Workspace, Tab: t.id, Subject: on.Owner.String()})
		})
	}
}

func (s *Service) resumeIfLeft(t *tab) {
	holding, travelling, printing := t.page.Holding(), t.page.Travelling(), t.page.Printing()
	p := &t.pause
	p.mu.Lock()
	defer p.mu.Unlock()
	if holding {
		p.last = time.Now()
	}
	switch since := time.Since(p.last); {
	case closed(t.gone):
	case holding || travelling && since < longestJourney:
		p.timer.Reset(recheckEvery)
	case since < pauseLasts:
		p.timer.Reset(pauseLasts - since)
	case printing || time.Now().Before(p.held):
		p.steering = false
		p.timer.Reset(recheckEvery)
	default:
		p.timer, p.steering = nil, false
		s.board.SetPaused(t.id, false)
	}
}

func (t *tab) steered() bool {
	t.pause.mu.Lock()
	defer t.pause.mu.Unlock()
	return t.pause.steering
}

// typedIn reports whether the person has sent a tab to an address from the
// browser's own controls. Only then does Chromium show the address before its
// page has come: it is how it keeps pages from faking the address bar.
func (s *Service) typedIn(t *tab, address string) bool {
	// A new popup shows its address early whoever chose it.
	if ours, _ := t.page.Cause(); ours || t.opener != nil && !t.page.Visited() {
		return false
	}
	info, err := cdp.Call(context.Background(), t.instance.session, target.GetTargetInfo, target.GetTargetInfoParams{TargetID: target.ID(t.target)})
	if err != nil {
		return false
	}
	shown, _, _ := strings.Cut(info.TargetInfo.URL, "#")
	present, _, _ := strings.Cut(t.page.URL(), "#")
	// Within its origin a page can change the address that is shown, so there it must not have asked to navigate.
	_, asked := t.page.Cause()
	return shown == address && (access.Origin(address) != access.Origin(present) || shown != present && !asked)
}

// onlyTyped reports whether an address is the browser's own or a file's, to which no page can navigate.
func onlyTyped(address string) bool {
	scheme, _, _ := strings.Cut(address, ":")
	return slices.Contains([]string{"chrome", "edge", "brave", "devtools", "view-source", "file"}, scheme)
}
