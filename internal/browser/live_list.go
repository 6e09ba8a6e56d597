package browser

import (
	"context"
	"maps"
	"sync"

	"github.com/chromedp/cdproto/target"

	"github.com/cohelm/cohelm/internal/browser/cdp"
	"github.com/cohelm/cohelm/internal/capability"
)

// followed is the browsers whose changes wake the subscribers of tab.list.
type followed struct {
	mu        sync.Mutex // guards instances
	instances map[*instance]bool
}

// add reports whether a browser is new, and forgets those that have ended.
func (f *followed) add(in *instance) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.instances[in] {
		return false
	}
	if f.instances == nil {
		f.instances = map[*instance]bool{}
	}
	maps.DeleteFunc(f.instances, func(other *instance, _ bool) bool { return closed(other.gone) })
	f.instances[in] = true
	return true
}

// listForPerson follows each tab before it reads it, so that no later change goes unannounced.
func (s *Service) listForPerson(ctx context.Context, call *capability.Call, _ struct{}) (capability.Reply, error) {
	tabs := s.allTabs()
	for _, t := range tabs {
		t.page.Follow(s.board.Changed.Fire)
		// A popup is on the board a moment before it is among the tabs, so its first page must wake the list too.
		if in := t.instance; s.followed.add(in) {
			cdp.On(in.session, target.TargetInfoChanged, func(target.EventTargetInfoChanged) { s.board.Changed.Fire() })
			cdp.Send(in.session, target.SetDiscoverTargets, target.SetDiscoverTargetsParams{Discover: true, Filter: target.Filter{{Type: "page"}}})
		}
	}
	return capability.Reply{Data: s.titled(ctx, call, tabs)}, nil
}
