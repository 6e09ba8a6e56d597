package page

import (
	"context"
	"errors"
	"image"
	"math"

	proto "github.com/chromedp/cdproto/cdp"
	cdpage "github.com/chromedp/cdproto/page"

	"github.com/cohelm/cohelm/internal/browser/cdp"
	"github.com/cohelm/cohelm/internal/browser/evidence"
	"github.com/cohelm/cohelm/internal/browser/picture"
	"github.com/cohelm/cohelm/internal/capability"
)

// How tall a picture of the whole page may be, in CSS pixels: in a reply, where
// a taller one could not be read once scaled down, and in a file.
const (
	tallestShown = 5000
	tallestSaved = 16000
)

// A Framing says what to take a picture of. The zero value is the viewport.
type Framing struct {
	Target   *Target
	Region   *evidence.Rect
	FullPage bool
	// InView cuts a target's picture to the viewport.
	InView bool
	// Labels returns the refs to draw, by the boxes of their elements. It is called once the view is final.
	Labels func() (map[string]evidence.Rect, error)
	// File lifts the limits of a reply, and PNG replaces JPEG.
	File, PNG bool
}

// A Shot is a picture, and how its pixels map to the viewport.
type Shot struct {
	Data     []byte
	Size     image.Point
	Document uint64
	View     View
	// Area is the part of the viewport's plane that it shows.
	Area evidence.Rect
	// Masked counts the secrets painted over, and Cut says that the page goes on below.
	Masked int
	Cut    bool
}

// At maps a pixel of the picture to the viewport.
func (s *Shot) At(x, y float64) Point {
	return Point{s.Area.Left + x/s.scale(), s.Area.Top + y/s.scale()}
}

func (s *Shot) scale() float64 { return float64(s.Size.X) / (s.Area.Right - s.Area.Left) }

func (s *Shot) pixels(r evidence.Rect) image.Rectangle {
	px := func(value, origin float64) int { return int(math.Round((value - origin) * s.scale())) }
	return image.Rect(px(r.Left, s.Area.Left), px(r.Top, s.Area.Top), px(r.Right, s.Area.Left), px(r.Bottom, s.Area.Top))
}

// scenery is what a picture needs to know of a document and its frames, in the document's coordinates.
type scenery struct {
	View   View                 `json:"view"`
	Masks  []evidence.Rect      `json:"masks"`
	Frames []evidence.Placement `json:"frames"`
	Box    *evidence.Rect       `json:"box"`
}

func (p *Page) scenery(ctx context.Context, d *document, subject evidence.Element) (scenery, error) {
	if err := p.knowFrames(ctx, d); err != nil {
		return scenery{}, err
	}
	args := fields{"known": p.options.Secrets.Values()}
	if subject.Document == d.serial {
		args["id"] = subject.ID
	}
	s, err := probe[scenery](ctx, p, d, "scenery", args)
	for _, placement := range s.Frames {
		child := p.documentIn(proto.FrameID(placement.ID))
		if child == nil {
			continue
		}
		limited, cancel := context.WithTimeout(ctx, framePatience)
		inner, err := p.scenery(limited, child, subject)
		cancel()
		if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			inner.Masks = []evidence.Rect{{Right: placement.Width, Bottom: placement.Height}} // it may show anything
		} else if err != nil && !errors.Is(err, errGone) {
			return s, err
		}
		for _, mask := range inner.Masks {
			s.Masks = append(s.Masks, placement.Map(mask))
		}
		if inner.Box != nil {
			s.Box = new(placement.Map(*inner.Box))
		}
	}
	return s, err
}

// Position returns the main document and where it stands.
func (p *Page) Position(ctx context.Context) (serial uint64, view View, err error) {
	view, err = onTop(ctx, p, func(d *document) (View, error) {
		serial = d.serial
		return probe[View](ctx, p, d, "viewState", nil)
	})
	return serial, view, err
}

// Screenshot takes a picture of the page, with secrets painted over.
func (p *Page) Screenshot(ctx context.Context, f Framing) (*Shot, error) {
	var subject evidence.Element
	if f.Target != nil {
		d, _, err := p.examine(ctx, *f.Target, "check", fields{})
		if err == nil {
			err = p.run(ctx, d, "show", f.Target.Element.ID)
		}
		if err != nil {
			return nil, err
		}
		subject = f.Target.Element
	}
	return holding(ctx, p.shooting, func() (*Shot, error) {
		return onTop(ctx, p, func(d *document) (*Shot, error) { return p.shoot(ctx, d, f, subject) })
	})
}

func (p *Page) shoot(ctx context.Context, d *document, f Framing, subject evidence.Element) (*Shot, error) {
	before, err := p.scenery(ctx, d, subject)
	if err != nil {
		return nil, err
	}
	shot, params, err := frameShot(f, before)
	if err != nil {
		return nil, err
	}
	shot.Document = d.serial
	var labels map[string]evidence.Rect
	if f.Labels != nil {
		if labels, err = f.Labels(); err != nil {
			return nil, err
		}
	}
	if params.CaptureBeyondViewport != nil { // the page is laid out anew, so boxes measured now may not hold
		unveil, err := p.veil(ctx)
		defer unveil()
		if err != nil {
			return nil, err
		}
	}
	restore, err := p.hideOverlays(ctx)
	var taken cdpage.CaptureScreenshotResult
	if err == nil {
		taken, err = ask(ctx, p, p.session, cdpage.CaptureScreenshot, params)
	}
	restore()
	if err != nil {
		return nil, err
	}
	// Measured before and after, since the page does not hold still for its picture.
	after, err := p.scenery(ctx, d, subject)
	if err != nil {
		return nil, err
	}
	if shot.Size, err = picture.Size(taken.Data); err != nil {
		return nil, err
	}
	touches := picture.Touches{Bounded: !f.File}
	for _, mask := range append(before.Masks, after.Masks...) {
		if r := shot.pixels(mask); r.Overlaps(image.Rectangle{Max: shot.Size}) {
			touches.Masks = append(touches.Masks, r)
		}
	}
	shot.Masked = (len(touches.Masks) + 1) / 2
	for ref, box := range labels {
		touches.Labels = append(touches.Labels, picture.Label{Text: ref, Box: shot.pixels(box)})
	}
	shot.Data, err = picture.Finish(taken.Data, touches)
	return shot, err
}

// frameShot works out the area of a picture, and the command that takes it.
func frameShot(f Framing, s scenery) (*Shot, cdpage.CaptureScreenshotParams, error) {
	v := s.View
	viewport := evidence.Rect{Right: v.Width, Bottom: v.Height}
	whole := evidence.Rect{Left: -v.X, Top: -v.Y, Right: max(v.PageWidth, v.Width) - v.X, Bottom: max(v.PageHeight, v.Height) - v.Y}
	shot := &Shot{View: v, Area: viewport}
	switch {
	case f.FullPage:
		shot.Area = whole
	case f.Region != nil:
		shot.Area = f.Region.Meet(viewport)
	case f.Target != nil && s.Box != nil && f.InView:
		shot.Area = s.Box.Meet(viewport)
	case f.Target != nil && s.Box != nil:
		shot.Area = s.Box.Meet(whole)
	}
	a := &shot.Area
	a.Left, a.Top, a.Right, a.Bottom = math.Floor(a.Left), math.Floor(a.Top), math.Ceil(a.Right), math.Ceil(a.Bottom)
	tallest := map[bool]float64{false: tallestShown, true: tallestSaved}[f.File]
	shot.Cut = a.Bottom-a.Top > tallest
	a.Right, a.Bottom = min(a.Right, a.Left+tallest), min(a.Bottom, a.Top+tallest)
	width, height := a.Right-a.Left, a.Bottom-a.Top

	params := cdpage.CaptureScreenshotParams{Format: "jpeg", Quality: new(int64(picture.Quality)), OptimizeForSpeed: new(true)}
	if width < 1 || height < 1 {
		return nil, params, capability.Fail(capability.InvalidArgument, "that area has no size, or lies outside the view").Then("take a screenshot of the viewport first")
	}
	if f.PNG {
		params = cdpage.CaptureScreenshotParams{Format: "png"}
	}
	scale := v.Zoom
	if !f.File {
		scale = min(scale, picture.LongSide/(max(width, height)*v.Ratio))
	}
	if *a != viewport || scale != v.Zoom {
		params.Clip = &cdpage.Viewport{X: v.X + a.Left, Y: v.Y + a.Top, Width: width, Height: height, Scale: scale}
	}
	if a.Meet(viewport) != *a {
		params.CaptureBeyondViewport = new(true)
	}
	return shot, params, nil
}

// veil hides the secrets of every frame until unveil is called.
func (p *Page) veil(ctx context.Context) (unveil func(), err error) {
	documents := p.documents()
	unveil = func() {
		for _, d := range documents {
			d.tell("veil", fields{"on": false})
		}
	}
	for _, d := range documents {
		if err := p.run(ctx, d, "veil", fields{"known": p.options.Secrets.Values(), "on": true}); err != nil && !errors.Is(err, errGone) {
			return unveil, err
		}
	}
	return unveil, nil
}

// PDF prints the page, without its secrets.
func (p *Page) PDF(ctx context.Context, landscape bool) ([]byte, error) {
	unveil, err := p.veil(ctx)
	defer unveil()
	if err != nil {
		return nil, err
	}
	restore, err := p.hideOverlays(ctx)
	defer restore()
	if err != nil {
		return nil, err
	}
	// A long page takes longer to print than a hung one is given, and the veil has just shown this one to be alive.
	printed, err := cdp.Call(ctx, p.session, cdpage.PrintToPDF, cdpage.PrintToPDFParams{Landscape: &landscape, PrintBackground: new(true), PreferCSSPageSize: new(true)})
	return printed.Data, err
}
