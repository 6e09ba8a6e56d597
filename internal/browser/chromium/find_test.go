package chromium

import (
	"regexp"
	"slices"
	"testing"
)

func environment(vars map[string]string) func(string) string {
	return func(name string) string { return vars[name] }
}

func TestCandidates(t *testing.T) {
	for _, tt := range []struct {
		goos    string
		env     map[string]string
		inOrder []string
	}{
		{"linux", nil, []string{"google-chrome", "chromium", "/snap/bin/chromium", "microsoft-edge", "brave-browser"}},
		{"darwin", map[string]string{"HOME": "/Users/ada"}, []string{
			"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
			"/Users/ada/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
			"/Applications/Brave Browser.app/Contents/MacOS/Brave Browser",
		}},
		{"windows", map[string]string{"ProgramFiles": `D:\Apps`, "LOCALAPPDATA": `C:\Users\ada\AppData\Local`}, []string{
			`D:\Apps\Google\Chrome\Application\chrome.exe`,
			`C:\Users\ada\AppData\Local\Google\Chrome\Application\chrome.exe`,
			`C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe`,
		}},
	} {
		got := slices.DeleteFunc(candidates(tt.goos, environment(tt.env)), func(name string) bool {
			return !slices.Contains(tt.inOrder, name)
		})
		if !slices.Equal(got, tt.inOrder) {
			t.Errorf("%s: got %q; want %q", tt.goos, got, tt.inOrder)
		}
	}
}

func TestVersionOfTheInstalledBrowser(t *testing.T) {
	got := must(Version(t.Context(), must(Find())(t)))(t)
	if !regexp.MustCompile(`^\w.* \d+\.\d+\.\d+\.\d+$`).MatchString(got) {
		t.Errorf("got %q", got)
	}
}

func TestInstallCommand(t *testing.T) {
	for _, tt := range []struct {
		goos, release string
		root          bool
		want          string
	}{
		{"linux", "NAME=\"Debian\"\nID=debian\n", true, "apt-get update && apt-get install -y chromium"},
		{"linux", "ID_LIKE=debian\nID=ubuntu\n", false, "sudo snap install chromium"},
		{"linux", "ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\n", false, "sudo dnf install -y chromium"},
		{"linux", "", false, "install the chromium package with this system's package manager"},
		{"darwin", "", false, "brew install --cask google-chrome"},
		{"windows", "", false, "winget install --exact --id Google.Chrome"},
	} {
		if got := installCommand(tt.goos, tt.release, tt.root); got != tt.want {
			t.Errorf("%s %q: got %q; want %q", tt.goos, tt.release, got, tt.want)
		}
	}
}

func TestHasDisplay(t *testing.T) {
	for _, tt := range []struct {
		goos, set string
		want      bool
	}{
		{"linux", "", false},
		{"linux", "DISPLAY", true},
		{"linux", "WAYLAND_DISPLAY", true},
		{"darwin", "", true},
		{"darwin", "SSH_CONNECTION", false},
		{"windows", "", true},
	} {
		if got := hasDisplay(tt.goos, environment(map[string]string{tt.set: "x"})); got != tt.want {
			t.Errorf("%s with %q: got %v", tt.goos, tt.set, got)
		}
	}
}
