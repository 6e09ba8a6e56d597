package control

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"pgregory.net/rapid"
)

const boardLimit, clientQuota = 3, 2

var (
	crew       = []Worker{{"a", "x"}, {"b", "x"}, {"a", "y"}, {"a", "z"}, {"b", "y"}}
	owners     = append(slices.Clone(crew), Person, Nobody)
	workspaces = []string{"w1", "w2"}
)

func pick[T any](t *rapid.T, label string, from ...T) T {
	if len(from) == 0 {
		t.Skip("no " + label)
	}
	return rapid.SampledFrom(from).Draw(t, label)
}

func when(refused bool, why error) error {
	if refused {
		return why
	}
	return nil
}

func expect(t *rapid.T, got, want error) bool {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got %v; want %v", got, want)
	}
	return got == nil
}

// operations lists each thing that can happen. Those that fill queues come more often.
func (m *model) operations() map[string]func(*rapid.T) {
	all := map[string]func(*rapid.T){
		"": m.check, "add": m.add, "join": m.join, "remove": m.remove, "acquire": m.acquire, "hand": m.hand, "give": m.give,
		"evict": m.evict, "dismiss": m.dismiss, "stop": m.stop, "pause": m.pause, "sit": m.sit, "rise": m.rise,
		"wait": func(t *rapid.T) { <-time.After(pick(t, "for", time.Minute, 9*time.Minute, 10*time.Minute)) },
	}
	for n := range 3 {
		all[fmt.Sprint("admit", n)], all[fmt.Sprint("end", n)] = m.admit, m.end
		all[fmt.Sprint("request", n)], all[fmt.Sprint("call", n)] = m.request, m.request
	}
	return all
}

func (m *model) tab(t *rapid.T) *tab { return m.tabs[pick(t, "tab", m.ids()...)] }

// caller is mostly the owner, and comes with the refusal that it gets whatever it wants.
func (m *model) caller(t *rapid.T, on *tab) (Worker, error) {
	w := on.owner
	if w.Client == "" || pick(t, "another", false, false, true) {
		w = pick(t, "worker", crew...)
	}
	return w, cmp.Or(when(m.stopped, ErrStopped), when(m.state(w) == "", ErrDismissed))
}

func (m *model) admit(t *rapid.T) {
	w, seat := pick(t, "worker", crew...), pick(t, "seat", "x", "x-2")
	all := slices.DeleteFunc(slices.Clone(crew), func(o Worker) bool { return m.state(o) != Working })
	own := slices.DeleteFunc(slices.Clone(all), func(o Worker) bool { return o.Client != w.Client })
	fresh := m.state(w) != Working
	began, err := m.board.Admit(w, seat, clientQuota)
	if expect(t, err, cmp.Or(when(m.stopped, ErrStopped), when(fresh && len(all) >= boardLimit, ErrWorkerLimit), when(fresh && len(own) >= clientQuota, ErrWorkerQuota))) {
		if m.agents[w] = (agent{Working, time.Now(), seat}); began != fresh {
			t.Fatalf("began: %v", began)
		}
	}
}

func (m *model) sit(t *rapid.T) {
	seat := m.board.Sit(Worker{pick(t, "client", "a", "b"), pick(t, "wish", "x", "x-2", DefaultWorker, Person.Name)})
	if m.seats[seat] || seat.Name == DefaultWorker || seat.Name == Person.Name {
		t.Fatalf("the seat %v is not its own", seat)
	}
	m.seats[seat] = true
}

func (m *model) rise(t *rapid.T) {
	seat := Worker{pick(t, "client", "a", "b"), pick(t, "seat", "x", "x-2")}
	m.board.Rise(seat)
	delete(m.seats, seat)
	for w, a := range m.agents {
		if (Worker{w.Client, a.seat}) == seat && a.state == Working {
			m.agents[w] = agent{Disconnected, a.since, a.seat}
		}
	}
}

func (m *model) place(f *family, workspace string, unseen bool) string {
	m.made++
	id := fmt.Sprint("t", m.made)
	m.tabs[id] = &tab{f, id, workspace, unseen, false}
	return id
}

func (m *model) add(t *rapid.T) {
	if len(m.tabs) > 2 {
		t.Skip("enough")
	}
	owner, workspace := pick(t, "owner", owners...), pick(t, "workspace", workspaces...)
	f := &family{generation: 1}
	if owner == Person || m.state(owner) != "" {
		f.owner = owner
	}
	m.board.Add(m.place(f, workspace, m.stopped), workspace, owner)
}

func (m *model) join(t *rapid.T) {
	if len(m.tabs) > 3 {
		t.Skip("enough")
	}
	opener := m.tab(t)
	expect(t, m.board.Join(m.place(opener.family, opener.workspace, opener.unseen), opener.id), nil)
}

func (m *model) remove(t *rapid.T) {
	id := m.tab(t).id
	m.board.Remove(id)
	delete(m.tabs, id)
	expect(t, m.board.Join("popup", id), ErrNoSurface)
}

func (m *model) request(t *rapid.T) {
	on := m.tab(t)
	w, want := m.caller(t, on)
	c := &call{tab: on, worker: w, use: pick(t, "use", Change, Look, Change, Look, Interrupt)}
	if c.use != Look {
		want = cmp.Or(want, when(on.frozen, ErrFrozen), when(on.owner != w, ErrNotOwner), when(on.paused, ErrPaused), when(on.unseen, ErrLookAgain))
	}
	expect(t, m.board.Allows(w, on.id, c.use), want)
	waiting := slices.DeleteFunc(slices.Clone(m.calls), func(o *call) bool { return o.tab != on || !o.waits() })
	var err error
	c.turn, err = m.board.Request(w, on.id, c.use, func(why error) { c.cancelled = why })
	if expect(t, err, cmp.Or(want, when(c.use != Interrupt && len(waiting) >= 32, ErrQueueFull))) {
		m.calls = append(m.calls, c)
	}
}

func (m *model) end(t *rapid.T) {
	at := rapid.IntRange(0, len(m.calls)).Draw(t, "call")
	if at == len(m.calls) {
		t.Skip("no call")
	}
	c := m.calls[at]
	if c.running && pick(t, "looked", true, true, false) {
		if c.turn.Looked(); c.fresh && c.tab.owner == c.worker && !c.tab.paused {
			c.tab.unseen = false
		}
	}
	c.turn.End()
	m.calls = slices.Delete(m.calls, at, at+1)
}

func (m *model) moved(transfer *Transfer, f *family, to Worker) {
	after := f.freezes
	if f.pass(to); f.frozen {
		after++
	}
	m.moves = append(m.moves, move{transfer, f, after})
}

func generationOf(t *rapid.T, on *tab) (int, error) {
	n := pick(t, "generation", 0, on.generation, on.generation-1)
	return n, cmp.Or(when(n != 0 && n != on.generation, ErrGeneration), when(on.frozen, ErrFrozen))
}

func (f *family) lentAwayFrom(w Worker) error {
	return when(f.loan.Client != "" && w.Client != "" && w.Client != f.loan.Client, ErrLent)
}

func (m *model) acquire(t *rapid.T) {
	on := m.tab(t)
	w, refused := m.caller(t, on)
	generation, stale := generationOf(t, on)
	transfer, err := m.board.Acquire(w, on.id, generation)
	if expect(t, err, cmp.Or(refused, stale, when(on.owner != w && m.holds(on.owner), ErrNotOwner), on.lentAwayFrom(w))) {
		m.moved(transfer, on.family, w)
	}
}

func (m *model) hand(t *rapid.T) {
	on, to := m.tab(t), pick(t, "to", owners...)
	w, refused := m.caller(t, on)
	generation, stale := generationOf(t, on)
	transfer, err := m.board.Hand(w, on.id, to, generation)
	if expect(t, err, cmp.Or(refused, stale, when(on.owner != w, ErrNotOwner), on.lentAwayFrom(to))) {
		m.moved(transfer, on.family, to)
	}
}

func (m *model) give(t *rapid.T) {
	on, to := m.tab(t), pick(t, "to", owners...)
	on.loan = pick(t, "loan", Loan{}, Loan{Client: cmp.Or(to.Client, "a"), Use: to.Client != ""})
	transfer, err := m.board.Give(on.id, to, on.loan)
	expect(t, err, nil)
	m.moved(transfer, on.family, to)
}

func (m *model) evict(t *rapid.T) {
	client, workspace, loans := pick(t, "client", "a", "b"), pick(t, "workspace", "", "w1", "w2"), rapid.Bool().Draw(t, "loans too")
	if loans {
		m.board.Evict(client, workspace)
	} else {
		m.board.Release(client, workspace)
	}
	for _, on := range m.tabs {
		if workspace != "" && on.workspace != workspace {
			continue
		}
		if on.takeFrom(func(w Worker) bool { return w.Client == client }); loans && on.loan.Client == client {
			on.pass(Person)
			on.loan = Loan{}
		}
	}
}

func (m *model) dismiss(t *rapid.T) {
	one, how := pick(t, "worker", crew...), pick(t, "whom", "it", "it", "its client", "all")
	matches := func(w Worker) bool { return w == one || how == "its client" && w.Client == one.Client || how == "all" }
	m.board.Dismiss(matches)
	m.cut(matches, ErrDismissed)
	for w := range m.agents {
		if matches(w) {
			delete(m.agents, w)
		}
	}
	for _, on := range m.tabs {
		on.takeFrom(matches)
	}
}

func (m *model) pause(t *rapid.T) {
	on := m.tab(t)
	on.paused, on.unseen = !on.paused && pick(t, "pause", false, true), true
	m.board.SetPaused(on.id, on.paused)
	for _, c := range m.calls {
		if c.tab != on {
			continue
		}
		c.fresh = false
		switch stopped := on.paused && (c.use != Look || c.worker == on.owner); {
		case stopped && c.running:
			c.cut = ErrPaused
		case stopped && c.waits():
			c.refusal = ErrPaused
		}
	}
}

func (m *model) stop(t *rapid.T) {
	m.stopped = !m.stopped && pick(t, "stop", false, true)
	if m.board.SetStopped(m.stopped); m.stopped {
		m.cut(func(Worker) bool { return true }, ErrStopped)
		for _, on := range m.tabs {
			on.unseen = true
		}
	}
}
