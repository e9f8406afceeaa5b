package policycmd

import (
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"example.com/assent/engine/tools/cases"
	"example.com/assent/engine/tools/reference"
)

// orBuiltin returns the DIR of a command that describes the built-in rules unless told otherwise.
func orBuiltin(args []string) Source { return sourceOf(append(args, string(builtin))) }

func schemaCommand() *cobra.Command {
	return WithOutput(&cobra.Command{
		Use:   "schema [DIR]",
		Short: "Print the JSON Schema of case files, for completion in editors (DIR defaults to builtin)",
		Args:  cobra.MaximumNArgs(1),
	}, func(cmd *cobra.Command, out *Output, args []string) error {
		rules, err := orBuiltin(args).Load(cmd.Context())
		if err != nil {
			return err
		}
		schema, err := cases.JSONSchema(rules)
		if err != nil {
			return err
		}
		return out.Print(jsontext.Value(schema), string(schema))
	})
}

func referenceCommand() *cobra.Command {
	return WithOutput(&cobra.Command{
		Use:   "reference [DIR]",
		Short: "List every entity, fact, action and reason (DIR defaults to builtin)",
		Args:  cobra.MaximumNArgs(1),
	}, func(cmd *cobra.Command, out *Output, args []string) error {
		rules, err := orBuiltin(args).Load(cmd.Context())
		if err != nil {
			return err
		}
		r := reference.Of(rules)
		return out.Print(r, r.Markdown())
	})
}
