package page

import (
	"cmp"
	"unicode"
	"unicode/utf16"

	"github.com/chromedp/cdproto/input"

	"github.com/cohelm/cohelm/internal/browser/cdp"
	"github.com/cohelm/cohelm/internal/browser/keyboard"
	"github.com/cohelm/cohelm/internal/capability"
)

// An Event is something that the person did in a live view, in the terms of the DOM's events.
type Event struct {
	Type      string             `json:"type" jsonschema:"move, down, up, wheel, keydown, keyup, compose or insert"`
	X         float64            `json:"x,omitempty" jsonschema:"CSS pixels of the viewport"`
	Y         float64            `json:"y,omitempty"`
	Button    any                `json:"button,omitempty" jsonschema:"left, middle, right, back or forward, or 0 to 4"`
	Buttons   int64              `json:"buttons,omitempty" jsonschema:"those held: left 1, right 2, middle 4"`
	Count     int64              `json:"count,omitempty"`
	DX        float64            `json:"dx,omitempty"`
	DY        float64            `json:"dy,omitempty"`
	Key       string             `json:"key,omitempty"`
	Code      string             `json:"code,omitempty"`
	KeyCode   int64              `json:"key_code,omitempty"`
	Text      string             `json:"text,omitempty"`
	Modifiers keyboard.Modifiers `json:"modifiers,omitempty" jsonschema:"Alt 1, Control 2, Meta 4, Shift 8"`

	// flushed makes it no input but a place in the queue, and is closed when that is reached.
	flushed chan struct{}
}

// A channel is one of the ways by which the browser takes input to a page. Only events on the same one keep their order.
type channel int

const (
	byPointer channel = iota + 1
	byKeyboard
	byInputMethod
)

var channels = map[string]channel{
	"move": byPointer, "down": byPointer, "up": byPointer, "wheel": byPointer,
	"keydown": byKeyboard, "keyup": byKeyboard,
	"compose": byInputMethod, "insert": byInputMethod,
}

// A mouseButton is a button's name, and its bit among those held.
type mouseButton struct {
	name input.MouseButton
	bit  int64
}

// mouseButtons are in the order of the DOM's numbers.
var mouseButtons = []mouseButton{{"left", 1}, {"middle", 4}, {"right", 2}, {"back", 8}, {"forward", 16}}

// CheckEvents refuses events that cannot be relayed. It quotes none: they may spell a password.
func CheckEvents(events []Event) error {
	for i, e := range events {
		if channels[e.Type] == 0 {
			return capability.Fail(capability.InvalidArgument, "event %d has no known type; none was sent", i+1).
				Then("type is move, down, up, wheel, keydown, keyup, compose or insert")
		}
		if (e.Type == "down" || e.Type == "up") && e.button().bit == 0 {
			return capability.Fail(capability.InvalidArgument, "event %d has no known button; none was sent", i+1).
				Then("button is left, middle, right, back or forward, or 0 to 4")
		}
	}
	return nil
}

// button returns the button that went down or up, which is the left unless one is named.
func (e Event) button() mouseButton {
	for number, b := range mouseButtons {
		if e.Button == nil || e.Button == float64(number) || e.Button == string(b.name) {
			return b
		}
	}
	return mouseButton{}
}

// send hands the event to the browser. It does not go the way of an agent's input, and so is not taken for that.
func (e Event) send(s *cdp.Session) cdp.Pending[cdp.Nothing] {
	switch {
	case e.Type == "wheel":
		return cdp.Send(s, wheel, fields{"type": "mouseWheel", "x": e.X, "y": e.Y, "deltaX": e.DX, "deltaY": e.DY, "modifiers": e.Modifiers})
	case channels[e.Type] == byPointer:
		return cdp.Send(s, input.DispatchMouseEvent, e.mouseEvent())
	case channels[e.Type] == byKeyboard:
		return cdp.Send(s, input.DispatchKeyEvent, e.keyEvent())
	case e.Type == "compose":
		end := int64(len(utf16.Encode([]rune(e.Text))))
		return cdp.Send(s, input.ImeSetComposition, input.ImeSetCompositionParams{Text: e.Text, SelectionStart: end, SelectionEnd: end})
	}
	return cdp.Send(s, input.InsertText, input.InsertTextParams{Text: e.Text})
}

func (e Event) mouseEvent() input.DispatchMouseEventParams {
	event := input.DispatchMouseEventParams{X: e.X, Y: e.Y, Buttons: e.Buttons, Modifiers: int64(e.Modifiers)}
	switch b := e.button(); e.Type {
	case "down":
		event.Type, event.Button, event.ClickCount, event.Buttons = "mousePressed", b.name, max(e.Count, 1), e.Buttons|b.bit
	case "up":
		event.Type, event.Button, event.ClickCount, event.Buttons = "mouseReleased", b.name, max(e.Count, 1), e.Buttons&^b.bit
	default:
		event.Type = "mouseMoved"
		for _, held := range mouseButtons { // a move drags only if it names a button
			if e.Buttons&held.bit != 0 {
				event.Button = cmp.Or(event.Button, held.name)
			}
		}
	}
	if event.Buttons != 0 {
		event.Force = 0.5
	}
	return event
}

func (e Event) keyEvent() input.DispatchKeyEventParams {
	event := input.DispatchKeyEventParams{Type: "keyUp", Key: e.Key, Code: e.Code, WindowsVirtualKeyCode: e.KeyCode, Modifiers: int64(e.Modifiers)}
	if e.Type == "keyup" {
		return event
	}
	event.Type, event.Commands = "rawKeyDown", e.commands()
	text := e.Text
	if e.Key == "Enter" {
		text = "\r"
	}
	// Control with Alt is AltGr, which types.
	if shortcut := e.Modifiers&(keyboard.Control|keyboard.Meta) != 0 && e.Modifiers&keyboard.Alt == 0; text != "" && !shortcut {
		event.Type, event.Text, event.UnmodifiedText = "keyDown", text, text
	}
	return event
}

// commands goes by the key's code, since its name changes with the layout and Caps Lock.
func (e Event) commands() []string {
	name := e.Key
	if letter := rune(e.KeyCode); letter >= 'A' && letter <= 'Z' {
		if e.Modifiers&keyboard.Shift == 0 {
			letter = unicode.ToLower(letter)
		}
		name = string(letter)
	}
	return keyboard.Chord{Held: []keyboard.Key{{Sets: e.Modifiers}}, Key: keyboard.Key{Name: name}}.Commands()
}
