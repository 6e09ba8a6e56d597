package deskserver

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/cohelm/cohelm/internal/capability"
	"github.com/cohelm/cohelm/internal/exchange"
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
)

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
	converse(s.ctx, conn, s.session)
}

func (s *Server) greeted(conn *websocket.Conn) bool {
	ctx, cancel := context.WithTimeout(s.ctx, greetWithin)
	defer cancel()
	conn.SetReadLimit(maxGreeting)
	var greeting struct{ Token string }
	_, text, err := conn.Read(ctx)
	return err == nil && json.Unmarshal(text, &greeting) == nil && s.keys.admits(greeting.Token)
}

// converse serves one open Desk.
func converse(ctx context.Context, conn *websocket.Conn, session capability.Session) {
	ctx, cancel := context.WithCancel(ctx)
	// It takes the socket's context, never a request's: a write that is cancelled closes the socket.
	send := func(message any) {
		ctx, cancel := context.WithTimeout(ctx, writeWithin)
		defer cancel()
		if wsjson.Write(ctx, conn, message) != nil {
			_ = conn.CloseNow() // which ends the loop below
		}
	}
	x := exchange.New(session, func(r exchange.Response) { send(r) })
	defer x.Wait()
	defer cancel()
	send(map[string]bool{"ready": true})
	for {
		var r exchange.Request
		if wsjson.Read(ctx, conn, &r) != nil {
			return
		}
		if err := x.Take(ctx, r); err != nil {
			send(exchange.Response{ID: r.ID, Result: capability.Refusal(err)})
		}
	}
}
