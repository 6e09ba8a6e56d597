//go:build !windows && !darwin

package screenlock

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"
)

// savers are the session services through which desktops tell of their lock screen. Each is also its interface's name.
var savers = []string{"org.freedesktop.ScreenSaver", "org.gnome.ScreenSaver", "org.cinnamon.ScreenSaver", "org.mate.ScreenSaver", "org.xfce.ScreenSaver"}

func watch(ctx context.Context, set func(bool)) error {
	address := os.Getenv("DBUS_SESSION_BUS_ADDRESS") // the library would otherwise start a bus
	if address == "" {
		return nil
	}
	conn, err := dbus.Connect(address, dbus.WithContext(ctx))
	if err != nil {
		return fmt.Errorf("reach the session bus: %w", err)
	}
	defer conn.Close()
	signals := make(chan *dbus.Signal, 16)
	conn.Signal(signals)
	for _, name := range savers {
		if err := conn.AddMatchSignalContext(ctx, dbus.WithMatchSender(name), dbus.WithMatchInterface(name), dbus.WithMatchMember("ActiveChanged")); err != nil {
			return fmt.Errorf("listen on the session bus: %w", err)
		}
	}
	// A signal only prompts the question, so that no other program on the bus can answer it.
	for open := true; open; _, open = <-signals {
		locked := slices.ContainsFunc(savers, func(name string) bool {
			var active bool
			saver := conn.Object(name, dbus.ObjectPath("/"+strings.ReplaceAll(name, ".", "/")))
			return saver.CallWithContext(ctx, name+".GetActive", dbus.FlagNoAutoStart).Store(&active) == nil && active
		})
		if conn.Connected() {
			set(locked)
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return errors.New("the session bus has gone")
}
