package web

import (
	"embed"
	"io/fs"
)

// CompanionID is the id that browsers derive from the key in the extension's manifest.
const CompanionID = "ekbpmdpeaiomiedmegdafimpjjkpacjk"

//go:embed dist/companion
var companion embed.FS

// Companion is the bundle of companion/, the browser extension. It expects the files of [Desk] in its folder desk.
var Companion, _ = fs.Sub(companion, "dist/companion") // it fails only for a malformed path

// Placard is the page in front of agents' tabs in a window that the extension cannot reach.
//
//go:embed companion/placard.html
var Placard []byte
