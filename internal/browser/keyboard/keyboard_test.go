package keyboard

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestParse(t *testing.T) {
	type seen struct {
		name, code, text string
		held             Modifiers
		command          string
	}
	for text, want := range map[string]seen{
		"Enter":           {"Enter", "Enter", "\r", 0, ""},
		"esc":             {"Escape", "Escape", "", 0, ""},
		" ":               {" ", "Space", " ", 0, ""},
		"+":               {"+", "Equal", "+", 0, ""},
		"é":               {"é", "", "é", 0, ""},
		"F12":             {"F12", "F12", "", 0, ""},
		"Shift+a":         {"A", "KeyA", "A", Shift, ""},
		"Shift+1":         {"!", "Digit1", "!", Shift, ""},
		"Shift+Tab":       {"Tab", "Tab", "", Shift, ""},
		"Control++":       {"+", "Equal", "", Control, ""},
		"ctrl+A":          {"a", "KeyA", "", Control, "selectAll"},
		"Ctrl + a":        {"a", "KeyA", "", Control, "selectAll"},
		"Cmd+z":           {"z", "KeyZ", "", Meta, "undo"},
		"Control+Shift+z": {"Z", "KeyZ", "", Control | Shift, "redo"},
		"Control+Alt+a":   {"a", "KeyA", "", Control | Alt, ""},
	} {
		c, err := Parse(text)
		if got := (seen{c.Key.Name, c.Key.Code, c.Key.Text, c.Modifiers(), strings.Join(c.Commands(), ",")}); got != want || err != nil {
			t.Errorf("%q: got %+v, %v; want %+v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "Entr", "F13", "Control+", "++", "a+b", "Hyper+a"} {
		if c, err := Parse(text); err == nil {
			t.Errorf("%q: got %+v", text, c)
		}
	}
}

func TestEachPrintableCharacterHasAKeyOfItsOwn(t *testing.T) {
	type press struct {
		code  string
		needs Modifiers
	}
	taken := map[press]rune{}
	for r := ' '; r <= '~'; r++ {
		key := ForRune(r)
		p := press{key.Code, key.Needs}
		if key.Text != string(r) || key.Code == "" || key.KeyCode == 0 || taken[p] != 0 {
			t.Errorf("%q: got %+v, taken by %q", r, key, taken[p])
		}
		taken[p] = r
	}
}

func TestAShortcutTypesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`(Shift\+)?(Control|Alt|Meta)\+(Shift\+)?(\pL|\pN|\pP|Enter|Space)`).Draw(t, "chord")
		if c, err := Parse(text); err != nil || c.Key.Text != "" || len(c.Held) > 2 {
			t.Fatalf("got %+v, %v", c, err)
		}
	})
}
