package deskserver

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/http"

	"github.com/cohelm/cohelm/internal/capability"
)

// framePolicy gives the frame an origin of its own, even if it is opened by itself, and no
// way to make a request. The Desk hands it libraries and pictures, which become blobs there.
const framePolicy = "sandbox allow-scripts; default-src 'none'; script-src 'sha256-%s' blob: 'wasm-unsafe-eval'; worker-src blob:; " +
	"style-src 'unsafe-inline'; img-src data: blob:; font-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"

// frame serves the page in which Markdown and PDF files are drawn. It is one piece, since it can fetch nothing.
func (s *Server) frame(w http.ResponseWriter, _ *http.Request) {
	script, scriptErr := fs.ReadFile(s.Viewers, "frame.js")
	style, styleErr := fs.ReadFile(s.Viewers, "frame.css")
	if errors.Join(scriptErr, styleErr) != nil {
		refuse(w, http.StatusNotFound, capability.Fail(capability.NotFound, "this build has no viewers").Then("build it again after make generate"))
		return
	}
	sum := sha256.Sum256(script)
	w.Header().Set("Content-Security-Policy", fmt.Sprintf(framePolicy, base64.StdEncoding.EncodeToString(sum[:])))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("X-DNS-Prefetch-Control", "off")
	_, _ = fmt.Fprintf(w, "<!doctype html><title>Cohelm</title><style>%s</style><body><script>%s</script>", style, script) // a caller that has gone needs no answer
}
