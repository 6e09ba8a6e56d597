// Package control keeps workers, the surfaces that they own, and the queue in
// front of each surface. It does no I/O.
package control

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"time"
)

// IdleAfter is how long after its last call a worker stops counting against the limit.
const IdleAfter = 10 * time.Minute

// DefaultWorker is the worker of a call that names none.
const DefaultWorker = "default"

// ErrTooManyWorkers means that the client's active workers are at their limit.
var ErrTooManyWorkers = errors.New("too many workers")

// A Worker is one agent behind a client.
type Worker struct {
	Client, Name string
}

// A Board knows who is working, who owns each surface, and which surface each
// worker is at. Surfaces are named by their ids.
type Board struct {
	limit int

	mu     sync.Mutex // guards the maps
	active map[Worker]time.Time
	owners map[string]Worker
	trails map[Worker][]string // the surfaces that a worker selected, the current one last
}

// NewBoard returns a board that admits limit active workers per client.
func NewBoard(limit int) *Board {
	return &Board{limit: limit, active: map[Worker]time.Time{}, owners: map[string]Worker{}, trails: map[Worker][]string{}}
}

// Limit returns how many workers a client may have active.
func (b *Board) Limit() int { return b.limit }

// Admit counts w as active from now on.
func (b *Board) Admit(w Worker) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if active := b.activeLocked(w.Client); len(active) >= b.limit && !slices.Contains(active, w) {
		return ErrTooManyWorkers
	}
	b.active[w] = time.Now()
	return nil
}

// Active lists a client's active workers by name.
func (b *Board) Active(client string) []Worker {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.activeLocked(client)
}

func (b *Board) activeLocked(client string) []Worker {
	var list []Worker
	for w, last := range b.active {
		if time.Since(last) >= IdleAfter {
			delete(b.active, w)
		} else if w.Client == client {
			list = append(list, w)
		}
	}
	slices.SortFunc(list, func(a, b Worker) int { return strings.Compare(a.Name, b.Name) })
	return list
}

// Own makes w the owner of a new surface.
func (b *Board) Own(surface string, w Worker) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.owners[surface] = w
}

// Owner returns the owner of a surface, or the zero Worker.
func (b *Board) Owner(surface string) Worker {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.owners[surface]
}

// Select makes a surface w's current one.
func (b *Board) Select(w Worker, surface string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.trails[w] = append(without(b.trails[w], surface), surface)
}

// Current returns w's current surface, or "". A surface that is gone stays
// current until w has heard so and calls Leave: a call meant for it must not
// land on another.
func (b *Board) Current(w Worker) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if trail := b.trails[w]; len(trail) > 0 {
		return trail[len(trail)-1]
	}
	return ""
}

// Remove forgets the owner of a surface that is gone.
func (b *Board) Remove(surface string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.owners, surface)
}

// Leave takes w back to the last surface that it selected and that still exists.
func (b *Board) Leave(w Worker) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.trails[w] = slices.DeleteFunc(b.trails[w], func(s string) bool { _, exists := b.owners[s]; return !exists })
}

func without(list []string, item string) []string {
	return slices.DeleteFunc(list, func(s string) bool { return s == item })
}
