package control

import (
	"context"
	"errors"
	"sync/atomic"
)

// QueueLimit is how many calls may wait for one surface.
const QueueLimit = 32

// ErrQueueFull means that QueueLimit calls are waiting already.
var ErrQueueFull = errors.New("queue is full")

// A Queue lets one call at a time use a surface, in order of arrival.
type Queue struct {
	turn    chan struct{} // the runtime wakes blocked senders first come, first served
	waiting atomic.Int32
}

// NewQueue returns an empty queue.
func NewQueue() *Queue { return &Queue{turn: make(chan struct{}, 1)} }

// Enter waits for the caller's turn, which lasts until it calls leave.
func (q *Queue) Enter(ctx context.Context) (leave func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, err // the select below might still pick a free turn
	}
	defer q.waiting.Add(-1)
	if q.waiting.Add(1) > QueueLimit {
		return nil, ErrQueueFull
	}
	select {
	case q.turn <- struct{}{}:
		return func() { <-q.turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
