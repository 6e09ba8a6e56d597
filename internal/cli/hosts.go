package cli

import (
	"io"
	"strings"

	"github.com/cohelm/cohelm/internal/connect"
	"github.com/cohelm/cohelm/internal/manage"
)

// hostFiles does for the Desk what cohelm connect does to a host's files.
type hostFiles struct{}

func (hostFiles) List() (list []manage.Host) {
	for _, name := range connect.Names() {
		if c, err := newConnection(name, io.Discard); err == nil { // one whose files cannot be found cannot be connected
			list = append(list, manage.Host{Name: c.host.Name, Title: c.host.Title})
		}
	}
	return list
}

func (hostFiles) Connect(name string, apply bool) (string, error) {
	var said strings.Builder
	c, err := newConnection(name, &said)
	if err != nil {
		return "", err
	}
	changes, err := c.machine.Plan(c.host, c.program)
	if err != nil {
		return "", err
	}
	if apply {
		err = c.carryOut(changes)
	} else {
		c.show(changes)
	}
	return strings.TrimSpace(said.String()), err
}
