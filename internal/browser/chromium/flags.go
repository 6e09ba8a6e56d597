package chromium

import (
	"errors"
	"maps"
	"slices"
	"strings"
)

var baseFlags = []string{
	"--remote-debugging-pipe",
	"--enable-unsafe-extension-debugging", // lets the pipe, and nothing else, load the companion
	"--no-first-run",
	"--no-default-browser-check",
	"--hide-crash-restore-bubble",
	"--window-size=1280,720",

	// The browser lives without windows, and session cookies outlast a restart.
	"--no-startup-window",
	"--restore-last-session",

	// A page restored from the cache makes no request, so it would skip the navigation gate.
	"--disable-back-forward-cache",
	// A scroll is over when its input has been handled.
	"--disable-smooth-scrolling",

	// The browser makes no requests of its own.
	"--disable-background-networking",
	"--disable-component-update",
	"--disable-sync",
	"--disable-default-apps",
	"--disable-component-extensions-with-background-pages",

	// The keyrings of Linux and macOS would prompt.
	"--password-store=basic",
	"--use-mock-keychain",

	// Tabs that are not selected can be captured too.
	"--enable-features=CDPScreenshotNewSurface",
	// Each of these keeps an idle renderer process.
	"--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,SpareRendererForSitePerProcess",
	// These call on online services, or probe the local network.
	"--disable-features=Translate,OptimizationHints,AutofillServerCommunication,MediaRouter",
	// The person uses this browser too, and sites must let them sign in.
	"--disable-blink-features=AutomationControlled",
}

// opposite pairs the flags that hold a list of features. Chromium reads only the
// last of each kind.
var opposite = map[string]string{
	"--enable-features":        "--disable-features",
	"--disable-features":       "--enable-features",
	"--enable-blink-features":  "--disable-blink-features",
	"--disable-blink-features": "--enable-blink-features",
}

// flags returns the browser's command line. Chromium cannot use its sandbox as root.
func flags(opts Options, root bool) ([]string, error) {
	for _, arg := range opts.Args {
		// The argument is not quoted: it may hold a proxy's password.
		switch name, _, _ := strings.Cut(arg, "="); {
		case !strings.HasPrefix(name, "--") || name == "--":
			return nil, errors.New("each browser argument must be one flag, written --name or --name=value")
		case name == "--user-data-dir":
			return nil, errors.New("--user-data-dir cannot be a browser argument: Cohelm uses only its own profiles")
		}
	}
	all := slices.Concat(baseFlags, []string{"--user-data-dir=" + opts.ProfileDir})
	if opts.Headless {
		all = append(all, "--headless")
	}
	if root {
		all = append(all, "--no-sandbox")
	}
	all = append(all, opts.Args...)
	if opts.App != "" {
		all = append(slices.DeleteFunc(all, unfitForApp), "--app="+opts.App)
	}
	return mergeFeatures(all), nil
}

// unfitForApp reports whether a flag would keep an app's window from showing, or let something else drive it.
func unfitForApp(flag string) bool {
	name, _, _ := strings.Cut(flag, "=")
	return slices.Contains([]string{"--no-startup-window", "--restore-last-session", "--headless", "--remote-debugging-port", "--load-extension"}, name)
}

// mergeFeatures joins the feature lists in args into one flag of each kind. Where
// a feature is named twice, the later mention holds.
func mergeFeatures(args []string) []string {
	var merged []string
	lists := map[string][]string{}
	for _, arg := range args {
		flag, value, _ := strings.Cut(arg, "=")
		if opposite[flag] == "" {
			merged = append(merged, arg)
			continue
		}
		for feature := range strings.SplitSeq(value, ",") {
			if feature = strings.TrimSpace(feature); feature == "" {
				continue
			}
			same := func(other string) bool { return featureName(other) == featureName(feature) }
			lists[opposite[flag]] = slices.DeleteFunc(lists[opposite[flag]], same)
			lists[flag] = append(slices.DeleteFunc(lists[flag], same), feature)
		}
	}
	for _, flag := range slices.Sorted(maps.Keys(lists)) {
		if len(lists[flag]) > 0 {
			merged = append(merged, flag+"="+strings.Join(lists[flag], ","))
		}
	}
	return merged
}

// featureName strips the trial and the parameters from "Name<Trial:key/value".
func featureName(feature string) string {
	if i := strings.IndexAny(feature, "<:"); i >= 0 {
		return feature[:i]
	}
	return feature
}
