package manage

import (
	"context"
	"fmt"
	"slices"

	"github.com/cohelm/cohelm/internal/capability"
)

// hostPreset is what a host gets when it is first connected.
const hostPreset = "browse"

// A Host is a program that can be connected, such as Claude Code.
type Host struct {
	Name  string `json:"name"`
	Title string `json:"title"`
}

// Hosts knows the hosts' files.
type Hosts interface {
	List() []Host
	// Connect says what it would write for a host, or with apply writes it and says so.
	Connect(name string, apply bool) (string, error)
}

type connectArgs struct {
	Host  string `json:"host"`
	Apply bool   `json:"apply,omitempty" jsonschema:"write the files and pair the host; default only show the changes"`
}

// AddHosts declares the capabilities that connect a host.
func (s *Service) AddHosts(hosts Hosts) {
	listing(s.door, "host.list", "List the hosts that can be connected.", hosts.List)
	spec := persons("host.connect", "Show, or write, a host's MCP entry and skill, and pair it.")
	spec.Deferred = true // a preview is no change
	capability.Add(s.door, spec, func(ctx context.Context, call *capability.Call, a connectArgs) (capability.Reply, error) {
		known := hosts.List()
		at := slices.IndexFunc(known, func(h Host) bool { return h.Name == a.Host })
		if at < 0 {
			return capability.Reply{}, capability.Fail(capability.NotFound, "there is no host %.60q", a.Host).Then("host.list names them")
		}
		title := known[at].Title
		if a.Apply {
			if err := call.WidenTo(fmt.Sprintf("Add Cohelm to the files of %s, and pair it, with the preset %s if it is new", title, hostPreset)); err != nil {
				return capability.Reply{}, err
			}
			if err := call.Dispatch(); err != nil {
				return capability.Reply{}, err
			}
		}
		said, err := hosts.Connect(a.Host, a.Apply)
		if err != nil {
			return capability.Reply{Head: said}, invalid("%v", err).Then("mend that, and connect it again")
		}
		if !a.Apply {
			return say("%s\nWould pair %s as the client %s, with the preset %s if it is new.", said, title, a.Host, hostPreset), nil
		}
		reply, err := s.pair(ctx, call, PairArgs{Name: a.Host, Initial: hostPreset})
		if reply.Head = capability.Lines(said, reply.Head); err == nil {
			reply.Notes = append(reply.Notes, fmt.Sprintf("If %s is running, restart it.", title))
		}
		return reply, err
	})
}
