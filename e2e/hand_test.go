package e2e

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// A screen is a display with a window manager, and a person at its mouse and keyboard.
type screen struct {
	t       *testing.T
	display string
}

func newScreen(t *testing.T) screen {
	t.Helper()
	sc := screen{t, virtualDisplay(t)}
	manager := exec.Command("openbox")
	manager.Env = []string{"DISPLAY=" + sc.display, "HOME=" + t.TempDir()}
	must(t, manager.Start())
	t.Cleanup(func() {
		must(t, manager.Process.Kill())
		_ = manager.Wait() // it was killed
	})
	eventually(t, "the window manager runs", func() bool { return sc.command("get_num_desktops").Run() == nil })
	return sc
}

func (sc screen) command(words string) *exec.Cmd {
	cmd := exec.Command("xdotool", strings.Fields(words)...)
	cmd.Env = []string{"DISPLAY=" + sc.display}
	return cmd
}

// do gives real input.
func (sc screen) do(words string) {
	sc.t.Helper()
	if out, err := sc.command(words).CombinedOutput(); err != nil {
		sc.t.Fatalf("xdotool %s: %v\n%s", words, err, out)
	}
}

func startOnScreen(t *testing.T) (*desk, screen) {
	t.Helper()
	d, sc := newDesk(t, impatient), newScreen(t)
	d.env = append(d.env, "DISPLAY="+sc.display)
	d.launch("--trust-cli")
	t.Cleanup(func() { d.run("stop") })
	return d, sc
}

type tabState struct {
	ID, URL, Message string
	Paused           bool
	Owner            struct{ Client, Name string }
}

func (d *desk) awaitTab(what string, holds func(tabState) bool) tabState {
	d.t.Helper()
	var tabs []tabState
	eventually(d.t, what, func() bool {
		tabs = nil
		d.decode(&tabs, "tabs")
		return slices.ContainsFunc(tabs, holds)
	})
	return tabs[slices.IndexFunc(tabs, holds)]
}

func (d *desk) awaitPause(paused bool) {
	d.t.Helper()
	d.awaitTab(fmt.Sprint("paused is ", paused), func(tab tabState) bool { return tab.Paused == paused && tab.Owner.Client != "" })
}

// hiding stops every event that it can, and fakes some.
const hiding = `<script>for (const type of ['pointerdown', 'keydown', 'wheel']) {
  addEventListener(type, (e) => e.stopImmediatePropagation(), true);
  setInterval(() => dispatchEvent(new Event(type)), 50);
}</script>`

func TestThePersonsHandPausesAnAgent(t *testing.T) {
	d, sc := startOnScreen(t)
	s := d.agent("ann")
	const overPage, overFrame = "mousemove 300 600 ", "mousemove 900 500 "
	for name, c := range map[string]struct{ input, script string }{
		"click":               {input: overPage + "click 1"},
		"key":                 {input: "key a"},
		"wheel":               {input: overPage + "click 5"},
		"in a foreign frame":  {input: overFrame + "click 1"},
		"after document.open": {input: overPage + "click 1", script: `<script>onload = () => { const all = document.body.innerHTML; document.open(); document.write(all.replaceAll('onload', 'x')); document.close() }</script>`},
	} {
		t.Run(name, func(t *testing.T) {
			d, s, web, sc := d.in(t), s.in(t), newSite(t), screen{t, sc.display}
			frame := `<iframe style="position:fixed;left:600px;top:0;width:600px;height:600px" src="` + at("other.test", web.page(`<p>Framed</p>`+hiding)) + `"></iframe>`
			s.open(web.page(`<button onclick="report('first')">First</button><button onclick="fail('a step began')">Second</button>` + frame + hiding + c.script))
			s.do("wait", args{"text": "Framed"})
			batch := s.begin(t.Context(), "batch", args{"steps": []args{
				{"action": "press", "name": "First", "key": "Enter"}, {"action": "wait", "text": "Never", "timeout_ms": 15000}, {"action": "click", "name": "Second"},
			}})
			web.await("first")
			d.awaitCalls("t1", 1)
			sc.do(c.input)
			batch().has("paused: ", "the rest were not run")
			d.awaitPause(false)
			s.refused("look_again", "click", args{"name": "Second"})
			s.do("control", args{"action": "wait"}).has("generation 1", `"Second"`)
			s.do("hover", args{"name": "First"})
			web.noFailure()
		})
	}
	d.run("log").has("person  tab.pause")
}

func TestAPauseLastsWhileThePersonIsBusy(t *testing.T) {
	d, sc := startOnScreen(t)
	s, web := d.agent("ann"), newSite(t)
	// The page reports when longer than a pause has gone by since the press.
	s.open(web.page(`<button>Go</button><script>onpointerdown = () => setTimeout(() => report('later'), 3000); onkeydown = (e) => e.key === 'q' && confirm('Mine?')</script>`))
	sc.do("mousemove 300 600 mousedown 1")
	web.await("later")
	s.do("snapshot", nil)
	s.refused("paused", "click", args{"name": "Go"})
	s.refused("paused", "tabs", args{"action": "close"})
	sc.do("mouseup 1")
	d.awaitPause(false)
	s.refused("look_again", "click", args{"name": "Go"})

	sc.do("key q")
	eventually(t, "the dialog is open", func() bool { return strings.Contains(s.do("tabs", nil).text, "dialog open") })
	s.refused("paused", "dialog", args{"accept": true})
}

func TestThePersonsOwnBrowsing(t *testing.T) {
	d, sc := startOnScreen(t)
	s, web := d.agent("ann"), newSite(t)
	s.open(web.page(`<button>Go</button>`))
	enter := func(address string) {
		t.Helper()
		sc.do("key ctrl+l type " + address)
		sc.do("key Return")
	}
	sc.do("mousemove 600 85 click 1")
	enter(at("bank.test", web.page(`<p>Balance 4711</p>`)))
	d.awaitTab("the typed address has passed the gate, and paused the agent", func(tab tabState) bool { return tab.Paused && strings.Contains(tab.URL, "bank.test") })
	d.awaitPause(false)
	d.run("approvals", "deny", s.refused("approval_pending", "snapshot", nil).lacks("4711").approval())

	sc.do("key ctrl+t")
	own := d.awaitTab("the person has a tab", func(tab tabState) bool { return tab.Owner.Name == "person" }).ID
	enter(at("mail.test", web.page(`<button>Inbox</button><script>report(setTimeout.toString().includes('native code') && setTimeout.name === 'setTimeout' ? 'loaded' : 'fail: hooked')</script>`)))
	web.await("loaded")
	d.awaitTab("its address is listed", func(tab tabState) bool { return tab.ID == own && strings.Contains(tab.URL, "mail.test") })
	s.refused("not_owner", "control", args{"action": "acquire", "tab": own})
	d.run("tabs", "give", own, "ann")
	s.do("snapshot", args{"tab": own})
	s.do("click", args{"tab": own, "name": "Inbox"})
}

func TestAnAgentNeverPausesItself(t *testing.T) {
	d, _ := startOnScreen(t)
	s, web := d.agent("ann"), newSite(t)
	inner := at("localhost", web.page(`<button>Inner</button>`))
	page := s.open(web.page(`<body style="height:3000px"><button>Go</button><input aria-label="Text"><input type="checkbox" aria-label="Box">
<button draggable="true">Card</button><button ondragover="event.preventDefault()">Pile</button><iframe src="` + inner + `"></iframe>` + hiding))
	round := []args{
		{"action": "click", "ref": page.ref("Go"), "count": 2},
		{"action": "click", "ref": page.ref("Go"), "button": "right", "modifiers": []string{"Shift"}},
		{"action": "click", "ref": page.ref("Inner")},
		{"action": "fill", "ref": page.ref("Text"), "value": "héllo"},
		{"action": "press", "text": "ab"},
		{"action": "press", "key": "Control+a"},
		{"action": "click", "ref": page.ref("Box")},
		{"action": "hover", "ref": page.ref("Pile")},
		{"action": "press", "key": "End"},
		{"action": "press", "key": "x"},
	}
	for range 34 {
		s.do("batch", args{"steps": slices.Concat(round, round, round), "reply": "none"})
	}
	s.do("drag", args{"ref": page.ref("Card"), "to": page.ref("Pile")})
	s.do("scroll", args{"direction": "down"})
	s.do("scroll", args{"direction": "up"})
	s.open(web.page(`<button onclick="history.pushState(0, '', '/judge.js'); location.reload()">Go</button>`))
	s.do("click", args{"name": "Go"})
	d.run("log", "-n", "2000").lacks("tab.pause")
}

func TestAPageCannotPassForThePerson(t *testing.T) {
	d, sc := startOnScreen(t)
	s, web := d.agent("ann"), newSite(t)
	bank := at("bank.test", web.page(`<p>Balance 4711</p>`))
	release := web.hold("/later")
	s.open(web.page(`<button onclick="w = window.open('/report'); w.onload = () => { w.location = 'chrome-extension://` + strings.Repeat("a", 32) + `/x' }; fetch('/later').then(() => { w.location = '` + bank + `' })">Go</button>`))
	popup := s.do("click", args{"name": "Go"}).find(`new tab (t\d+)`)
	release()
	d.question()
	d.run("log").lacks("tab.pause")
	d.run("tabs", "close", popup)

	// The wheel pauses, but follows no link.
	s.open(web.page(`<body style="height:3000px"><script>onwheel = () => { report('wheel'); location = '` + bank + `' }</script>`))
	eventually(t, "the page has felt the wheel", func() bool {
		sc.do("mousemove 300 600 click 5")
		return slices.Contains(web.reported(), "wheel")
	})
	d.question()
	if web.requested("bank.test") {
		t.Error("the site was requested")
	}
}

func TestWhatThePersonHadIsSeenOnlyWithAGrant(t *testing.T) {
	d, web := startDesk(t, impatient), newSite(t)
	s, release := d.agent("ann"), web.hold("/later")
	bank := at("bank.test", web.page(`<p>Balance 4711</p>`))
	leaving := web.page(`<script>fetch('/later').then(() => { location = '` + bank + `' })</script>`)
	tab := s.open(web.page(`<button onclick="window.open('` + leaving + `')">Go</button>`)).tab()
	popup := s.do("click", args{"name": "Go"}).find(`new tab (t\d+)`)
	s.do("control", args{"action": "ask_person", "message": "Help"})
	release()
	d.awaitTab("the popup has moved", func(tab tabState) bool { return tab.URL == bank })
	d.run("tabs", "return", tab)
	d.run("approvals", "deny", s.refused("approval_pending", "snapshot", args{"tab": popup}).approval())
	s.refused("site_not_allowed", "snapshot", args{"tab": popup})
	s.do("navigate", args{"tab": popup, "url": web.page(`<p>Back home</p>`)}).has("Back home")

	d.run("tabs", "take", tab)
	d.run("tabs", "open", bank, "--workspace", "ann")
	d.restart()
	d.run("tabs", "restore")
	restored := d.awaitTab("it is back", func(tab tabState) bool { return tab.URL == bank })
	s.refused("approval_pending", "snapshot", args{"tab": restored.ID})
}

func TestNoTabReachesTheDesk(t *testing.T) {
	d, web := startDesk(t, impatient), newSite(t)
	s := d.agent("ann")
	desk := d.run("desk", "--print").find(`(http://[^/]+)`)
	s.open(web.page(`<a href="/redirect?to=` + desk + `">Go</a>`))
	s.refused("site_not_allowed", "click", args{"name": "Go"})
	d.fails("tabs", "open", desk)
	d.run("approvals").has("Nothing")
}

func TestAskingThePerson(t *testing.T) {
	d, web := startDesk(t, impatient), newSite(t)
	s := d.agent("ann")
	tab := s.open(web.page(`<button>Go</button>`)).tab()
	d.fails("tabs", "return", tab).has("no agent is waiting")
	s.refused("invalid_argument", "control", args{"action": "ask_person"})
	ask := args{"action": "ask_person", "message": "Solve the <b>puzzle</b>"}
	for range 2 {
		s.do("control", ask).has("still_waiting", "owner: the person", "generation 2")
	}
	d.run("tabs").has("Solve the <b>puzzle</b>")
	s.refused("not_owner", "click", args{"name": "Go"})
	d.run("tabs", "return", tab)
	d.run("tabs").lacks("puzzle")
	s.do("control", args{"action": "wait"}).has(`button "Go"`)
	s.do("click", args{"name": "Go"})

	s.do("control", ask)
	d.run("tabs", "take", tab)
	d.fails("tabs", "return", tab).has("no agent is waiting")

	s.do("tabs", args{"action": "open"})
	s.do("control", ask)
	d.run("revoke", "ann")
	d.run("tabs").lacks("puzzle")
}
