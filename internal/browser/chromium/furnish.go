package chromium

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/cohelm/cohelm/web"
)

// preferences turn off prefetching, which would skip the navigation gate, and
// whatever offers to keep or translate what is typed and shown. They pin the
// companion, whose badge shows only then, and keep its tab groups off the bookmarks bar.
//
// They also ask to restore the last session: only then do session cookies outlast
// the last window, whereas --restore-last-session covers just a restart. On macOS
// and Windows, Chromium signs this setting, and may drop ours.
const preferences = `{
  "session": {"restore_on_startup": 1},
  "net": {"network_prediction_options": 2},
  "credentials_enable_service": false,
  "credentials_enable_autosignin": false,
  "profile": {"password_manager_leak_detection": false},
  "autofill": {"profile_enabled": false, "credit_card_enabled": false},
  "translate": {"enabled": false},
  "auto_pin_new_tab_groups": false,
  "extensions": {"pinned_extensions": ["` + web.CompanionID + `"]}
}`

// furnish readies a profile, new or used, on which no browser runs.
func furnish(dir string) error {
	if err := os.MkdirAll(filepath.Join(dir, "Default"), 0o700); err != nil {
		return err
	}
	// Once the file exists it is the browser's, and holds the person's choices too.
	path := filepath.Join(dir, "Default", "Preferences")
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		if err := os.WriteFile(path, []byte(preferences), 0o600); err != nil {
			return err
		}
	}
	return barSavedTabs(dir)
}

// barSavedTabs keeps old tabs from coming back, which could repeat an action. Set
// to restore its last session, Chromium reopens them with its next window, also
// within one run if the person closed the last. It reads them from these folders,
// which it cannot make while a file has their name.
func barSavedTabs(dir string) error {
	for _, name := range []string{"Sessions", "Sessions_Encrypted"} {
		path := filepath.Join(dir, "Default", name)
		if err := os.RemoveAll(path); err != nil {
			return err
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return err
		}
	}
	return nil
}
