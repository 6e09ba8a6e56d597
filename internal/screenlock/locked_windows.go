package screenlock

import (
	"context"
	"errors"

	"golang.org/x/sys/windows"
)

var user32 = windows.NewLazySystemDLL("user32.dll")

// isLocked tries the desktop that has the input, which is closed to programs while it is the lock screen's.
func isLocked(context.Context) bool {
	const switchDesktop = 0x100
	desktop, _, err := user32.NewProc("OpenInputDesktop").Call(0, 0, switchDesktop)
	if desktop == 0 {
		return errors.Is(err, windows.ERROR_ACCESS_DENIED)
	}
	_, _, _ = user32.NewProc("CloseDesktop").Call(desktop) // nothing depends on it
	return false
}
