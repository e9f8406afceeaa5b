package policycmd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/assent/engine/tools/cases"
	"example.com/assent/engine/tools/coverage"
)

const (
	// maxExplained limits the explanations, since one broken rule can fail hundreds of cases.
	maxExplained  = 5
	watchInterval = 300 * time.Millisecond
)

type testOptions struct {
	run, lcov, junit string
	cover, watch     bool
}

func testCommand() *cobra.Command {
	var o testOptions
	cmd := &cobra.Command{Use: "test [DIR]", Short: "Run the cases", Args: cobra.MaximumNArgs(1)}
	cmd.Flags().StringVar(&o.run, "run", "", "run only the cases whose name or file matches the regular expression `PATTERN`")
	cmd.Flags().BoolVar(&o.cover, "cover", false, "list the conditions that were not seen both true and false")
	cmd.Flags().StringVar(&o.lcov, "lcov", "", "write the coverage to an LCOV `FILE`")
	cmd.Flags().StringVar(&o.junit, "junit", "", "write the results to a JUnit XML `FILE`")
	cmd.Flags().BoolVar(&o.watch, "watch", false, "run again whenever a file changes")
	return WithOutput(cmd, func(cmd *cobra.Command, out *Output, args []string) error {
		pattern, err := regexp.Compile(o.run)
		if err != nil {
			return fmt.Errorf("--run: %w", err)
		}
		source := sourceOf(args)
		once := func() error { return o.test(cmd.Context(), out, source, pattern) }
		if !o.watch {
			return once()
		}
		return watch(cmd.Context(), source, func() {
			out.printed = false
			if err := once(); err != nil {
				out.printError(err)
				cmd.PrintErrln(err)
			}
			cmd.PrintErrf("Watching %s for changes.\n\n", source)
		})
	})
}

func (o testOptions) test(ctx context.Context, out *Output, source Source, pattern *regexp.Regexp) error {
	rules, all, err := source.LoadCases(ctx)
	if err != nil {
		return err
	}
	list := slices.DeleteFunc(slices.Clone(all), func(c cases.Case) bool { return !pattern.MatchString(c.Name) && !pattern.MatchString(c.File) })
	results := cases.Run(rules, list)
	failures := results.Failures()
	report := struct {
		Passed   int              `json:"passed"`
		Failures cases.Results    `json:"failures"`
		Coverage *coverage.Report `json:"coverage,omitzero"`
	}{Passed: len(results) - len(failures), Failures: failures}

	var text strings.Builder
	for i, failure := range failures {
		fmt.Fprintf(&text, "FAIL %s\n\n", failure.Summary())
		if i < maxExplained {
			fmt.Fprintf(&text, "%s\n", indent(failure.Explanation.String()))
		}
	}
	if o.cover || o.lcov != "" {
		report.Coverage = new(coverage.Measure(rules, list))
		if gaps := report.Coverage.Gaps(); gaps != nil && o.cover {
			fmt.Fprintln(&text, source.locate(gaps))
		}
		fmt.Fprintln(&text, report.Coverage)
	}
	var verdict error
	switch {
	case len(all) == 0:
		verdict = doesNotHold("%s: %w", source, cases.ErrNoCases)
	case len(list) == 0:
		verdict = doesNotHold("no case matches --run %q", o.run)
	case len(failures) > 0:
		verdict = doesNotHold("%d of %s failed", len(failures), count(len(list), "case"))
	default:
		fmt.Fprintf(&text, "%s passed\n", count(len(list), "case"))
	}
	if err := errors.Join(
		writeReport(o.junit, results.WriteJUnit),
		writeReport(o.lcov, func(w io.Writer) error { return report.Coverage.WriteLCOV(w, source.Path("")) }),
	); err != nil {
		return err
	}
	return errors.Join(out.Print(report, text.String()), verdict)
}

func writeReport(file string, write func(io.Writer) error) error {
	if file == "" {
		return nil
	}
	var data bytes.Buffer
	if err := write(&data); err != nil {
		return err
	}
	return os.WriteFile(file, data.Bytes(), 0o666)
}

// watch calls run now and after each change, until ctx ends. It compares contents, so it does not
// matter how an editor saves.
func watch(ctx context.Context, source Source, run func()) error {
	if info, err := os.Stat(string(source)); source == builtin || err != nil || !info.IsDir() {
		return fmt.Errorf("--watch needs a directory, and %s is none", source)
	}
	last, lastErr := source.read(ctx)
	run()
	for tick := time.Tick(watchInterval); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
		}
		if folder, err := source.read(ctx); !maps.Equal(folder, last) || fmt.Sprint(err) != fmt.Sprint(lastErr) {
			last, lastErr = folder, err
			run()
		}
	}
}
