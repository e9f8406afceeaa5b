// Command assent is the server, its workers and the tools around them.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"example.com/assent/cmd/assent/clientcmd"
	"example.com/assent/cmd/assent/policycmd"
	"example.com/assent/internal/claudecode"
	"example.com/assent/internal/cli"
)

// version is set by the build.
var version = "dev"

func main() {
	tuneCollector(nodeGrowth)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	cmd, err := rootCommand().ExecuteContextC(ctx)
	if err != nil {
		if !errors.Is(err, cli.ErrChanges) {
			fmt.Fprintln(os.Stderr, "assent:", err)
		}
		os.Exit(fail(cmd, err))
	}
}

// fail finishes the output of a command that ended with err, and returns the exit status.
func fail(cmd *cobra.Command, err error) int {
	if strings.HasPrefix(cmd.CommandPath(), "assent setup") {
		return clientcmd.SetupExitStatus(cmd, err)
	}
	// A slip before the word "hook", or in it, must not let the tool run either.
	if !cmd.HasParent() && slices.Contains(os.Args, claudecode.Server) {
		return claudecode.BlockStatus
	}
	for ; cmd != nil; cmd = cmd.Parent() {
		switch cmd.Name() {
		case "hook":
			return claudecode.BlockStatus
		case "policy":
			policycmd.PrintUsageError(os.Stdout, os.Args[1:], err)
			return policycmd.ExitStatus(err)
		}
	}
	return 1
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "assent",
		Short:         "Decide who may set an AI agent to work, and deliver each approval to the agent",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().String("config", "", "read settings from this YAML `FILE`; ASSENT_* variables override it")
	root.PersistentFlags().String("data", defaultDataDir, "use the database of the running dev instance whose data is in `DIR`")
	root.AddCommand(
		devCommand(), serveCommand(), workCommand(), gatewayCommand(),
		migrateCommand(), bootstrapCommand(), recoverCommand(), rotateSecretKeyCommand(), auditCommand(), configCommand(), versionCommand(),
		policyCommand(),
		agentCommand(), askCommand(), mcpCommand(), callCommand(), hookCommand(),
	)
	root.AddCommand(clientcmd.Commands()...)
	addUsage(root)
	return root
}
