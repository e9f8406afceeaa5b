package clientcmd

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"example.com/assent/internal/cli"
	"example.com/assent/schemas"
)

func tokensCommand() *cobra.Command {
	var holder, agent, channel string
	var in schemas.CallTokenCreate
	issue := sessionCommand("issue NAME", "Print a new API token, or with --agent and --channel a call token", func(ctx context.Context, s *cli.Session, args []string) error {
		if in.Name = args[0]; agent == "" && channel == "" && !in.Autonomous {
			return s.IssueToken(ctx, holder, schemas.TokenCreate{Name: in.Name, ExpiresAt: in.ExpiresAt})
		}
		if agent == "" || channel == "" || holder != "" {
			return errors.New("a call token needs --agent and --channel, and takes no --for")
		}
		return s.IssueCallToken(ctx, agent, channel, in)
	})
	issue.Flags().StringVar(&agent, "agent", "", "let the agent `HANDLE` call tools for you")
	issue.Flags().StringVar(&channel, "channel", "", "authorize its calls in the channel `SPACE/CHANNEL`")
	issue.Flags().BoolVar(&in.Autonomous, "autonomous", false, "let the agent call tools on its own behalf instead of yours")
	timeFlag(issue, &in.ExpiresAt, "expires", cli.Future, "end it at `TIME`, such as 30d or 2030-01-31")
	list := sessionCommand("list", "List tokens", func(ctx context.Context, s *cli.Session, _ []string) error { return s.ListTokens(ctx, holder) })
	revoke := sessionCommand("revoke NAME", "Revoke a token, by its name or ID",
		func(ctx context.Context, s *cli.Session, args []string) error {
			return s.RevokeToken(ctx, holder, args[0])
		})
	for _, cmd := range []*cobra.Command{issue, list, revoke} {
		cmd.Flags().StringVar(&holder, "for", "", "the holder's `HANDLE`, if it is not you")
	}
	return Group("tokens", "Issue, list and revoke tokens", issue, list, revoke)
}
