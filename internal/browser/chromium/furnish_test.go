package chromium

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
)

// newShop serves a site that signs in with a session cookie. Its other pages show
// that cookie. The test fails if the sign-in is repeated.
func newShop(t *testing.T) string {
	var signedIn atomic.Bool
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if r.URL.Path == "/sign-in" {
			if signedIn.Swap(true) {
				t.Error("an old tab repeated its request")
			}
			http.SetCookie(w, &http.Cookie{Name: "user", Value: "ada", HttpOnly: true})
			fmt.Fprint(w, "<script>localStorage.cart = 'tea'</script>")
		}
		fmt.Fprintf(w, "<title>%s</title>", r.Header.Get("Cookie"))
	}))
	t.Cleanup(shop.Close)
	return shop.URL
}

func (b *browser) visit(url string) string {
	b.t.Helper()
	tab := b.openTab()
	b.call(tab, "Page.enable", nil)
	// Replacing the blank page leaves one entry of history, so a script may close the tab.
	b.send(tab, "Runtime.evaluate", object{"expression": fmt.Sprintf("location.replace(%q)", url)})
	check(b.t, retry(patience, func() error {
		// The browser refuses a question that the navigation overtakes.
		b.send(tab, "Runtime.evaluate", object{"expression": "document.readyState + location"})
		reply := b.await(func(m message) bool { return m.ID == b.lastID })
		if got, _ := reply.Result["result"].(object); got["value"] != "complete"+url {
			return fmt.Errorf("the page is not loaded: %v %v", got, reply.Error)
		}
		return nil
	}))
	return tab
}

func (b *browser) tabs() []any {
	b.t.Helper()
	return b.call("", "Target.getTargets", object{"filter": []object{{"type": "page"}}})["targetInfos"].([]any)
}

func (b *browser) awaitNoTabs() {
	b.t.Helper()
	check(b.t, retry(patience, func() error {
		if tabs := b.tabs(); len(tabs) > 0 {
			return fmt.Errorf("still open: %v", tabs)
		}
		return nil
	}))
}

// wantSignedIn opens a tab, which must be the only one.
func (b *browser) wantSignedIn(shop, after string) string {
	b.t.Helper()
	tab := b.visit(shop + "/account")
	if got := b.evaluate(tab, "document.title + ' ' + localStorage.cart"); got != "user=ada tea" {
		b.t.Fatalf("after %s, the cookie and the storage are %q", after, got)
	}
	if tabs := b.tabs(); len(tabs) != 1 {
		b.t.Fatalf("after %s, the tabs are %v", after, tabs)
	}
	return tab
}

// useVirtualDisplay runs an X server until the test ends, where browsers need one.
func useVirtualDisplay(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" {
		return
	}
	server := exec.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp")
	out := must(server.StdoutPipe())(t)
	check(t, server.Start())
	t.Cleanup(func() {
		check(t, server.Process.Signal(os.Interrupt))
		check(t, server.Wait())
	})
	t.Setenv("DISPLAY", ":"+strings.TrimSpace(must(bufio.NewReader(out).ReadString('\n'))(t)))
	t.Setenv("WAYLAND_DISPLAY", "")
}

func TestSignInsLastAndTabsDoNot(t *testing.T) {
	for name, headless := range map[string]bool{"headless": true, "headed": false} {
		t.Run(name, func(t *testing.T) {
			if !headless {
				useVirtualDisplay(t)
			}
			shop, dir := newShop(t), filepath.Join(t.TempDir(), "shop")
			profile := openProfile(t, dir)
			opts := Options{ProfileDir: dir, Headless: headless}
			b := startWith(t, opts)
			closeTab := func() {
				b.call("", "Target.closeTarget", object{"targetId": b.tabs()[0].(object)["targetId"]})
				b.awaitNoTabs()
			}

			b.visit(shop + "/sign-in")
			check(t, b.Close())
			// The profile is not opened anew, as it is not when the person closes a window
			// full of tabs: no clean-up may be needed to keep them from coming back.
			b = startWith(t, opts)
			b.wantSignedIn(shop, "a stop with a tab open")

			closeTab()
			tab := b.wantSignedIn(shop, "closing the last tab")

			b.send(tab, "Runtime.evaluate", object{"expression": "close()"})
			b.awaitNoTabs()
			b.wantSignedIn(shop, "the page's closing itself")

			closeTab()
			check(t, b.Close())
			check(t, profile.Close())
			openProfile(t, dir)
			startWith(t, opts).wantSignedIn(shop, "a stop with no tab")
		})
	}
}
