// Package journal remembers operations by the caller's own id, so that a
// repeated call gets the first one's result and does not act again.
package journal

import (
	"crypto/sha256"
	"errors"
	"sync"
)

// Kept is how many operations are remembered. The oldest go first.
const Kept = 10_000

// ErrConflict means that the id was used for another request.
var ErrConflict = errors.New("op names another request")

type key struct{ client, op string }

// A Journal holds operations whose results have type R. The zero value is ready.
type Journal[R any] struct {
	mu    sync.Mutex // guards ops and order
	ops   map[key]*Operation[R]
	order []key
}

// An Operation is one recorded request.
type Operation[R any] struct {
	request [sha256.Size]byte
	done    chan struct{}
	result  R
}

// Begin records a request, of which it keeps only a hash. When first is true
// the caller must act and then call Finish; otherwise it waits for Done.
func (j *Journal[R]) Begin(client, op string, request []byte) (o *Operation[R], first bool, err error) {
	k, sum := key{client, op}, sha256.Sum256(request)
	j.mu.Lock()
	defer j.mu.Unlock()
	if o, ok := j.ops[k]; ok {
		if o.request != sum {
			return nil, false, ErrConflict
		}
		return o, false, nil
	}
	if j.ops == nil {
		j.ops = map[key]*Operation[R]{}
	}
	if len(j.order) == Kept {
		delete(j.ops, j.order[0])
		j.order = j.order[1:]
	}
	o = &Operation[R]{request: sum, done: make(chan struct{})}
	j.ops[k], j.order = o, append(j.order, k)
	return o, true, nil
}

// Finish stores the result and wakes the repeats that wait for it.
func (o *Operation[R]) Finish(result R) {
	o.result = result
	close(o.done)
}

// Done is closed once Result may be called.
func (o *Operation[R]) Done() <-chan struct{} { return o.done }

// Result returns what Finish stored.
func (o *Operation[R]) Result() R { return o.result }
