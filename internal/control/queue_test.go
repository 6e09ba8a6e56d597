package control

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestQueueIsOrderedAndBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := NewQueue()
		leave, err := q.Enter(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		brief, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := q.Enter(brief); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("a call that gave up got %v", err)
		}

		served := make(chan int, QueueLimit)
		for i := range QueueLimit {
			go func() {
				if leave, err := q.Enter(t.Context()); err == nil {
					served <- i
					leave()
				}
			}()
			synctest.Wait()
		}
		if _, err := q.Enter(t.Context()); !errors.Is(err, ErrQueueFull) || len(served) > 0 {
			t.Fatalf("got %v, with %d served out of turn", err, len(served))
		}
		leave()
		var order []int
		for range QueueLimit {
			order = append(order, <-served)
		}
		if !slices.IsSorted(order) {
			t.Errorf("served in the order %v", order)
		}
	})
}

func TestACancelledCallGetsNoTurn(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for range 64 { // a select picks at random
		if _, err := NewQueue().Enter(ctx); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
	}
}
