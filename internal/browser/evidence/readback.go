package evidence

import (
	"math/big"
	"regexp"
	"strings"
	"unicode"
)

var (
	plainNumber = regexp.MustCompile(`^-?\d{1,40}(\.\d{1,40})?$`)
	decoration = regexp.MustCompile(`[\p{Sc}%\s]`)
)

// Kept reports whether a field that was given want, and now reads got, has
// kept all of it. A page may change case, spacing and separators, and add to
// the text, as it does when it formats a telephone number or a price. before
// is what the field read until then, and must not have stayed beside the new text.
func Kept(want, got, before string) bool {
	if want == got {
		return true
	}
	// 1.5 read back as 15 has every digit, and is another number.
	if number := decoration.ReplaceAllString(got, ""); plainNumber.MatchString(want) && plainNumber.MatchString(number) && (number == got || strings.Contains(want, ".")) {
		a, _ := new(big.Rat).SetString(want)
		b, _ := new(big.Rat).SetString(number)
		return a.Cmp(b) == 0
	}
	wanted, found, old := essence(want, want), essence(got, want), essence(before, want)
	if wanted == "" {
		return !strings.ContainsFunc(found, isWordRune)
	}
	if got == before && found != wanted && strings.ContainsFunc(want, unicode.IsLetter) {
		return false // untouched, though it happens to hold the wanted characters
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
