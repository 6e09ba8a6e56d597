package chromium

import (
	"slices"
	"strings"
	"testing"
)

func TestSandboxIsOffOnlyForRoot(t *testing.T) {
	for _, root := range []bool{false, true} {
		args := must(flags(Options{ProfileDir: "p"}, root))(t)
		if got := slices.Contains(args, "--no-sandbox"); got != root {
			t.Errorf("root = %v: --no-sandbox passed = %v", root, got)
		}
	}
}

func TestUserFeaturesJoinOurs(t *testing.T) {
	args := must(flags(Options{ProfileDir: "p", Args: []string{"--enable-features=Mine"}}, false))(t)
	if !slices.Contains(args, "--enable-features=CDPScreenshotNewSurface,Mine") {
		t.Errorf("got %q", args)
	}
}

func TestMergeFeatures(t *testing.T) {
	for _, tt := range []struct{ in, want string }{
		{"--disable-features=A --x --disable-features=B,A,", "--x --disable-features=B,A"},
		{"--disable-features=A,B --enable-features=A:k/v", "--disable-features=B --enable-features=A:k/v"},
		{"--enable-features=A<Trial --disable-features=A", "--disable-features=A"},
		{"--disable-blink-features=A --enable-features=A", "--disable-blink-features=A --enable-features=A"},
		{"--enable-features=A --enable-features=", "--enable-features=A"},
	} {
		if got := strings.Join(mergeFeatures(strings.Fields(tt.in)), " "); got != tt.want {
			t.Errorf("%s: got %s; want %s", tt.in, got, tt.want)
		}
	}
}

func TestRefusedArguments(t *testing.T) {
	for _, arg := range []string{"", "--", "http://shop.test/", "--user-data-dir=mine"} {
		if _, err := flags(Options{ProfileDir: "p", Args: []string{arg}}, false); err == nil {
			t.Errorf("%q was accepted", arg)
		}
	}
}
