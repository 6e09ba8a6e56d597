// Package browser is the browser.* capabilities: a workspace's Chromium, its
// tabs, and what each worker has seen of them.
package browser

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/cohelm/cohelm/internal/access"
	"github.com/cohelm/cohelm/internal/browser/evidence"
	"github.com/cohelm/cohelm/internal/capability"
	"github.com/cohelm/cohelm/internal/control"
)

// Options configure a Service.
type Options struct {
	Headless bool
	// Args are further flags for the browser.
	Args []string
	// Policy is that of the workspace's client: the gate enforces its sites.
	Policy access.Policy
	// OutputDir takes saved files and downloads. It is made when first needed.
	OutputDir string
	MaxTabs   int
}

// A Service is one workspace on a throw-away profile. Its browser starts on first use.
type Service struct {
	options Options
	board   *control.Board
	secrets evidence.Secrets
	refs    refTable
	output  outputFolder

	// lifecycle is held to start or stop the browser, and to open a tab.
	lifecycle *control.Queue

	mu        sync.Mutex // guards the fields below; never held while waiting for the browser
	instance  *instance  // nil while no browser runs
	tabs      []*tab
	lastTab   int
	lost      map[string]*tab // tabs that went with the browser, until their worker has been told
	news      map[control.Worker][]notice
	clipboard map[control.Worker]string
	closed    bool
}

// New returns a service. It starts nothing.
func New(board *control.Board, options Options) *Service {
	return &Service{
		options: options, board: board, lifecycle: control.NewQueue(),
		output: outputFolder{dir: options.OutputDir, saved: map[string]string{}},
		lost:   map[string]*tab{}, news: map[control.Worker][]notice{}, clipboard: map[control.Worker]string{},
	}
}

// Register declares the browser's capabilities.
func (s *Service) Register(r *capability.Registry) {
	r.Redact(s.secrets.Strike)
	s.addNavigation(r)
	s.addLooking(r)
	s.addCapturing(r)
	s.addActing(r)
	s.addWaiting(r)
	addBatch(r)
	s.addDebugging(r)
}

// Status is the state of the workspace.
type Status struct {
	// Browser is the product's name and version, or empty while none runs.
	Browser string
	Tabs    int
}

// Status returns the state of the workspace.
func (s *Service) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := Status{Tabs: len(s.tabs)}
	if s.instance != nil {
		status.Browser = s.instance.product
	}
	return status
}

// End stops the browser and removes its profile. The next navigation starts afresh.
func (s *Service) End(ctx context.Context) error {
	leave, err := s.lifecycle.Enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	s.mu.Lock()
	running := s.instance
	if running != nil {
		running.ended = true
	}
	s.mu.Unlock()
	if running == nil {
		return nil
	}
	err = running.conn.Close()
	<-running.gone
	return errors.Join(err, running.cleanupErr)
}

// Close ends the workspace for good.
func (s *Service) Close() error {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	return s.End(context.Background())
}

// A notice is something that happened beside a call, to be told in the worker's next reply.
type notice struct {
	note, untrusted string
}

const keptNotices = 10

func (s *Service) tell(w control.Worker, n notice) {
	s.mu.Lock()
	defer s.mu.Unlock()
	news := s.news[w]
	s.news[w] = append(slices.Delete(news, 0, max(len(news)+1-keptNotices, 0)), n)
}

func (s *Service) takeNews(w control.Worker) []notice {
	s.mu.Lock()
	defer s.mu.Unlock()
	news := s.news[w]
	delete(s.news, w)
	return news
}

// clipboardOf returns a worker's own clipboard.
func (s *Service) clipboardOf(w control.Worker) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.clipboard[w]
}

func (s *Service) setClipboard(w control.Worker, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clipboard[w] = text
}
