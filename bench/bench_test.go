package main

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
)

func TestMediansLeaveOutTheWarmUp(t *testing.T) {
	samples := []float64{1000, 4, 1, 2, 90}
	got, err := trial{runs: 4}.medians(func(n int) (figures, error) { return figures{samples[n-1]}, nil })
	if err != nil || got[0] != 3 {
		t.Errorf("got %v, %v; want 3", got, err)
	}
}

func TestAResultThatIsNotShownGivesNoTime(t *testing.T) {
	got, err := trial{runs: 3}.medians(func(n int) (figures, error) {
		return timeShown(counted(n), func() (string, error) { return counted(min(n, 2)), nil })
	})
	if err == nil {
		t.Errorf("a lost click gave %v", got)
	}
}

func TestFindRefReadsEachContestantsLook(t *testing.T) {
	for _, tt := range []struct {
		contestant contestant
		look, want string
	}{
		{cohelm, "[e1] link \"Send\"\n[e12] button \"Send\"", "e12"},
		{playwright, `  - button "Send" [active] [ref=f1e3]`, "f1e3"},
		{devtools, "uid=1_1 button \"Send later\"\nuid=1_2 button \"Send\"", "1_2"},
		{agentBrowser, `- button "Send" [expanded=false, ref=e2]`, "e2"},
	} {
		if got, err := findRef(tt.contestant.refs, tt.look, "button", "Send"); got != tt.want {
			t.Errorf("%s: got %q, %v; want %q", tt.contestant, got, err, tt.want)
		}
	}
}

func TestReportComparesWithTheBestPeerThatDidTheWork(t *testing.T) {
	rep := report{
		contestants: []contestant{cohelm, playwright, devtools, agentBrowser, bareCDP},
		rows:        []row{{name: "look", metrics: []metric{{"Time", millis, 0.5}, {"Size", tokens, 0.1}}}},
		results: map[cell]result{
			{"look", cohelm.name}:       {figures: figures{20, 3000}},
			{"look", playwright.name}:   {figures: figures{40, 140000}},
			{"look", devtools.name}:     {figures: figures{1, 1}, err: errors.New("a | b")},
			{"look", agentBrowser.name}: {figures: figures{1200, 20000}},
			{"look", bareCDP.name}:      {figures: figures{1.5}},
		},
	}
	got := rep.markdown()
	for _, want := range []string{
		"| Time | 20 ms | 40 ms | failed | 1,200 ms | 0.500 | ≤ 0.5 | met |",
		"| Size | 3,000 | 140,000 | failed | 20,000 | 0.150 | ≤ 0.1 | **missed** |",
		"| Time | 20 ms | 1.5 ms |",
		"| look | Chrome DevTools MCP | `a \\| b` |",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no line %s in:\n%s", want, got)
		}
	}
}

func TestReportJudgesTheDaemonInItsOwnTable(t *testing.T) {
	rep := report{
		contestants: []contestant{cohelm},
		rows: []row{
			{name: "daemon", daemon: true, metrics: []metric{{"Less", millis, 3}, {"More", millis, 25}, {"Steps", rate, 0}}},
			{name: "workers", daemon: true, metrics: []metric{{"Lost", millis, 3}}},
		},
		results: map[cell]result{
			{"daemon", cohelm.name}:  {figures: figures{-0.2, 25.4, 1200}},
			{"workers", cohelm.name}: {figures: figures{1}, err: errors.New("lost")},
		},
	}
	got := rep.markdown()
	for _, want := range []string{
		"| Less | -0.2 ms | ≤ 3 ms | met |",
		"| More | 25.4 ms | ≤ 25 ms | **missed** |",
		"| Steps | 1,200 | – | – |",
		"| Lost | failed | ≤ 3 ms | – |",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no line %s in:\n%s", want, got)
		}
	}
	if strings.Contains(got, "## Beside") {
		t.Errorf("the daemon's rows are in another table too:\n%s", got)
	}
}

func TestReportLetsNoKeyBeLost(t *testing.T) {
	rep := report{
		contestants: []contestant{cohelm},
		rows:        []row{{name: "keys", daemon: true, person: true, metrics: []metric{{"None", keys, nothing}, {"One", keys, nothing}}}},
		results:     map[cell]result{{"keys", cohelm.name}: {figures: figures{0, 1}}},
	}
	got := rep.markdown()
	if !strings.Contains(got, "| None | 0 | 0 | met |\n| One | 1 | 0 | **missed** |") || strings.Contains(got, "## The daemon") {
		t.Errorf("got:\n%s", got)
	}
}

func TestWorkersCountOnlyInTabsOfTheirOwn(t *testing.T) {
	tab := func() door {
		var presses atomic.Int64
		return func(context.Context, string, args) (string, error) { return counted(int(presses.Add(1))), nil }
	}
	if _, err := pressTogether(t.Context(), []*counter{{call: tab()}, {call: tab()}}); err != nil {
		t.Error(err)
	}
	shared := tab()
	if got, err := pressTogether(t.Context(), []*counter{{call: shared}, {call: shared}}); err == nil {
		t.Errorf("two workers in one tab gave %v", got)
	}
}
