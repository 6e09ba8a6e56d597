package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type args = map[string]any

// An agent calls tools and prints what passes. Like a model, it knows the page
// only from the replies. After its first failure it does nothing more, so a
// script need check err only at its end.
type agent struct {
	session *mcp.ClientSession
	out     io.Writer
	pace    time.Duration
	// secret is masked in the calls that are printed. Replies are printed as they come.
	secret string
	// watched says that there is a window, in which the person can step in.
	watched bool

	heard strings.Builder // every reply so far
	// outdated is how much of that is from before the person last stepped in.
	outdated                int
	steps, calls, surprises int
	spent                   time.Duration
	err                     error
}

// step announces what the next calls are for.
func (a *agent) step(title string) {
	if a.err == nil {
		a.steps++
		fmt.Fprintf(a.out, "\n%d. %s\n", a.steps, title)
	}
}

// do calls a tool that must succeed, and whose reply must hold each expected text.
func (a *agent) do(ctx context.Context, tool string, arguments args, expected ...string) string {
	reply, failed := a.call(ctx, tool, arguments)
	if a.noticePerson(reply, failed); a.err == nil && failed {
		first, _, _ := strings.Cut(reply, "\n")
		a.err = fmt.Errorf("%s answered %s", tool, first)
	}
	for _, text := range expected {
		if a.err == nil && !strings.Contains(reply, text) {
			a.err = fmt.Errorf("the reply to %s lacks %q", tool, text)
		}
	}
	return reply
}

// refused calls a tool that must fail with a code.
func (a *agent) refused(ctx context.Context, code, tool string, arguments args) {
	reply, failed := a.call(ctx, tool, arguments)
	if a.noticePerson(reply, failed); a.err == nil && (!failed || !strings.HasPrefix(reply, code+":")) {
		a.err = fmt.Errorf("%s was not refused with %s", tool, code)
	}
}

func (a *agent) call(ctx context.Context, tool string, arguments args) (reply string, failed bool) {
	if a.err != nil {
		return "", true
	}
	shown, _ := json.Marshal(arguments) // strings, booleans and lists of them
	fmt.Fprintf(a.out, "\n  → %s %s\n", tool, strings.ReplaceAll(string(shown), a.secret, "••••••••"))
	began := time.Now()
	result, err := a.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		a.err = fmt.Errorf("calling %s: %w", tool, err)
		return "", true
	}
	took := time.Since(began)
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			reply += text.Text
		}
	}
	a.calls++
	a.spent += took
	a.heard.WriteString(reply + "\n")
	fmt.Fprintf(a.out, "  │ %s\n  └ %d ms, %d bytes\n", strings.ReplaceAll(reply, "\n", "\n  │ "), took.Milliseconds(), len(reply))
	select {
	case <-time.After(a.pace):
	case <-ctx.Done():
	}
	return reply, result.IsError
}

// ref returns the ref last heard for an element, given as a reply writes it:
// button "Sign in". It searches the page for one that a small window has not shown.
func (a *agent) ref(ctx context.Context, role, name string) string {
	pattern := `\[(e\d+)\] ` + role
	if name != "" {
		pattern += ` "` + regexp.QuoteMeta(name) + `"`
	}
	element := regexp.MustCompile(pattern)
	if !element.MatchString(a.heard.String()[a.outdated:]) {
		a.do(ctx, "browser_snapshot", args{"scope": "page"})
	}
	if matches := element.FindAllStringSubmatch(a.heard.String()[a.outdated:], -1); matches != nil {
		return matches[len(matches)-1][1]
	}
	if a.err == nil {
		a.err = fmt.Errorf("no reply shows the %s %q", role, name)
	}
	return ""
}
