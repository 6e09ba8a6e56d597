package daemon

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/cohelm/cohelm/internal/screenlock"
)

// lockPatience is how long the start waits to learn whether the screen is locked.
const lockPatience = time.Second

// followLock keeps the vault and the door told of the screen's lock until stop is called.
// It returns once that is known, so that no agent gets a call in at a locked screen.
func followLock(c *core) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	known, learn := context.WithTimeout(ctx, lockPatience)
	var watching sync.WaitGroup
	watching.Go(func() {
		defer learn()
		err := screenlock.Watch(ctx, func(locked bool) {
			c.vault.SetScreenLocked(locked)
			c.registry.SetLocked(locked)
			learn()
		})
		if err != nil {
			slog.Warn("the screen's lock is not being followed", "error", err)
		}
	})
	<-known.Done()
	return func() { cancel(); watching.Wait() }
}
