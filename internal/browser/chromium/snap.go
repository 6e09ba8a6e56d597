package chromium

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
)

var snapCommand = regexp.MustCompile(`/snap/bin/([a-z0-9-]+)`)

// snapName returns the snap that exe starts, or "". On Ubuntu, Chromium is a
// snap, and /usr/bin/chromium-browser a short script that hands over to it.
func snapName(exe string) string {
	if match := snapCommand.FindStringSubmatch(exe); match != nil {
		return match[1]
	}
	if target, err := os.Readlink(exe); err == nil && snapCommand.MatchString(target) {
		return snapName(target)
	}
	file, err := os.Open(exe)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 4096))
	if err != nil || !bytes.HasPrefix(head, []byte("#!")) {
		return ""
	}
	if match := snapCommand.FindSubmatch(head); match != nil {
		return string(match[1])
	}
	return ""
}

// isSnapStub reports whether exe hands over to a snap that is not installed, as
// Ubuntu's package does in a container.
func isSnapStub(exe string) bool {
	name := snapName(exe)
	if name == "" || snapCommand.MatchString(exe) {
		return false
	}
	_, err := os.Stat("/snap/bin/" + name)
	return err != nil
}

// profileRoot returns the folder for the throw-away profiles of the browser exe.
// A snap has a /tmp of its own, where we could neither prepare nor remove one.
func profileRoot(exe string) string {
	if name := snapName(exe); name != "" {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, "snap", name, "common")
		}
	}
	return os.TempDir()
}
