package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/target"

	"github.com/cohelm/cohelm/internal/access"
	"github.com/cohelm/cohelm/internal/browser/cdp"
	"github.com/cohelm/cohelm/internal/browser/page"
	"github.com/cohelm/cohelm/internal/capability"
)

// Workspace is the id of the one workspace that a Service is.
const Workspace = "w1"

type navigateArgs struct {
	URL string `json:"url,omitempty"`
	Go  string `json:"go,omitempty" enum:"back,forward,reload"`
	answering
}

type tabsArgs struct {
	Action    string `json:"action,omitempty" enum:"list,open,select,close"`
	URL       string `json:"url,omitempty"`
	Workspace string `json:"workspace,omitempty"`
	answering
}

func (s *Service) addNavigation(r *capability.Registry) {
	capability.Add(r, capability.Spec{
		Path: "browser.navigate", Needs: access.Interact, Effect: capability.Acts, Listed: true,
		Summary: "Open a url, or go through history, and see the page.",
		Details: "A worker's first navigation makes its tab. Only http, https and about:blank open. " +
			"Without a scheme, a local or numeric host or one with a port gets http, and any other https, then http if nothing answers there.",
	}, s.navigate)
	capability.Add(r, capability.Spec{
		Path: "browser.tabs", Needs: access.Read, Effect: capability.Acts, Listed: true,
		Summary: "List, open, select or close tabs.",
		Details: "select sets the worker's current tab, not the window's. Opening and closing need the interact permission. Closing does not ask a page about unsaved changes.",
	}, s.manageTabs)
}

// addresses turns a typed url into those to try, in order.
func (s *Service) addresses(text string) ([]string, error) {
	address, guessed, err := access.ParseAddress(text)
	if err != nil {
		return nil, invalid("that url cannot be opened: %v", err).Then("pass a web address such as https://example.com or localhost:3000; serve a local file over http")
	}
	all := []string{address}
	if rest, secure := strings.CutPrefix(address, "https:"); guessed && secure {
		all = append(all, "http:"+rest)
	}
	allowed := slices.DeleteFunc(all, func(a string) bool { return !s.options.Policy.Sites.Allows(a) })
	if len(allowed) == 0 {
		return nil, page.SiteNotAllowed("nothing was opened: that is", address)
	}
	return allowed, nil
}

func (s *Service) navigate(ctx context.Context, call *capability.Call, a navigateArgs) (capability.Reply, error) {
	if (a.URL == "") == (a.Go == "") {
		return capability.Reply{}, invalid("pass either url or go").Then("go is back, forward or reload")
	}
	var addresses []string
	if a.URL != "" {
		var err error
		if addresses, err = s.addresses(a.URL); err != nil {
			return capability.Reply{}, err
		}
	}
	to := destination{tab: a.Tab, changes: true, leaves: true}
	_, err := s.locate(call, to)
	restarted := a.URL != "" && a.Tab == "" && capability.HasCode(err, capability.PageCrashed)
	if restarted {
		s.tell(call.Worker, notice{note: "the browser had been closed or had crashed: this is a new one, without the old tabs and sign-ins"})
	}
	if restarted || a.URL != "" && errors.Is(err, errNoTab) {
		var t *tab
		if t, err = s.open(ctx, call.Worker); err == nil {
			to.tab = t.id
		}
	}
	if err != nil {
		return capability.Reply{}, err
	}
	return s.visit(ctx, call, to, func(v *visit) error {
		return v.perform(ctx, cmp.Or(a.Reply, "snapshot"), func(v *visit) (string, page.Outcome, error) {
			did, outcome, err := v.travel(ctx, a.Go, addresses)
			if outcome.Revived && !v.tab.crashTold {
				v.note("the page that was here had crashed or hung")
			}
			return did, outcome, err
		})
	})
}

func (v *visit) travel(ctx context.Context, where string, addresses []string) (did string, outcome page.Outcome, err error) {
	switch where {
	case "reload":
		if outcome, err = v.page.Reload(ctx); outcome.Posted {
			return "reloaded, which sent the page's form again", outcome, err
		}
		return "reloaded", outcome, err
	case "back", "forward":
		outcome, err = v.page.Travel(ctx, map[string]int64{"back": -1, "forward": 1}[where])
		return "went " + where, outcome, err
	}
	for _, address := range addresses {
		outcome, err = v.page.Navigate(ctx, address)
		// A bad certificate is never a reason to go on without one.
		if !capability.HasCode(err, capability.NavigationFailed) || !plainOnly.MatchString(capability.AsError(err).Quoted) {
			break
		}
	}
	if outcome.Download {
		return "that address is a download, and the tab is where it was", outcome, err
	}
	return "navigated", outcome, err
}

// plainOnly matches the failures of a host that does not speak https at all.
var plainOnly = regexp.MustCompile(`^net::ERR_(CONNECTION_REFUSED|SSL_PROTOCOL_ERROR) `)

func (s *Service) manageTabs(ctx context.Context, call *capability.Call, a tabsArgs) (capability.Reply, error) {
	if a.Workspace != "" && a.Workspace != Workspace {
		return capability.Reply{}, capability.Fail(capability.NotFound, "there is no workspace %.20q", a.Workspace).Then("leave workspace out: an isolated server has only %s", Workspace)
	}
	if a.Action == "" && a.URL+a.Tab != "" || a.URL != "" && a.Action != "open" {
		return capability.Reply{}, invalid("url goes with action open, and tab with select or close").Then("pass the action that you mean")
	}
	if a.Action == "open" || a.Action == "close" {
		if err := call.Require(access.Interact, ""); err != nil {
			return capability.Reply{}, err
		}
	}
	switch a.Action {
	case "open":
		return s.openTab(ctx, call, a)
	case "close":
		return s.closeTab(ctx, call, a.Tab)
	case "select":
		if a.Tab == "" {
			return capability.Reply{}, invalid("select needs tab").Then("pass its id, such as t2")
		}
		return s.visit(ctx, call, destination{tab: a.Tab}, func(v *visit) error {
			s.board.Select(call.Worker, v.tab.id)
			v.say("selected")
			return v.report(ctx, page.Outcome{}, cmp.Or(a.Reply, "snapshot"))
		})
	default:
		return s.listTabs(ctx, call)
	}
}

func (s *Service) openTab(ctx context.Context, call *capability.Call, a tabsArgs) (capability.Reply, error) {
	if _, err := s.addresses(cmp.Or(a.URL, access.Blank)); err != nil {
		return capability.Reply{}, err
	}
	if err := call.Admit(); err != nil {
		return capability.Reply{}, err
	}
	t, err := s.open(ctx, call.Worker)
	if err != nil {
		return capability.Reply{}, err
	}
	reply := capability.Reply{}
	if a.URL != "" {
		reply, err = s.navigate(ctx, call, navigateArgs{URL: a.URL, answering: answering{Reply: a.Reply, Tab: t.id}})
	}
	reply.Head = t.id + " · opened, and now your current tab"
	return reply, err
}

// closeTab does not wait its turn, so that it can end a call that is stuck there.
func (s *Service) closeTab(ctx context.Context, call *capability.Call, id string) (capability.Reply, error) {
	t, err := s.locate(call, destination{tab: id, changes: true})
	if err != nil {
		return capability.Reply{}, err
	}
	cdp.Send(t.instance.session, target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(t.target)})
	select {
	case <-t.gone:
	case <-ctx.Done():
		return capability.Reply{}, ctx.Err()
	}
	s.board.Leave(call.Worker)
	return capability.Reply{Head: t.id + " · closed", Notes: []string{"your current tab is " + cmp.Or(s.board.Current(call.Worker), "none")}}, nil
}

func (s *Service) listTabs(ctx context.Context, call *capability.Call) (capability.Reply, error) {
	tabs := s.allTabs()
	reply := capability.Reply{Head: page.Count(len(tabs), "tab")}
	if len(tabs) == 0 {
		s.board.Leave(call.Worker)
		return reply, nil
	}
	// The browser has the titles, so a page that is stuck holds nothing up.
	targets, err := cdp.Call(ctx, tabs[0].instance.session, target.GetTargets, target.GetTargetsParams{})
	if err != nil && !errors.Is(err, cdp.ErrClosed) {
		return reply, err
	}
	titles := map[string]string{}
	for _, info := range targets.TargetInfos {
		titles[string(info.TargetID)] = info.Title
	}
	s.board.Leave(call.Worker)
	room := (capability.DefaultChars - capability.Margin) / len(tabs)
	var lines []string
	for _, t := range tabs {
		line := t.id
		if owner := s.board.Owner(t.id); owner != call.Worker {
			line += fmt.Sprintf(" (worker %q)", owner.Name)
		} else {
			s.announce(t)
		}
		if t.page.Dialog() != nil {
			line += " (dialog open)"
		}
		address, title := s.secrets.Strike(t.page.URL()), s.secrets.Strike(titles[t.target])
		lines = append(lines, capability.Clip(line+" "+capability.Clip(address, 200)+" · "+capability.Clip(title, 100), room-1))
	}
	reply.Untrusted = strings.Join(lines, "\n")
	reply.Notes = []string{"your current tab is " + cmp.Or(s.board.Current(call.Worker), "none")}
	return reply, nil
}
