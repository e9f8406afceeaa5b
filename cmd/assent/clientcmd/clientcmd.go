// Package clientcmd has the flags of the commands that call the API as a person. Package cli does their work.
package clientcmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/assent/internal/cli"
	"example.com/assent/schemas"
)

// Commands returns the top-level commands.
func Commands() []*cobra.Command {
	waiting := sessionCommand("waiting", "List the cards and calls that wait for an answer",
		func(ctx context.Context, s *cli.Session, _ []string) error { return s.ListWaiting(ctx) })
	return []*cobra.Command{loginCommand(), logoutCommand(), setupCommand(), peopleCommand(), tokensCommand(), waiting}
}

// Group returns a command that only holds others.
func Group(use, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	group.AddCommand(commands...)
	return group
}

// command returns a command with --format, whose first format is the default. Its arguments are the
// words of use, and optional if in brackets.
func command(use, short string, formats []string, run func(context.Context, *cli.Terminal, []string) error) *cobra.Command {
	most := strings.Count(use, " ")
	cmd := &cobra.Command{Use: use, Short: short}
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) > most || len(args) < most-strings.Count(use, "[") {
			return errors.New("usage: " + cmd.UseLine())
		}
		return nil
	}
	format := cmd.Flags().String("format", formats[0], "write the result as `FORMAT`: "+strings.Join(formats, " or "))
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if !slices.Contains(formats, *format) {
			return fmt.Errorf("--format must be %s", strings.Join(formats, " or "))
		}
		terminal := &cli.Terminal{In: cmd.InOrStdin(), Out: cmd.OutOrStdout(), Err: cmd.ErrOrStderr(), JSON: *format == "json"}
		return cli.Explain(run(cmd.Context(), terminal, append(args, make([]string, most-len(args))...)))
	}
	return cmd
}

var textOrJSON = []string{"text", "json"}

// signedIn adapts work that needs a session.
func signedIn(run func(context.Context, *cli.Session, []string) error) func(context.Context, *cli.Terminal, []string) error {
	return func(ctx context.Context, t *cli.Terminal, args []string) error {
		s, err := t.Open()
		if err != nil {
			return err
		}
		return run(ctx, s, args)
	}
}

// sessionCommand returns a command that needs a session, and writes text or JSON.
func sessionCommand(use, short string, run func(context.Context, *cli.Session, []string) error) *cobra.Command {
	return command(use, short, textOrJSON, signedIn(run))
}

func timeFlag(cmd *cobra.Command, into *schemas.Time, name string, direction int, usage string) {
	cmd.Flags().Func(name, usage, func(text string) (err error) {
		*into, err = cli.ParseTime(text, direction)
		return err
	})
}

func loginCommand() *cobra.Command {
	var handle, code string
	cmd := command("login [URL]", "Sign in, or enroll with a code or a link, and save the session", textOrJSON,
		func(ctx context.Context, t *cli.Terminal, args []string) error {
			return t.Login(ctx, args[0], handle, code)
		})
	cmd.Flags().StringVar(&handle, "handle", "", "sign in as `HANDLE`")
	cmd.Flags().StringVar(&code, "code", "", "enroll with this enrollment `CODE`")
	return cmd
}

func logoutCommand() *cobra.Command {
	return command("logout", "End the session that login saved", textOrJSON,
		func(ctx context.Context, t *cli.Terminal, _ []string) error { return t.Logout(ctx) })
}
