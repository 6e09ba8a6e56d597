package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The person types in bursts, at least leastBursts of them, and one more once the agent has finished.
const (
	burst       = "abcdefghij"
	leastBursts = 10
	keyMillis   = 40
	keysClicks  = 10
)

// measureKeys counts the keys that miss a window of the person's while an agent works in others.
// It adds the runs up, since a median would hide a rare loss.
func measureKeys(ctx context.Context, t trial) (figures, error) {
	var total figures
	for range t.runs {
		lost, err := t.onScreen(ctx, func(d *desk) (figures, error) { return loseKeys(ctx, d) })
		if err != nil {
			return nil, err
		}
		for i := range total {
			lost[i] += total[i]
		}
		total = lost
	}
	return total, nil
}

func loseKeys(ctx context.Context, d *desk) (figures, error) {
	call, err := d.client(ctx, clientName(0))
	if err != nil {
		return nil, err
	}
	editor, err := d.browse(ctx, "--window-size=1000,700")
	if err == nil {
		err = editor.navigate(d.lab.site.address(editorPage))
	}
	if err != nil {
		return nil, err
	}
	click := args{"action": "click", "name": counterButton}
	var lost figures
	for i, work := range []struct {
		tool      string
		arguments args
	}{
		{"browser_navigate", args{"url": d.lab.site.address(counterPage)}},
		{"browser_batch", args{"steps": slices.Repeat([]args{click}, keysClicks)}},
		{"browser_tabs", args{"action": "open", "url": d.lab.site.address(openerPage)}},
		{"browser_click", args{"name": "Open"}},
	} {
		if i > 0 { // keys that went astray may have paused the agent
			if _, err := call(ctx, "browser_control", args{"action": "wait"}); err != nil {
				return nil, err
			}
		}
		n, err := d.typeDuring(ctx, editor, func() error {
			_, err := call(ctx, work.tool, work.arguments)
			return err
		})
		if err != nil {
			return nil, err
		}
		lost = append(lost, float64(n))
	}
	return lost, nil
}

// typeDuring types in the editor through some work, and returns how many keys did not arrive.
func (d *desk) typeDuring(ctx context.Context, editor *pipe, work func() error) (int, error) {
	if err := errors.Join(awaitRest(ctx), d.turnTo(ctx, "Editor"), awaitRest(ctx)); err != nil {
		return 0, err
	}
	typeBurst := func() error {
		return d.xdotool(ctx, fmt.Sprintf("key --delay %d %s", keyMillis, strings.Join(strings.Split(burst, ""), " ")))
	}
	takeTyped := func() (int, error) {
		if err := awaitRest(ctx); err != nil {
			return 0, err
		}
		return evaluate[int](editor, `{ const field = document.querySelector('textarea'), { length } = field.value; field.value = ''; length }`)
	}
	if err := typeBurst(); err != nil {
		return 0, err
	}
	if arrived, err := takeTyped(); err != nil || arrived != len(burst) {
		return 0, errors.Join(errors.New("the editor lost keys before the agent began"), err)
	}
	done := make(chan error, 1)
	go func() { done <- work() }()
	bursts := 0
	for working := true; working || bursts < leastBursts; bursts++ {
		working = len(done) == 0
		if err := typeBurst(); err != nil {
			return 0, err
		}
	}
	arrived, err := takeTyped()
	lost := bursts*len(burst) - arrived
	// Only keys that landed in its page excuse an agent that did not finish.
	if failure := <-done; lost == 0 || !refusedWith(failure, "paused") {
		err = errors.Join(err, failure)
	}
	return lost, err
}
