package policycmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/assent/engine"
)

func checkCommand() *cobra.Command {
	return WithOutput(&cobra.Command{
		Use:   "check [DIR]",
		Short: "Parse and validate the rules and their cases",
		Args:  cobra.MaximumNArgs(1),
	}, check)
}

func check(cmd *cobra.Command, out *Output, args []string) error {
	source := sourceOf(args)
	rules, list, err := source.LoadCases(cmd.Context())
	if err == nil {
		err = source.locate(rules.Unpermitted().Err())
	}
	if err == nil && rules.Schema().Served() {
		err = source.locate(rules.Servable())
	}
	findings, found := errors.AsType[engine.Findings](err)
	if err != nil && !found {
		return err
	}
	report := struct {
		Findings engine.Findings `json:"findings"`
		Rules    int             `json:"rules,omitzero"`
		Cases    int             `json:"cases,omitzero"`
		Digest   string          `json:"digest,omitzero"`
	}{Findings: findings}
	if found {
		return errors.Join(out.Print(report, findings.Error()+"\n"), doesNotHold("%s", count(len(findings), "finding")))
	}
	report.Rules, report.Cases, report.Digest = len(rules.All()), len(list), rules.Digest()
	return out.Print(report, fmt.Sprintf("%s: no findings in %s and %s\n", source, count(report.Rules, "rule"), count(report.Cases, "case")))
}
