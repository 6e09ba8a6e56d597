package companion

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/chromedp/cdproto/emulation"
	cdpage "github.com/chromedp/cdproto/page"

	"github.com/cohelm/cohelm/internal/browser/cdp"
)

const (
	// stillLimit is how long a press waits for the picture, and coverLimit for all else.
	stillLimit = 500 * time.Millisecond
	coverLimit = 3 * time.Second
	// longestCover is how long a page that is slow to take a press stays covered, and holds up the presses of others.
	longestCover = 1500 * time.Millisecond
)

// A Subject is a tab that an agent is about to press in.
type Subject struct {
	Target  string
	Session *cdp.Session
	// Touched is called if the person's input lands on the cover.
	Touched func()
}

// Cover keeps a press from taking the keyboard. Chromium focuses the window of
// a tab that is pressed while it is in front, so if that window lacks the focus,
// the extension's console tab goes in front until lift is called. It shows a
// still of the page meanwhile. If any of this fails, the press goes ahead uncovered.
func (c *Companion) Cover(ctx context.Context, tab Subject) (lift func()) {
	if c.Err(ctx) != nil {
		return func() {}
	}
	select {
	case c.covering <- struct{}{}:
	case <-ctx.Done():
		return func() {}
	}
	ctx, cancel := context.WithTimeout(ctx, coverLimit)
	defer cancel()
	cover, err := c.raise(ctx, tab)
	if err != nil {
		slog.Debug("covering a press", "error", err)
	}
	lift = sync.OnceFunc(func() {
		go func() {
			defer func() { <-c.covering }()
			ctx, cancel := context.WithTimeout(c.life, coverLimit)
			defer cancel()
			_, _ = call[any](ctx, c.worker, "companion.cover.lift") // the tab may have gone
			if cover != nil {
				begin(cover, "still.clear")
				cdp.Send(cover, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{})
			}
		}()
	})
	time.AfterFunc(longestCover, lift)
	return lift
}

func (c *Companion) raise(ctx context.Context, tab Subject) (*cdp.Session, error) {
	id, err := call[string](ctx, c.worker, "companion.cover.prepare", tab.Target)
	cover := c.Page(id)
	if cover == nil {
		return nil, err
	}
	// A tab behind another draws only while it believes that it has the focus.
	cdp.Send(cover, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	touch := begin(cover, "still.touch")
	go func() { // clearing the still ends it
		if answer, err := touch.Wait(c.life); err == nil && string(answer.Result.Value) == "true" {
			tab.Touched()
		}
	}()
	drawing, cancel := context.WithTimeout(ctx, stillLimit)
	defer cancel()
	if still, err := cdp.Call(drawing, tab.Session, cdpage.CaptureScreenshot, cdpage.CaptureScreenshotParams{Format: "jpeg", OptimizeForSpeed: new(true)}); err == nil {
		_, _ = call[any](drawing, cover, "still.show", still.Data) // without it the window only blinks
	}
	_, err = call[any](ctx, c.worker, "companion.cover.raise")
	return cover, err
}
