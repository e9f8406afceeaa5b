package clientcmd

import (
	"context"

	"github.com/spf13/cobra"

	"example.com/assent/internal/cli"
)

// AuditCommands returns the commands that read the audit log through the API.
func AuditCommands() []*cobra.Command {
	var export cli.Export
	var limit int
	list := sessionCommand("list", "Show the newest entries",
		func(ctx context.Context, s *cli.Session, _ []string) error {
			return s.ListAudit(ctx, export.AuditFilter, limit)
		})
	list.Flags().IntVar(&limit, "limit", 50, "show at most `N` entries")
	filterFlags(list, &export.AuditFilter)

	var stream *cobra.Command
	stream = command("export", "Write entries, oldest first", []string{"jsonl", "csv"}, signedIn(func(ctx context.Context, s *cli.Session, _ []string) error {
		export.CSV = stream.Flag("format").Value.String() == "csv"
		return s.ExportAudit(ctx, export)
	}))
	stream.Flags().Int64Var(&export.After, "after", 0, "start after the entry with this `SEQ`")
	stream.Flags().BoolVar(&export.Follow, "follow", false, "keep printing new entries as they arrive")
	filterFlags(stream, &export.AuditFilter)

	return []*cobra.Command{list, stream, sessionCommand("rules DIGEST", "Print the rules that an entry's policy_digest names",
		func(ctx context.Context, s *cli.Session, args []string) error { return s.ShowRules(ctx, args[0]) })}
}

func filterFlags(cmd *cobra.Command, f *cli.AuditFilter) {
	cmd.Flags().StringVar(&f.Action, "action", "", "only this `ACTION`, such as grant.create")
	cmd.Flags().StringVar(&f.Decision, "decision", "", "only this `DECISION`: allow or deny")
	cmd.Flags().StringVar(&f.Actor, "actor", "", "only what `HANDLE` did")
	cmd.Flags().StringVar(&f.Channel, "channel", "", "only in `SPACE/CHANNEL`")
	cmd.Flags().StringVar(&f.Run, "run", "", "only about the run with this `ID`")
	cmd.Flags().StringVar(&f.Card, "card", "", "only about the card whose message has this `ID`")
	cmd.Flags().StringVar(&f.Call, "call", "", "only about the tool call with this `ID`")
	timeFlag(cmd, &f.Since, "since", cli.Past, "only from `TIME` on, such as 24h or 2030-01-01")
	timeFlag(cmd, &f.Until, "until", cli.Past, "only before `TIME`")
}
