package panes

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/cohelm/cohelm/internal/capability"
	"github.com/cohelm/cohelm/internal/wake"
)

const (
	// patience is how long a Desk has to answer. It may spend 3 s of that waiting for the person's hands to rest.
	patience = 6 * time.Second
	// mostOrders bounds what one client has waiting at a Desk.
	mostOrders = 16
)

// An order asks a Desk for its layout, after a change unless Do is "state".
type order struct {
	ID   int    `json:"id"`
	Do   string `json:"do"`
	Pane string `json:"pane,omitempty"`
	Zone string `json:"zone,omitempty"`
	// Own lists the panes that the change may cover, resize, move or close.
	Own []string `json:"own,omitempty"`
}

type answer struct {
	Order   int    `json:"order"`
	Refusal string `json:"refusal,omitempty" enum:"busy,narrow,absent,taken"`
	Layout  layout `json:"layout,omitzero"`
}

// An errand is an order whose call still waits.
type errand struct {
	order
	client string
	// over is closed when the call has been cut off.
	over     <-chan struct{}
	answered chan answer
	claimed  bool
}

type desk struct {
	id      int
	errands []*errand
	changed wake.Signal
	gone    chan struct{}
}

// desks carries orders to the open Desks, and their answers back. A Desk claims
// an order before it changes anything, so one that wakes late does nothing
// that a call has reported as not done, or whose authority has gone.
type desks struct {
	mu sync.Mutex // guards the fields below, with their errands; never held while waiting for a Desk
	// open ends with the Desk that the person used last.
	open   []*desk
	lastID int
}

func (ds *desks) declare(r *capability.Registry) {
	spec := func(path, summary string) capability.Spec {
		return capability.Spec{Path: path, Summary: summary, For: capability.Person, Unrecorded: true}
	}
	capability.AddStream(r, spec("desk.attend", "Follow what agents ask of this Desk."), ds.attend)
	capability.Add(r, spec("desk.front", "Say that the person has turned to this Desk."), inDesk(ds, ds.frontLocked))
	capability.Add(r, spec("desk.claim", "Take up an agent's order, if it still stands."), inDesk(ds, ds.claimLocked))
	capability.Add(r, spec("desk.answer", "Answer an agent's order."), inDesk(ds, ds.answerLocked))
}

var (
	errNotDesk   = capability.Fail(capability.Denied, "only the Desk's own page may do this").Then("open it with cohelm desk")
	errWithdrawn = capability.Fail(capability.NotFound, "nobody waits for that any more").Then("leave it")
)

// inDesk makes a handler that runs under the lock, and only for a Desk: a command could pose as one.
func inDesk[A any](ds *desks, run func(A) error) func(context.Context, *capability.Call, A) (capability.Reply, error) {
	return func(_ context.Context, call *capability.Call, args A) (capability.Reply, error) {
		if !call.Desk {
			return capability.Reply{}, errNotDesk
		}
		ds.mu.Lock()
		defer ds.mu.Unlock()
		return capability.Reply{}, run(args)
	}
}

// attend pushes all the orders that wait, since a later push may replace an earlier one.
func (ds *desks) attend(ctx context.Context, call *capability.Call, _ struct{}, push func(capability.Reply)) error {
	if !call.Desk {
		return errNotDesk
	}
	ds.mu.Lock()
	ds.lastID++
	d := &desk{id: ds.lastID, gone: make(chan struct{})}
	ds.open = append(ds.open, d)
	ds.mu.Unlock()
	defer func() {
		ds.mu.Lock()
		defer ds.mu.Unlock()
		ds.removeLocked(d)
		close(d.gone)
	}()
	for {
		changed, orders := d.changed.Next(), []order{}
		ds.mu.Lock()
		for _, e := range d.errands {
			orders = append(orders, e.order)
		}
		ds.mu.Unlock()
		push(capability.Reply{Data: map[string]any{"desk": d.id, "orders": orders}})
		select {
		case <-changed:
		case <-ctx.Done():
			return nil
		}
	}
}

func (ds *desks) removeLocked(d *desk) (wasOpen bool) {
	at := slices.Index(ds.open, d)
	if at >= 0 {
		ds.open = slices.Delete(ds.open, at, at+1)
	}
	return at >= 0
}

type frontArgs struct {
	Desk int `json:"desk"`
}

func (ds *desks) frontLocked(a frontArgs) error {
	for _, d := range ds.open {
		if d.id == a.Desk {
			ds.removeLocked(d)
			ds.open = append(ds.open, d)
			return nil
		}
	}
	return errWithdrawn
}

func (ds *desks) errandLocked(id int) *errand {
	for _, d := range ds.open {
		if at := slices.IndexFunc(d.errands, func(e *errand) bool { return e.ID == id }); at >= 0 {
			return d.errands[at]
		}
	}
	return nil
}

type claimArgs struct {
	Order int `json:"order"`
}

func (ds *desks) claimLocked(a claimArgs) error {
	e := ds.errandLocked(a.Order)
	if e == nil || e.claimed {
		return errWithdrawn
	}
	select {
	case <-e.over:
		return errWithdrawn
	default:
		e.claimed = true
		return nil
	}
}

func (ds *desks) answerLocked(a answer) error {
	e := ds.errandLocked(a.Order)
	if e == nil || len(e.answered) > 0 {
		return errWithdrawn
	}
	e.answered <- a
	return nil
}

func (ds *desks) post(e *errand) (*desk, error) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	if len(ds.open) == 0 {
		return nil, capability.Fail(capability.NotFound, "no Desk is open; nothing was done").
			Then("go on without it; the person opens the Desk with cohelm desk, and an isolated server has none")
	}
	d, waiting := ds.open[len(ds.open)-1], 0
	for _, other := range d.errands {
		if other.client == e.client {
			waiting++
		}
	}
	if waiting >= mostOrders {
		return nil, capability.Fail(capability.LimitReached, "%d calls of this client are waiting for the Desk", waiting).Then("let them end first")
	}
	ds.lastID++
	e.ID, d.errands = ds.lastID, append(d.errands, e)
	d.changed.Fire()
	return d, nil
}

// ask gives an order to the Desk that the person used last. Unless its error is outcome_unknown, that Desk has changed nothing.
func (ds *desks) ask(ctx context.Context, call *capability.Call, o order) (answer, error) {
	e := &errand{order: o, client: call.Client, over: ctx.Done(), answered: make(chan answer, 1)}
	d, err := ds.post(e)
	if err != nil {
		return answer{}, err
	}
	timer := time.NewTimer(patience)
	defer timer.Stop()
	var a answer
	var failure *capability.Error
	select {
	case a = <-e.answered:
	case <-d.gone:
		failure = capability.Fail(capability.NotFound, "the Desk was closed")
	case <-ctx.Done():
		failure = capability.Fail(capability.Timeout, "the call ended before the Desk answered")
	case <-timer.C:
		failure = capability.Fail(capability.Timeout, "the Desk did not answer in %v", patience)
	}

	ds.mu.Lock()
	defer ds.mu.Unlock()
	d.errands = slices.DeleteFunc(d.errands, func(other *errand) bool { return other == e })
	if failure == nil {
		return a, nil
	}
	if ctx.Err() == nil && ds.removeLocked(d) { // any other Desk is a better choice than a stuck one
		ds.open = slices.Insert(ds.open, 0, d)
	}
	if e.claimed {
		return answer{}, capability.Fail(capability.OutcomeUnknown, "%s, and may have made the change", failure.Message).Then("desk.state says how things stand")
	}
	failure.Message += "; nothing was done"
	return answer{}, failure.Then("go on without it, or try again later")
}
