// Package capability is the one door. Everything that Cohelm can do is declared
// here once, with its arguments and the permission that it needs, and runs only
// through Registry.Call. Schemas, MCP tools, help and the reference page are
// derived from the declarations.
package capability

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/cohelm/cohelm/internal/access"
	"github.com/cohelm/cohelm/internal/control"
	"github.com/cohelm/cohelm/internal/journal"
)

// An Effect says what a capability does to the world.
type Effect int

// The effects. All but Looks take the op argument.
const (
	Looks   Effect = iota // changes nothing
	Adjusts               // changes something, and destroys nothing
	Acts                  // may do whatever a person could
)

// A Spec declares a capability.
type Spec struct {
	// Path is its name, such as browser.click.
	Path string
	// Summary is what a model reads in the tool list, so every word costs.
	Summary string
	// Details follow the summary in help and in the reference.
	Details string
	Needs   access.Permission
	Effect  Effect
	// Listed makes it an MCP tool. The rest are reached through capability.call.
	Listed bool
}

// A Capability is a declaration with the schema of its arguments.
type Capability struct {
	Spec
	Schema *jsonschema.Schema
	run    func(context.Context, *Call, []byte) (Reply, error)
}

// Tool returns the capability's name as an MCP tool.
func (s Spec) Tool() string { return strings.ReplaceAll(s.Path, ".", "_") }

// A Registry holds the capabilities. Declare them all before the first Call.
type Registry struct {
	board  *control.Board
	ops    journal.Journal[outcome]
	all    []*Capability
	redact func(string) string
}

// NewRegistry returns a registry with the capabilities that describe and reach the others.
func NewRegistry(board *control.Board) *Registry {
	r := &Registry{board: board, redact: func(s string) string { return s }}
	r.addDiscovery()
	return r
}

// Redact sets the function that strikes secrets from the untrusted text of every reply.
func (r *Registry) Redact(strike func(string) string) { r.redact = strike }

// Add declares a capability whose arguments are the fields of A. The tags are
// json, jsonschema (the description), enum (comma-separated) and range (min..max).
// It panics on a faulty declaration.
func Add[A any](r *Registry, spec Spec, handler func(context.Context, *Call, A) (Reply, error)) {
	if r.Lookup(spec.Path) != nil || spec.Needs == "" {
		panic(fmt.Sprintf("capability %s is declared twice, or needs no permission", spec.Path))
	}
	r.all = append(r.all, &Capability{
		Spec:   spec,
		Schema: schemaOf(reflect.TypeFor[A](), spec.Effect),
		run: func(ctx context.Context, call *Call, raw []byte) (Reply, error) {
			var args A
			if err := json.Unmarshal(raw, &args); err != nil {
				return Reply{}, fmt.Errorf("decoding checked arguments: %w", err)
			}
			return handler(ctx, call, args)
		},
	})
}

// All returns the capabilities in the order of their declaration.
func (r *Registry) All() []*Capability { return slices.Clone(r.all) }

// Tools returns the listed capabilities that a policy does not deny.
func (r *Registry) Tools(policy access.Policy) []*Capability {
	return slices.DeleteFunc(r.All(), func(c *Capability) bool { return !c.Listed || policy.Level(c.Needs) == access.Deny })
}

// Lookup finds a capability by its path or its tool name. It returns nil when there is none.
func (r *Registry) Lookup(name string) *Capability {
	for _, c := range r.all {
		if c.Path == name || c.Tool() == name {
			return c
		}
	}
	return nil
}
