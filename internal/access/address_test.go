package access

import (
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAddressesAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"example.com":         "https://example.com",
		"example.com/a?b=c:d": "https://example.com/a?b=c:d",
		"//example.com":       "https://example.com",
		"example.com:8080/a":  "http://example.com:8080/a",
		"example.com:443":     "https://example.com:443",
		"bücher.example":      "https://bücher.example",
		"localhost":           "http://localhost",
		"localhost:3000":      "http://localhost:3000",
		"app.localhost":       "http://app.localhost",
		"devbox:8080":         "http://devbox:8080",
		"127.0.0.1:8000":      "http://127.0.0.1:8000",
		"[::1]:8000":          "http://[::1]:8000",
	} {
		if got, guessed, err := ParseAddress(typed); got != want || !guessed || err != nil {
			t.Errorf("%q: got %q, guessed %v, %v; want %q, guessed", typed, got, guessed, err, want)
		}
	}
	for typed, want := range map[string]string{"HTTP://example.com/A": "http://example.com/A", "About:Blank": Blank, "http://devbox": "http://devbox"} {
		if got, guessed, err := ParseAddress(typed); got != want || guessed || err != nil {
			t.Errorf("%q: got %q, guessed %v, %v; want %q", typed, got, guessed, err, want)
		}
	}
}

func TestAddressesThatAreRefused(t *testing.T) {
	for typed, forScheme := range map[string]bool{
		"file:///notes.txt": true, " JavaScript:alert(1)": true, "chrome://settings": true, "data:text/html,a": true, "about:flags": true,
		"": false, "http://": false, "lanterns": false, "cheap lanterns.com": false, "/notes.txt": false, "localhost:70000": false,
	} {
		if got, _, err := ParseAddress(typed); err == nil || errors.Is(err, ErrScheme) != forScheme {
			t.Errorf("%q: got %q, %v", typed, got, err)
		}
	}
}

func TestAParsedAddressIsWebAndParsesToItself(t *testing.T) {
	parts := rapid.SampledFrom([]string{"http://", "HTTPS://", "file:", "blob:", "//", "localhost", "example.com", "[::1]", ":443", ":80", "/", "@", "?", `\`, "a"})
	rapid.Check(t, func(t *rapid.T) {
		address, _, err := ParseAddress(strings.Join(rapid.SliceOfN(parts, 1, 4).Draw(t, "parts"), ""))
		if err != nil {
			return
		}
		again, guessed, err := ParseAddress(address)
		if !strings.HasPrefix(address, "http") || again != address || guessed || err != nil {
			t.Fatalf("%q parses to %q, guessed %v, %v", address, again, guessed, err)
		}
	})
}
