package web

import (
	"embed"
	"io/fs"
)

//go:embed dist/viewers
var viewers embed.FS

// Viewers is the bundle of viewers/: the frame that draws documents, and the large libraries
// that the Desk fetches when a file needs one. The companion has no use for it.
var Viewers, _ = fs.Sub(viewers, "dist/viewers") // it fails only for a malformed path
