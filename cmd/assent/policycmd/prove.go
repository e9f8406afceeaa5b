package policycmd

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/proof"
	"example.com/assent/engine/tools/proof/report"
)

func proveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prove [DIR]",
		Short: "Prove each property or show a counterexample, and list rules that never decide anything",
		Args:  cobra.MaximumNArgs(1),
	}
	limit := timeLimit(cmd, "the proofs")
	return WithOutput(cmd, func(cmd *cobra.Command, out *Output, args []string) error {
		source := sourceOf(args)
		rules, err := source.Load(cmd.Context())
		if err != nil {
			return err
		}
		progress := newProgressLine(cmd.ErrOrStderr())
		ctx, cancel := limit(proof.WithProgress(cmd.Context(), progress.show))
		defer cancel()
		r := report.OfProofs(report.Folder{Name: string(source), Rules: rules}, proof.Prove(ctx, rules), proof.IdleRules(ctx, rules))
		progress.clear()
		return errors.Join(out.Print(r, r.Text()), verdictOn(r))
	})
}

// proveRequired proves what rules must keep to before they are served; see [proof.ProveRequired]. Unless all of it
// holds, it prints the report with the counterexamples and returns an error with the exit status.
func proveRequired(ctx context.Context, out *Output, source Source, rules *engine.Rules) error {
	r := report.OfProofs(report.Folder{Name: string(source), Rules: rules}, proof.ProveRequired(ctx, rules), nil)
	if verdict := verdictOn(r); verdict != nil {
		return errors.Join(out.Print(r, r.Text()), verdict)
	}
	return nil
}

func verdictOn(r *report.Proofs) error {
	if n := r.Count(report.Broken); n > 0 {
		return doesNotHold("the rules break %d of their properties", n)
	}
	if n := r.Count(report.Undecided); n > 0 {
		return undecided("could not decide on %d of the properties", n)
	}
	return nil
}

const defaultTimeLimit = 5 * time.Minute

// timeLimit adds the --timeout flag, and returns what applies it.
func timeLimit(cmd *cobra.Command, of string) func(context.Context) (context.Context, context.CancelFunc) {
	timeout := cmd.Flags().Duration("timeout", defaultTimeLimit, "time limit for "+of+"; anything unfinished is reported as undecided")
	return func(ctx context.Context) (context.Context, context.CancelFunc) {
		return context.WithTimeoutCause(ctx, *timeout, fmt.Errorf("the time limit of %s ran out; see --timeout", *timeout))
	}
}
