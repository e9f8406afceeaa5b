package policycmd

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
	"example.com/assent/engine/tools/explain"
)

// maxCandidates limits the names offered when --case fits several.
const maxCandidates = 20

func explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [DIR] --case NAME | --record FILE",
		Short: "Explain the decision for a case or a recorded request",
		Args:  cobra.MaximumNArgs(1),
	}
	name := cmd.Flags().String("case", "", "the `NAME` of a case, or a unique part of the name")
	file := cmd.Flags().String("record", "", "a `FILE` with lines of the decision log, or - for standard input")
	line := cmd.Flags().Int("line", 0, "the line number in that file, if it has several lines")
	cmd.MarkFlagsOneRequired("case", "record")
	cmd.MarkFlagsMutuallyExclusive("case", "record")
	cmd.MarkFlagsMutuallyExclusive("case", "line")
	return WithOutput(cmd, func(cmd *cobra.Command, out *Output, args []string) error {
		if *file != "" {
			return explainRecord(cmd, out, sourceOf(args), *file, *line)
		}
		rules, list, err := sourceOf(args).LoadCases(cmd.Context())
		if err != nil {
			return err
		}
		c, err := findCase(list, *name)
		if err != nil {
			return err
		}
		x := explain.Request(rules, c.Request)
		return out.Print(x, fmt.Sprintf("%s:%d: %s\nExpected: %s\n\n%s", c.File, c.Line, c.Name, c.Want, x))
	})
}

func findCase(list []cases.Case, name string) (cases.Case, error) {
	var found cases.Case
	var all, candidates []string
	for _, c := range list {
		if c.Name == name {
			return c, nil
		}
		if all = append(all, c.Name); strings.Contains(c.Name, name) {
			found, candidates = c, append(candidates, c.Name)
		}
	}
	switch len(candidates) {
	case 0:
		return found, fmt.Errorf("no case is named %q%s", name, engine.Hint(name, slices.Values(all)))
	case 1:
		return found, nil
	}
	shown := strings.Join(candidates[:min(len(candidates), maxCandidates)], "\n")
	return found, fmt.Errorf("%d cases have %q in their name; choose one, such as:\n%s", len(candidates), name, indent(shown))
}

func explainRecord(cmd *cobra.Command, out *Output, source Source, file string, line int) error {
	rules, err := source.Load(cmd.Context())
	if err != nil {
		return err
	}
	record, err := readLog(cmd, file, func(log io.Reader) (engine.Record, error) { return readRecord(log, line) })
	if err != nil {
		return err
	}
	by := "these rules"
	if record.Digest != rules.Digest() {
		by = "other rules than these"
	}
	x := explain.Request(rules, record.Request)
	if rules.Schema().IsTool(record.Request.Action) && x.Decision.Err != nil {
		return fmt.Errorf("recorded: %s, naming the rules %q; the log holds no arguments, which these rules read, so write the call as a case to explain it",
			explain.Answer(record.Decision), record.Decision.PolicyIDs)
	}
	return out.Print(struct {
		explain.Explanation
		Recorded       engine.Decision `json:"recorded"`
		RecordedDigest string          `json:"recorded_digest"`
	}{x, record.Decision, record.Digest}, fmt.Sprintf("Recorded: %s, by %s\n\n%s", explain.Answer(record.Decision), by, x))
}

// readRecord returns the record on a line, or with line 0 the only one.
func readRecord(in io.Reader, line int) (engine.Record, error) {
	for log := engine.NewDecisionLog(in); ; {
		if !log.Next() || line > 0 && log.Line() > line {
			return engine.Record{}, cmp.Or(log.Err(), fmt.Errorf("no record on line %d", max(line, 1)))
		}
		if log.Line() < line {
			continue
		}
		record, err := log.Record()
		if err == nil && line == 0 && log.Next() {
			err = fmt.Errorf("there is another record on line %d; choose one with --line", log.Line())
		}
		return record, cmp.Or(err, log.Err())
	}
}
