package web

import (
	"embed"
	"io/fs"
)

//go:embed dist/desk
var desk embed.FS

// Desk is the bundle of desk/: index.html, and beside it the files that it loads.
var Desk, _ = fs.Sub(desk, "dist/desk") // it fails only for a malformed path
