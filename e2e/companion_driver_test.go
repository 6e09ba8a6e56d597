package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// An onlooker reads what a browser's own interface shows, over a debugging port that only these tests open.
type onlooker struct {
	t *testing.T
	// profile is a pattern for the browser's profile.
	profile string
}

const withPort = "--remote-debugging-port=0"

// eval returns the JSON of an expression in the companion's page or worker whose address ends so, or else what went wrong.
func (o onlooker) eval(file, expression string) string {
	o.t.Helper()
	files, _ := filepath.Glob(filepath.Join(o.profile, "DevToolsActivePort"))
	if len(files) == 0 {
		return "no browser"
	}
	text, err := os.ReadFile(files[0])
	must(o.t, err)
	port, _, _ := strings.Cut(string(text), "\n")
	response, err := http.Get("http://127.0.0.1:" + port + "/json")
	must(o.t, err)
	defer response.Body.Close()
	var targets []struct{ URL, WebSocketDebuggerURL string }
	must(o.t, json.NewDecoder(response.Body).Decode(&targets))
	ctx, cancel := context.WithTimeout(o.t.Context(), 10*time.Second)
	defer cancel()
	for _, target := range targets {
		if !strings.HasPrefix(target.URL, "chrome-extension:") || !strings.HasSuffix(target.URL, file) {
			continue
		}
		conn, _, err := websocket.Dial(ctx, target.WebSocketDebuggerURL, nil) //nolint:bodyclose // Dial closes it
		if err != nil {
			return err.Error()
		}
		defer func() { _ = conn.CloseNow() }()
		must(o.t, wsjson.Write(ctx, conn, args{"id": 1, "method": "Runtime.evaluate", "params": args{"expression": expression, "awaitPromise": true, "returnByValue": true}}))
		var answer struct {
			ID     int
			Result struct {
				ExceptionDetails json.RawMessage
				Result           struct{ Value json.RawMessage }
			}
		}
		for answer.ID == 0 { // events come too
			if err := wsjson.Read(ctx, conn, &answer); err != nil { // the page may have closed
				return err.Error()
			}
		}
		return string(answer.Result.Result.Value) + string(answer.Result.ExceptionDetails)
	}
	return fmt.Sprint("only ", targets)
}

func (o onlooker) await(file, expression, want string) {
	o.t.Helper()
	var got string
	defer func() { o.t.Logf("%s: %s", expression, got) }()
	eventually(o.t, expression+" is "+want, func() bool {
		got = o.eval(file, expression)
		return got == want
	})
}

// strip waits until the tabs read so from left to right: each its title, with its group's title and colour, and * if it is in front.
func (o onlooker) strip(want string) {
	o.t.Helper()
	o.await("worker.js", `Promise.all([chrome.debugger.getTargets(), chrome.tabs.query({}), chrome.tabGroups.query({})]).then(([targets, tabs, groups]) =>
		tabs.map((tab) => { const group = groups.find(({id}) => id === tab.groupId);
			return targets.find(({tabId}) => tabId === tab.id).title + (tab.active ? '*' : '') + (group ? ' (' + group.title + ', ' + group.color + ')' : '') }).join(' | ')).then((text) => text === `+fmt.Sprintf("%q", want)+` || text)`, "true")
}

func (o onlooker) badge(want string) {
	o.t.Helper()
	o.await("worker.js", "chrome.action.getBadgeText({})", `"`+want+`"`)
}

func (o onlooker) sees(file, text string) {
	o.t.Helper()
	o.await(file, fmt.Sprintf("document.body.innerText.includes(%q) || document.body.innerText", text), "true")
}

// choose presses the first button with a text.
func (o onlooker) choose(file, text string) {
	o.t.Helper()
	o.await(file, fmt.Sprintf(`(button => !!button && (setTimeout(() => button.click()), true))([...document.querySelectorAll('button:enabled:not([aria-disabled=true])')].find((b) => b.innerText.trim() === %q))`, text), "true")
}
