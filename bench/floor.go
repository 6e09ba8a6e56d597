package main

import (
	"context"
	"errors"
	"os"
	"time"
)

// bareCDP is the floor: what Chromium itself takes, with no server between, no check of a target and no look.
var bareCDP = contestant{
	name:  "cdp",
	title: "Bare CDP",
	ways: ways{
		setup:      "the DevTools protocol over the debugging pipe, with no server, no checks and no look",
		start:      "launch, open a tab, navigate, read the page's text",
		click:      "move, press and release in one write; the result is checked after the clock stops",
		screenshot: "`Page.captureScreenshot`",
		links:      "`Page.navigate` to each address, up to `DOMContentLoaded`; no clicks",
	},
}

var floorFlags = []string{
	"--headless", "--remote-debugging-pipe", "--no-first-run", "--no-startup-window",
	"--enable-features=CDPScreenshotNewSurface",
	"--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup",
}

// onBareStart starts a browser on a new profile, opens a page and does the work at once. Nothing outlives it.
func (t trial) onBareStart(ctx context.Context, path string, work func(*pipe) (figures, error)) (_ figures, err error) {
	profile, err := os.MkdirTemp(t.lab.scratch, "profile")
	if err != nil {
		return nil, err
	}
	argv := append([]string{t.lab.browser, "--user-data-dir=" + profile}, floorFlags...)
	browser, err := t.lab.command(ctx, t.contestant, launch{argv: argv})
	if err != nil {
		return nil, err
	}
	p, err := startPipe(browser)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, p.close()) }()
	if err := p.openTab(); err != nil {
		return nil, err
	}
	if err := p.navigate(t.lab.site.address(path)); err != nil {
		return nil, err
	}
	return work(p)
}

// onBarePage is onBareStart with the browser at rest before the work begins.
func (t trial) onBarePage(ctx context.Context, path string, work func(*pipe) (figures, error)) (figures, error) {
	return t.onBareStart(ctx, path, func(p *pipe) (figures, error) {
		if err := awaitRest(ctx); err != nil {
			return nil, err
		}
		return work(p)
	})
}

func floorStart(ctx context.Context, t trial) (figures, error) {
	return t.medians(func(int) (figures, error) {
		began := time.Now()
		return t.onBareStart(ctx, counterPage, func(p *pipe) (figures, error) {
			text, err := evaluate[string](p, "document.body.innerText")
			if err != nil {
				return nil, err
			}
			return figures{millisSince(began)}, shows(text, counterButton)
		})
	})
}

func floorEvaluate(ctx context.Context, t trial) (figures, error) {
	return t.onBarePage(ctx, counterPage, func(p *pipe) (figures, error) {
		return t.medians(func(int) (figures, error) {
			return timeShown(counterPage, func() (string, error) { return evaluate[string](p, "location.href") })
		})
	})
}

func floorClick(ctx context.Context, t trial) (figures, error) {
	return bareClicks(ctx, t, counterPage)
}

func floorGrowth(ctx context.Context, t trial) (figures, error) {
	return grow(func(path string) (figures, error) { return bareClicks(ctx, t, path) })
}

func bareClicks(ctx context.Context, t trial, path string) (figures, error) {
	return t.onBarePage(ctx, path, func(p *pipe) (figures, error) {
		box, err := evaluate[struct{ X, Y, Width, Height float64 }](p, "document.getElementById('add').getBoundingClientRect().toJSON()")
		if err != nil {
			return nil, err
		}
		mouse := func(event, button string) command {
			x, y := box.X+box.Width/2, box.Y+box.Height/2
			return command{"Input.dispatchMouseEvent", args{"type": event, "x": x, "y": y, "button": button, "clickCount": 1}}
		}
		return t.medians(func(n int) (figures, error) {
			began := time.Now()
			err := p.send(nil, mouse("mouseMoved", "none"), mouse("mousePressed", "left"), mouse("mouseReleased", "left"))
			took := millisSince(began)
			if err != nil {
				return nil, err
			}
			// The answer to the release is no barrier; a turn of the page's event loop is.
			text, err := evaluate[string](p, "new Promise(r => setTimeout(r)).then(() => document.getElementById('count').textContent)")
			if err != nil {
				return nil, err
			}
			return figures{took}, shows(text, counted(n))
		})
	})
}

func floorScreenshot(ctx context.Context, t trial) (figures, error) {
	return t.onBarePage(ctx, indexPage, func(p *pipe) (figures, error) {
		return t.medians(func(int) (figures, error) {
			var shot struct{ Data []byte }
			began := time.Now()
			if err := p.send(&shot, command{"Page.captureScreenshot", args{"format": "jpeg", "quality": jpegQuality}}); err != nil {
				return nil, err
			}
			return figures{millisSince(began)}, checkJPEG(shot.Data)
		})
	})
}

// floorLinks only loads the journey's pages, which every contestant has to wait for.
func floorLinks(ctx context.Context, t trial) (figures, error) {
	return t.coldMedians(func(int) (figures, error) {
		return t.onBarePage(ctx, counterPage, func(p *pipe) (figures, error) {
			return timeShown(journey[len(journey)-1].path, func() (string, error) {
				for _, to := range append([]link{{path: indexPage}}, journey...) {
					if err := p.navigate(t.lab.site.address(to.path)); err != nil {
						return "", err
					}
				}
				return evaluate[string](p, "location.href")
			})
		})
	})
}
