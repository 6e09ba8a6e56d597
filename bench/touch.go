package main

import (
	"context"
	"errors"
	"strings"
	"time"
)

// measureTouch times a real press on the page of an agent that is waiting there, until the agent has its answer.
func measureTouch(ctx context.Context, t trial) (figures, error) {
	return t.onScreen(ctx, func(d *desk) (figures, error) {
		call, err := d.client(ctx, clientName(0))
		if err != nil {
			return nil, err
		}
		if _, err := call(ctx, "browser_navigate", args{"url": t.lab.site.address(counterPage)}); err != nil {
			return nil, err
		}
		if err := errors.Join(awaitRest(ctx), d.turnTo(ctx, "Counter"), awaitRest(ctx)); err != nil {
			return nil, err
		}
		return t.medians(func(int) (figures, error) {
			if _, err := call(ctx, "browser_control", args{"action": "wait"}); err != nil {
				return nil, err
			}
			var answeredAt time.Time
			answered := make(chan error, 1)
			go func() {
				_, err := call(ctx, "browser_wait", args{"text": "Never shown", "timeout_ms": 40000})
				answeredAt = time.Now()
				answered <- err
			}()
			if err := awaitRest(ctx); err != nil {
				return nil, err
			}
			began := time.Now()
			if err := d.xdotool(ctx, "mousedown 1 mouseup 1"); err != nil {
				return nil, err
			}
			if err := <-answered; !refusedWith(err, "paused") {
				return nil, errors.Join(errors.New("the press did not pause the agent"), err)
			}
			return figures{float64(answeredAt.Sub(began)) / float64(time.Millisecond)}, nil
		})
	})
}

func refusedWith(err error, code string) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && strings.HasPrefix(r.text, code+":")
}
