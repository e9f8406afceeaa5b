package engine

import (
	"fmt"

	"github.com/cedar-policy/cedar-go/x/exp/schema/validate"
)

func (l *loader) check(r *Rules) {
	validator := validate.New(r.schema.Schema)
	for _, list := range [][]Rule{r.rules, r.properties} {
		seen := map[string]bool{}
		for _, rule := range list {
			if seen[rule.ID] {
				l.findings = append(l.findings, l.folder.Finding(rule.File, rule.Line, rule.Column, fmt.Sprintf("duplicate ID %q", rule.ID)))
			}
			seen[rule.ID] = true
			if rule.Builtin && r.schema == Builtin().schema {
				continue
			}
			if err := validator.Policy("", rule.Policy); err != nil {
				l.findings = append(l.findings, l.folder.Finding(rule.File, rule.Line, rule.Column, err.Error()))
			}
		}
	}
}
