package files

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
)

const byteOrderMark = "\ufeff"

func isText(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }

// normal returns text as an agent reads it: with plain line ends, and no byte order mark.
func normal(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, byteOrderMark), "\r\n", "\n")
}

// inStyleOf gives new text the byte order mark and line ends of the old. Where
// those are mixed, a line that stays keeps its own, and a new one gets the commoner.
func inStyleOf(old, text string) string {
	var out strings.Builder
	old, marked := strings.CutPrefix(old, byteOrderMark)
	if marked {
		out.WriteString(byteOrderMark)
		text = strings.TrimPrefix(text, byteOrderMark)
	}
	lines, returns := strings.Count(old, "\n"), strings.Count(old, "\r\n")
	if lines == 0 {
		return out.String() + text
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	ending := "\n"
	if 2*returns > lines {
		ending = "\r\n"
	}
	if returns == 0 || returns == lines {
		return out.String() + strings.ReplaceAll(text, "\n", ending)
	}
	// Edits count in the plain text, and stand at the starts of lines.
	plain, at := strings.ReplaceAll(old, "\r\n", "\n"), 0
	take := func(upTo int) string {
		end := 0
		for ; at < upTo; at, end = at+1, end+1 {
			if strings.HasPrefix(old[end:], "\r\n") {
				end++
			}
		}
		taken := old[:end]
		old = old[end:]
		return taken
	}
	for _, edit := range udiff.Lines(plain, text) {
		out.WriteString(take(edit.Start))
		take(edit.End)
		out.WriteString(strings.ReplaceAll(edit.New, "\n", ending))
	}
	return out.String() + old
}

func (s state) text() (string, bool) {
	return string(s.data), s.kind == Absent || s.kind == File && !s.large() && isText(s.data)
}

func (s state) String() string {
	switch s.kind {
	case Absent:
		return "nothing"
	case File:
		return fmt.Sprintf("a file of %d bytes", s.size)
	case Link:
		return fmt.Sprintf("a link to %q", s.data)
	}
	return "an empty folder"
}

// diff compares two states of a file: as a unified diff where both are text, and otherwise in two lines.
func diff(name string, before, after state) string {
	labels := [2]string{spell(name), spell(name)}
	for i, s := range []state{before, after} {
		if s.kind == Absent {
			labels[i] = "/dev/null"
		}
	}
	old, wasText := before.text()
	text, isText := after.text()
	if wasText && isText && old != text {
		return udiff.Unified(labels[0], labels[1], old, text)
	}
	return fmt.Sprintf("--- %s\n+++ %s\n-(%s)\n+(%s)\n", labels[0], labels[1], before, after)
}
