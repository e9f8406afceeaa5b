// Package policycmd is `assent policy`: the tools with which authors and reviewers work on a policy
// folder.
package policycmd

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"example.com/assent/engine"
)

// New returns the command. Its errors are not yet printed, and [ExitStatus] tells them apart.
func New(live Live) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Write, test and review rules",
		Long: `Write, test and review the rules in a policy folder.

DIR is "policies" unless given. It may also be "builtin", or a folder of a git revision as REV:PATH.
The exit status is 0 if all holds, 1 if not, 2 for bad input, and 3 if that could not be decided.`,
		// Without these, a mistyped command would print the help and pass.
		Args:          cobra.NoArgs,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	cmd.AddCommand(initCommand(), exportCommand(), checkCommand(), testCommand(), explainCommand(), mutateCommand())
	cmd.AddCommand(diffCommand(live), proveCommand())
	cmd.AddCommand(schemaCommand(), referenceCommand())
	return cmd
}

// ExitStatus returns the status for an error of the command: 0 for nil, 1 if what was asked does not
// hold, 3 if it could not be decided, and otherwise 2, for bad input.
func ExitStatus(err error) int {
	if v, ok := errors.AsType[verdictError](err); ok {
		return v.status
	}
	if err != nil {
		return 2
	}
	return 0
}

// verdictError is the last word of a command that did its work.
type verdictError struct {
	error
	status int
}

func (e verdictError) Unwrap() error { return e.error }

// doesNotHold returns an error with the exit status 1.
func doesNotHold(format string, args ...any) error {
	return verdictError{fmt.Errorf(format, args...), 1}
}

// undecided returns an error with the exit status 3.
func undecided(format string, args ...any) error {
	return verdictError{fmt.Errorf(format, args...), 3}
}

// Output is where a command prints its report, and in which format.
type Output struct {
	io.Writer
	Format string // "text", "json", or one that the command adds

	printed bool
}

// Print writes value if the format is JSON, and otherwise the text.
func (o *Output) Print(value any, text string) error {
	o.printed = true
	if o.Format == "json" {
		data, err := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return err
		}
		text = string(data) + "\n"
	}
	_, err := io.WriteString(o, text)
	return err
}

// printError gives a reader of JSON a document even if the input was too bad for a report.
func (o *Output) printError(err error) {
	if o.Format == "json" && !o.printed && ExitStatus(err) == 2 {
		findings, _ := errors.AsType[engine.Findings](err)
		_ = o.Print(struct { // The caller reports err, which matters more than a failed write.
			Error    string          `json:"error"`
			Findings engine.Findings `json:"findings"`
		}{err.Error(), findings}, "")
	}
}

// WithOutput gives a command its --format flag and has it call run. It returns cmd.
func WithOutput(cmd *cobra.Command, run func(cmd *cobra.Command, out *Output, args []string) error, moreFormats ...string) *cobra.Command {
	formats := append([]string{"text", "json"}, moreFormats...)
	format := cmd.Flags().String("format", "text", "one of "+strings.Join(formats, ", "))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !slices.Contains(formats, *format) {
			return fmt.Errorf("--format must be one of %s, not %q", strings.Join(formats, ", "), *format)
		}
		out := &Output{Writer: cmd.OutOrStdout(), Format: *format}
		err := run(cmd, out, args)
		out.printError(err)
		return err
	}
	return cmd
}

// count returns "1 case" or "2 cases".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func indent(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			b.WriteString("    ")
		}
		b.WriteString(line)
	}
	return b.String()
}
