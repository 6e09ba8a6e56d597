package page

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/network"

	"github.com/cohelm/cohelm/internal/browser/cdp"
	"github.com/cohelm/cohelm/internal/capability"
)

// prompts are the questions that a document has had the browser put to the person.
type prompts struct {
	// permissions has the documents that have asked for one since a reply last told of it.
	permissions []*document
	// signIn is the request that waits for a name and password, until a reply has told of it.
	signIn network.RequestID
}

var (
	// warning matches the failures that the browser lets its user overrule, on a page of its own.
	warning = regexp.MustCompile(`^net::ERR_(CERT|SSL_PINNED|BLOCKED_BY_CLIENT)`)
	// challenge matches the kinds of HTTP authentication for which the browser prompts.
	challenge = regexp.MustCompile(`(?im)^(basic|digest|ntlm|negotiate)\b`)
)

const (
	signInFailure = "net::ERR_INVALID_AUTH_CREDENTIALS"
	askPerson     = "ask them with browser_control action=ask_person"
	noWindow      = "this browser is headless, so it has no window to ask them in: tell them in your own conversation"
)

func (p *Page) watchPrompts(s *cdp.Session) {
	over := func(id network.RequestID) {
		if p.prompts.signIn == id {
			p.prompts.signIn = ""
		}
	}
	on(p, s, network.ResponseReceivedExtraInfo, func(e network.EventResponseReceivedExtraInfo) {
		if over(e.RequestID); e.StatusCode == 401 && p.windowed() && challenge.MatchString(header(e.Headers, "www-authenticate")) {
			p.prompts.signIn = e.RequestID
		}
	})
	on(p, s, network.LoadingFinished, func(e network.EventLoadingFinished) { over(e.RequestID) })
	on(p, s, network.LoadingFailed, func(e network.EventLoadingFailed) { over(e.RequestID) })
}

func header(headers network.Headers, name string) string {
	for key, value := range headers {
		if strings.EqualFold(key, name) {
			return fmt.Sprint(value)
		}
	}
	return ""
}

// Prompt refuses a tab that shows a security warning or an HTTP sign-in in place of its page. Both are the person's to answer.
func (p *Page) Prompt() error { return locked(p, p.promptLocked) }

func (p *Page) promptLocked() error {
	var what, next string
	switch {
	case p.nav.failure == signInFailure:
		what, next = "the site wants an HTTP sign-in, which only the person can give", p.howToAsk()
	case strings.HasPrefix(p.nav.failure, "net::ERR_CERT"):
		what, next = "the browser does not trust the site's certificate, and only the person can overrule it", askPerson
	case warning.MatchString(p.nav.failure):
		what, next = "the browser has blocked the site, and only the person can overrule it", askPerson
	default:
		return nil
	}
	return capability.Fail(capability.NavigationFailed, "%s", what).Then("go elsewhere, or %s", next).
		Quoting(p.nav.failure + " " + capability.Clip(p.frames[p.id].url, 300))
}

func (p *Page) howToAsk() string {
	if p.windowed() {
		return askPerson
	}
	return noWindow
}

// NewPrompts words what the page has had the browser ask the person since the last call.
func (p *Page) NewPrompts(ctx context.Context) (notes []string) {
	raised := locked(p, func() prompts {
		defer func() { p.prompts = prompts{} }()
		return p.prompts
	})
	var names []string
	for _, d := range raised.permissions {
		more, _ := probe[[]string](ctx, p, d, "undecided", nil) // a document that has gone took its prompt along
		names = append(names, more...)
	}
	if slices.Sort(names); len(names) > 0 {
		notes = append(notes, fmt.Sprintf("the page wants a permission (%s), which only the person can give; if you need it, %s", strings.Join(slices.Compact(names), ", "), p.howToAsk()))
	}
	if raised.signIn != "" {
		notes = append(notes, "a request waits for an HTTP sign-in, which only the person can give; if you need it, "+askPerson)
	}
	return notes
}
