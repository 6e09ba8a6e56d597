package cli

import "github.com/spf13/cobra"

func deskCommand() *cobra.Command {
	cmd := command("desk", "Open the Desk", func([]string) request { return request{path: "desk.link", passive: true} })
	cmd.Flags().Bool("print", false, "print a one-time link for another browser")
	return cmd
}
