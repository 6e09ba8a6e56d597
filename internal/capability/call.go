package capability

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"regexp"
	"runtime/debug"
	"slices"
	"time"

	"github.com/cohelm/cohelm/internal/access"
	"github.com/cohelm/cohelm/internal/control"
)

// CallTimeout bounds a call. It leaves time to let go of keys and buttons
// within the 45 s that callers are promised.
const CallTimeout = 42 * time.Second

// maxArgumentBytes bounds the JSON of one call's arguments.
const maxArgumentBytes = 1 << 20

// A Call is one admitted call, as its handler sees it.
type Call struct {
	Client *access.Client
	Worker control.Worker

	registry *Registry
}

type outcome struct {
	reply Reply
	err   error
}

// Call runs a capability for a client, which the connection has established.
// args is a JSON object, or empty.
func (r *Registry) Call(ctx context.Context, client *access.Client, path string, args json.RawMessage) Result {
	ctx, cancel := context.WithTimeout(ctx, CallTimeout)
	defer cancel()
	root := &Call{Client: client, Worker: control.Worker{Client: client.Name, Name: control.DefaultWorker}, registry: r}
	var reply Reply
	object, err := parseObject(args)
	if err == nil {
		reply, err = root.Nested(ctx, path, object)
	}
	reply.Untrusted = r.redact(Visible(reply.Untrusted))
	if err != nil {
		e := AsError(err)
		err = e.Quoting(r.redact(Visible(e.Quoted)))
	}
	return render(reply, err)
}

// Nested runs another capability on behalf of the same caller, through every
// check that a call of its own would meet.
func (c *Call) Nested(ctx context.Context, path string, args map[string]any) (Reply, error) {
	target, args, err := c.Check(path, args)
	if err != nil {
		return Reply{}, err
	}
	name, _ := args[workerArg].(string)
	call := &Call{Client: c.Client, Worker: control.Worker{Client: c.Client.Name, Name: cmp.Or(name, c.Worker.Name)}, registry: c.registry}
	op, _ := args[opArg].(string)
	args[workerArg] = call.Worker.Name
	raw, err := json.Marshal(args)
	if err != nil {
		return Reply{}, fmt.Errorf("encoding arguments: %w", err)
	}
	if op == "" {
		return call.run(ctx, target, raw)
	}
	return call.runOnce(ctx, target, raw, op)
}

var workerName = regexp.MustCompile(`^[^\pC]{0,64}$`)

// Check validates and authorises a call without running it. It returns the
// arguments in the types that the schema names.
func (c *Call) Check(path string, args map[string]any) (*Capability, map[string]any, error) {
	target := c.registry.Lookup(path)
	if target == nil {
		return nil, nil, Fail(NotFound, "there is no capability %.60q", path).Then("search with capability_find")
	}
	args, err := target.conform(args)
	if err != nil {
		return nil, nil, err
	}
	if name, _ := args[workerArg].(string); !workerName.MatchString(name) {
		return nil, nil, Fail(InvalidArgument, "worker must be at most 64 printable characters").Then("choose a short name")
	}
	if level := c.Client.Policy.Level(target.Needs); level < access.AllowLocal {
		return nil, nil, refuse(target.Needs, level)
	}
	return target, args, nil
}

// Require checks a permission for the page at address. A handler calls it once
// it knows the page, and again for any further permission that its arguments need.
func (c *Call) Require(permission access.Permission, address string) error {
	if level := c.Client.Policy.Level(permission).On(address); level != access.Allow {
		return refuse(permission, level)
	}
	return nil
}

// Admit counts the call's worker against the client's limit. A handler calls
// it before it uses a surface.
func (c *Call) Admit() error {
	board := c.registry.board
	if board.Admit(c.Worker) != nil {
		return Fail(LimitReached, "this client has %d active workers (limits.workers_per_client)", board.Limit()).
			Then("reuse a worker's name (session.status lists them); one that is idle for ten minutes stops counting")
	}
	return nil
}

func refuse(permission access.Permission, level access.Level) *Error {
	why := "this client's policy denies it"
	if level != access.Deny {
		why = "here it needs the person's approval, which this server cannot ask for"
	}
	return Fail(Denied, "this needs the %s permission, and %s", permission, why).Then("%s", howToAllow(permission))
}

func howToAllow(permission access.Permission) string {
	return fmt.Sprintf("the person can allow it by adding --allow %s to the cohelm mcp command", permission)
}

// run keeps one handler's panic from taking every other agent's browser with it.
func (c *Call) run(ctx context.Context, target *Capability, args []byte) (reply Reply, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("capability panicked", "path", target.Path, "stack", string(debug.Stack()))
			reply, err = Reply{}, fmt.Errorf("%s: %v", target.Path, cause)
		}
	}()
	return target.run(ctx, c, args)
}

func (c *Call) runOnce(ctx context.Context, target *Capability, args []byte, op string) (Reply, error) {
	record, first, err := c.registry.ops.Begin(c.Client.Name, op, append([]byte(target.Path), args...))
	if err != nil {
		return Reply{}, Fail(OpConflict, "op %.60q was used for a different call", op).Then("give each new action an op of its own")
	}
	if first {
		reply, err := c.run(ctx, target, args)
		kept := reply
		kept.Image = nil // ten thousand screenshots would not fit in memory
		record.Finish(outcome{kept, err})
		return reply, err
	}
	select {
	case <-record.Done():
	case <-ctx.Done():
		return Reply{}, Fail(OutcomeUnknown, "the first call with op %.60q is still running", op).Then("repeat the call with the same op")
	}
	past := record.Result()
	past.reply.Notes = append(slices.Clone(past.reply.Notes), "recorded result of this op: nothing was done again")
	return past.reply, past.err
}
