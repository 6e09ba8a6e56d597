package browser

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/cohelm/cohelm/internal/access"
	"github.com/cohelm/cohelm/internal/browser/evidence"
	"github.com/cohelm/cohelm/internal/capability"
	"github.com/cohelm/cohelm/internal/store"
)

const (
	// waitingPicks bounds a tab's picks that no agent has read, and keptPicks all picks: past that, the oldest that were read go.
	waitingPicks = 20
	keptPicks    = 64
	longestNote  = 500
)

// A pick is something that the person has chosen for an agent. The picks' mu guards its fields but the first three, which never change.
type pick struct {
	*evidence.Pick
	id  string
	tab *tab
	// client is whom it is for, or empty until the person says.
	client, note string
	// told says that a reply has mentioned it, and delivered that it was read.
	told, delivered bool
}

// picks is what the person has picked, and where they are picking.
type picks struct {
	ids *store.Counter

	mu   sync.Mutex // guards the fields below, and orders the changes of marks
	all  []*pick
	runs map[*tab]*pickRun
	// actions has, for each tab in which an agent is acting, what is closed when it is done.
	actions map[*tab]chan struct{}
	// failures has why the last click in a tab made no pick.
	failures map[*tab]*capability.Error
}

func newPicks(ids *store.Counter) *picks {
	return &picks{ids: ids, runs: map[*tab]*pickRun{}, actions: map[*tab]chan struct{}{}, failures: map[*tab]*capability.Error{}}
}

func (k *picks) run(t *tab) *pickRun {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.runs[t]
}

// picking reports whether agents' input is kept from a tab, and armed whether clicks there pick, which is a moment later.
func (k *picks) picking(t *tab) bool { return k.run(t) != nil }

func (k *picks) armed(t *tab) bool {
	run := k.run(t)
	return run != nil && closed(run.armed)
}

// begin returns the tab's run, which is the one given if it had none.
func (k *picks) begin(t *tab, run *pickRun) (running *pickRun, fresh bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.runs[t] = cmp.Or(k.runs[t], run)
	return k.runs[t], k.runs[t] == run
}

func (k *picks) end(t *tab) {
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.runs, t)
	delete(k.failures, t)
}

// admit lets an action begin, unless the person is picking.
func (k *picks) admit(t *tab) (done func(), admitted bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.runs[t] != nil {
		return nil, false
	}
	over := make(chan struct{})
	k.actions[t] = over
	return func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		delete(k.actions, t)
		close(over)
	}, true
}

func (k *picks) action(t *tab) <-chan struct{} {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.actions[t]
}

// matching returns copies of the picks of open tabs that match, oldest first.
func (k *picks) matching(is func(*pick) bool) (found []pick) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.all = slices.DeleteFunc(k.all, func(p *pick) bool { return closed(p.tab.gone) })
	for _, p := range k.all {
		if is(p) {
			found = append(found, *p)
		}
	}
	return found
}

// changePicks changes the picks, and then marks the elements of those that wait.
func (s *Service) changePicks(changeLocked func(all []*pick) []*pick) {
	defer s.board.Changed.Fire()
	k := s.picks
	k.mu.Lock()
	defer k.mu.Unlock()
	marks := map[*tab][]evidence.Element{}
	for _, p := range k.all {
		marks[p.tab] = nil
	}
	k.all = changeLocked(k.all)
	for _, p := range k.all {
		if !p.delivered {
			marks[p.tab] = append(marks[p.tab], p.Node.Element())
		}
	}
	for t, elements := range marks {
		t.page.Mark(elements)
	}
}

// amendPick changes one pick, if it is still there.
func (s *Service) amendPick(id string, amendLocked func(*pick)) {
	s.changePicks(func(all []*pick) []*pick {
		if at := slices.IndexFunc(all, func(p *pick) bool { return p.id == id }); at >= 0 {
			amendLocked(all[at])
		}
		return all
	})
}

func (s *Service) dropPicks(gone func(*pick) bool) {
	s.changePicks(func(all []*pick) []*pick { return slices.DeleteFunc(all, gone) })
}

// keepPick makes a pick of what describe records.
func (s *Service) keepPick(t *tab, client, note string, describe func(id string) (*evidence.Pick, error)) (string, error) {
	waiting := s.picks.matching(func(p *pick) bool { return !p.delivered })
	if here := slices.DeleteFunc(slices.Clone(waiting), func(p pick) bool { return p.tab != t }); len(here) >= waitingPicks || len(waiting) >= keptPicks {
		return "", capability.Fail(capability.LimitReached, "at most %d picks in a tab, and %d in all, may wait for an agent", waitingPicks, keptPicks).
			Then("have the agent read them, or remove some")
	}
	if err := s.picks.ids.Ready(); err != nil {
		return "", err
	}
	id := fmt.Sprint("k", s.picks.ids.Next())
	described, err := describe(id)
	if t.protected() {
		err = capability.Fail(capability.Protected, "%s is protected while a sign-in is on its page", t.id).Then("finish the sign-in first")
	}
	if err != nil {
		return "", err
	}
	s.changePicks(func(all []*pick) []*pick {
		if at := slices.IndexFunc(all, func(p *pick) bool { return p.delivered }); at >= 0 && len(all) >= keptPicks {
			all = slices.Delete(all, at, at+1)
		}
		return append(all, &pick{Pick: described, id: id, tab: t, client: client, note: note})
	})
	return id, nil
}

// pickElement makes a pick of a click, unless one of that element waits already.
func (s *Service) pickElement(ctx context.Context, t *tab, element evidence.Element) {
	if len(s.picks.matching(func(p *pick) bool { return p.Node.Element() == element && !p.Selection && !p.delivered })) > 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, capability.CallTimeout)
	defer cancel()
	_, err := s.keepPick(t, s.obviousReader(t), "", func(id string) (*evidence.Pick, error) { return t.page.Describe(ctx, element, id) })
	defer s.board.Changed.Fire()
	s.picks.mu.Lock()
	defer s.picks.mu.Unlock()
	if delete(s.picks.failures, t); err != nil {
		s.picks.failures[t] = capability.AsError(err)
	}
}

// readersOf lists the clients that may read a tab.
func (s *Service) readersOf(t *tab) []string {
	readers := []string{}
	for _, c := range s.broker.Clients() {
		if s.door.Level(c.Name, access.Read, t.where()) > access.Deny {
			readers = append(readers, c.Name)
		}
	}
	return readers
}

// obviousReader returns the client that a tab's picks go to without the person saying: the one
// that has the tab, has it on loan or has asked for help there, else the only one that may read it.
func (s *Service) obviousReader(t *tab) string {
	on, _ := s.board.Surface(t.id)
	client := cmp.Or(on.Owner.Client, on.Loan.Client)
	if p := s.pleaOf(t); p != nil {
		client = p.worker.Client
	}
	readers := s.readersOf(t)
	switch {
	case slices.Contains(readers, client):
		return client
	case len(readers) == 1:
		return readers[0]
	}
	return ""
}
