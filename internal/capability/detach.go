package capability

import (
	"context"
	"maps"
	"slices"
)

// Detach is for work that goes on after its call has answered. The context ends, as the call's would,
// when any authority that the call has relied on so far is taken away, and at a shutdown, which waits
// for land. The work calls land once, when it has ended, and is told why if it was cut off.
func (c *Call) Detach() (ctx context.Context, land func() *Error) {
	ctx, f := c.registry.takeOff(context.Background(), c.Caller)
	c.mu.Lock()
	relied, grounds := maps.Clone(c.relied), slices.Clone(c.grounds)
	c.mu.Unlock()

	f.mu.Lock()
	defer f.mu.Unlock()
	f.relied, f.grounds, f.stoppable = relied, grounds, true
	if !c.Person { // a Recheck may have come before it had all that
		f.cut = f.lossLocked()
	}
	if f.cut != nil || c.registry.shut.Load() {
		f.cancel()
	}
	return ctx, func() *Error {
		defer f.land()
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.cut == nil && c.registry.shut.Load() {
			return ErrShutdown
		}
		return f.cut
	}
}
