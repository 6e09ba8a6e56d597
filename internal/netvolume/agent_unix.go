//go:build !windows

package netvolume

import (
	"cmp"
	"errors"
	"net"
	"os"
	"time"
)

func dialAgent(socket string) (net.Conn, error) {
	if socket = cmp.Or(socket, os.Getenv("SSH_AUTH_SOCK")); socket == "" {
		return nil, errors.New("the daemon was started without SSH_AUTH_SOCK")
	}
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return nil, errors.New("nothing listens on its socket")
	}
	return conn, conn.SetDeadline(time.Now().Add(agentPatience))
}
