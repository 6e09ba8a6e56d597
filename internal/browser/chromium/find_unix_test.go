//go:build unix

package chromium

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFindNamedBrowser(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("PATH", dir)
	exe := script(t, dir, "mine", "")
	check(t, os.WriteFile("notes", nil, 0o600))

	for _, name := range []string{exe, "./mine", "mine"} {
		t.Setenv("COHELM_BROWSER", name)
		if got, err := Find(); err != nil || got != exe {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, exe)
		}
	}
	for name, cause := range map[string]string{
		"./absent": "does not exist",
		"absent":   "is not on PATH",
		"./notes":  "is not executable",
		dir:        "is a folder",
	} {
		t.Setenv("COHELM_BROWSER", name)
		want := "COHELM_BROWSER is " + name + ", which " + cause
		if _, err := Find(); !errors.Is(err, ErrMissing) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want ErrMissing with %q", err, want)
		}
	}
}

func TestVersionErrors(t *testing.T) {
	for body, want := range map[string]string{
		"echo 'libnss3.so is missing' >&2; exit 127": "libnss3.so is missing",
		"echo 'Mozilla Firefox 140.0'":               "may not be a browser of the Chromium family",
	} {
		_, err := Version(t.Context(), script(t, t.TempDir(), "browser", body))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want an error with %q", err, want)
		}
	}
}

func TestSnaps(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	wrapper := script(t, home, "wrapper", `exec /snap/bin/no-such-snap "$@"`)
	native := script(t, home, "native", `exec /usr/lib/chromium/chromium "$@"`)
	link := filepath.Join(home, "link")
	check(t, os.Symlink("/snap/bin/brave", link))

	for exe, want := range map[string]string{
		"/snap/bin/chromium": home + "/snap/chromium/common",
		wrapper:              home + "/snap/no-such-snap/common",
		link:                 home + "/snap/brave/common",
		native:               os.TempDir(),
	} {
		if got := profileRoot(exe); got != want {
			t.Errorf("profileRoot(%s) = %s; want %s", exe, got, want)
		}
	}
	if !isSnapStub(wrapper) || isSnapStub(native) {
		t.Error("only the wrapper of a snap that is not installed is a stub")
	}
}
