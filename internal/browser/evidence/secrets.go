package evidence

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const (
	// Struck stands where a secret stood.
	Struck = "[secret]"
	// shortestSecret is the length below which a value is too likely to occur by chance to be struck from text.
	shortestSecret = 6
	keptSecrets    = 200
)

// Secrets are the values that have stood in password and card fields. A page
// may repeat one anywhere, so they are struck from all that it says. The zero
// value is ready.
type Secrets struct {
	mu      sync.Mutex // guards values and pattern
	values  []string
	pattern *regexp.Regexp
}

var cardPattern = regexp.MustCompile(`^\d[\d -]{10,22}\d$`)

// Add remembers values. Past the limit, the oldest are forgotten.
func (s *Secrets) Add(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range values {
		size := utf8.RuneCountInString(value)
		if size >= shortestSecret && size <= 512 && !slices.Contains(s.values, value) {
			s.values, s.pattern = append(s.values, value), nil
		}
	}
	s.values = s.values[max(len(s.values)-keptSecrets, 0):]
}

// Values returns the secrets, for finding them on a page.
func (s *Secrets) Values() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return append([]string{}, s.values...)
}

// Strike replaces each secret, as typed or as it is written in an address or in JSON.
func (s *Secrets) Strike(text string) string {
	if len(text) < shortestSecret {
		return text
	}
	s.mu.Lock()
	if s.pattern == nil && len(s.values) > 0 {
		forms := make([]string, len(s.values))
		for i, value := range s.values {
			forms[i] = spellings(value)
		}
		s.pattern = regexp.MustCompile(strings.Join(forms, "|"))
		s.pattern.Longest()
	}
	pattern := s.pattern
	s.mu.Unlock()
	if pattern == nil {
		return text
	}
	return pattern.ReplaceAllLiteralString(text, Struck)
}

// spellings matches a value with any of its characters escaped, since encoders differ in which they escape.
func spellings(value string) string {
	if cardPattern.MatchString(value) {
		digits := strings.NewReplacer(" ", "", "-", "").Replace(value)
		return strings.Join(strings.Split(digits, ""), `(?:[ +-]|%20)?`)
	}
	var b strings.Builder
	for _, r := range value {
		char := string(r)
		quoted := Quoted(char)
		forms := []string{regexp.QuoteMeta(char), regexp.QuoteMeta(quoted[1 : len(quoted)-1]), regexp.QuoteMeta(url.QueryEscape(char))}
		if r < utf8.RuneSelf && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			forms = append(forms, fmt.Sprintf("(?i:%%%02X)", r))
		}
		forms = slices.Compact(forms)
		b.WriteString("(?:" + strings.Join(forms, "|") + ")")
	}
	return b.String()
}
