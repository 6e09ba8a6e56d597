package browser

import (
	"context"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/target"

	"github.com/cohelm/cohelm/internal/browser/cdp"
)

// openGate has every document request wait for a verdict before anything is
// sent. It stands on the browser's own session, because one per tab misses the
// tabs that a Control-click opens.
func (s *Service) openGate(in *instance) cdp.Pending[cdp.Nothing] {
	cdp.On(in.session, fetch.RequestPaused, func(e fetch.EventRequestPaused) {
		pass := func() {
			cdp.Send(in.session, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
		}
		if s.options.Policy.Sites.Allows(e.Request.URL) {
			pass()
			return
		}
		// A main frame has its target's id. The browser is asked, since a new tab's request can come before word of the tab.
		asked := cdp.Send(in.session, target.GetTargetInfo, target.GetTargetInfoParams{TargetID: target.ID(e.FrameID)})
		in.work.Go(func() {
			info, err := asked.Wait(context.Background())
			t := s.tabOfTarget(string(e.FrameID))
			if t == nil && (err != nil || info.TargetInfo.Type != "page" || s.isPersons(in, string(e.FrameID))) {
				pass() // frames load freely, and the person's own browsing is theirs
				return
			}
			if t != nil {
				s.refuse(in, t, e.Request.URL)
			}
			// "Aborted" leaves the present page in place.
			cdp.Send(in.session, fetch.FailRequest, fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: network.ErrorReasonAborted})
		})
	})
	return cdp.Send(in.session, fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{{ResourceType: network.ResourceTypeDocument}}})
}

// refuse tells a tab of a stopped navigation. A popup that was opened for it
// has no other use, so it is closed, and its opener is told.
func (s *Service) refuse(in *instance, t *tab, address string) {
	if t.opener == nil || t.page.Visited() {
		t.page.Refuse(address)
		return
	}
	t.opener.page.Refuse(address)
	s.announce(t) // the refusal is all that there is to tell
	s.forget(t)
	cdp.Send(in.session, target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(t.target)})
}
