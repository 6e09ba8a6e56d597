package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/cohelm/cohelm/internal/browser/chromium"
	"github.com/cohelm/cohelm/internal/demo"
)

// watchingPace lets a person see each step happen in the window.
const watchingPace = 1500 * time.Millisecond

func demoCommand() *cobra.Command {
	var o demo.Options
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch a scripted agent buy something from a sample shop",
		Long: "Watch a scripted agent buy something from a bundled sample shop, through the real MCP server.\n" +
			"It needs no model and no network, and opens a window where there is a display.\n" +
			"Touch the page there, and the agent waits until you have finished.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if _, err := chromium.Find(); err != nil {
				return fmt.Errorf("%w\nnext: %s", err, getBrowser())
			}
			if o.Config, err = loadConfig(); err != nil {
				return err
			}
			if o.Executable, err = os.Executable(); err != nil {
				return fmt.Errorf("finding cohelm's own executable: %w", err)
			}
			o.Headless = o.Headless || !chromium.HasDisplay()
			if !o.Headless && !cmd.Flags().Changed("pace") {
				o.Pace = watchingPace
			}
			o.Out, o.Log = cmd.OutOrStdout(), cmd.ErrOrStderr()
			return demo.Run(cmd.Context(), o)
		},
	}
	cmd.Flags().BoolVar(&o.Headless, "headless", false, "show no browser window")
	cmd.Flags().DurationVar(&o.Pace, "pace", 0, fmt.Sprintf("pause after each call (default %v in a window, else none)", watchingPace))
	return cmd
}
