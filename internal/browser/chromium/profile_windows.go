package chromium

import (
	"os"

	"github.com/gofrs/flock"
)

// isOwnDir reports whether path is a folder, and not a link or junction to one.
// On Windows each user has their own temporary folder.
func isOwnDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().Type() == os.ModeDir
}

// deleteLock releases the file first, because Windows cannot delete an open one.
func deleteLock(lock *flock.Flock) error {
	if err := lock.Unlock(); err != nil {
		return err
	}
	_ = os.Remove(lock.Path()) // fails if it has a new owner, who will remove it
	return nil
}

// awaitUnused has nothing to wait for: the browser's job ends with its owner.
func awaitUnused(string) error { return nil }
