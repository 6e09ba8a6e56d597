// Package web holds the scripts that Cohelm runs in pages. They are written in
// TypeScript, and their bundles are committed so that building Cohelm needs no
// Node. After changing a source file, run `make generate`.
package web

import _ "embed"

//go:generate node build.mjs

// Probe is the bundle of probe/main.ts, the script for each frame's isolated world.
//
//go:embed dist/probe.js
var Probe string

// Timers is the bundle of probe/timers.ts, the timer hook for each frame's own world.
//
//go:embed dist/timers.js
var Timers string

// Serialise is the bundle of probe/serialise.ts. It declares the variable cohelm, which holds its exports.
//
//go:embed dist/serialise.js
var Serialise string

// Typed is the bundle of probe/typed.ts, which hears the person's sign-ins by hand from an isolated world of its own.
//
//go:embed dist/typed.js
var Typed string
