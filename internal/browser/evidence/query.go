package evidence

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	// excerptSize is how much text a match shows.
	excerptSize = 240
	// fewControls is how many controls of a match are listed though their names do not match.
	fewControls = 5
)

// fold makes text comparable as a person would compare it, keeping one rune for each.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '‘' || r == '’' {
			return '\''
		}
		return unicode.ToLower(r)
	}, normal(text))
}

func normal(text string) string { return norm.NFC.String(squeeze(text)) }

func tight(text string) string { return strings.ReplaceAll(fold(text), " ", "") }

// Shows reports whether the nodes show a phrase, whatever its case and spacing.
func Shows(nodes []*Node, phrase string) bool {
	return strings.Contains(fold(Plain(nodes)), fold(phrase))
}

func mentions(text, query string) bool {
	text = tight(text)
	return !slices.ContainsFunc(strings.Fields(fold(query)), func(word string) bool { return !strings.Contains(text, word) })
}

// Matches returns the lines of the places whose visible text has every word of
// the query: the text with a ref of its own, then the controls in it.
func Matches(nodes []*Node, query string) []Line {
	var lines []Line
	for _, n := range nodes {
		inFrame := n.Kind == Match && slices.ContainsFunc(slices.Collect(All(n.Children)), func(c *Node) bool { return c.Kind == Frame })
		if n.Kind != Match || inFrame {
			lines = append(lines, Matches(n.Children, query)...)
		} else if text := Plain(n.Children); mentions(text, query) {
			lines = append(lines, matchLines(n, text, query)...)
		}
	}
	return lines
}

func matchLines(match *Node, text, query string) []Line {
	var controls []*Node
	role := "text"
	for n := range All(match.Children) {
		switch {
		case n.Kind == Heading:
			role = "heading"
		case n.Kind == Row:
			role = "row"
		case n.ID != 0:
			controls = append(controls, n)
		}
	}
	var lines []Line
	alone := slices.ContainsFunc(controls, func(c *Node) bool {
		return c.ID == match.ID || tight(c.Name+c.Value) == tight(text)
	})
	if !alone {
		anchor := &Node{Kind: Match, Document: match.Document, ID: match.ID, Mark: match.Mark, Role: role, Name: excerpt(text, query, excerptSize)}
		lines = append(lines, Line{Describe(anchor), anchor})
	}
	for _, c := range controls {
		if len(controls) <= fewControls && c.Role != "link" || role == "row" && len(controls) <= fewControls || alone && len(controls) == 1 || mentions(c.Name+c.Value, query) {
			lines = append(lines, Line{Describe(c), c})
		}
	}
	return lines
}

func excerpt(text, query string, size int) string {
	runes, folded := []rune(normal(text)), fold(text)
	at := strings.Index(folded, fold(query))
	if first, _, _ := strings.Cut(fold(query), " "); at < 0 {
		at = max(strings.Index(folded, first), 0)
	}
	start := max(min(utf8.RuneCountInString(folded[:at])-size/3, len(runes)-size), 0)
	end := min(start+size, len(runes))
	text = string(runes[start:end])
	if start > 0 {
		text = "…" + text
	}
	if end < len(runes) {
		text += "…"
	}
	return text
}

// Named returns the elements with a name: those that have it to the letter,
// else those that differ only in case, spacing, or a label's colon or star.
// Links that lead to the same place count as one.
func Named(nodes []*Node, name string, unlessRole []string) []*Node {
	loose := func(s string) string { return strings.TrimRight(fold(s), " :*") }
	for _, form := range []func(string) string{normal, loose} {
		var found []*Node
		for n := range All(nodes) {
			twin := func(other *Node) bool {
				return other.Element() == n.Element() || leadsSomewhere(n) && other.Href == n.Href
			}
			if n.ID != 0 && n.Name != "" && !slices.Contains(unlessRole, n.Role) && form(n.Name) == form(name) && !slices.ContainsFunc(found, twin) {
				found = append(found, n)
			}
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

func leadsSomewhere(n *Node) bool {
	return n.Role == "link" && strings.HasPrefix(n.Href, "http") && !strings.HasSuffix(n.Href, "#") && !strings.HasSuffix(n.Href, "#!")
}

// Candidates returns the lines among which to choose when a name is not that of
// one control: those that have it, each after the text around it and with its
// link's target; or else whatever mentions it.
func Candidates(nodes []*Node, name string, named []*Node) []Line {
	if len(named) == 0 {
		return Matches(nodes, name)
	}
	around := map[Element]string{}
	for match := range All(nodes) {
		if match.Kind == Match {
			text := excerpt(Plain(match.Children), name, excerptSize/3)
			for n := range All(match.Children) {
				around[n.Element()] = text
			}
		}
	}
	lines := make([]Line, len(named))
	for i, n := range named {
		lines[i] = Line{Describe(n), n}
		if text := around[n.Element()]; text != "" && tight(text) != tight(n.Name) {
			lines[i].Text += " in " + Quoted(text)
		}
		if n.Href != "" {
			lines[i].Text += " to " + n.Href
		}
	}
	return lines
}
