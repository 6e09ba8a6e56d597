package volume

import "errors"

// ErrUnreachable marks a server that did not answer, or a connection that dropped. What was asked may
// or may not have been done, and the next call connects again.
var ErrUnreachable = errors.New("the server cannot be reached")

// RoughTime is the Sys of a listed entry whose time may be off by a day. Stat gives the best that there is.
type RoughTime struct{}
