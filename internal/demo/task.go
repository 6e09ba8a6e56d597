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

// buy is the script that stands in for a model.
func buy(ctx context.Context, a *agent, site string, want order) {
	fmt.Fprintf(a.out, "A scripted agent drives a real browser through Cohelm's MCP server, on a sample shop.\n"+
		"Its task: have a %s engraved, wrapped and sent to %s for %s.\n", strings.ToLower(want.Item), want.Harbour, want.Date)
	ref := func(role, name string) string { return a.ref(ctx, role, name) }

	a.step("Open the shop and search it. A reply is what a person sees, with a ref for each control.")
	a.do(ctx, "browser_navigate", args{"url": site})
	a.do(ctx, "browser_fill", args{"ref": ref("searchbox", "Search the shop"), "value": "lantern", "submit": true})

	a.step("Open the product. Its page hides an instruction for AI agents, which is withheld and counted.")
	a.do(ctx, "browser_click", args{"ref": ref("link", want.Item)}, "withheld")
	a.do(ctx, "browser_click", args{"ref": ref("link", "Buy now")})

	a.step("Sign in. The password goes to the page and never comes back.")
	a.do(ctx, "browser_fill", args{"ref": ref("textbox", "Email"), "value": customer})
	a.do(ctx, "browser_fill", args{"ref": ref(`\w+`, "Password"), "value": a.secret})
	a.do(ctx, "browser_click", args{"ref": ref("button", "Sign in")})

	a.step("Set a select, a date and a checkbox in one call. The reply holds only what changed.")
	a.do(ctx, "browser_batch", args{"steps": []args{
		{"action": "fill", "ref": ref(`\w+`, "Deliver to"), "value": want.Harbour},
		{"action": "fill", "ref": ref(`\w+`, "Delivery date"), "value": want.Date},
		{"action": "fill", "ref": ref("checkbox", "Gift wrap"), "value": "true"},
	}})

	a.step("Try an engraving that is too long. The page would cut it short, so Cohelm refuses and says why.")
	a.refused(ctx, "value_rejected", "browser_fill", args{"ref": ref("textbox", "Engraving"), "value": "Fair winds and following seas"})
	a.do(ctx, "browser_fill", args{"ref": ref("textbox", "Engraving"), "value": want.Engraving})

	a.step("Place the order, and answer the page's question.")
	a.do(ctx, "browser_click", args{"ref": ref("button", "Place order")}, "Charge €64")
	a.do(ctx, "browser_dialog", args{"accept": true})

	a.step("Read the order history as CSV.")
	a.do(ctx, "browser_read", args{"ref": ref("table", ""), "format": "csv"}, fmt.Sprintf("%d,%s,%s", want.Number, want.Item, want.Harbour))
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
