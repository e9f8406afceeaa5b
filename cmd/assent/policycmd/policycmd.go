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

	"example.com/assent/cmd/assent/clientcmd"
	"example.com/assent/engine"
)

// New returns the command. Its errors are not yet printed, and [ExitStatus] tells them apart.
func New(live Live) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Write, test and review rules",
		Long: `Write, test and review the rules in a policy folder.

DIR is "policies" unless given. It may also be "builtin", or a folder of a git revision as REV:PATH.
The exit status is 0 if all checks pass, 1 if any fails, 2 for bad input, and 3 if the result is undecided.`,
		// Without these, a mistyped command would print the help and pass.
		Args:          cobra.NoArgs,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	// Otherwise the error for a mistyped command would blame its --format.
	cmd.Flags().String("format", "text", "format of errors: text or json")
	cmd.AddCommand(initCommand(), exportCommand(), checkCommand(), testCommand(), explainCommand(), mutateCommand())
	cmd.AddCommand(diffCommand(live), proveCommand())
	cmd.AddCommand(schemaCommand(), referenceCommand(), clientcmd.Group("tools", "Pin tool definitions, so that rules can refer to them", pullCommand(), addCommand()))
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

// verdictError says that a command ran to its end, and its answer is not yes.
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
	if o.Format == "json" {
		data, err := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return err
		}
		text = string(data) + "\n"
	}
	o.printed = true
	_, err := io.WriteString(o, text)
	return err
}

// errorReport is the JSON of a command that has no other report to give.
type errorReport struct {
	Error    string          `json:"error"`
	Findings engine.Findings `json:"findings"`
}

// printError gives a reader of JSON a document even if the command ended without a report.
func (o *Output) printError(err error) {
	if err != nil && o.Format == "json" && !o.printed {
		findings, _ := errors.AsType[engine.Findings](err)
		_ = o.Print(errorReport{err.Error(), findings}, "") // The caller reports err, which matters more than a failed write.
	}
}

// runError comes from a command that got to run, and so has printed what its format asks for.
type runError struct{ error }

func (e runError) Unwrap() error { return e.error }

// PrintUsageError writes the JSON document for an error that kept a command from running, if args ask
// for JSON. It reads them itself, since cobra stops at the first bad flag.
func PrintUsageError(w io.Writer, args []string, err error) {
	if _, ran := errors.AsType[runError](err); ran {
		return
	}
	out := Output{Writer: w}
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if format, ok := strings.CutPrefix(args[i], "--format="); ok {
			out.Format = format
		} else if args[i] == "--format" && i+1 < len(args) {
			out.Format = args[i+1]
		}
	}
	out.printError(err)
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
		if err := run(cmd, out, args); err != nil {
			out.printError(err)
			return runError{err}
		}
		return nil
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
