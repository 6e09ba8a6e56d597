package chromium

import (
	"context"
	"fmt"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// version reads the executable's version resource: on Windows, --version prints
// nothing and opens the user's everyday profile.
func version(_ context.Context, exe string) (string, error) {
	size, err := windows.GetFileVersionInfoSize(exe, nil)
	if err != nil {
		return "", err
	}
	block := unsafe.Pointer(unsafe.SliceData(make([]byte, size)))
	if err := windows.GetFileVersionInfo(exe, 0, size, block); err != nil {
		return "", err
	}
	var info *windows.VS_FIXEDFILEINFO
	if err := windows.VerQueryValue(block, `\`, unsafe.Pointer(&info), &size); err != nil {
		return "", err
	}
	high, low := info.FileVersionMS, info.FileVersionLS
	return fmt.Sprintf("%s %d.%d.%d.%d", filepath.Base(exe), high>>16, high&0xffff, low>>16, low&0xffff), nil
}
