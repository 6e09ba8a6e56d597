// Package access says what a client may do and where. It does no I/O: every
// rule is a pure function of a policy and an address.
package access

import (
	"fmt"
	"slices"
	"strings"
)

// A Permission is one kind of thing that a client may do.
type Permission string

// The permissions.
const (
	Read       Permission = "read"
	Interact   Permission = "interact"
	Workspaces Permission = "workspaces"
	Upload     Permission = "upload"
	Download   Permission = "download"
	Accounts   Permission = "accounts"
	Desk       Permission = "desk"
	Documents  Permission = "documents"
	Network    Permission = "network"
	Inspect    Permission = "inspect"
	Evaluate   Permission = "evaluate"
	FilesRead  Permission = "files.read"
	FilesWrite Permission = "files.write"
	Terminal   Permission = "terminal"
	Agent      Permission = "agent"
)

var permissions = []Permission{
	Read, Interact, Workspaces, Upload, Download, Accounts, Desk, Documents,
	Network, Inspect, Evaluate, FilesRead, FilesWrite, Terminal, Agent,
}

// A Level is a policy's answer for one permission. The zero value denies.
type Level int

// The levels, from narrowest to widest.
const (
	Deny Level = iota
	Ask
	AllowLocal // allow on local pages, ask elsewhere
	Allow
)

// On resolves AllowLocal for the page at address.
func (l Level) On(address string) Level {
	switch {
	case l != AllowLocal:
		return l
	case IsLocal(address):
		return Allow
	default:
		return Ask
	}
}

// A Policy is the ceiling of one client.
type Policy struct {
	Preset string
	// StrictEvidence limits evidence to the viewport and to visible names.
	StrictEvidence bool
	Sites          Sites
	levels         map[Permission]Level
}

// Presets names the presets, each wider than the one before.
var Presets = []string{"observe", "browse", "develop"}

// NewPolicy returns a preset, widened by the permissions named in allow.
func NewPolicy(preset string, allow ...string) (Policy, error) {
	rank := slices.Index(Presets, preset)
	if rank < 0 {
		return Policy{}, fmt.Errorf("unknown preset %q: use %s", preset, strings.Join(Presets, ", "))
	}
	p := Policy{Preset: preset, StrictEvidence: rank == 0, levels: map[Permission]Level{Read: Allow}}
	set := func(level Level, names ...Permission) {
		for _, name := range names {
			p.levels[name] = level
		}
	}
	if rank >= 1 {
		set(Allow, Interact, Workspaces, Upload, Download, Accounts, Desk, Documents)
	}
	if rank >= 2 {
		set(Allow, Inspect, FilesRead)
		set(AllowLocal, Evaluate, Network)
		set(Ask, FilesWrite, Terminal, Agent)
	}
	for _, name := range allow {
		if !slices.Contains(permissions, Permission(name)) {
			return Policy{}, fmt.Errorf("unknown permission %q: use one of %v", name, permissions)
		}
		set(Allow, Permission(name))
	}
	return p, nil
}

// Level returns the policy's answer for a permission.
func (p Policy) Level(name Permission) Level { return p.levels[name] }

// A Client is a connected host, and the unit of trust.
type Client struct {
	Name   string
	Policy Policy
}
