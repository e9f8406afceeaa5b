package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// addUsage has the commands below parent say how they are used when an argument or a required flag is
// wrong. Cobra only counts the arguments.
func addUsage(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		addUsage(cmd)
		if validate := cmd.Args; validate != nil && !cmd.HasSubCommands() {
			cmd.Args = func(cmd *cobra.Command, args []string) error {
				err := cmp.Or(validate(cmd, args), cmd.ValidateRequiredFlags())
				if err == nil || strings.Contains(err.Error(), cmd.UseLine()) {
					return err
				}
				return fmt.Errorf("%w\nusage: %s", err, cmd.UseLine())
			}
		}
	}
}

// helpWithoutYes prints the help of a command whose exit status 0 means yes, and returns an error.
func helpWithoutYes(cmd *cobra.Command, yes string) error {
	err := cmd.Help()
	cmd.PrintErrln()
	return errors.Join(err, fmt.Errorf("only the help was shown; the exit status is not 0, because a script would take 0 for %q", yes))
}
