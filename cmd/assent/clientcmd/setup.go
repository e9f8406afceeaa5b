package clientcmd

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"example.com/assent/internal/cli"
	"example.com/assent/internal/setup"
)

func setupCommand() *cobra.Command {
	return Group("setup", "Manage people, agents, places and grants with one file",
		fileCommand("plan FILE", "Show what would change; exit with 0 for nothing, 1 for changes, 2 for an error", (*cli.Terminal).Plan),
		fileCommand("apply FILE", "Make the instance match the file", (*cli.Terminal).Apply),
		command("export", "Print the instance's current setup as a file", []string{"yaml"},
			signedIn(func(ctx context.Context, s *cli.Session, _ []string) error { return s.ExportSetup(ctx) })),
	)
}

func fileCommand(use, short string, run func(*cli.Terminal, context.Context, string, setup.Options) error) *cobra.Command {
	opts := setup.Options{Now: time.Now()}
	cmd := command(use, short, textOrJSON, func(ctx context.Context, t *cli.Terminal, args []string) error { return run(t, ctx, args[0], opts) })
	cmd.Flags().BoolVar(&opts.Prune, "prune", false, "also remove whatever is missing from the sections that the file has")
	cmd.Flags().StringVar(&opts.Reason, "reason", "setup file", "give this `TEXT` as the reason in the audit log")
	return cmd
}

// SetupExitStatus returns the status of a setup command that ended with err. For plan, 1 only ever means changes.
func SetupExitStatus(cmd *cobra.Command, err error) int {
	_, badFile := errors.AsType[*setup.FaultsError](err)
	if badFile || cmd.Name() != "apply" && cmd.Name() != "export" && !errors.Is(err, cli.ErrChanges) {
		return 2
	}
	return 1
}
