package policycmd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"example.com/assent/engine/tools/mutate"
)

func mutateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mutate [DIR]",
		Short: "Break the rules in many small ways, and list the faults that no case notices",
		Args:  cobra.MaximumNArgs(1),
	}
	prover := mutantProver(cmd)
	return WithOutput(cmd, func(cmd *cobra.Command, out *Output, args []string) error {
		source := sourceOf(args)
		rules, list, err := source.LoadCases(cmd.Context())
		if err != nil {
			return err
		}
		options := mutate.Options{Prove: prover(rules), Progress: progress(cmd.ErrOrStderr())}
		results, err := mutate.Run(cmd.Context(), rules, list, options)
		if cmd.Context().Err() != nil {
			return undecided("%w", cmd.Context().Err())
		}
		if err != nil {
			return errors.Join(out.Print(errorReport{Error: err.Error()}, err.Error()+"\n"), doesNotHold("mutate needs cases that pass"))
		}
		return printMutants(out, source, results)
	})
}

// progress returns nil unless w is a terminal.
func progress(w io.Writer) func(done, total int) {
	if f, ok := w.(*os.File); !ok || !isatty.IsTerminal(f.Fd()) {
		return nil
	}
	return func(done, total int) {
		fmt.Fprint(w, "\r\x1b[K")
		if done < total {
			fmt.Fprintf(w, "%d of %d mutants", done, total)
		}
	}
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
