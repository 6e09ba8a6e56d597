package netvolume

import (
	"context"
	"net"
	"sync"
	"time"
)

// silence is how long a server may say nothing, or take nothing, before its connection counts as dropped.
const silence = time.Minute

// A wire owns the sockets of one session. Cutting it is the only way to interrupt either protocol.
type wire struct {
	life context.Context
	cut  context.CancelFunc
}

func newWire(parent context.Context) wire {
	life, cut := context.WithCancel(parent)
	return wire{life, cut}
}

func (w wire) dial(address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: 15 * time.Second}).DialContext(w.life, "tcp", address)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(w.life, func() { conn.Close() })
	return &socket{Conn: conn, close: sync.OnceValue(func() error {
		stop()
		return conn.Close()
	})}, nil
}

type socket struct {
	net.Conn
	close func() error
}

func (s *socket) Read(p []byte) (int, error) {
	_ = s.SetDeadline(time.Now().Add(silence)) // fails only once closed, and then so does the read
	return s.Conn.Read(p)
}

func (s *socket) Write(p []byte) (int, error) {
	_ = s.SetDeadline(time.Now().Add(silence)) // as in Read
	return s.Conn.Write(p)
}

func (s *socket) Close() error { return s.close() }
