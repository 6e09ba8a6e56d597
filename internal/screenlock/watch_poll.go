//go:build windows || darwin

package screenlock

import (
	"context"
	"time"
)

// pollEvery paces the question. These systems announce a lock only to a program with a window or a run loop.
const pollEvery = 2 * time.Second

func watch(ctx context.Context, set func(bool)) error {
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	for {
		set(isLocked(ctx))
		select {
		case <-poll.C:
		case <-ctx.Done():
			return nil
		}
	}
}
