package browser

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	cdbrowser "github.com/chromedp/cdproto/browser"

	"github.com/cohelm/cohelm/internal/browser/cdp"
	"github.com/cohelm/cohelm/internal/browser/chromium"
	"github.com/cohelm/cohelm/internal/browser/page"
	"github.com/cohelm/cohelm/internal/capability"
)

// An instance is one run of the browser.
type instance struct {
	conn    *cdp.Conn
	session *cdp.Session
	product string
	// downloads is where the browser puts files until they are whole.
	downloads string
	// work counts the goroutines that events have started.
	work sync.WaitGroup
	// gone is closed once the processes and the profile are, and cleanupErr is set.
	gone       chan struct{}
	cleanupErr error

	// Guarded by the Service's mu.
	ended    bool // stopped on purpose
	creating bool // a tab is being created
	unowned  map[string]*tab
	adopted  map[string]bool // the targets that have been agents' tabs
	fetching map[string]download
}

// running returns the browser, starting it if need be. The caller holds the lifecycle queue.
func (s *Service) running(ctx context.Context) (*instance, error) {
	s.mu.Lock()
	in, closed := s.instance, s.closed
	s.mu.Unlock()
	if closed {
		return nil, capability.Fail(capability.Stopped, "the server is shutting down").Then("connect again")
	}
	if in != nil {
		select {
		case <-in.conn.Done():
			<-in.gone
		default:
			return in, nil
		}
	}
	return s.start(ctx)
}

func (s *Service) start(ctx context.Context) (*instance, error) {
	executable, err := chromium.Find()
	if err != nil {
		return nil, capability.Fail(capability.BrowserMissing, "%v", err).
			Then("the person can install one (%s), or name one in COHELM_BROWSER; cohelm doctor checks it", chromium.InstallCommand())
	}
	if !s.options.Headless && !chromium.HasDisplay() {
		return nil, capability.Fail(capability.BrowserMissing, "there is no display to open a browser window on").
			Then("the person can add --headless to the cohelm mcp command, or pass DISPLAY to it")
	}
	profile, err := chromium.NewTempProfile()
	if err != nil {
		return nil, cannotStart(err.Error())
	}
	process, err := chromium.Launch(chromium.Options{Executable: executable, ProfileDir: profile.Dir, Headless: s.options.Headless, Args: s.options.Args})
	if err != nil {
		return nil, cannotStart(errors.Join(err, profile.Remove()).Error())
	}
	in := &instance{
		conn: cdp.New(process), downloads: filepath.Join(profile.Dir, "cohelm-downloads"),
		gone: make(chan struct{}), unowned: map[string]*tab{}, adopted: map[string]bool{}, fetching: map[string]download{},
	}
	in.session = in.conn.Session("")
	go s.supervise(in, profile)

	s.watchTargets(in)
	version := cdp.Send(in.session, cdbrowser.GetVersion, cdp.None)
	// Without its gate the browser must not be used, so each of these is checked.
	for _, step := range []cdp.Pending[cdp.Nothing]{s.openGate(in), s.watchDownloads(in), page.AutoAttach(in.session, "page")} {
		if _, err = step.Wait(ctx); err != nil {
			_ = in.conn.Close() // the cause is already in hand
			<-in.gone
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			return nil, cannotStart(fmt.Sprintf("%s: %v\n%s", executable, err, lastLines(process.Stderr(), 5)))
		}
	}
	info, _ := version.Wait(ctx) // answered before the steps above were
	s.mu.Lock()
	defer s.mu.Unlock()
	in.product, s.instance = info.Product, in
	return in, nil
}

func cannotStart(why string) error {
	return capability.Fail(capability.BrowserMissing, "the browser did not start").Then("the person can run cohelm doctor").Quoting(why)
}

func lastLines(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return capability.Clip(strings.Join(lines[max(len(lines)-n, 0):], "\n"), 1500)
}

// supervise cleans up after the browser, however it ends.
func (s *Service) supervise(in *instance, profile *chromium.Profile) {
	defer close(in.gone)
	<-in.conn.Done()
	s.mu.Lock()
	tabs := slices.Clone(s.tabs)
	if !in.ended {
		for _, t := range tabs {
			s.lost[t.id] = t
		}
	}
	s.mu.Unlock()
	for _, t := range tabs {
		s.forget(t)
	}
	err := in.conn.Close()
	in.work.Wait()
	if in.cleanupErr = errors.Join(err, profile.Remove()); in.cleanupErr != nil {
		slog.Warn("cleaning up after the browser", "error", in.cleanupErr)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.instance == in {
		s.instance = nil
	}
}

// Sweep removes the profiles that killed runs left behind.
func Sweep() error { return chromium.SweepProfiles() }
