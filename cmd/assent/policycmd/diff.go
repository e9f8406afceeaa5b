package policycmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/proof"
	"example.com/assent/engine/tools/proof/report"
)

// Live compares two sets of rules on the facts in the database that cmd is configured for.
type Live func(cmd *cobra.Command, before, after *engine.Rules) (*proof.Impact, error)

func diffCommand(live Live) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show how a change of rules affects all possible requests",
		Long: `Show how a change of rules affects all possible requests, with an example of each kind of change.

"No change" is a proof. OLD and NEW are each a folder, "builtin", or REV:PATH.`,
		Example: "  assent policy diff origin/main:policies policies --format markdown --fail-on widening",
		Args:    cobra.ExactArgs(2),
	}
	failOn := cmd.Flags().String("fail-on", "any", "exit with 1 on any change, or only on a widening")
	replay := cmd.Flags().String("replay", "", "compare only the decisions in this decision log `FILE`, or - for standard input")
	limit := timeLimit(cmd, "the proof")
	useLive := cmd.Flags().Bool("live", false, "compare only who may do what in the configured database, read-only")
	cmd.MarkFlagsMutuallyExclusive("live", "replay")
	return WithOutput(cmd, func(cmd *cobra.Command, out *Output, args []string) error {
		if *failOn != "any" && *failOn != "widening" {
			return fmt.Errorf("--fail-on must be any or widening, not %q", *failOn)
		}
		ctx := cmd.Context()
		oldRules, oldErr := Source(args[0]).Load(ctx)
		newRules, newErr := Source(args[1]).Load(ctx)
		if err := errors.Join(oldErr, newErr); err != nil {
			return err
		}
		before, after := report.Folder{Name: args[0], Rules: oldRules}, report.Folder{Name: args[1], Rules: newRules}
		progress := newProgressLine(cmd.ErrOrStderr())
		ctx = proof.WithProgress(ctx, progress.show)
		cmd.SetContext(ctx)
		if !*useLive && !cmd.Flags().Changed("replay") {
			ctx, cancel := limit(ctx)
			defer cancel()
			r := report.OfDiff(before, after, proof.Compare(ctx, oldRules, newRules))
			progress.clear()
			return printDiff(out, r, *failOn)
		}
		source, observe := "the database", live
		if !*useLive {
			source, observe = *replay, replayOf(*replay)
		}
		impact, err := observe(cmd, oldRules, newRules)
		progress.clear()
		if ctx.Err() != nil {
			return undecided("%w", context.Cause(ctx))
		}
		if err != nil {
			return err
		}
		return printDiff(out, report.OfImpact(before, after, source, impact), *failOn)
	}, "markdown")
}

func replayOf(name string) Live {
	return func(cmd *cobra.Command, before, after *engine.Rules) (*proof.Impact, error) {
		return readLog(cmd, name, func(log io.Reader) (*proof.Impact, error) { return proof.Replay(cmd.Context(), before, after, log) })
	}
}

// readLog passes the decision log to read. The name "-" means standard input.
func readLog[T any](cmd *cobra.Command, name string, read func(io.Reader) (T, error)) (found T, err error) {
	log := cmd.InOrStdin()
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return found, err
		}
		defer file.Close()
		log = file
	}
	if found, err = read(log); err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return found, err
}

func printDiff(out *Output, r *report.Diff, failOn string) error {
	text := r.Text
	if out.Format == "markdown" {
		text = r.Markdown
	}
	var verdict error
	switch {
	case r.Widens:
		verdict = doesNotHold("the change widens access")
	case r.Changed && failOn == "any":
		verdict = doesNotHold("the two differ")
	case len(r.Undecided) > 0:
		verdict = undecided("could not decide all that the change does")
	}
	return errors.Join(out.Print(r, text()), verdict)
}
