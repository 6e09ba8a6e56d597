package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/cohelm/cohelm/internal/access"
	"github.com/cohelm/cohelm/internal/config"
	"github.com/cohelm/cohelm/internal/daemon"
)

// serverFlags are what shapes an isolated server.
type serverFlags struct {
	headless, strict bool
	preset, output   string
	allow, sites     []string
}

func mcpCommand() *cobra.Command {
	var flags serverFlags
	var isolated bool
	cmd := &cobra.Command{
		Use:   "mcp --isolated",
		Short: "Serve MCP on standard input and output",
		Long: "Serve MCP on standard input and output, with a browser on a throw-away profile.\n" +
			"`cohelm capabilities` describes the tools.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !isolated {
				return errors.New("this version has no shared daemon: add --isolated")
			}
			options, err := flags.options()
			if err != nil {
				return err
			}
			return daemon.NewIsolated(options).Serve(cmd.Context(), &mcp.StdioTransport{})
		},
	}
	f := cmd.Flags()
	f.BoolVar(&isolated, "isolated", false, "run self-contained, on a throw-away profile")
	f.BoolVar(&flags.headless, "headless", false, "show no browser window")
	f.StringVar(&flags.preset, "preset", "browse", "what agents may do: "+strings.Join(access.Presets, ", "))
	f.StringSliceVar(&flags.allow, "allow", nil, "also allow a `PERMISSION`, such as evaluate (repeatable)")
	f.BoolVar(&flags.strict, "strict-evidence", false, "show agents only the viewport, and no accessible names")
	// Not a StringSlice, which would read an empty value as no list, and so allow every site.
	f.StringArrayVar(&flags.sites, "allow-site", nil, "allow only local pages and this `ORIGIN`, such as *.example.com (repeatable)")
	f.StringVar(&flags.output, "output-dir", "", "save files in `DIR` (default Cohelm/isolated in your Downloads)")
	return cmd
}

func (f serverFlags) options() (daemon.Options, error) {
	o := daemon.Options{Version: version(), Headless: f.headless}
	var err error
	if o.Policy, err = access.NewPolicy(f.preset, f.allow...); err != nil {
		return o, err
	}
	o.Policy.StrictEvidence = o.Policy.StrictEvidence || f.strict
	var sites []string
	for _, list := range f.sites {
		sites = append(sites, strings.Split(list, ",")...)
	}
	if o.Policy.Sites, err = access.ParseSites(sites); err != nil {
		return o, fmt.Errorf("--allow-site: %w", err)
	}
	if o.Config, err = loadConfig(); err != nil {
		return o, err
	}
	o.OutputDir, err = outputDir(f.output)
	return o, err
}

func loadConfig() (config.Config, error) {
	home, err := config.Home()
	if err != nil {
		return config.Config{}, err
	}
	return config.Load(home)
}

func outputDir(given string) (string, error) {
	if given == "" {
		return config.DefaultOutputDir("isolated")
	}
	// A host's configuration passes through no shell that would expand it.
	if rest, ok := strings.CutPrefix(given, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("--output-dir: %w", err)
		}
		given = filepath.Join(home, rest)
	}
	switch info, err := os.Stat(given); {
	case err == nil && !info.IsDir():
		return "", fmt.Errorf("--output-dir: %s is a file, not a folder", given)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("--output-dir: %w", err)
	}
	return filepath.Abs(given)
}
