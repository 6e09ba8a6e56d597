package chromium

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// ErrMissing means that there is no browser to start.
var ErrMissing = errors.New("no browser found")

// Find returns the absolute path of the browser to use: the one that
// COHELM_BROWSER names, else an installed Chrome, Chromium, Edge or Brave, in
// that order. Its errors wrap [ErrMissing].
func Find() (string, error) {
	if name := os.Getenv("COHELM_BROWSER"); name != "" {
		exe, err := resolve(name)
		if err != nil {
			return "", fmt.Errorf("%w: COHELM_BROWSER is %s, which %s", ErrMissing, name, whyUnusable(name))
		}
		return exe, nil
	}
	for _, name := range candidates(runtime.GOOS, os.Getenv) {
		if exe, err := resolve(name); err == nil && !isSnapStub(exe) {
			return exe, nil
		}
	}
	return "", fmt.Errorf("%w: none of Chrome, Chromium, Edge and Brave is installed", ErrMissing)
}

// Version returns the name and version of the browser exe, such as
// "Chromium 156.0.8078.73", without opening a window or a profile.
func Version(ctx context.Context, exe string) (string, error) {
	text, err := version(ctx, exe)
	if err != nil {
		return "", fmt.Errorf("ask %s for its version: %w", exe, err)
	}
	return text, nil
}

// resolve turns a path, or a name on PATH, into the absolute path of an executable.
func resolve(name string) (string, error) {
	exe, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(exe)
}

func whyUnusable(name string) string {
	info, err := os.Stat(name)
	switch {
	case filepath.Base(name) == name:
		return "is not on PATH"
	case errors.Is(err, fs.ErrNotExist):
		return "does not exist"
	case err != nil:
		return "cannot be read"
	case info.IsDir():
		return "is a folder, not the executable in it"
	default:
		return "is not executable"
	}
}

// candidates lists where browsers are installed on goos, best first. An entry is
// an absolute path or a name to look for on PATH. The paths matter even on Linux,
// because MCP hosts often start their servers with a bare PATH.
func candidates(goos string, getenv func(string) string) []string {
	switch goos {
	case "darwin":
		roots := []string{"/Applications"}
		if home := getenv("HOME"); home != "" {
			roots = append(roots, home+"/Applications")
		}
		return under(roots, "/",
			"Google Chrome.app/Contents/MacOS/Google Chrome",
			"Chromium.app/Contents/MacOS/Chromium",
			"Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
			"Brave Browser.app/Contents/MacOS/Brave Browser",
		)
	case "windows":
		roots := []string{
			cmp.Or(getenv("ProgramFiles"), `C:\Program Files`),
			cmp.Or(getenv("ProgramFiles(x86)"), `C:\Program Files (x86)`),
		}
		if local := getenv("LOCALAPPDATA"); local != "" {
			roots = append(roots, local)
		}
		return under(roots, `\`,
			`Google\Chrome\Application\chrome.exe`,
			`Chromium\Application\chrome.exe`,
			`Microsoft\Edge\Application\msedge.exe`,
			`BraveSoftware\Brave-Browser\Application\brave.exe`,
		)
	default:
		return []string{
			"google-chrome-stable", "google-chrome", "/opt/google/chrome/google-chrome",
			"chromium", "chromium-browser", "/usr/bin/chromium", "/usr/bin/chromium-browser", "/snap/bin/chromium",
			"microsoft-edge-stable", "microsoft-edge", "/opt/microsoft/msedge/microsoft-edge",
			"brave-browser", "brave", "/opt/brave.com/brave/brave-browser", "/snap/bin/brave",
		}
	}
}

// under returns each path beneath each root, in the order of paths.
func under(roots []string, separator string, paths ...string) []string {
	var all []string
	for _, path := range paths {
		for _, root := range roots {
			all = append(all, root+separator+path)
		}
	}
	return all
}
