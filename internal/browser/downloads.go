package browser

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	cdbrowser "github.com/chromedp/cdproto/browser"
	proto "github.com/chromedp/cdproto/cdp"

	"github.com/cohelm/cohelm/internal/access"
	"github.com/cohelm/cohelm/internal/browser/cdp"
	"github.com/cohelm/cohelm/internal/capability"
	"github.com/cohelm/cohelm/internal/control"
)

// A download is a file on its way. One from the person's own tab has no worker.
type download struct {
	name   string
	worker control.Worker
	// stored is closed once the worker has been told how it ended.
	stored chan struct{}
}

var unsafeInName = regexp.MustCompile(`[\pC<>:"/\\|?*]`)

// watchDownloads has files fetched into the profile, and moves each to the output folder when it is whole.
func (s *Service) watchDownloads(in *instance) cdp.Pending[cdp.Nothing] {
	allowed := s.options.Policy.Level(access.Download) == access.Allow
	cdp.On(in.session, cdbrowser.DownloadWillBegin, func(e cdbrowser.EventDownloadWillBegin) {
		name := unsafeInName.ReplaceAllString(s.secrets.Strike(e.SuggestedFilename), "_")
		if name = strings.Trim(name, ". "); !filepath.IsLocal(name) {
			name = "download"
		}
		d := download{name: name, stored: make(chan struct{})}
		if t := s.downloader(e.FrameID); t != nil {
			d.worker = s.board.Owner(t.id)
			defer t.page.Downloading()
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		in.fetching[e.GUID] = d
	})
	cdp.On(in.session, cdbrowser.DownloadProgress, func(e cdbrowser.EventDownloadProgress) {
		s.mu.Lock()
		d, known := in.fetching[e.GUID]
		s.mu.Unlock()
		if !known || e.State == "inProgress" {
			return
		}
		in.work.Go(func() {
			news := notice{"a download failed", d.name}
			if !allowed {
				news.note = "a download was refused: it needs the download permission"
			} else if e.State == "completed" {
				if path, err := s.store(filepath.Join(in.downloads, e.GUID), d.name); err != nil {
					news.untrusted += ": " + err.Error()
				} else {
					news = notice{"a download was saved", "download: " + path}
				}
			}
			s.tell(d.worker, news)
			s.mu.Lock()
			defer s.mu.Unlock()
			if _, known := in.fetching[e.GUID]; known {
				delete(in.fetching, e.GUID)
				close(d.stored)
			}
		})
	})
	behaviour := cdbrowser.SetDownloadBehaviorParams{Behavior: "deny", EventsEnabled: new(true)}
	if allowed {
		behaviour.Behavior, behaviour.DownloadPath = "allowAndName", in.downloads
	}
	return cdp.Send(in.session, cdbrowser.SetDownloadBehavior, behaviour)
}

// downloader finds the tab that asked for a frame's download. A popup opened
// for one closes at once, so its opener stands for it.
func (s *Service) downloader(frame proto.FrameID) *tab {
	opener := s.find(func(t *tab) bool {
		popup := s.popupOf(t)
		return popup != nil && popup.target == string(frame) && !popup.page.Visited()
	})
	return cmp.Or(opener, s.find(func(t *tab) bool { return t.page.HasFrame(frame) }))
}

func (s *Service) store(from, name string) (string, error) {
	file, err := os.Open(from)
	if err != nil {
		return "", err
	}
	path, err := s.output.write(name, file, fresh)
	return path, errors.Join(err, file.Close(), os.Remove(from))
}

// awaitDownloads gives the worker's downloads a moment to finish, and names those that do not.
func (v *visit) awaitDownloads(ctx context.Context) {
	v.mu.Lock()
	running := slices.Collect(maps.Values(v.tab.instance.fetching))
	v.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	for _, d := range running {
		if d.worker != v.call.Worker {
			continue
		}
		select {
		case <-d.stored:
		case <-ctx.Done():
			v.note("a download is under way: a later reply says where it went")
			v.quote("download: " + capability.Clip(d.name, 200))
		}
	}
}
