package control

import (
	"errors"
	"slices"
)

// QueueLimit is how many calls may wait for one surface.
const QueueLimit = 32

// Further refusals of a turn.
var (
	ErrQueueFull = errors.New("the surface's queue is full")
	ErrPaused    = errors.New("the person is using the surface")
	ErrLookAgain = errors.New("the owner has not looked since the surface came to it")
)

// A Use is what a call wants of a surface.
type Use int

// The uses. All but Look are the owner's alone.
const (
	Look Use = iota
	Change
	// Interrupt is a change that does not wait, because the running call may be waiting for it.
	Interrupt
)

// A Turn is one call's place in a surface's queue. Its holder must call End.
type Turn struct {
	board   *Board
	surface *surface
	worker  Worker
	use     Use
	cancel  func(error)

	ready chan struct{}
	err   error
	// generation is the surface's when the turn began.
	generation int
}

func (t *Turn) changes() bool { return t.use != Look }

// Request queues a call. If its turn has begun when it is cut off, cancel is called, and must not use the board.
func (b *Board) Request(w Worker, id string, use Use, cancel func(error)) (*Turn, error) {
	defer b.change()()
	s, err := b.allowLocked(w, id, use)
	if err != nil {
		return nil, err
	}
	t := &Turn{board: b, surface: s, worker: w, use: use, cancel: cancel, ready: make(chan struct{})}
	switch {
	case use == Interrupt:
		s.begin(t)
	case len(s.waiting) >= QueueLimit:
		return nil, ErrQueueFull
	default:
		s.waiting = append(s.waiting, t)
		s.advance()
	}
	return t, nil
}

// Allows says why a request would be refused now, if it would.
func (b *Board) Allows(w Worker, id string, use Use) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	_, err := b.allowLocked(w, id, use)
	return err
}

func (b *Board) allowLocked(w Worker, id string, use Use) (*surface, error) {
	s, err := b.reachLocked(w, id)
	switch {
	case err != nil || use == Look:
		return s, err
	case s.transfer != nil:
		return nil, ErrFrozen
	case s.owner != w:
		return nil, ErrNotOwner
	case s.paused:
		return nil, ErrPaused
	case s.mustLook:
		return nil, ErrLookAgain
	}
	return s, nil
}

func (s *surface) begin(t *Turn) {
	s.running, t.generation = append(s.running, t), s.generation
	close(t.ready)
}

func (s *surface) advance() {
	if len(s.waiting) > 0 && !slices.ContainsFunc(s.running, func(t *Turn) bool { return t.use != Interrupt }) {
		s.begin(s.waiting[0])
		s.waiting = s.waiting[1:]
	}
}

// refuse ends the waiting turns that match.
func (s *surface) refuse(matches func(*Turn) bool, why error) {
	s.waiting = slices.DeleteFunc(s.waiting, func(t *Turn) bool {
		if !matches(t) {
			return false
		}
		t.err = why
		close(t.ready)
		return true
	})
}

// cut ends the waiting turns that match, and tells the running ones to stop.
func (s *surface) cut(matches func(*Turn) bool, why error) {
	s.refuse(matches, why)
	for _, t := range s.running {
		if matches(t) {
			t.generation = 0
			t.cancel(why)
		}
	}
}

// Ready is closed when the turn has begun or has been refused.
func (t *Turn) Ready() <-chan struct{} { return t.ready }

// Err returns the refusal, once Ready is closed.
func (t *Turn) Err() error { return t.err }

// Looked records that the worker has seen the surface. Only a look that began after the last change of hands counts.
func (t *Turn) Looked() {
	defer t.board.change()()
	if s := t.surface; s.owner == t.worker && s.generation == t.generation && !s.paused {
		s.mustLook = false
	}
}

// End gives up the turn, or the place in the queue.
func (t *Turn) End() {
	defer t.board.change()()
	s, is := t.surface, func(other *Turn) bool { return other == t }
	s.running, s.waiting = slices.DeleteFunc(s.running, is), slices.DeleteFunc(s.waiting, is)
	t.board.commitLocked(s.group)
	s.advance()
}
