package page

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/cohelm/cohelm/internal/capability"
)

const (
	// longestRelay bounds the events that wait for a page.
	longestRelay = 4096
	// mostInFlight is how many events are sent before one must have been taken, so that a stuck page fills the queue.
	mostInFlight = 256
	// relayPatience is how long an event waits for the page to take the one before it.
	relayPatience = time.Second
)

// A relay passes the person's events to the page, in their order.
type relay struct {
	mu      sync.Mutex // guards the fields below
	queue   []Event
	pumping bool
	// releases would undo what is held: keys, buttons and a composition. pointer is where buttons would be let go.
	releases []Event
	pointer  Point

	// Only the pump touches these: the way that the last event took, and its answer.
	channel channel
	taken   <-chan struct{}
	sent    int
}

// Relay queues events that have passed CheckEvents, and does not wait for the page.
func (p *Page) Relay(events []Event) error {
	r := &p.live.relay
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.queue)+len(events) > longestRelay {
		return capability.Fail(capability.LimitReached, "at most %d events may wait for the page; none of these was sent", longestRelay).
			Then("send fewer, or wait until the page answers")
	}
	for _, e := range events {
		r.noteLocked(e)
	}
	p.enqueueLocked(events)
	return nil
}

// Flush waits until the page has taken the events that have been relayed.
func (p *Page) Flush(ctx context.Context) error {
	r, flushed := &p.live.relay, make(chan struct{})
	r.mu.Lock()
	p.enqueueLocked([]Event{{flushed: flushed}})
	r.mu.Unlock()
	select {
	case <-flushed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// letGo releases whatever the person's events have left held.
func (p *Page) letGo() {
	r := &p.live.relay
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range slices.Backward(r.releases) {
		e.X, e.Y = r.pointer.X, r.pointer.Y
		p.enqueueLocked([]Event{e})
	}
	r.releases = nil
}

// noteLocked keeps track of what is held.
func (r *relay) noteLocked(e Event) {
	var release Event
	switch channels[e.Type] {
	case byPointer:
		if r.pointer = (Point{e.X, e.Y}); e.Type == "move" || e.Type == "wheel" {
			return
		}
		release = Event{Type: "up", Button: string(e.button().name)}
	case byKeyboard:
		release = Event{Type: "keyup", Key: e.Key, Code: e.Code, KeyCode: e.KeyCode}
	case byInputMethod:
		release = Event{Type: "compose"}
	}
	r.releases = slices.DeleteFunc(r.releases, func(held Event) bool {
		return held.Type == release.Type && held.Button == release.Button && cmp.Or(held.Code, held.Key) == cmp.Or(release.Code, release.Key)
	})
	if holds := e.Type == "down" || e.Type == "keydown" || e.Type == "compose" && e.Text != ""; holds && len(r.releases) < longestRelay {
		r.releases = append(r.releases, release)
	}
}

func (p *Page) enqueueLocked(events []Event) {
	r := &p.live.relay
	if r.queue = append(r.queue, events...); !r.pumping {
		r.pumping = true
		go p.pump()
	}
}

// pump sends the queue, and ends when it is empty. A tab that has closed answers at once, so the pump does not outlast it.
func (p *Page) pump() {
	r := &p.live.relay
	for e, more := r.next(); more; e, more = r.next() {
		// A key would overtake the click that gives its field the focus, and so would the end of a flush.
		if r.taken != nil && r.channel != channels[e.Type] && p.Trouble() == nil {
			select {
			case <-r.taken:
			case <-time.After(relayPatience):
			}
		}
		if e.flushed != nil {
			close(e.flushed)
			continue
		}
		if e.mayOpenList() && p.Trouble() == nil {
			p.readyLists()
		}
		if r.sent++; r.sent%mostInFlight == 0 {
			<-r.taken
		}
		r.channel, r.taken = channels[e.Type], p.pass(e)
	}
}

// pass sends an event. A press is covered like an agent's, or the tab's window would take the keyboard from the Desk.
func (p *Page) pass(e Event) (taken <-chan struct{}) {
	if e.Type != "down" {
		return e.send(p.session).Done()
	}
	lift := p.options.Cover(context.Background())
	taken = e.send(p.session).Done()
	go func() { // ends with the session at the latest
		<-taken
		lift()
	}()
	return taken
}

func (r *relay) next() (e Event, more bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.queue) == 0 {
		r.queue, r.pumping = nil, false
		return Event{}, false
	}
	e, r.queue = r.queue[0], r.queue[1:]
	return e, true
}
