package daemon

import (
	"cmp"
	"context"
	"errors"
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
	window   *window
}

func newDesk(r *capability.Registry, o Options) (*desk, error) {
	listener, err := net.Listen("tcp", cmp.Or(o.Config.Desk.Listen, "127.0.0.1:0"))
	if err != nil {
		return nil, fmt.Errorf("the Desk cannot listen (desk.listen): %w", err)
	}
	r.Broker.Forbid(listener.Addr().(*net.TCPAddr).Port)
	d := &desk{listener: listener, Server: deskserver.New(r, deskserver.Options{Address: listener.Addr().String(), Assets: web.Desk, Viewers: web.Viewers})}
	d.window = &window{profile: o.Home.DeskProfile(), args: o.Config.Browser.Args, origin: "http://" + listener.Addr().String(), lobby: d.Lobby(), link: d.Link}
	capability.Add(r, capability.Spec{Path: "desk.link", For: capability.Person, Effect: capability.Acts, Summary: "Make a one-time link to the Desk."}, d.link)
	capability.Add(r, capability.Spec{Path: "desk.show", For: capability.Person, Effect: capability.Adjusts, Summary: "Open the Desk's window, or raise it."}, d.show)
	return d, nil
}

func (d *desk) link(_ context.Context, call *capability.Call, _ struct{}) (capability.Reply, error) {
	if err := call.WidenTo("Print a link to the Desk, with which anyone can do all that you can do here"); err != nil {
		return capability.Reply{}, err
	}
	return capability.Reply{Head: d.Link()}, nil
}

func (d *desk) show(ctx context.Context, _ *capability.Call, _ struct{}) (capability.Reply, error) {
	switch err := d.window.show(ctx); {
	case errors.Is(err, errNoDisplay):
		return capability.Reply{}, capability.Fail(capability.BrowserMissing, "the daemon was started without a display, so it cannot open a window").
			Then("run cohelm stop, then cohelm")
	case err != nil:
		return capability.Reply{}, capability.Fail(capability.BrowserMissing, "the Desk's window did not open: %v", err).Then("run cohelm doctor")
	}
	return capability.Reply{Head: "the Desk is open"}, nil
}

// summon leaves a Desk that is open where it is: raising it would take the keyboard from whatever the person is typing.
func (d *desk) summon(ctx context.Context) error {
	if d.Watched() {
		return nil
	}
	return d.window.show(ctx)
}

func (d *desk) close() {
	_ = d.listener.Close() // its server may have closed it
	d.Close()
	d.window.close()
}
