package browser

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/language"

	"github.com/cohelm/cohelm/internal/access"
	"github.com/cohelm/cohelm/internal/browser/evidence"
	"github.com/cohelm/cohelm/internal/browser/page"
	"github.com/cohelm/cohelm/internal/browser/records"
	"github.com/cohelm/cohelm/internal/capability"
)

type consoleArgs struct {
	Level  string `json:"level,omitempty" jsonschema:"this and worse" enum:"error,warning,info,debug"`
	Query  string `json:"query,omitempty"`
	Since  int    `json:"since,omitempty" jsonschema:"only after this message number"`
	Cursor string `json:"cursor,omitempty"`
	Tab    string `json:"tab,omitempty"`
}

type networkArgs struct {
	ID     string `json:"id,omitempty" jsonschema:"one exchange, such as r7, with headers and bodies"`
	Query  string `json:"query,omitempty"`
	Failed bool   `json:"failed,omitempty" jsonschema:"only errors"`
	Cursor string `json:"cursor,omitempty"`
	Tab    string `json:"tab,omitempty"`
}

type stylesArgs struct {
	Ref        string   `json:"ref,omitempty"`
	Selector   string   `json:"selector,omitempty"`
	Properties []string `json:"properties,omitempty" jsonschema:"computed properties to show"`
	Name       string   `json:"name,omitempty"`
	Tab        string   `json:"tab,omitempty"`
}

type evaluateArgs struct {
	Expression string `json:"expression"`
	answering
}

type emulateArgs struct {
	Device      string `json:"device,omitempty" enum:"desktop,phone,iphone,tablet"`
	Viewport    string `json:"viewport,omitempty" jsonschema:"such as 800x600"`
	ColorScheme string `json:"color_scheme,omitempty" enum:"light,dark,system"`
	Locale      string `json:"locale,omitempty" jsonschema:"such as de-DE"`
	Network     string `json:"network,omitempty" enum:"online,offline,slow"`
	Reset       bool   `json:"reset,omitempty"`
	answering
}

func (s *Service) addDebugging(r *capability.Registry) {
	declare(r, capability.Spec{
		Path: "browser.console", Needs: access.Inspect, Listed: true,
		Summary: "Read the console: messages, and uncaught errors with their stacks.",
		Details: "A tab keeps its last 1,000, across navigations. When they do not fit, the newest come first, and the cursor leads to older ones.",
	}, func(ctx context.Context, call *capability.Call, a consoleArgs) (capability.Reply, error) {
		return s.visit(ctx, call, destination{tab: a.Tab}, func(v *visit) error { return v.showConsole(ctx, a) })
	})
	declare(r, capability.Spec{
		Path: "browser.network", Needs: access.Network, Listed: true,
		Summary: "List requests with their redirects, or show one exchange. Credentials are masked.",
		Details: "A tab keeps its last 1,000. Under the develop preset, the person is asked about those of a page that is not local.",
	}, func(ctx context.Context, call *capability.Call, a networkArgs) (capability.Reply, error) {
		return s.visit(ctx, call, destination{tab: a.Tab}, func(v *visit) error { return v.showNetwork(ctx, a) })
	})
	declare(r, capability.Spec{
		Path: "browser.styles", Needs: access.Inspect, Listed: true,
		Summary: "Show an element's box, matched rules and computed styles, and why it is unseen.",
		Details: "A selector finds hidden elements too, in the main frame and its shadow roots.",
	}, func(ctx context.Context, call *capability.Call, a stylesArgs) (capability.Reply, error) {
		return s.visit(ctx, call, destination{tab: a.Tab, ref: a.Ref}, func(v *visit) error { return v.showStyles(ctx, a) })
	})
	declare(r, capability.Spec{
		Path: "browser.evaluate", Needs: access.Evaluate, Effect: capability.Acts, Listed: true,
		Summary: "Run JavaScript in the page and get its value as JSON. Promises are awaited.",
		Details: "A function that takes no arguments is called. The wait ends after 10 s, and a script that is still running is stopped. reply defaults to none. Under the develop preset, the person is asked unless the page is local.",
	}, func(ctx context.Context, call *capability.Call, a evaluateArgs) (capability.Reply, error) {
		a.Reply = cmp.Or(a.Reply, "none")
		return s.act(ctx, call, a.answering, "", func(v *visit) (string, page.Outcome, error) { return v.evaluate(ctx, a) })
	})
	action(s, r, capability.Spec{
		Path: "browser.emulate", Needs: access.Inspect, Effect: capability.Adjusts,
		Summary: "Emulate a device, viewport, colour scheme, locale or network in this tab.",
		Details: "Settings add up and last until reset. A page that reads the device or locale only as it loads needs a reload.",
	}, func(a emulateArgs) (answering, string) { return a.answering, "" }, (*visit).emulate)
}

// deliverRecords answers with the newest records that fit, in their order, and a cursor for the older ones.
func (v *visit) deliverRecords(ctx context.Context, texts []string) error {
	v.page.NoteSecrets(ctx)
	var lines []evidence.Line
	for _, text := range slices.Backward(texts) {
		lines = append(lines, evidence.Line{Text: v.secrets.Strike(text)})
	}
	shown, older := evidence.Fit(lines, capability.DefaultChars-capability.Margin)
	slices.Reverse(shown)
	_, err := v.deliver(ctx, cursor{lines: shown}, capability.DefaultChars)
	if len(older) > 0 {
		v.note("%d older not shown", len(older))
		v.keep(cursor{lines: older})
	}
	return err
}

func mentions(text, query string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(query))
}

func (v *visit) showConsole(ctx context.Context, a consoleArgs) error {
	if a.Cursor != "" {
		return v.goOn(ctx, a.Cursor, capability.DefaultChars)
	}
	levels := []string{"error", "warning", "info", "debug"}
	var texts []string
	for _, m := range v.messages(a.Since) {
		v.console = max(v.console, m.Number)
		if slices.Index(levels, m.Level) <= slices.Index(levels, cmp.Or(a.Level, "debug")) && mentions(v.secrets.Strike(m.Text), a.Query) {
			texts = append(texts, fmt.Sprintf("%d %s: %s", m.Number, m.Level, m.Text))
		}
	}
	v.say("%s", capability.Count(len(texts), "message"))
	return v.deliverRecords(ctx, texts)
}

func (v *visit) showNetwork(ctx context.Context, a networkArgs) error {
	if v.page.KeepNetwork() {
		v.note("requests are recorded from now on")
	}
	if a.Cursor != "" {
		return v.goOn(ctx, a.Cursor, capability.DefaultChars)
	}
	var texts []string
	for _, x := range v.page.Network.All() {
		at := v.tab.place()
		if at.Address = x.Page; !v.call.Allowed(access.Network, at) {
			continue
		}
		if a.ID != "" && strings.TrimPrefix(a.ID, "r") == fmt.Sprint(x.Number) {
			return v.showExchange(ctx, x)
		}
		if text := x.Summary(); mentions(v.secrets.Strike(text), a.Query) && (!a.Failed || x.Failure != "" || x.Last().Status >= 400) {
			texts = append(texts, text)
		}
	}
	if a.ID != "" {
		return capability.Fail(capability.NotFound, "this tab has no request %.20q", a.ID).Then("list them without id")
	}
	v.say("%s", capability.Count(len(texts), "request"))
	return v.deliverRecords(ctx, texts)
}

func (v *visit) showExchange(ctx context.Context, x records.Exchange) error {
	v.page.NoteSecrets(ctx)
	sent, received, kept := v.page.Bodies(ctx, x)
	body := func(title string, data []byte) string {
		switch {
		case len(data) == 0:
			return ""
		case !utf8.Valid(data):
			return fmt.Sprintf("%s: %d bytes, not text", title, len(data))
		}
		return title + ":\n" + records.MaskBody(string(data))
	}
	if !kept && x.Done && x.Failure == "" {
		v.note("the browser no longer has the response's body")
	}
	return v.deliverText(ctx, capability.Lines(
		x.Summary(),
		"request headers:", records.Headers(x.RequestHeaders), body("request body", sent),
		"response headers:", records.Headers(x.ResponseHeaders), body("response body", received),
	))
}

// deliverText answers with a text of any length.
func (v *visit) deliverText(ctx context.Context, text string) error {
	var lines []evidence.Line
	for line := range strings.SplitSeq(v.secrets.Strike(text), "\n") {
		lines = append(lines, evidence.Line{Text: line})
	}
	_, err := v.deliver(ctx, cursor{lines: lines}, capability.DefaultChars)
	return err
}

func (v *visit) showStyles(ctx context.Context, a stylesArgs) (err error) {
	t := page.Target{Ref: "the element"}
	if (a.Selector == "") == (a.Ref+a.Name == "") {
		return invalid("pass either ref or selector").Then("a selector also finds what is hidden")
	}
	if a.Selector == "" {
		t, err = v.element(ctx, a.Ref, a.Name)
	} else {
		var count int
		if t.Element, count, err = v.page.Select(ctx, a.Selector); count > 1 {
			v.note("the first of %d matches", count)
		}
	}
	if err != nil {
		return err
	}
	styles, err := v.page.Styles(ctx, t, a.Properties)
	if err != nil {
		return err
	}
	seen := "visible"
	if styles.Unseen != "" {
		seen = "unseen: " + styles.Unseen
	}
	return v.deliverText(ctx, capability.Lines(
		styles.Tag+" · box "+styles.Box+" · "+seen,
		"computed: "+strings.Join(styles.Computed, "; "),
		"matched rules, strongest first:", cmp.Or(strings.Join(styles.Rules, "\n"), "none but the browser's own"),
	))
}

func (v *visit) evaluate(ctx context.Context, a evaluateArgs) (string, page.Outcome, error) {
	value, outcome, err := v.page.Evaluate(ctx, a.Expression, func(address string, document uint64) error {
		at := v.tab.where()
		at.Address, at.Document = address, document
		if err := v.call.Require(access.Evaluate, at); err != nil {
			return err
		}
		return v.admitScript(v.space, access.Origin(address))
	})
	if err != nil {
		return "evaluated", outcome, err
	}
	if value == "" {
		return "evaluated, but the page moved on or opened a dialog before there was a value", outcome, nil
	}
	v.page.NoteSecrets(ctx)
	return "evaluated", outcome, v.deliverText(ctx, value)
}

func (v *visit) emulate(ctx context.Context, a emulateArgs) (string, page.Outcome, error) {
	e := v.page.Emulation()
	if a.Reset {
		e = page.Emulation{}
	}
	set := func(field *string, value, normal string) {
		if value != "" {
			*field = strings.TrimPrefix(value, normal)
		}
	}
	set(&e.Device, a.Device, "desktop")
	set(&e.ColorScheme, a.ColorScheme, "system")
	set(&e.Network, a.Network, "online")
	if a.Device != "" {
		e.Size = page.Size{}
	}
	if a.Viewport != "" {
		_, err := fmt.Sscanf(strings.NewReplacer("×", "x", "X", "x", " ", "").Replace(a.Viewport), "%dx%d", &e.Size.Width, &e.Size.Height)
		if err != nil || min(e.Size.Width, e.Size.Height) < 100 || max(e.Size.Width, e.Size.Height) > 5000 {
			return "", page.Outcome{}, invalid("viewport must be a width and a height from 100 to 5000").Then("write it as 800x600")
		}
	}
	if a.Locale != "" {
		tag, err := language.Parse(a.Locale)
		if err != nil {
			return "", page.Outcome{}, invalid("%.40q is not a locale", a.Locale).Then("pass a language tag such as de-DE")
		}
		e.Locale = tag.String()
	}
	outcome, err := v.page.Emulate(ctx, e)
	outcome.Scrolled = true
	return "emulating " + e.String(), outcome, err
}
