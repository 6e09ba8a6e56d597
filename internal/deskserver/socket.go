package deskserver

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/cohelm/cohelm/internal/capability"
)

const (
	// statusUnauthorized closes a socket whose first message has no valid token.
	statusUnauthorized websocket.StatusCode = 4401
	// greetWithin and maxGreeting bound what a stranger can make the daemon hold.
	greetWithin = 10 * time.Second
	maxGreeting = 1 << 10
	maxMessage  = capability.MaxArgumentBytes + 1<<10
	// writeWithin is how long a reader may keep one message waiting before it is dropped.
	writeWithin = 10 * time.Second
	// mostOpen bounds a socket's calls and subscriptions together.
	mostOpen = 256
	// inputPath is the capability whose calls keep their order: a release must not overtake its press.
	inputPath = "tab.input"
)

// A request starts a call or a subscription, or cancels the one with its id.
type request struct {
	ID        int64           `json:"id"`
	Call      string          `json:"call"`
	Subscribe string          `json:"subscribe"`
	Cancel    bool            `json:"cancel"`
	Args      json.RawMessage `json:"args"`
}

type response struct {
	ID     int64             `json:"id"`
	Result capability.Result `json:"result"`
}

func (s *Server) socket(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	open := s.ctx.Err() == nil
	if open {
		s.sockets.Add(1)
		defer s.sockets.Done()
	}
	s.mu.Unlock()
	if !open {
		refuse(w, http.StatusServiceUnavailable, capability.ErrShutdown)
		return
	}
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has answered
	}
	defer func() { _ = conn.CloseNow() }() // it may be closed already
	if !s.greeted(conn) {
		_ = conn.Close(statusUnauthorized, "the token is not valid") // the stranger may have gone
		return
	}
	s.viewers.Add(1)
	defer s.viewers.Add(-1)
	conn.SetReadLimit(maxMessage)
	v := &viewer{conn: conn, session: s.session, open: map[int64]context.CancelFunc{}}
	v.serve(s.ctx)
}

func (s *Server) greeted(conn *websocket.Conn) bool {
	ctx, cancel := context.WithTimeout(s.ctx, greetWithin)
	defer cancel()
	conn.SetReadLimit(maxGreeting)
	var greeting struct{ Token string }
	_, text, err := conn.Read(ctx)
	return err == nil && json.Unmarshal(text, &greeting) == nil && s.keys.admits(greeting.Token)
}

// A viewer is one open Desk. Each request writes its own results, so nothing
// queues for a slow reader: its subscriptions skip states, until it is dropped.
type viewer struct {
	conn    *websocket.Conn
	session capability.Session
	work    sync.WaitGroup
	// lastInput is closed when the latest call of inputPath has ended. It is the reading goroutine's.
	lastInput chan struct{}

	mu   sync.Mutex // guards open
	open map[int64]context.CancelFunc
}

func (v *viewer) serve(ctx context.Context) {
	defer v.work.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	v.send(ctx, map[string]bool{"ready": true})
	for {
		var r request
		if wsjson.Read(ctx, v.conn, &r) != nil {
			return
		}
		if r.Cancel {
			v.cancel(r.ID)
		} else if err := v.start(ctx, r); err != nil {
			v.send(ctx, response{r.ID, capability.Refusal(err)})
		}
	}
}

// send takes the socket's context, never a request's: a write that is cancelled closes the socket.
func (v *viewer) send(ctx context.Context, message any) {
	ctx, cancel := context.WithTimeout(ctx, writeWithin)
	defer cancel()
	if wsjson.Write(ctx, v.conn, message) != nil {
		_ = v.conn.CloseNow() // which ends serve
	}
}

func (v *viewer) cancel(id int64) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if cancel := v.open[id]; cancel != nil {
		cancel()
	}
}

// admit takes an id until done is called.
func (v *viewer) admit(ctx context.Context, r request) (_ context.Context, done func(), err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	switch {
	case (r.Call == "") == (r.Subscribe == ""):
		return nil, nil, capability.Fail(capability.InvalidArgument, "a request has one of call, subscribe and cancel").Then("send one")
	case v.open[r.ID] != nil:
		return nil, nil, capability.Fail(capability.InvalidArgument, "the id %d is in use", r.ID).Then("give each request an id of its own")
	case len(v.open) >= mostOpen:
		return nil, nil, capability.Fail(capability.LimitReached, "this Desk has %d calls and subscriptions open", mostOpen).Then("cancel some")
	}
	ctx, cancel := context.WithCancel(ctx)
	v.open[r.ID] = cancel
	return ctx, func() {
		cancel()
		v.mu.Lock()
		defer v.mu.Unlock()
		delete(v.open, r.ID)
	}, nil
}

// start runs a request in the background. One that is cancelled says nothing more.
func (v *viewer) start(socket context.Context, r request) error {
	ctx, done, err := v.admit(socket, r)
	if err != nil {
		return err
	}
	var before chan struct{}
	ended := make(chan struct{})
	if r.Call == inputPath {
		before, v.lastInput = v.lastInput, ended
	}
	tell := func(result capability.Result) {
		if ctx.Err() == nil {
			v.send(socket, response{r.ID, result})
		}
	}
	v.work.Go(func() {
		defer close(ended)
		defer done()
		if before != nil {
			<-before
		}
		switch {
		case ctx.Err() != nil:
		case r.Call != "":
			tell(v.session.Call(ctx, r.Call, r.Args))
		default:
			v.session.Subscribe(ctx, r.Subscribe, r.Args, tell)
		}
	})
	return nil
}
