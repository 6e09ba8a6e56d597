package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// A site serves test pages on 127.0.0.1. localhost on the same port is another
// origin, and shop.test an outside site. It holds /hang open, delays any reply
// by ?delay=MS, redirects /redirect to ?to=, and records /report?v=, by which a
// page tells what really happened to it.
type site struct {
	*http.ServeMux
	t   *testing.T
	url string

	mu       sync.Mutex // guards the fields below
	reports  []string
	requests []string
	pages    int
}

func newSite(t *testing.T) *site {
	s := &site{ServeMux: http.NewServeMux(), t: t}
	closing := make(chan struct{})
	s.Handle("/", http.FileServer(http.Dir("testdata/hard")))
	s.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-r.Context().Done():
		case <-closing:
		}
	})
	s.HandleFunc("/redirect", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.FormValue("to"), http.StatusFound) })
	s.HandleFunc("/report", func(_ http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.reports = append(s.reports, r.FormValue("v"))
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.Host+r.URL.Path)
		s.mu.Unlock()
		delay, _ := strconv.Atoi(r.URL.Query().Get("delay"))
		time.Sleep(time.Duration(delay) * time.Millisecond)
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		close(closing)
		server.CloseClientConnections()
		server.Close()
	})
	s.url = server.URL
	return s
}

// at returns an address of the site under another host name.
func at(host, url string) string { return strings.Replace(url, "127.0.0.1", host, 1) }

// page serves a body, with judge.js loaded, and returns its address.
func (s *site) page(body string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages++
	path := fmt.Sprint("/page-", s.pages)
	s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, `<!doctype html><html lang="en"><title>Test page</title><script src="/judge.js"></script><body>`+body)
	})
	return s.url + path
}

// hold keeps requests for a path waiting until release is called.
func (s *site) hold(path string) (release func()) {
	released := make(chan struct{})
	s.HandleFunc(path, func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-r.Context().Done():
		case <-released:
		}
	})
	return func() { close(released) }
}

func (s *site) reported() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.reports)
}

// await waits for a page to report something.
func (s *site) await(report string) {
	s.t.Helper()
	eventually(s.t, fmt.Sprintf("a page reports %q", report), func() bool {
		s.noFailure()
		return slices.Contains(s.reported(), report)
	})
}

func (s *site) noFailure() {
	s.t.Helper()
	for _, report := range s.reported() {
		if strings.HasPrefix(report, "fail") {
			s.t.Fatalf("the page reported %q", report)
		}
	}
}

// requested reports whether a request's host and path have contained a text.
func (s *site) requested(text string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.requests, func(r string) bool { return strings.Contains(r, text) })
}
