package evidence

import (
	"fmt"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A Change is a line that came or went.
type Change struct {
	Line
	Added bool
}

// Changes returns the lines that differ between two looks, in order. An
// element whose value or state changed shows only as it is now.
func Changes(before, after []Line) []Change {
	var changes []Change
	added := map[Element]bool{}
	for _, diff := range lcs.DiffLines(keys(before), keys(after)) {
		for _, line := range before[diff.Start:diff.End] {
			changes = append(changes, Change{line, false})
		}
		for _, line := range after[diff.ReplStart:diff.ReplEnd] {
			changes = append(changes, Change{line, true})
			if line.Node != nil {
				added[line.Node.Element()] = true
			}
		}
	}
	kept := changes[:0]
	for _, c := range changes {
		if c.Added || c.Node == nil || !added[c.Node.Element()] {
			kept = append(kept, c)
		}
	}
	return kept
}

func keys(lines []Line) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = line.Text
		if line.Node != nil {
			out[i] = fmt.Sprint(line.Node.Element(), "\n", line.Text)
		}
	}
	return out
}

// refSize is the most that a ref adds to a line.
const refSize = len("[e1234567] ")

// Size is how many characters a line takes in a reply, at most.
func (l Line) Size() int {
	size := utf8.RuneCountInString(l.Text) + 1
	if l.Node != nil {
		size += refSize
	}
	return size
}

// Fit splits lines into those that fit a budget of characters, and the rest.
// A first line that is too long is cut in two, so that there is always progress.
func Fit(lines []Line, budget int) (shown, rest []Line) {
	for i, line := range lines {
		room := budget
		if budget -= line.Size(); budget >= 0 {
			continue
		}
		if i > 0 {
			return lines[:i], lines[i:]
		}
		runes := []rune(line.Text)
		end := min(max(room-refSize-1, 1), len(runes))
		return []Line{{string(runes[:end]), line.Node}}, append([]Line{{Text: string(runes[end:])}}, lines[1:]...)
	}
	return lines, nil
}
