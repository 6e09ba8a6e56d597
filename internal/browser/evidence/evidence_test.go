package evidence

import (
	"flag"
	"fmt"
	"log"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func textLines(texts []string) []Line {
	lines := make([]Line, len(texts))
	for i, text := range texts {
		lines[i].Text = text
	}
	return lines
}

func TestFitLosesNothingAndKeepsItsBudget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOf(rapid.StringN(0, 200, -1)).Draw(t, "texts")
		budget := rapid.IntRange(20, 300).Draw(t, "budget")
		var got strings.Builder
		for rest := textLines(texts); len(rest) > 0; {
			var shown []Line
			shown, rest = Fit(rest, budget)
			size := 0
			for _, line := range shown {
				size += utf8.RuneCountInString(line.Text) + 1
				got.WriteString(line.Text)
			}
			if len(shown) == 0 || size > budget {
				t.Fatalf("%d lines of %d characters, in a budget of %d", len(shown), size, budget)
			}
		}
		if got.String() != strings.Join(texts, "") {
			t.Fatal("text was lost")
		}
	})
}

func TestChangesAccountForEveryDifference(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOf(rapid.SampledFrom([]string{"a", "b", "c", "d"}))
		before, after := texts.Draw(t, "before"), texts.Draw(t, "after")
		changes := Changes(textLines(before), textLines(after))
		if (len(changes) == 0) != slices.Equal(before, after) {
			t.Fatalf("%d changes", len(changes))
		}
		balance := map[string]int{}
		for _, text := range before {
			balance[text]++
		}
		for _, text := range after {
			balance[text]--
		}
		for _, c := range changes {
			balance[c.Text] += map[bool]int{true: 1, false: -1}[c.Added]
		}
		for text, n := range balance {
			if n != 0 {
				t.Fatalf("%q is off by %d", text, n)
			}
		}
	})
}

func TestSecretsAreStruckInEverySpelling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`Z[ -~é東]{6,12}`).Draw(t, "secret")
		var secrets Secrets
		secrets.Add(secret)
		quoted := Quoted(secret)
		for _, form := range []string{secret, url.QueryEscape(secret), url.PathEscape(secret), quoted[1 : len(quoted)-1]} {
			if got := secrets.Strike("«" + form + "»"); got != "«"+Struck+"»" {
				t.Fatalf("%q became %q", form, got)
			}
		}
	})
}

func TestCardsAreStruckHoweverGrouped(t *testing.T) {
	var secrets Secrets
	secrets.Add("4000 1234 1234 1234", "123")
	if got := secrets.Strike("4000\n1234\n1234\n1234, 4000-1234-1234-1234, 123"); got != "[secret], [secret], 123" {
		t.Error(got)
	}
}

func TestAClippedSecretIsStruck(t *testing.T) {
	var secrets Secrets
	secrets.Enter("correcthorsebattery")
	for n := range 2 * keptSecrets {
		secrets.Add(fmt.Sprint("false secret ", n))
	}
	if got := secrets.Strike("sent correcthorseba… or co…"); got != "sent [secret]… or co…" {
		t.Error(got)
	}
}

func TestKept(t *testing.T) {
	for _, c := range []struct {
		want, got, before string
		kept              bool
	}{
		{"5551234567", "(555) 123-4567", "", true},
		{"555-123-4567", "5551234567", "", true},
		{"471234567", "+32 471 23 45 67", "+32", true},
		{"ab1 2cd", "AB12CD", "", true},
		{"1.50", "1.5", "", true},
		{"1200", "€1,200.00", "", true},
		{"", "(___) ___", "555", true},
		{"12345-6789", "12345", "", false},
		{"1.5", "15", "", false},
		{"-5", "5", "", false},
		{"1.5", "$15", "", false},
		{"a@b.c", "abc", "", false},
		{"Zoë", "Zo", "", false},
		{"new", "old textnew", "old text", false},
		{"5", "1500", "1500", false},
		{"cat", "concatenate", "concatenate", false},
		{"02134", "2134", "", false},
		{"Mary-Jane Smith", "MaryJaneSmith", "", false},
		{"1", "10 kg", "10 kg", false},
		{"10", "10 kg", "10 kg", true},
		{"one\ntwo ", "one two", "", true},
		{"", "stays", "stays", false},
	} {
		if Kept(c.want, c.got, c.before) != c.kept {
			t.Errorf("Kept(%q, %q, %q) is not %t", c.want, c.got, c.before, c.kept)
		}
	}
}
