package demo

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// mostSurprises bounds how often a page that has changed with no pause is put down to the person.
const mostSurprises = 5

var errSteppedIn = errors.New("the person has stepped in")

// noticePerson stops the script at a refusal that the person's hand explains.
func (a *agent) noticePerson(reply string, failed bool) {
	if a.err != nil || !failed || !a.watched {
		return
	}
	switch code, _, _ := strings.Cut(reply, ":"); code {
	case "paused", "look_again":
		a.err = errSteppedIn
	case "stale_ref", "not_found": // they may have gone to another page, or answered its dialog
		if a.surprises++; a.surprises <= mostSurprises {
			a.err = errSteppedIn
		}
	}
}

// awaitPerson waits until the person has finished, and returns the look with which the wait ends.
func (a *agent) awaitPerson(ctx context.Context) string {
	fmt.Fprintln(a.out, "\nYou have stepped in. The agent waits until you have left the page alone for two seconds.")
	a.err, a.outdated = nil, a.heard.Len()
	for a.err == nil {
		reply, failed := a.call(ctx, "browser_control", args{"action": "wait"})
		switch {
		case failed && strings.HasPrefix(reply, "not_found:"):
			a.err = errors.New("its tab was closed")
		case a.err == nil && !strings.Contains(reply, "· still_waiting"):
			fmt.Fprintln(a.out, "\nThe agent looks again, and goes on from what it sees.")
			return reply
		}
	}
	return ""
}
