package main

import (
	"bufio"
	"context"
	"fmt"
	"strings"
	"time"
)

// onScreen is atDesk with windows, on a virtual display that has a window manager.
func (t trial) onScreen(ctx context.Context, work func(*desk) (figures, error)) (figures, error) {
	return t.withDaemon(ctx, true, work)
}

func (d *desk) startScreen(ctx context.Context) error {
	server, err := d.lab.command(ctx, cohelm, launch{argv: strings.Fields("Xvfb -noreset -displayfd 1 -screen 0 1400x900x24 -nolisten tcp")})
	if err != nil {
		return err
	}
	out, err := server.StdoutPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return fmt.Errorf("install Xvfb, openbox and xdotool: %w", err)
	}
	d.screen = append(d.screen, server)
	number, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		return fmt.Errorf("the virtual display did not start: %w", err)
	}
	d.env = append(d.env, "DISPLAY=:"+strings.TrimSpace(number))
	manager, err := d.lab.command(ctx, cohelm, launch{argv: []string{"openbox"}, env: d.env})
	if err == nil {
		err = manager.Start()
	}
	if err != nil {
		return err
	}
	d.screen = append(d.screen, manager)
	return await(ctx, "the window manager runs", func() bool {
		return d.xdotool(ctx, "get_num_desktops") == nil
	})
}

// xdotool gives real input. It fails if it finds no window that it searches for.
func (d *desk) xdotool(ctx context.Context, words string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	cmd, err := d.lab.command(ctx, cohelm, launch{argv: append([]string{"xdotool"}, strings.Fields(words)...), env: d.env})
	if err != nil {
		return err
	}
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("xdotool %s: %w", words, err)
	}
	return nil
}

// turnTo activates the window whose front tab has a title, and clicks its page.
func (d *desk) turnTo(ctx context.Context, title string) error {
	return await(ctx, title+" is in front", func() bool {
		return d.xdotool(ctx, "search --name ^"+title+" windowactivate --sync mousemove --window %1 300 400 click 1") == nil
	})
}

// await waits for a condition that nothing announces.
func await(ctx context.Context, what string, holds func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	for !holds() {
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting until %s: %w", what, ctx.Err())
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}
