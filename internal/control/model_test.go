package control

import (
	"maps"
	"slices"
	"time"
)

// The model states the rules as plainly as it can. Operations only note what
// they want, and settle then derives what follows for every group and queue.
type model struct {
	board   *Board
	stopped bool
	agents  map[Worker]agent
	seats   map[Worker]bool
	tabs    map[string]*tab
	made    int
	calls   []*call // in order of arrival, until ended
	moves   []move
}

type agent struct {
	state State
	since time.Time
	seat  string
}

type family struct {
	owner, next Worker
	frozen      bool
	generation  int
	freezes     int // that have ended
	loan        Loan
}

type tab struct {
	*family
	id, workspace  string
	unseen, paused bool
}

type call struct {
	turn   *Turn
	tab    *tab
	worker Worker
	use    Use
	// fresh says that it began after the last change of hands, and has not been cut off.
	running, fresh          bool
	refusal, cut, cancelled error
}

func (c *call) waits() bool { return !c.running && c.refusal == nil }

// A move is a transfer, which is done once its family has been through so many freezes.
type move struct {
	*Transfer
	family *family
	after  int
}

func (m *model) ids() []string { return slices.Sorted(maps.Keys(m.tabs)) }

func (m *model) state(w Worker) State {
	a := m.agents[w]
	if (a.state == Working || a.state == Expected) && time.Since(a.since) >= 10*time.Minute {
		return Idle
	}
	return a.state
}

func (m *model) holds(w Worker) bool {
	return w == Person || m.state(w) == Working || m.state(w) == Expected
}

func (m *model) any(matches func(*call) bool) bool { return slices.ContainsFunc(m.calls, matches) }

func (f *family) pass(to Worker) {
	if to == Nobody && f.loan.Client != "" {
		to = Person
	}
	if f.frozen || to != f.owner {
		f.frozen, f.next = true, to
	}
}

func (f *family) takeFrom(matches func(Worker) bool) {
	heir := f.owner
	if f.frozen {
		heir = f.next
	}
	if heir.Client != "" && matches(heir) {
		f.pass(Nobody)
	}
}

func (m *model) cut(matches func(Worker) bool, why error) {
	for _, c := range m.calls {
		switch {
		case !matches(c.worker) || m.tabs[c.tab.id] == nil:
		case c.running:
			c.cut, c.fresh = why, false
		case c.waits():
			c.refusal = why
		}
	}
}

func (m *model) settle() {
	for _, c := range m.calls {
		switch {
		case !c.waits():
		case m.tabs[c.tab.id] == nil:
			c.refusal = ErrNoSurface
		case c.tab.frozen && c.use != Look:
			c.refusal = ErrFrozen
		}
	}
	for _, t := range m.tabs {
		m.commit(t.family)
	}
	for _, move := range m.moves { // its last surface may have gone
		m.commit(move.family)
	}
	for _, c := range m.calls {
		if c.waits() && (c.use == Interrupt || !m.any(func(o *call) bool { return o.tab == c.tab && o.running && o.use != Interrupt })) {
			c.running, c.fresh = true, true
		}
	}
}

func (m *model) commit(f *family) {
	if !f.frozen || m.any(func(c *call) bool { return c.tab.family == f && c.running && c.use != Look && m.tabs[c.tab.id] != nil }) {
		return
	}
	f.owner, f.frozen = f.next, false
	f.generation++
	f.freezes++
	f.loan.Use = f.loan.Use && f.owner.Client != ""
	for _, t := range m.tabs {
		if t.family != f {
			continue
		}
		if t.unseen = true; f.owner != Nobody && !m.holds(f.owner) {
			m.agents[f.owner] = agent{Expected, time.Now(), m.agents[f.owner].seat}
		}
	}
	for _, c := range m.calls {
		c.fresh = c.fresh && c.tab.family != f
	}
}
