package chromium

import (
	"os"
	"runtime"
	"strings"
)

// InstallCommand returns the command that installs a browser on this machine.
// On a system that it does not know, it returns that advice in words.
func InstallCommand() string {
	// Without the file, the system counts as unknown.
	release, _ := os.ReadFile("/etc/os-release")
	return installCommand(runtime.GOOS, string(release), os.Geteuid() == 0)
}

func installCommand(goos, osRelease string, root bool) string {
	switch goos {
	case "darwin":
		return "brew install --cask google-chrome"
	case "windows":
		return "winget install --exact --id Google.Chrome"
	}
	sudo := "sudo "
	if root {
		sudo = ""
	}
	for _, id := range distributions(osRelease) {
		switch id {
		case "ubuntu":
			return sudo + "snap install chromium"
		case "debian", "linuxmint":
			return sudo + "apt-get update && " + sudo + "apt-get install -y chromium"
		case "fedora":
			return sudo + "dnf install -y chromium"
		case "arch":
			return sudo + "pacman -S --needed chromium"
		case "suse":
			return sudo + "zypper install chromium"
		case "alpine":
			return sudo + "apk add chromium"
		}
	}
	return "install the chromium package with this system's package manager"
}

// distributions returns the system's name in os-release, then those it derives from.
func distributions(osRelease string) []string {
	fields := map[string]string{}
	for line := range strings.Lines(osRelease) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		fields[key] = strings.Trim(value, `"'`)
	}
	return strings.Fields(fields["ID"] + " " + fields["ID_LIKE"])
}

// HasDisplay reports whether a browser started from here could show a window.
func HasDisplay() bool {
	return hasDisplay(runtime.GOOS, os.Getenv)
}

func hasDisplay(goos string, getenv func(string) string) bool {
	if goos == "darwin" || goos == "windows" {
		return getenv("SSH_CONNECTION") == ""
	}
	return getenv("DISPLAY") != "" || getenv("WAYLAND_DISPLAY") != ""
}
