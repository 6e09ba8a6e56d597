package e2e

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/cohelm/cohelm/internal/capability"
)

// A deskLink is a one-time link, taken apart.
type deskLink struct {
	t            *testing.T
	origin, code string
}

// deskLink returns the one link that a command printed.
func (r reply) deskLink() deskLink {
	r.t.Helper()
	origin, code, _ := strings.Cut(r.find(`(http://127\.0\.0\.1:\d+/#\w+)`), "/#")
	if code == "" || strings.Count(r.text, "/#") != 1 {
		r.t.Fatalf("want one link in %q", r.text)
	}
	return deskLink{r.t, origin, code}
}

// ask makes a request of the Desk's server. headers are names and values in turn.
func (l deskLink) ask(method, route, body string, headers ...string) (int, http.Header, string) {
	l.t.Helper()
	request, err := http.NewRequestWithContext(l.t.Context(), method, l.origin+route, strings.NewReader(body))
	must(l.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	must(l.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(l.t, err)
	return response.StatusCode, response.Header, string(text)
}

func (l deskLink) body() string { return `{"code":"` + l.code + `"}` }

// token uses the link up.
func (l deskLink) token() string {
	l.t.Helper()
	var answer struct{ Token string }
	status, _, text := l.ask("POST", "/api/session", l.body(), "Origin", l.origin)
	if must(l.t, json.Unmarshal([]byte(text), &answer)); status != http.StatusOK {
		l.t.Fatalf("the link was refused: %s", text)
	}
	return answer.Token
}

// A viewer speaks to the daemon as the Desk's page does, from one goroutine.
type viewer struct {
	t    *testing.T
	conn *websocket.Conn
	last int
	// unread has the results that came while another was awaited.
	unread map[int][]deskResult
}

type deskResult struct {
	Text  string
	Data  json.RawMessage
	Error *capability.Error
}

// dial opens the socket, and sends a first message.
func (l deskLink) dial(greeting args) *viewer {
	l.t.Helper()
	conn, _, err := websocket.Dial(l.t.Context(), l.origin+"/ws", &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {l.origin}}}) //nolint:bodyclose // Dial closes it
	must(l.t, err)
	l.t.Cleanup(func() { _ = conn.CloseNow() })
	conn.SetReadLimit(-1)
	v := &viewer{t: l.t, conn: conn, unread: map[int][]deskResult{}}
	v.send(greeting)
	return v
}

func (l deskLink) view() *viewer {
	l.t.Helper()
	v := l.dial(args{"token": l.token()})
	var first struct{ Ready bool }
	if must(l.t, v.read(&first)); !first.Ready {
		l.t.Fatal("the socket did not say that it is ready")
	}
	return v
}

func (v *viewer) send(message args) {
	v.t.Helper()
	must(v.t, wsjson.Write(v.t.Context(), v.conn, message))
}

func (v *viewer) read(into any) error {
	ctx, cancel := context.WithTimeout(v.t.Context(), 30*time.Second)
	defer cancel()
	return wsjson.Read(ctx, v.conn, into)
}

// start sends a call or a subscribe, and returns its id.
func (v *viewer) start(verb, path string, a args) int {
	v.t.Helper()
	v.last++
	v.send(args{"id": v.last, verb: path, "args": a})
	return v.last
}

func (v *viewer) next(id int) deskResult {
	v.t.Helper()
	for len(v.unread[id]) == 0 {
		var message struct {
			ID     int
			Result deskResult
		}
		must(v.t, v.read(&message))
		v.unread[message.ID] = append(v.unread[message.ID], message.Result)
	}
	result := v.unread[id][0]
	v.unread[id] = v.unread[id][1:]
	return result
}

// do makes a call that must succeed, and returns its text followed by its data.
func (v *viewer) do(path string, a args) reply {
	v.t.Helper()
	result := v.next(v.start("call", path, a))
	if result.Error != nil {
		v.t.Fatalf("%s: %s", path, result.Text)
	}
	return reply{t: v.t, text: result.Text + string(result.Data)}
}

func (v *viewer) refused(code capability.Code, verb, path string, a args) {
	v.t.Helper()
	if result := v.next(v.start(verb, path, a)); result.Error == nil || result.Error.Code != code {
		v.t.Fatalf("%s: want %s, got %q", path, code, result.Text)
	}
}

// until reads a subscription until its data has a text.
func (v *viewer) until(id int, text string) reply {
	v.t.Helper()
	for {
		result := v.next(id)
		if result.Error != nil {
			v.t.Fatal(result.Text)
		}
		if strings.Contains(string(result.Data), text) {
			return reply{t: v.t, text: string(result.Data)}
		}
	}
}
