package page

import (
	"time"

	cdpage "github.com/chromedp/cdproto/page"

	"github.com/cohelm/cohelm/internal/access"
	"github.com/cohelm/cohelm/internal/browser/cdp"
)

// windowed reports whether the tab has a window, and so buttons and prompts around its page.
func (p *Page) windowed() bool { return p.options.Viewport == Size{} }

// watchButtons takes the back, forward and reload buttons for touches. None of
// them steers: they are known by elimination, which is too weak a proof to pass the gate.
func (p *Page) watchButtons(s *cdp.Session) {
	cdp.On(s, cdpage.FrameStartedNavigating, func(e cdpage.EventFrameStartedNavigating) {
		if e.FrameID == p.id && locked(p, func() bool { return p.byButtonLocked(e) }) {
			p.options.Touched(false)
		}
	})
}

func (p *Page) byButtonLocked(e cdpage.EventFrameStartedNavigating) bool {
	if !p.mayBeButtonLocked() {
		return false
	}
	switch e.NavigationType {
	case "reload", "reloadBypassingCache":
		// Chromium itself tries a page again that could not be reached.
		return !p.nav.asked && (p.nav.failure == "" || p.promptLocked() != nil)
	case "historyDifferentDocument":
		// Within an origin the probe is told who began it.
		unheard := p.nav.failure != "" || access.Origin(e.URL) != access.Origin(p.frames[p.id].url)
		return unheard && time.Since(p.hand.scripted) > echoLimit
	}
	return false
}

// mayBeButtonLocked rules out Cohelm's own navigations, which the browser takes for the person's.
func (p *Page) mayBeButtonLocked() bool { return p.windowed() && !p.nav.ours && !p.nav.leaving }
