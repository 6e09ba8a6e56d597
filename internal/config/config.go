// Package config finds Cohelm's folders and reads its settings. It creates and
// changes nothing on disk.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// FileName is the name of the settings file in Cohelm's home.
const FileName = "config.toml"

// Config is the content of the settings file.
type Config struct {
	Browser Browser `toml:"browser"`
	Limits  Limits  `toml:"limits"`
}

// Browser says how the browser is started.
type Browser struct {
	// Args are command-line flags, added to Cohelm's own.
	Args []string `toml:"args"`
}

// Limits bound what agents may hold at one time.
type Limits struct {
	Tabs             int `toml:"tabs"`
	WorkersPerClient int `toml:"workers_per_client"`
}

const (
	maxTabs    = 1024
	maxWorkers = 256
)

// accepted says what each key takes, in the words that errors use.
var accepted = map[string]string{
	"browser":                   "a table, written [browser]",
	"browser.args":              `a list of flags, such as ["--lang=de"]`,
	"limits":                    "a table, written [limits]",
	"limits.tabs":               fmt.Sprintf("a whole number from 1 to %d", maxTabs),
	"limits.workers_per_client": fmt.Sprintf("a whole number from 1 to %d", maxWorkers),
}

// Default returns the settings that hold where the file says nothing.
func Default() Config {
	return Config{Limits: Limits{Tabs: 64, WorkersPerClient: 8}}
}

// Load reads the settings file in home. A missing file gives the defaults.
// Errors name the file and the key or line, but quote no value: a browser flag
// may hold a proxy's password.
func Load(home string) (Config, error) {
	path := filepath.Join(home, FileName)
	raw, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Default(), nil
	}
	if err != nil {
		return Config{}, fmt.Errorf("read the settings: %w", err)
	}

	// Notepad and PowerShell write UTF-16, or UTF-8 with a byte order mark.
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return Config{}, fmt.Errorf("%s: the text is in an unknown encoding; save it as UTF-8", path)
	}

	cfg := Default()
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&cfg); err != nil {
		return Config{}, explain(path, text, err)
	}
	if key := cfg.invalidKey(); key != "" {
		return Config{}, fmt.Errorf("%s: %s must be %s", path, key, accepted[key])
	}
	return cfg, nil
}

// invalidKey returns the first key whose value is out of range, or "".
func (c Config) invalidKey() string {
	for _, arg := range c.Browser.Args {
		if !strings.HasPrefix(arg, "--") {
			return "browser.args"
		}
	}
	switch {
	case c.Limits.Tabs < 1 || c.Limits.Tabs > maxTabs:
		return "limits.tabs"
	case c.Limits.WorkersPerClient < 1 || c.Limits.WorkersPerClient > maxWorkers:
		return "limits.workers_per_client"
	}
	return ""
}
