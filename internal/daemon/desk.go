package daemon

import (
	"cmp"
	"context"
	"fmt"
	"net"

	"github.com/cohelm/cohelm/internal/capability"
	"github.com/cohelm/cohelm/internal/deskserver"
	"github.com/cohelm/cohelm/web"
)

// A desk is the Desk's server, with the ways to get to it.
type desk struct {
	*deskserver.Server
	listener net.Listener
}

func newDesk(r *capability.Registry, o Options) (*desk, error) {
	listener, err := net.Listen("tcp", cmp.Or(o.Config.Desk.Listen, "127.0.0.1:0"))
	if err != nil {
		return nil, fmt.Errorf("the Desk cannot listen (desk.listen): %w", err)
	}
	d := &desk{listener: listener, Server: deskserver.New(r, deskserver.Options{Address: listener.Addr().String(), Assets: web.Desk})}
	capability.Add(r, capability.Spec{Path: "desk.link", For: capability.Person, Effect: capability.Acts, Summary: "Make a one-time link to the Desk."}, d.link)
	return d, nil
}

func (d *desk) link(_ context.Context, call *capability.Call, _ struct{}) (capability.Reply, error) {
	if err := call.Widen(); err != nil {
		return capability.Reply{}, err
	}
	return capability.Reply{Head: d.Link()}, nil
}

func (d *desk) close() {
	_ = d.listener.Close() // its server may have closed it
	d.Close()
}
