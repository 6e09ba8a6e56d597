package remote

import (
	"context"
	"net/http/httptrace"
	"net/textproto"
	"os"

	"github.com/cohelm/cohelm/internal/home"
	"github.com/cohelm/cohelm/internal/wire"
)

// StartForLink makes sure that the daemon runs. It returns a link to the Desk if it started that daemon itself, and otherwise "".
func StartForLink(ctx context.Context, dir home.Dir) (link string, err error) {
	executable, err := os.Executable()
	if err != nil {
		return "", err
	}
	return dir.LaunchAndHear(ctx, executable, "serve", "--background", "--greet")
}

// OnWaiting has a call that is made with the returned context say when it begins to wait for a click in the Desk.
func OnWaiting(ctx context.Context, say func()) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{Got1xxResponse: func(status int, _ textproto.MIMEHeader) error {
		if status == wire.StatusWaiting {
			say()
		}
		return nil
	}})
}
