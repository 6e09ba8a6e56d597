// Package wire names what the daemon and the processes that call it say to each other over HTTP.
package wire

import (
	"net/http"

	"github.com/cohelm/cohelm/internal/capability"
)

// The routes. Seat and Pairing are on the private socket alone.
const (
	// Call, followed by a capability's path, takes its arguments and gives a capability.Result.
	Call = "/api/call/"
	// Subscribe is like Call, and gives a result on a line of its own whenever it changes.
	Subscribe = "/api/subscribe/"
	// Seat gives a Seating on a line of its own whenever it changes.
	Seat = "/api/seat"
	// Pairing, followed by a client's name, needs no token. Its result's data are the tools of a new client.
	Pairing = "/api/pairing/"
)

// StatusWaiting goes ahead of the answer to a command that waits for a click in the Desk.
const StatusWaiting = http.StatusProcessing

// Worker is the query parameter that names the caller's default worker, or for Seat the one that it wishes for.
const Worker = "worker"

// Client is the header in which a client may say who it means to be. Any other's token is then
// refused, so that a file in the wrong place does not make it another client, or the person.
const Client = "Cohelm-Client"

// A Seating is what a cohelm mcp process is told while it is connected.
type Seating struct {
	Worker string `json:"worker"`
	// Run differs from one start of the daemon to the next.
	Run   string            `json:"run"`
	Tools []capability.Tool `json:"tools"`
}
