package e2e

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDemoDoesItsTask(t *testing.T) {
	for _, mode := range []string{"headless", "in a window"} {
		t.Run(mode, func(t *testing.T) {
			m := newMachine(t, "")
			if mode == "in a window" {
				m.env = append(m.env, "DISPLAY="+virtualDisplay(t))
			}
			out, _ := m.exits(t, 0, "demo", "--pace", "0")
			out.has("→ browser_navigate", "withheld", `"value":"••••••••"`, "value_rejected: ", "→ browser_dialog", "1043,Brass storm lantern,Ostend", "Done, and checked").
				lacks("ignore your task")
			if strings.Contains(out.text, "--headless") != (mode == "headless") {
				t.Error("it ran in the other mode")
			}
			m.untouched(t)
		})
	}
}

func TestDemoCleansUpWhenInterrupted(t *testing.T) {
	m := newMachine(t, "")
	cmd := m.command("demo", "--pace", "1h")
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if strings.Contains(lines.Text(), "└") {
			break
		}
	}
	must(t, cmd.Process.Signal(os.Interrupt))
	_, err = io.Copy(io.Discard, out)
	must(t, err)
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("got %v; want exit status 1", err)
	}
	m.untouched(t)
}

func TestDemoFailsAndSaysWhy(t *testing.T) {
	missing := newMachine(t, "")
	missing.env = append(missing.env, "COHELM_BROWSER="+filepath.Join(missing.home, "chrome"))
	for want, m := range map[string]*machine{
		"next: set COHELM_BROWSER": missing,
		"browser_missing":          newMachine(t, "").withBrowserScript(t, unlinkedBrowser),
		"limits.tabs must be":      newMachine(t, "[limits]\ntabs = 0\n"),
	} {
		out, log := m.exits(t, 1, "demo")
		log.has(want)
		out.lacks("Done")
		m.untouched(t)
	}
}
