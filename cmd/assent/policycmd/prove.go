package policycmd

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
	"example.com/assent/engine/tools/mutate"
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
		ctx, cancel := limit(cmd.Context())
		defer cancel()
		r := report.OfProofs(report.Folder{Name: string(source), Rules: rules}, proof.Prove(ctx, rules), proof.IdleRules(ctx, rules))
		return errors.Join(out.Print(r, r.Text()), verdictOn(r))
	})
}

// admit proves what rules must keep to before they are served; see [proof.ProveRequired]. Unless all of it
// holds, it prints the report with the counterexamples and returns an error with the exit status.
func admit(ctx context.Context, out *Output, source Source, rules *engine.Rules) error {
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
	timeout := cmd.Flags().Duration("timeout", defaultTimeLimit, "time for "+of+", after which the rest is undecided")
	return func(ctx context.Context) (context.Context, context.CancelFunc) {
		return context.WithTimeoutCause(ctx, *timeout, fmt.Errorf("the time limit of %s ran out; see --timeout", *timeout))
	}
}

// mutantProver adds the flags for proofs about mutants, and returns a constructor of [mutate.Options.Prove].
func mutantProver(cmd *cobra.Command) func(*engine.Rules) func(context.Context, mutate.Mutant) mutate.Verdict {
	suggest := cmd.Flags().Bool("suggest", false, "print a case that would notice each fault")
	limit := timeLimit(cmd, "the proof about each mutant")
	return func(rules *engine.Rules) func(context.Context, mutate.Mutant) mutate.Verdict {
		return func(ctx context.Context, mutant mutate.Mutant) mutate.Verdict {
			ctx, cancel := limit(ctx)
			defer cancel()
			difference, err := proof.Distinguish(ctx, rules, mutant.Rules())
			switch {
			case err != nil:
				return mutate.Verdict{Status: mutate.Undecided, Note: err.Error()}
			case difference == nil:
				return mutate.Verdict{Status: mutate.Equivalent}
			}
			verdict := mutate.Verdict{Status: mutate.Survived}
			if *suggest {
				name := fmt.Sprintf("notices %s:%d:%d: %s", mutant.File, mutant.Line, mutant.Column, mutant.Description)
				if verdict.Suggestion, err = cases.Render(rules, name, difference.Old.Request, difference.Old.Decision); err != nil {
					verdict.Suggestion, verdict.Note = "", "no case can be written for it: "+err.Error()
				}
			}
			return verdict
		}
	}
}
