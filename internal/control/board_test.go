package control

import (
	"errors"
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func TestTheBoardFollowsItsModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			m := &model{board: NewBoard(boardLimit), agents: map[Worker]agent{}, seats: map[Worker]bool{}, tabs: map[string]*tab{}}
			for range 10 { // a gesture in flight takes many steps to come about
				t.Repeat(m.operations())
			}
			m.drain(t)
		})
	})
}

// check compares all that the board shows with the model, and then checks what must hold whatever the model says.
func (m *model) check(t *rapid.T) {
	m.settle()
	for _, w := range crew {
		if got, _ := m.board.Worker(w); got.State != m.state(w) {
			t.Fatalf("%v is %q; want %q", w, got.State, m.state(w))
		}
	}
	for id, on := range m.tabs {
		got, _ := m.board.Surface(id)
		want := Surface{
			ID: id, Workspace: on.workspace, Owner: on.owner, Driver: got.Driver, Generation: on.generation, Loan: on.loan,
			Free: !m.holds(on.owner), Paused: on.paused, Frozen: on.frozen, MustLook: on.unseen,
		}
		for n := m.made; n > 0; n-- {
			if older := m.tabs[fmt.Sprint("t", n)]; older != nil && older.family == on.family {
				want.Group = older.id
			}
		}
		for _, c := range m.calls {
			if c.tab == on && c.refusal == nil {
				want.Calls++
			}
		}
		if got != want {
			t.Fatalf("got  %+v\nwant %+v", got, want)
		}
		if got.Loan.Client != "" && !got.Frozen && got.Owner != Person && got.Owner.Client != got.Loan.Client {
			t.Fatalf("a loan has strayed: %+v", got)
		}
	}
	for _, move := range m.moves {
		if want := move.family.freezes >= move.after; closed(move.Done()) != want {
			t.Fatalf("a transfer is done: %v", !want)
		}
	}
	for _, c := range m.calls {
		if closed(c.turn.Ready()) == c.waits() || !errors.Is(c.turn.Err(), c.refusal) || !errors.Is(c.cancelled, c.cut) {
			t.Fatalf("ready %v, %v; want %+v", closed(c.turn.Ready()), c.turn.Err(), *c)
		}
		if on, there := m.board.Surface(c.tab.id); there && c.running && c.use != Look && on.Owner != c.worker {
			t.Fatalf("%v is changing the surface of %v", c.worker, on.Owner)
		}
	}
}

// drain ends only the calls whose turn has come, which must leave nothing waiting or frozen.
func (m *model) drain(t *rapid.T) {
	for len(m.calls) > 0 {
		if !closed(m.calls[0].turn.Ready()) {
			t.Fatal("the oldest call waits for nothing")
		}
		m.calls[0].turn.End()
		m.calls = m.calls[1:]
		m.check(t)
	}
	for _, move := range m.moves {
		if !closed(move.Done()) {
			t.Fatal("a transfer waits for nothing")
		}
	}
}

func TestAFullQueueIsServedInOrderAndHoldsUpNoOther(t *testing.T) {
	b, w := NewBoard(1), crew[0]
	b.Assign(w, "w1")
	b.Add("stuck", "w1", w)
	if err := b.Join("popup", "stuck"); err != nil {
		t.Fatal(err)
	}
	var turns []*Turn
	for n := range 1 + 32 {
		turn, err := b.Request(w, "stuck", Use(n%2), nil)
		if err != nil {
			t.Fatalf("call %d: %v", n, err)
		}
		turns = append(turns, turn)
	}
	if _, err := b.Request(w, "stuck", Look, nil); !errors.Is(err, ErrQueueFull) {
		t.Errorf("one too many: %v", err)
	}
	for id, use := range map[string]Use{"popup": Change, "stuck": Interrupt} {
		if turn, err := b.Request(w, id, use, nil); err != nil || !closed(turn.Ready()) {
			t.Errorf("%s is held up: %v", id, err)
		}
	}
	for n, turn := range turns {
		for other := range turns {
			if closed(turns[other].Ready()) != (other <= n) {
				t.Fatalf("during call %d, call %d is out of turn", n, other)
			}
		}
		turn.End()
	}
}
