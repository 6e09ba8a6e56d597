package volume

import (
	"errors"
	"fmt"
)

// The failures of a volume that is on a server. Its next call connects again.
var (
	ErrUnreachable = errors.New("the server cannot be reached")
	// ErrDropped matches ErrUnreachable too. What was asked may or may not have been done.
	ErrDropped = fmt.Errorf("the connection dropped, or %w", ErrUnreachable)
	// ErrStranger says that no credential was sent.
	ErrStranger = errors.New("the server's key or certificate is not the one that the person confirmed")
	ErrSignIn   = errors.New("signing in to the server failed")
)

// RoughTime is the Sys of a listed entry whose time may be off by a day. Stat gives the best that there is.
type RoughTime struct{}
