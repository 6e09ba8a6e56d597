package browser

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/cohelm/cohelm/internal/access"
	"github.com/cohelm/cohelm/internal/capability"
	"github.com/cohelm/cohelm/internal/wake"
)

const (
	// keptDownloads is how many are listed for each client, and for the person.
	keptDownloads = 100
	downloadWait  = 40 * time.Second
)

// A DownloadState says how far a download has got.
type DownloadState string

// The states. One that is Asking is whole, and waits for the person's word.
const (
	Running DownloadState = "running"
	Asking  DownloadState = "asking"
	Saved   DownloadState = "saved"
	Refused DownloadState = "refused"
	Failed  DownloadState = "failed"
)

// DownloadInfo describes a download of this run.
type DownloadInfo struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Client is empty for one of the person's.
	Client    string        `json:"client,omitempty"`
	Workspace string        `json:"workspace"`
	Started   time.Time     `json:"started"`
	State     DownloadState `json:"state"`
	Received  int64         `json:"received"`
	// Total is zero where the server has not said.
	Total int64  `json:"total"`
	Path  string `json:"path,omitempty"`
}

func (d DownloadInfo) open() bool { return d.State == Running || d.State == Asking }

func (d DownloadInfo) progress() string {
	if d.Total > d.Received {
		return fmt.Sprintf("%d of %d bytes (%d%%)", d.Received, d.Total, 100*d.Received/d.Total)
	}
	return fmt.Sprintf("%d bytes", d.Received)
}

// A downloadLog is the recent downloads, oldest first. Its lock guards each of them.
type downloadLog struct {
	changed wake.Signal
	mu      sync.Mutex
	all     []*DownloadInfo
}

func (l *downloadLog) update(change func()) {
	defer l.changed.Fire()
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

func (l *downloadLog) add(d DownloadInfo) *DownloadInfo {
	l.update(func() {
		l.all = append(l.all, &d)
		if own := slices.DeleteFunc(slices.Clone(l.all), func(old *DownloadInfo) bool { return old.Client != d.Client }); len(own) > keptDownloads {
			l.all = slices.DeleteFunc(l.all, func(old *DownloadInfo) bool { return old == own[0] })
		}
	})
	return &d
}

func (l *downloadLog) forget(matches func(client string) bool) {
	l.update(func() {
		l.all = slices.DeleteFunc(l.all, func(d *DownloadInfo) bool { return d.Client != "" && matches(d.Client) })
	})
}

func (l *downloadLog) now(d *DownloadInfo) DownloadInfo {
	l.mu.Lock()
	defer l.mu.Unlock()
	return *d
}

// of lists a client's downloads, or all for no client, newest first.
func (l *downloadLog) of(client string) []DownloadInfo {
	l.mu.Lock()
	defer l.mu.Unlock()
	list := []DownloadInfo{}
	for _, d := range slices.Backward(l.all) {
		if client == "" || d.Client == client {
			list = append(list, *d)
		}
	}
	return list
}

type downloadsArgs struct {
	Wait bool `json:"wait,omitempty" jsonschema:"until none is under way, or 40 s"`
}

func (s *Service) addDownloadList(r *capability.Registry) {
	capability.AddStream(r, capability.Spec{
		Path: "downloads.list", Needs: access.Download, For: capability.Everyone,
		Summary: "List this client's latest downloads, with their progress and paths.",
		Details: "files.read and browser.upload take those paths.",
	}, func(ctx context.Context, call *capability.Call, a downloadsArgs, push func(capability.Reply)) error {
		for enough := time.After(downloadWait); ; {
			changed, list := s.downloadLog.changed.Next(), s.downloadLog.of(call.Client)
			if !a.Wait || !slices.ContainsFunc(list, DownloadInfo.open) {
				push(downloadsReply(list))
			}
			select {
			case <-changed:
			case <-enough:
				a.Wait = false
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	})
}

func downloadsReply(list []DownloadInfo) capability.Reply {
	var lines []string
	for _, d := range list {
		lines = append(lines, fmt.Sprintf("%s %s, %s: %s", d.ID, d.State, d.progress(), cmp.Or(d.Path, d.Name)))
	}
	return capability.Reply{Head: capability.Count(len(list), "download"), Untrusted: capability.Lines(lines...), Data: list}
}
