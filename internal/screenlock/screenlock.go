// Package screenlock tells when the person's screen is locked.
package screenlock

import "context"

// Watch calls set with the screen's state, at first and at each change, until
// ctx ends. It returns nil at once where this process has no screen to watch.
func Watch(ctx context.Context, set func(locked bool)) error { return watch(ctx, set) }
