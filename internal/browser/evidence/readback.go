package evidence

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

var plainNumber = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

// Kept reports whether a field that was given want, and now reads got, has
// kept all of it. A page may change case, spacing and separators, and add to
// the text, as it does when it formats a telephone number or a price. before
// is what the field read until then, and must not have stayed beside the new text.
func Kept(want, got, before string) bool {
	if want == got {
		return true
	}
	// 1.5 read back as 15 has every digit, and is another number.
	if plainNumber.MatchString(want) && plainNumber.MatchString(got) {
		a, _ := strconv.ParseFloat(want, 64)
		b, _ := strconv.ParseFloat(got, 64)
		return a == b && (len(want) < 16 || strings.Contains(got, want))
	}
	wanted, found, old := essence(want, want), essence(got, want), essence(before, want)
	if wanted == "" {
		return !strings.ContainsFunc(found, isWordRune)
	}
	// A short remainder is a prefix or unit that the field keeps, such as +32.
	if len(old) > 3 && (found == old+wanted || found == wanted+old) {
		return false
	}
	for _, r := range wanted {
		_, rest, ok := strings.Cut(found, string(r))
		if !ok {
			return false
		}
		found = rest
	}
	return true
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// essence is text without what formatting may change. Among digits alone that
// is all separators; among words, only spaces and hyphens.
func essence(text, kind string) string {
	separators := "-\u200b"
	if !strings.ContainsFunc(kind, unicode.IsLetter) && strings.ContainsFunc(kind, unicode.IsDigit) {
		separators += "()./,:+"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(separators, r) {
			return -1
		}
		return r
	}, fold(text))
}
