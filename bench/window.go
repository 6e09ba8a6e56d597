package main

import (
	"context"
	"errors"
	"slices"
)

// measureWindow times a click in a real window: first while that lacks the focus, and so must be covered, and then with it.
func measureWindow(ctx context.Context, t trial) (figures, error) {
	return t.onScreen(ctx, func(d *desk) (figures, error) {
		call, err := d.client(ctx, clientName(0))
		if err != nil {
			return nil, err
		}
		c, err := openCounter(ctx, t.lab, call, "clicker")
		if err != nil {
			return nil, err
		}
		click := func(int) (figures, error) {
			if err := awaitRest(ctx); err != nil {
				return nil, err
			}
			return c.press(ctx, false)
		}
		covered, err := t.medians(click)
		if err = errors.Join(err, d.xdotool(ctx, "search --name ^Counter windowactivate --sync")); err != nil {
			return nil, err
		}
		focused, err := t.medians(click)
		return slices.Concat(covered, focused), err
	})
}
