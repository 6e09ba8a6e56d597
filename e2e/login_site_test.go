package e2e

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cohelm/cohelm/internal/account"
)

const (
	loginName = "ada.lovelace"
	// canary has a character of each kind that an encoder changes.
	canary   = "Kq7-canary/p&ss+wörd?>~"
	totpSeed = "JBSWY3DPEHPK3PXP"

	nameField     = `<label>Username <input name="user"></label>`
	passwordField = `<label>Password <input type="password" name="pass"></label>`
	bothFields    = nameField + passwordField
)

// A portal is a site over HTTPS, on two ports, that keeps all that it is sent. Its
// /signin asks for a username, a password and a code on three pages, and /home repeats the password.
type portal struct {
	*site
	// origin is where the account belongs, lookalike another host, and otherPort the same host.
	origin, lookalike, otherPort string
	received                     *transcript
	// trust is the flag that has a browser take its certificate.
	trust string
}

func newPortal(t *testing.T) *portal {
	p := &portal{site: newSite(t), received: &transcript{}}
	serve := func() string {
		server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			request, _ := httputil.DumpRequest(r, true) // what was read of it
			_, _ = fmt.Fprintf(p.received, "https://%s %q\n", r.Host, request)
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			p.ServeHTTP(w, r)
		}))
		t.Cleanup(func() {
			server.CloseClientConnections()
			server.Close()
		})
		key := sha256.Sum256(server.Certificate().RawSubjectPublicKeyInfo)
		p.trust = "--ignore-certificate-errors-spki-list=" + base64.StdEncoding.EncodeToString(key[:])
		return server.URL
	}
	first := serve()
	p.origin, p.lookalike, p.otherPort = at("shop.test", first), at("sh0p.test", first), at("shop.test", serve())

	show := func(w io.Writer, action, fields string) {
		_, _ = fmt.Fprintf(w, `<!doctype html><title>Sign in</title><form method="post" action="%s">%s<button>Continue</button></form>`, action, fields)
	}
	p.HandleFunc("/signin", func(w http.ResponseWriter, r *http.Request) {
		show(w, html.EscapeString(r.FormValue("via"))+"/password", nameField)
	})
	p.HandleFunc("/password", func(w http.ResponseWriter, _ *http.Request) { show(w, "/code", passwordField) })
	p.HandleFunc("/moved/{status}/{host}/password", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "https://"+r.PathValue("host")+"/password", map[string]int{"302": http.StatusFound, "307": http.StatusTemporaryRedirect}[r.PathValue("status")])
	})
	p.HandleFunc("/code", func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("pass") != canary {
			show(w, "/code", `<p>Wrong password</p>`+strings.Replace(passwordField, "<input", `<input value="`+html.EscapeString(r.PostFormValue("pass"))+`"`, 1))
			return
		}
		show(w, "/verify", `<label>Code <input name="code" autocomplete="one-time-code"></label>`)
	})
	p.HandleFunc("/verify", func(w http.ResponseWriter, r *http.Request) {
		if code := r.PostFormValue("code"); code != codeAt(time.Now()) && code != codeAt(time.Now().Add(-30*time.Second)) {
			http.Error(w, "Wrong code", http.StatusForbidden)
			return
		}
		http.Redirect(w, r, "/home?echo="+url.QueryEscape(canary), http.StatusSeeOther)
	})
	p.HandleFunc("/session", func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("user") != loginName || r.PostFormValue("pass") != canary {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = io.WriteString(w, `<!doctype html><title>Session</title><h1>Sent</h1>`)
	})
	p.HandleFunc("/home", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `<!doctype html><title>%[1]s</title><h1>Welcome, %[2]s</h1><p>Yours is %[1]s today</p><p>%[3]s</p>
<p id="split">Split <a href="/a"></a></p><p>%[4]sand so on…</p><button aria-label="%[4]s %[1]s and more"></button><label>Note <input size="90"></label>
<script>console.log(%[5]q); fetch('/report?v=' + btoa(%[6]q)); split.lastChild.append(document.title.slice(0, 8)); split.append(document.title.slice(8))</script>`,
			html.EscapeString(canary), loginName, html.EscapeString(strings.Join(canaryForms(), " ")),
			strings.Repeat("long ", 9), canary, url.QueryEscape(canary))
	})
	return p
}

func codeAt(moment time.Time) string {
	code, _ := account.Login{TOTP: totpSeed}.Code(moment) // the seed is valid
	return code
}

// canaryForms are the ways in which a site may repeat the canary.
func canaryForms() []string {
	return []string{
		canary, url.QueryEscape(canary), url.PathEscape(canary), base64.StdEncoding.EncodeToString([]byte(canary)),
		base64.RawURLEncoding.EncodeToString([]byte(canary)), base64.StdEncoding.EncodeToString([]byte(loginName + ":" + canary)),
	}
}

// canaryTraces are pieces of those forms, so that part of one is found too.
func canaryTraces() []string {
	traces := []string{"Kq7-", "canary"}
	for _, form := range canaryForms()[3:] {
		traces = append(traces, form[len(form)-20:len(form)-8])
	}
	return traces
}

// secure serves a body, and returns its address on the account's origin.
func (p *portal) secure(body string) string { return strings.Replace(p.page(body), p.url, p.origin, 1) }

// got reports whether a request to an origin has held a text.
func (p *portal) got(origin, text string) bool {
	for line := range strings.Lines(p.received.String()) {
		if strings.HasPrefix(line, origin+" ") && strings.Contains(line, text) {
			return true
		}
	}
	return false
}

// startPortal returns a daemon with an open vault, whose browsers trust a portal.
func startPortal(t *testing.T) (*desk, *portal) {
	t.Helper()
	p, d := newPortal(t), newDesk(t, impatient)
	d.addBrowserFlag(t, p.trust)
	return d.launchWithVault(), p
}

// member pairs ann, who may open the portal's origins, and grants her an account there.
func (d *desk) member(p *portal, secrets string, policy ...string) (s *server, id string) {
	d.t.Helper()
	s = d.agent("ann", policy...)
	for _, origin := range []string{p.origin, p.lookalike, p.otherPort} {
		d.run("sites", "trust", "ann", origin)
	}
	var flags []string
	if strings.Contains(secrets, "\n") {
		flags = []string{"--totp"}
	}
	id = d.saveAccount(p.origin, loginName, secrets, flags...)
	d.run("accounts", "grant", id, "ann")
	return s, id
}

// requireNoTrace fails if a reply, the timeline or a file of Cohelm's has one of some texts. Of a profile, only the list of tabs is Cohelm's.
func (d *desk) requireNoTrace(s *server, traces ...string) {
	d.t.Helper()
	reply{t: d.t, text: s.said.String() + d.run("log", "-n", "2000", "--json").text}.lacks(traces...)
	d.run("stop")
	must(d.t, filepath.WalkDir(filepath.Dir(d.home), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || strings.Contains(path, "/profiles/") && entry.Name() != "cohelm-tabs" {
			return err
		}
		content, err := os.ReadFile(path)
		for _, trace := range traces {
			if strings.Contains(string(content), trace) {
				d.t.Errorf("%s holds %q", path, trace)
			}
		}
		return err
	}))
}
