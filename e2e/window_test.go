package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// A desktop is a virtual display with a window manager.
type desktop struct {
	t   *testing.T
	env []string
}

func newDesktop(t *testing.T) desktop {
	t.Helper()
	s := desktop{t, []string{"DISPLAY=" + virtualDisplay(t)}}
	manager := exec.Command("openbox")
	manager.Env = slices.Concat(s.env, []string{"HOME=" + t.TempDir()})
	must(t, manager.Start())
	t.Cleanup(func() {
		must(t, manager.Process.Kill())
		_ = manager.Wait() // it was killed
	})
	eventually(t, "the window manager runs", func() bool { return len(s.xdotool("get_num_desktops")) > 0 })
	return s
}

// xdotool returns the words that it printed, which are none if it found nothing.
func (s desktop) xdotool(arguments ...string) []string {
	cmd := exec.Command("xdotool", arguments...)
	cmd.Env = s.env
	out, _ := cmd.Output()
	return strings.Fields(string(out))
}

// desks lists the windows that show the Desk.
func (s desktop) desks() []string { return s.xdotool("search", "--onlyvisible", "--name", "Cohelm$") }

func (s desktop) awaitActive(what string, is func(window string) bool) {
	s.t.Helper()
	eventually(s.t, what, func() bool { return slices.ContainsFunc(s.xdotool("getactivewindow"), is) })
}

func TestTheDeskHasAWindowOfItsOwn(t *testing.T) {
	x := newDesktop(t)
	d := newDesk(t, "")
	d.env = append(d.env, x.env...)
	isDesk := func(window string) bool { return slices.Equal(x.desks(), []string{window}) }

	d.run().has("the Desk is open").lacks("/#")
	if tabs := d.run("tabs").has("about:blank").lacks("127.0.0.1").text; strings.Count(strings.TrimSpace(tabs), "\n") != 1 {
		t.Errorf("want one tab:\n%s", tabs)
	}
	x.awaitActive("the person's tab is in front", func(window string) bool { return len(x.desks()) == 1 && !isDesk(window) })
	d.run("desk")
	x.awaitActive("the Desk is in front, and has one window", isDesk)

	for _, p := range descendants(t, d.daemonState().PID, anyProcess) {
		line, _ := p.Cmdline() // it may have ended
		env, _ := p.Environ()
		reply{t: t, text: line + strings.Join(env, " ")}.lacks("/#")
	}

	// Once it is closed, a command that needs the person opens it again.
	browser := descendants(t, d.daemonState().PID, func(line string) bool { return strings.Contains(line, "--app=") })
	x.xdotool("key", "alt+F4")
	awaitExit(t, browser)
	d.unconfirmed("pair", "ann")
	x.awaitActive("the Desk is back", isDesk)
	eventually(t, "it is signed in, and counts the question", func() bool { return slices.Contains(x.xdotool("getactivewindow", "getwindowname"), "(1)") })

	all := descendants(t, d.daemonState().PID, anyProcess)
	d.run("stop")
	awaitExit(t, all)
}
