package clientcmd

import (
	"context"

	"github.com/spf13/cobra"

	"example.com/assent/internal/cli"
	"example.com/assent/schemas"
)

func peopleCommand() *cobra.Command {
	var in schemas.UserCreate
	invite := sessionCommand("invite HANDLE", "Print a person's enrollment link, and add them if they are new",
		func(ctx context.Context, s *cli.Session, args []string) error {
			in.Handle = args[0]
			return s.Invite(ctx, in)
		})
	invite.Flags().StringVar(&in.DisplayName, "name", "", "use `NAME` as their display name")
	invite.Flags().StringVar(&in.Email, "email", "", "send their notifications to `ADDRESS`")
	return Group("people", "List, invite, disable and enable people",
		sessionCommand("list", "List people", func(ctx context.Context, s *cli.Session, _ []string) error { return s.ListPeople(ctx) }),
		invite,
		statusCommand("disable HANDLE", "Disable a person, which ends their sessions and tokens", schemas.StatusDisabled),
		statusCommand("enable HANDLE", "Enable a person again", schemas.StatusActive),
	)
}

func statusCommand(use, short string, status schemas.PrincipalStatus) *cobra.Command {
	var reason string
	cmd := sessionCommand(use, short, func(ctx context.Context, s *cli.Session, args []string) error {
		return s.SetStatus(ctx, args[0], status, reason)
	})
	cmd.Flags().StringVar(&reason, "reason", "command line", "give this `TEXT` as the reason in the audit log")
	return cmd
}
