package page

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/cohelm/cohelm/internal/browser/evidence"
	"github.com/cohelm/cohelm/internal/browser/keyboard"
	"github.com/cohelm/cohelm/internal/capability"
)

// A field is a control as the probe reads it for filling.
type field struct {
	Kind      string   `json:"kind"`
	Type      string   `json:"type"`
	Value     string   `json:"value"`
	Selected  []string `json:"selected"`
	Checked   bool     `json:"checked"`
	ReadOnly  bool     `json:"readOnly"`
	Secret    bool     `json:"secret"`
	MaxLength *int     `json:"maxLength"`
	Focused   bool     `json:"focused"`
	// Partial marks an editor that has only its visible lines in the page.
	Partial  bool `json:"partial"`
	Suggests bool `json:"suggests"`
}

// retypeLimit is the longest text that is typed again key by key, for a field that takes nothing else.
const retypeLimit = 200

// A filling is one fill under way.
type filling struct {
	*Page
	target Target
	at     spot
	before field
	values []string
	// holds says whether the field has its value.
	holds func(field) bool
}

// Fill gives a control a value, or a list several, and reads it back. With
// submit it then presses Enter. It returns what the field reads if the page has
// reformatted the value.
func (p *Page) Fill(ctx context.Context, t Target, values []string, submit bool) (reads string, outcome Outcome, err error) {
	f := &filling{Page: p, target: t, values: values}
	if f.at, err = p.aim(ctx, t, false); err != nil {
		return "", outcome, err
	}
	if f.before, err = f.read(ctx); err != nil {
		return "", outcome, p.explain(ctx, t, f.at.doc, aimResult{}, err)
	}
	enter, err := f.plan()
	if err != nil {
		return "", outcome, err
	}
	var after field
	outcome, err = p.act(ctx, f.at.doc, guard{ID: t.Element.ID}, 0, func() (err error) {
		if err = enter(ctx); err == nil {
			after, err = f.read(ctx)
		}
		return err
	})
	outcome.Scrolled = f.at.scrolled
	if err != nil || outcome.Dialog || outcome.Navigating || outcome.Closed {
		outcome.Unread = after.Kind == "" || outcome.Dialog || !f.holds(after)
		return "", outcome, err
	}
	if outcome.witness.BlockedBy != 0 {
		return "", outcome, p.verifyPress(ctx, t, f.at, outcome.witness)
	}
	// Read again, since the page may change the value later. A field that has
	// gone by now, such as the last digit of a code, is judged as it was.
	if settled, err := f.read(ctx); err == nil && settled.Kind != "gone" {
		after = settled
	} else if err != nil && !interrupted(err) {
		return "", outcome, err
	}
	if after.Kind == "" || after.Kind == "gone" {
		outcome.Unread = true
	} else if !f.holds(after) {
		return "", outcome, f.rejection(after)
	}
	outcome.Suggests = after.Suggests
	if after.Kind == "text" && !after.Secret && after.Value != values[0] {
		reads = after.Value
	}
	if submit && !outcome.Unread && p.Holds(f.at.doc.serial) {
		outcome, err = p.act(ctx, f.at.doc, guard{}, 0, func() error {
			// The page may have moved the focus since, to another form.
			if now, err := probe[field](ctx, p, f.at.doc, "focus", fields{"id": t.Element.ID}); err != nil {
				return err
			} else if !now.Focused {
				return capability.Fail(capability.NotActionable, "%s was filled, but no longer takes the focus, so Enter was not pressed", t.Ref).Then("click the form's button")
			}
			return f.press(ctx, "Enter")
		})
		outcome.Submitted, outcome.Scrolled = outcome.Sent, f.at.scrolled
	}
	return reads, outcome, err
}

func (f *filling) read(ctx context.Context) (field, error) {
	return probe[field](ctx, f.Page, f.at.doc, "field", f.target.Element.ID)
}

func (f *filling) press(ctx context.Context, key string) error {
	chord, err := keyboard.Parse(key)
	if err != nil {
		return err
	}
	return f.strike(ctx, chord)
}

func (f *filling) refuse(code capability.Code, format string, args ...any) *capability.Error {
	e := capability.Fail(code, format, args...)
	e.Message = f.target.Ref + " " + e.Message + "; nothing was changed"
	return e
}

// plan checks the value against the field, and chooses how to enter it.
func (f *filling) plan() (enter func(context.Context) error, err error) {
	kind := f.before.Kind
	switch {
	case kind == "none" || kind == "gone":
		return nil, f.refuse(capability.NotActionable, "takes no value").Then("click it; a list that the page draws opens, and its options can be clicked")
	case kind == "file":
		return nil, f.refuse(capability.NotActionable, "takes files").Then("use browser_upload")
	case f.before.ReadOnly:
		return nil, f.refuse(capability.NotActionable, "is read-only").Then("if it opens a picker, click it")
	case kind != "select" && len(f.values) != 1:
		return nil, f.refuse(capability.InvalidArgument, "takes one value").Then("pass value; in a list that the page draws, choose one option at a time")
	}
	switch kind {
	case "toggle":
		return f.planToggle()
	case "slider":
		return f.planSlider()
	case "select", "picker":
		return f.choose, nil
	default:
		return f.planText()
	}
}

var toggleWords = map[string]bool{
	"true": true, "on": true, "yes": true, "checked": true, "1": true,
	"false": false, "off": false, "no": false, "unchecked": false, "0": false,
}

func (f *filling) planToggle() (func(context.Context) error, error) {
	want, known := toggleWords[strings.ToLower(f.values[0])]
	if !known {
		return nil, f.refuse(capability.InvalidArgument, "can only be on or off").Then("pass true or false as the value")
	}
	if !want && f.before.Checked && f.before.Type == "radio" {
		return nil, f.refuse(capability.ValueRejected, "is a radio button, which cannot be cleared").Then("choose another of its group")
	}
	f.holds = func(now field) bool { return now.Checked == want }
	return func(ctx context.Context) error {
		if f.holds(f.before) {
			return nil
		}
		lift := f.options.Cover(ctx)
		defer lift()
		if err := ctx.Err(); err != nil {
			return err
		}
		return mouse{page: f.Page}.click(ctx, f.at, "left", 1, lift)
	}, nil
}

// planSlider steps a slider that the page draws, by the arrow keys that its role promises.
func (f *filling) planSlider() (func(context.Context) error, error) {
	want, err := strconv.ParseFloat(f.values[0], 64)
	if err != nil {
		return nil, f.refuse(capability.InvalidArgument, "takes a number").Then("pass a number as the value")
	}
	gap := func(now field) float64 { value, _ := strconv.ParseFloat(now.Value, 64); return want - value }
	f.holds = func(now field) bool { return gap(now) == 0 }
	return func(ctx context.Context) error {
		now, err := f.focus(ctx)
		key := map[bool]string{true: "ArrowUp", false: "ArrowDown"}[gap(now) > 0]
		for last := ""; err == nil && now.Value != last && gap(now)*gap(f.before) > 0; {
			if last, err = now.Value, f.press(ctx, key); err == nil {
				now, err = f.read(ctx)
			}
		}
		return err
	}, nil
}

func (f *filling) focus(ctx context.Context) (field, error) {
	now, err := probe[field](ctx, f.Page, f.at.doc, "focus", fields{"id": f.target.Element.ID, "select": true})
	if err == nil && !now.Focused {
		err = noFocus(f.target)
	}
	return now, err
}

func noFocus(t Target) error {
	return capability.Fail(capability.NotActionable, "%s does not take the keyboard's focus; nothing was typed", t.Ref).Then("click it, and see what opens")
}

func (f *filling) planText() (func(context.Context) error, error) {
	text := strings.ReplaceAll(f.values[0], "\r\n", "\n")
	f.values = []string{text}
	if f.before.Secret {
		f.options.Secrets.Enter(text)
	}
	if limit := f.before.MaxLength; limit != nil && *limit >= 0 && len(utf16.Encode([]rune(text))) > *limit {
		return nil, f.refuse(capability.ValueRejected, "takes at most %d characters", *limit).Then("shorten the value")
	}
	if _, err := strconv.ParseFloat(text, 64); f.before.Type == "number" && text != "" && err != nil {
		return nil, f.refuse(capability.ValueRejected, "takes a number").Then("pass digits, with a point for decimals")
	}
	f.holds = func(now field) bool {
		if now.Partial { // the caret is at the end, so the last line is in view
			lines := strings.Split(strings.TrimSpace(text), "\n")
			last := []rune(lines[len(lines)-1])
			return text == "" || evidence.Kept(string(last[max(len(last)-40, 0):]), now.Value, "")
		}
		return evidence.Kept(text, now.Value, f.before.Value)
	}
	if f.before.Kind == "editor" {
		return f.replaceInEditor, nil
	}
	return f.replaceText, nil
}

func (f *filling) enterText(ctx context.Context) error {
	if f.values[0] == "" {
		return f.press(ctx, "Delete")
	}
	return f.insert(ctx, f.values[0])
}

func (f *filling) replaceText(ctx context.Context) error {
	if _, err := f.focus(ctx); err != nil {
		return err
	}
	if err := f.enterText(ctx); err != nil {
		return err
	}
	// An input mask may take nothing but keys. Line breaks and tabs are not retyped: they would leave the field.
	now, err := f.read(ctx)
	text := f.values[0]
	if err != nil || !now.Focused || f.holds(now) || len(text) > retypeLimit || strings.ContainsAny(text, "\n\t") {
		return err
	}
	if _, err := f.focus(ctx); err != nil {
		return err
	}
	if err := f.press(ctx, "Backspace"); err != nil {
		return err
	}
	_, err = f.typeText(ctx, text)
	return err
}

// replaceInEditor selects by keys, because an editor keeps a selection of its own.
func (f *filling) replaceInEditor(ctx context.Context) error {
	if _, err := f.focus(ctx); err != nil {
		return err
	}
	if err := f.press(ctx, keyboard.SelectAll); err != nil {
		return err
	}
	// Editors hear of the new selection in a later task.
	if err := f.run(ctx, f.at.doc, "settle", fields{"ms": 0, "frames": 1}); err != nil {
		return err
	}
	if f.before.Partial && f.values[0] != "" {
		// Typed code would be indented and have its brackets closed; pasted code is left alone.
		if pasted, err := probe[bool](ctx, f.Page, f.at.doc, "paste", f.values[0]); err != nil || pasted {
			return err
		}
	}
	return f.enterText(ctx)
}

var formats = map[string]string{
	"date": "YYYY-MM-DD", "time": "HH:MM", "month": "YYYY-MM", "week": "YYYY-Www", "datetime-local": "YYYY-MM-DDTHH:MM", "color": "#rrggbb",
}

// choose sets a native list or picker.
func (f *filling) choose(ctx context.Context) error {
	type staged struct {
		Problem string   `json:"problem"`
		Detail  string   `json:"detail"`
		Keys    []string `json:"keys"`
		Expect  []string `json:"expect"`
	}
	plan, err := probe[staged](ctx, f.Page, f.at.doc, "stage", fields{"id": f.target.Element.ID, "values": f.values})
	if err != nil {
		return err
	}
	detail := capability.Clip(plan.Detail, 3000)
	switch plan.Problem {
	case "format":
		return f.refuse(capability.ValueRejected, "does not take that value").Then("pass one that exists, as %s", formats[f.before.Type])
	case "range":
		return f.refuse(capability.ValueRejected, "does not take a value outside its limits or between its steps").Then("pass one that fits").Quoting(detail)
	case "no option", "disabled option":
		return f.refuse(capability.ValueRejected, "has no such option, or it is disabled").Then("pass one of its labels").Quoting(detail)
	case "one only":
		return f.refuse(capability.InvalidArgument, "takes one value").Then("pass value, not values")
	}
	f.holds = func(now field) bool {
		return now.Kind == "select" && slices.Equal(now.Selected, plan.Expect) || now.Kind == "picker" && now.Value == plan.Expect[0]
	}
	for _, key := range plan.Keys {
		if err := f.press(ctx, key); err != nil {
			return err
		}
	}
	return f.run(ctx, f.at.doc, "unstage", nil)
}

func (f *filling) rejection(now field) error {
	failure := capability.Fail(capability.ValueRejected, "%s did not keep the value", f.target.Ref).Then("see what it holds now, and what format the page asks for")
	switch {
	case now.Secret:
		return failure
	case now.Kind == "toggle":
		now.Value = strconv.FormatBool(now.Checked)
	case now.Kind == "select":
		now.Value = strings.Join(now.Selected, ", ")
	}
	return failure.Quoting("it reads " + evidence.Quoted(capability.Clip(now.Value, 300)))
}
