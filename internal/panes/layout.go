package panes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cohelm/cohelm/internal/capability"
)

// A box is part of the Desk's window, in CSS pixels.
type box struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

// A layout is a Desk's own account of its panes. No agent is given one.
type layout struct {
	Width  int     `json:"width"`
	Height int     `json:"height"`
	Hidden bool    `json:"hidden"`
	Groups []group `json:"groups"`
}

// A group is panes that share a box, with one in front.
type group struct {
	Zone  string   `json:"zone"`
	Box   box      `json:"box"`
	Panes []string `json:"panes"`
	Front string   `json:"front"`
	// Picture is where the front pane shows its subject.
	Picture box `json:"picture"`
}

// A view is a layout without what its caller may not read.
type view struct {
	Width  int    `json:"width"`
	Height int    `json:"height"`
	Hidden bool   `json:"hidden,omitempty"`
	Areas  []area `json:"areas"`
}

type area struct {
	Zone string `json:"zone"`
	box
	// Shows is empty where the front pane is not the caller's.
	Shows  string   `json:"shows,omitempty"`
	Behind []string `json:"behind,omitempty"`

	picture box
}

func (l layout) seenWith(readable []subject) view {
	v := view{Width: l.Width, Height: l.Height, Hidden: l.Hidden}
	for _, g := range l.Groups {
		a := area{Zone: g.Zone, box: g.Box}
		for _, s := range readable {
			if s.pane == g.Front {
				a.Shows, a.picture = s.name, g.Picture
			} else if slices.Contains(g.Panes, s.pane) {
				a.Behind = append(a.Behind, s.name)
			}
		}
		v.Areas = append(v.Areas, a)
	}
	// The Desk's own order would tell which pane was made first.
	slices.SortFunc(v.Areas, func(a, b area) int { return cmp.Or(a.X-b.X, a.Y-b.Y) })
	return v
}

func (v view) String() string {
	lines := []string{fmt.Sprintf("the Desk is %d×%d px", v.Width, v.Height)}
	if v.Hidden {
		lines[0] += ", and not on screen"
	}
	for _, a := range v.Areas {
		line := fmt.Sprintf("%s, %d×%d at %d,%d: %s", a.Zone, a.Width, a.Height, a.X, a.Y, cmp.Or(a.Shows, "occupied"))
		if len(a.Behind) > 0 {
			line += "; behind it " + strings.Join(a.Behind, ", ")
		}
		lines = append(lines, line)
	}
	return capability.Lines(lines...)
}
