package transfer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cohelm/cohelm/internal/capability"
	"github.com/cohelm/cohelm/internal/journal"
	"github.com/cohelm/cohelm/internal/volume"
)

const (
	mostRunning = 3
	// mostOpen and mostEnded bound the transfers of one caller.
	mostOpen  = 32
	mostEnded = 50
)

// pauses come before each new try of a step whose server was out of reach.
var pauses = []time.Duration{250 * time.Millisecond, time.Second, 3 * time.Second}

// A State says how far a transfer has got.
type State string

// The states. The last three are ends.
const (
	Queued       State = "queued"
	Running      State = "running"
	Reconnecting State = "reconnecting"
	Done         State = "done"
	Failed       State = "failed"
	Cancelled    State = "cancelled"
)

func (s State) Ended() bool { return s == Done || s == Failed || s == Cancelled }

// A Transfer is an entry of the queue.
type Transfer struct {
	ID string `json:"id"`
	// Client is empty for the person.
	Client string `json:"client,omitempty"`
	From   string `json:"from"`
	To     string `json:"to"`
	State  State  `json:"state"`
	Tally
	BytesDone int64 `json:"bytes_done"`
	Steps     int   `json:"steps"`
	StepsDone int   `json:"steps_done"`
	// Current is the name that it is at, or stopped at.
	Current string            `json:"current,omitempty"`
	Error   *capability.Error `json:"error,omitempty"`
}

// An order is a plan with the places that it was made for.
type order struct {
	owner capability.Caller
	paths routeArgs
	keys  [2]string
	steps []Step
}

func orderOf(call *capability.Call, p *planner) order {
	return order{call.Caller, routeArgs{p.from.Path, p.to.Path}, p.keys(), p.steps}
}

func (r route) keys() [2]string { return [2]string{r.from.Key, r.to.Key} }

// owned does not go by the client's name, which a later client can have.
func (o *order) owned(by capability.Caller) bool {
	return o.owner.Person == by.Person && o.owner.Identity == by.Identity
}

// reopen checks the caller's authority afresh, and that the paths lead where they did.
func (s *Service) reopen(ctx context.Context, call *capability.Call, o order) (route, error) {
	if call.Person { // the call's arguments are only an id
		if err := call.WidenTo(fmt.Sprintf("Transfer %q to %q: %s", o.keys[0], o.keys[1], tally(o.steps))); err != nil {
			return route{}, err
		}
	}
	r, err := s.open(ctx, call, o.paths)
	if err == nil && r.keys() != o.keys {
		r.close()
		return r, errChanged
	}
	return r, err
}

type job struct {
	Transfer
	order
	// copied is the bytes of the steps that are done.
	copied int64
	cancel context.CancelFunc
	// ended is closed when the latest run is over.
	ended chan struct{}
}

// enqueue takes over the route, and starts a new job or one that has ended.
func (s *Service) enqueue(call *capability.Call, r route, j *job) (err error) {
	defer func() {
		if err != nil {
			r.close()
		}
	}()
	s.mu.Lock()
	left, err := j.steps[min(j.StepsDone, len(j.steps)):], s.admitLocked(j)
	s.mu.Unlock()
	if err == nil {
		err = s.jobIDs.Ready()
	}
	if err == nil {
		err = permit(call, r, left)
	}
	if err != nil {
		return err
	}
	detached, land := call.Detach()
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.admitLocked(j); err != nil { // another call has come first
		_ = land() // it has done nothing
		return err
	}
	if j.ID == "" {
		j.Transfer = Transfer{ID: fmt.Sprint("x", s.jobIDs.Next()), Client: call.Client, From: j.paths.From, To: j.paths.To, Tally: tally(j.steps), Steps: len(j.steps)}
	}
	s.jobs = append(slices.DeleteFunc(s.jobs, func(other *job) bool { return other == j }), j)
	ctx, cancel := context.WithCancel(detached)
	j.State, j.Error, j.cancel, j.ended = Queued, nil, cancel, make(chan struct{})
	call.Entry.Subject = j.ID
	s.changed.Fire()
	entry := journal.Entry{Client: call.Client, Worker: call.Worker.Name, Action: "transfer.end", Workspace: r.to.At.Workspace}
	go func() {
		defer cancel()
		err := s.run(ctx, r, j)
		r.close()
		s.finish(j, entry, err, detached.Err() != nil, land)
	}()
	return nil
}

func (s *Service) admitLocked(j *job) error {
	if j.ID != "" && j.State != Failed && j.State != Cancelled {
		return invalid("%s is %s", j.ID, j.State).Then("only a failed or cancelled transfer is retried")
	}
	open := 0
	for _, other := range s.jobs {
		if other.owned(j.owner) && !other.State.Ended() {
			open++
		}
	}
	if open >= mostOpen {
		return capability.Fail(capability.LimitReached, "%d transfers are queued or running", open).Then("wait for one with transfer.wait, or copy their folder as one")
	}
	return nil
}

func (s *Service) update(change func()) {
	defer s.changed.Fire()
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// run takes the steps that are left, once it is the job's turn.
func (s *Service) run(ctx context.Context, r route, j *job) error {
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for _, step := range j.steps[j.StepsDone:] {
		if err := s.persist(ctx, r, j, step); err != nil {
			return err
		}
		s.update(func() {
			j.copied += step.Size
			j.StepsDone, j.BytesDone = j.StepsDone+1, j.copied
		})
	}
	return nil
}

// persist takes a step, and again for a while if its server is out of reach.
func (s *Service) persist(ctx context.Context, r route, j *job, step Step) error {
	for try := 0; ctx.Err() == nil; try++ {
		s.update(func() { j.State, j.Current, j.BytesDone = Running, step.Name, j.copied })
		attempt, over := context.WithCancel(ctx)
		err := r.take(attempt, step, func(read int64) {
			s.update(func() {
				if attempt.Err() == nil { // a library may read on after it has failed
					j.BytesDone = j.copied + min(read, step.Size)
				}
			})
		})
		if over(); !errors.Is(err, volume.ErrUnreachable) || try == len(pauses) {
			return err
		}
		s.update(func() { j.State = Reconnecting })
		select {
		case <-time.After(pauses[try]):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// finish records how a run has ended. cut says that the door ended it, and land then says why.
func (s *Service) finish(j *job, entry journal.Entry, err error, cut bool, land func() *capability.Error) {
	state := Failed
	if err == nil {
		state = Done
	} else if errors.Is(err, context.Canceled) && !cut {
		state = Cancelled
	}
	entry.Subject = string(state) + " " + j.ID
	s.door.Note(entry) // before landing, after which the store may close
	if why := land(); why != nil && state == Failed {
		err = capability.Fail(why.Code, "the transfer was cut off: %s", why.Message).Then("if that is allowed again, transfer.retry goes on where it stopped")
	}
	s.update(func() {
		j.State, j.BytesDone = state, j.copied
		switch state {
		case Done:
			j.Current, j.steps = "", nil
		case Failed:
			if j.Error = capability.AsError(s.files.Explain(err)); errors.Is(err, volume.ErrUnreachable) {
				j.Error.Next = "when the server is back, transfer.retry goes on where it stopped"
			}
		}
		close(j.ended)
		kept := 0
		for i, other := range slices.Backward(s.jobs) {
			if other.owned(j.owner) && other.State.Ended() {
				if kept++; kept > mostEnded {
					s.jobs = slices.Delete(s.jobs, i, i+1)
					break
				}
			}
		}
	})
}
