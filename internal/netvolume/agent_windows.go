package netvolume

import (
	"cmp"
	"net"
	"time"

	"github.com/Microsoft/go-winio"
)

func dialAgent(socket string) (net.Conn, error) {
	conn, err := winio.DialPipe(cmp.Or(socket, `\\.\pipe\openssh-ssh-agent`), nil)
	if err != nil {
		return nil, err
	}
	return conn, conn.SetDeadline(time.Now().Add(agentPatience))
}
