package volume

import (
	"io/fs"
	"os"
)

// keepOwner does nothing: a new file takes the access list of its folder.
func keepOwner(*os.File, fs.FileInfo) {}
