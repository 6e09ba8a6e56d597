// Package e2e tests Cohelm through its front door: the built binary, an MCP
// client on its standard streams, and a real Chromium that reaches only loopback.
package e2e
