package policycmd

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"example.com/assent/engine/tools/cases"
	"example.com/assent/engine/tools/mutate"
	"example.com/assent/engine/tools/proof"
)

func mutateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mutate [DIR]",
		Short: "Make many small changes to the rules, and list the mutants that no case catches",
		Args:  cobra.MaximumNArgs(1),
	}
	suggest := cmd.Flags().Bool("suggest", false, "print a case that would catch each surviving mutant")
	limit := timeLimit(cmd, "the proof about each mutant")
	return WithOutput(cmd, func(cmd *cobra.Command, out *Output, args []string) error {
		source := sourceOf(args)
		rules, list, err := source.LoadCases(cmd.Context())
		if err != nil {
			return err
		}
		progress := newProgressLine(cmd.ErrOrStderr())
		results, err := mutate.Run(cmd.Context(), rules, list, mutate.Options{
			NewProver: func() mutate.Prover {
				d := &proof.Distinguisher{Rules: rules, Minimal: *suggest}
				renderer := sync.OnceValue(func() cases.Renderer { return cases.NewRenderer(rules) })
				return func(ctx context.Context, mutant mutate.Mutant) mutate.Verdict {
					ctx, cancel := limit(ctx)
					defer cancel()
					return proveMutant(ctx, d, renderer, mutant)
				}
			},
			Progress: func(done, total int) { progress.show(proof.Progress{Unit: "mutants", Done: done, Total: total}) },
		})
		progress.clear()
		if cmd.Context().Err() != nil {
			return undecided("%w", cmd.Context().Err())
		}
		if err != nil {
			return errors.Join(out.Print(errorReport{Error: err.Error()}, err.Error()+"\n"), doesNotHold("mutate needs cases that pass"))
		}
		return printMutants(out, source, results)
	})
}

// proveMutant proves a mutant equivalent, or finds that it is not. If the examples are minimal, it
// suggests one as a case.
func proveMutant(ctx context.Context, d *proof.Distinguisher, renderer func() cases.Renderer, mutant mutate.Mutant) mutate.Verdict {
	difference, err := d.Distinguish(ctx, mutant.Rules())
	switch {
	case err != nil:
		return mutate.Verdict{Status: mutate.Undecided, Note: err.Error()}
	case difference == nil:
		return mutate.Verdict{Status: mutate.Equivalent}
	case !d.Minimal:
		return mutate.Verdict{Status: mutate.Survived}
	}
	name := fmt.Sprintf("notices %s:%d:%d: %s", mutant.File, mutant.Line, mutant.Column, mutant.Description)
	suggestion, err := renderer().Render(name, difference.Old.Request, difference.Old.Decision)
	if err != nil {
		return mutate.Verdict{Status: mutate.Survived, Note: "no case can be written for it: " + err.Error()}
	}
	return mutate.Verdict{Status: mutate.Survived, Suggestion: suggestion}
}

func printMutants(out *Output, source Source, results []mutate.Result) error {
	report := struct {
		Counts  map[mutate.Status]int `json:"counts"`
		Mutants []mutate.Result       `json:"mutants"`
	}{map[mutate.Status]int{mutate.Killed: 0, mutate.Equivalent: 0, mutate.Survived: 0, mutate.Undecided: 0}, results}
	var text strings.Builder
	for i := range results {
		r := &results[i]
		r.File = source.Path(r.File)
		report.Counts[r.Status]++
		switch r.Status {
		case mutate.Survived:
			fmt.Fprintf(&text, "SURVIVED %s\n", r.Mutant)
			if r.Suggestion != "" {
				fmt.Fprintf(&text, "\n%s\n", r.Suggestion)
			} else if r.Note != "" {
				fmt.Fprintln(&text, indent(r.Note))
			}
		case mutate.Undecided:
			fmt.Fprintf(&text, "UNDECIDED %s\n%s\n", r.Mutant, indent(r.Note))
		}
	}
	n := report.Counts
	fmt.Fprintf(&text, "%s: %d killed, %d proven equivalent, %d survived, %d undecided\n",
		count(len(results), "mutant"), n[mutate.Killed], n[mutate.Equivalent], n[mutate.Survived], n[mutate.Undecided])
	var verdict error
	if n[mutate.Survived] > 0 {
		verdict = doesNotHold("no case notices %s", count(n[mutate.Survived], "fault"))
	} else if n[mutate.Undecided] > 0 {
		verdict = undecided("could not decide on %s", count(n[mutate.Undecided], "mutant"))
	}
	return errors.Join(out.Print(report, text.String()), verdict)
}
