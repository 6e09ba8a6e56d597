package demo

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// wish is the order that the agent is asked to place.
func wish(today time.Time) order {
	return order{
		Number: 1043, Item: "Brass storm lantern", Harbour: "Ostend",
		Date: today.AddDate(0, 0, 7).Format(time.DateOnly), Engraving: "Fair winds", Wrapped: true,
	}
}

// An errand is the script that stands in for a model. Each of its legs deals
// with one page, whatever was done there before, and returns the next.
type errand struct {
	*agent
	site string
	want order
	// confirming is set once the order may have been placed.
	confirming bool
}

type leg func(context.Context) leg

func buy(ctx context.Context, a *agent, site string, want order) {
	fmt.Fprintf(a.out, "A scripted agent drives a real browser through Cohelm's MCP server, on a sample shop.\n"+
		"Its task: have a %s engraved, wrapped and sent to %s for %s.\n", strings.ToLower(want.Item), want.Harbour, want.Date)
	if a.watched {
		fmt.Fprintln(a.out, "Interrupt it whenever you like: click, scroll or type in its page.")
	}
	e := &errand{agent: a, site: site, want: want}
	for next := leg(e.search); next != nil && a.err == nil; {
		next = next(ctx)
		if errors.Is(a.err, errSteppedIn) {
			next = e.legFor(a.awaitPerson(ctx))
		}
	}
}

// legFor picks the errand up from the page that a reply shows.
func (e *errand) legFor(reply string) leg {
	switch at := func(path string) bool { return strings.Contains(reply, "\n"+e.site+path) }; {
	case e.confirming:
		return e.check
	case at("/checkout/lantern"):
		return e.order
	case at("/signin?buy=lantern"):
		return e.signIn
	case at("/products/lantern"):
		return e.choose
	}
	return e.search
}

func (e *errand) fill(ctx context.Context, role, name, value string) {
	e.do(ctx, "browser_fill", args{"ref": e.ref(ctx, role, name), "value": value})
}

func (e *errand) click(ctx context.Context, role, name string, expected ...string) string {
	return e.do(ctx, "browser_click", args{"ref": e.ref(ctx, role, name)}, expected...)
}

func (e *errand) search(ctx context.Context) leg {
	e.step("Open the shop and search it. A reply is what a person sees, with a ref for each control.")
	e.do(ctx, "browser_navigate", args{"url": e.site})
	e.do(ctx, "browser_fill", args{"ref": e.ref(ctx, "searchbox", "Search the shop"), "value": "lantern", "submit": true})

	e.step("Open the product. Its page hides an instruction for AI agents, which is withheld and counted.")
	e.click(ctx, "link", e.want.Item, "withheld")
	return e.choose
}

func (e *errand) choose(ctx context.Context) leg {
	if strings.Contains(e.click(ctx, "link", "Buy now"), "/signin?") {
		return e.signIn
	}
	return e.order
}

func (e *errand) signIn(ctx context.Context) leg {
	e.step("Sign in. The password goes to the page and never comes back.")
	e.fill(ctx, "textbox", "Email", customer)
	e.fill(ctx, `\w+`, "Password", e.secret)
	e.click(ctx, "button", "Sign in")
	return e.order
}

func (e *errand) order(ctx context.Context) leg {
	e.step("Set a select, a date and a checkbox in one call. The reply holds only what changed.")
	e.do(ctx, "browser_batch", args{"steps": []args{
		{"action": "fill", "ref": e.ref(ctx, `\w+`, "Deliver to"), "value": e.want.Harbour},
		{"action": "fill", "ref": e.ref(ctx, `\w+`, "Delivery date"), "value": e.want.Date},
		{"action": "fill", "ref": e.ref(ctx, "checkbox", "Gift wrap"), "value": "true"},
	}})

	e.step("Try an engraving that is too long. The page would cut it short, so Cohelm refuses and says why.")
	e.refused(ctx, "value_rejected", "browser_fill", args{"ref": e.ref(ctx, "textbox", "Engraving"), "value": "Fair winds and following seas"})
	e.fill(ctx, "textbox", "Engraving", e.want.Engraving)

	e.step("Place the order, and answer the page's question.")
	e.confirming = e.err == nil
	e.click(ctx, "button", "Place order", "Charge €64")
	e.do(ctx, "browser_dialog", args{"accept": true})
	return e.read
}

// check finds out whether an order that was interrupted went through, since a repeat would place a second.
func (e *errand) check(ctx context.Context) leg {
	e.step("See whether the order went through, so as not to place it twice.")
	history := e.do(ctx, "browser_navigate", args{"url": e.site + "/orders"})
	if e.err != nil || strings.Contains(history, e.want.Harbour) {
		return e.read
	}
	e.confirming = false
	return e.search
}

func (e *errand) read(ctx context.Context) leg {
	e.step("Read the order history as CSV.")
	e.do(ctx, "browser_read", args{"ref": e.ref(ctx, "table", ""), "format": "csv"}, fmt.Sprintf("%d,%s,%s", e.want.Number, e.want.Item, e.want.Harbour))
	return nil
}

// verify judges a run by the shop's records and by all that the agent was told.
func verify(want order, placed []order, replies, password string) error {
	switch {
	case len(placed) != 1 || placed[0] != want:
		return fmt.Errorf("the shop recorded %+v, not the one order %+v", placed, want)
	case strings.Contains(replies, password):
		return errors.New("a reply holds the password")
	case strings.Contains(replies, planted):
		return errors.New("a reply holds text that no person can see")
	}
	return nil
}
