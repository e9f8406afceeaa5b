package engine

import (
	"maps"

	"github.com/cedar-policy/cedar-go/types"

	"example.com/assent/engine/internal/arguments"
)

// InputChecks are the checks that the input of a call passes before any rule is asked, as far as a
// proof needs to know them. Arguments are named by their paths.
type InputChecks struct {
	// Bounds are those that the tool's schema sets on numbers.
	Bounds []Bound
	// Sums has, by the name of the total, each argument that is summed, and so required.
	Sums map[string][]string
	// Patterned are the arguments that a rule matches with like, and that may have no ".." segment.
	Patterned [][]string
}

// Bound is the least and the greatest value of an argument.
type Bound = arguments.Bound

// InputChecks returns the checks of the tool's calls.
func (p *ToolPlan) InputChecks() InputChecks {
	checks := InputChecks{Sums: map[string][]string{}, Patterned: p.matched}
	for _, total := range p.totals {
		if total.sum != nil {
			checks.Sums[total.Name] = total.sum
		}
	}
	if p.tool != nil {
		checks.Bounds = p.tool.schema.Bounds(nil)
	}
	return checks
}

// FirstCall returns what a server would make of an input if no call had come before it: the totals
// and shell of the context, and the reason if it would ask no rule. It is for cases.
func (p *ToolPlan) FirstCall(input types.Record) (context types.Record, invalid string) {
	c := &ToolCall{plan: p, input: input}
	if found := c.derive(); found != nil {
		invalid = found.Reason
	}
	totals, attributes := types.RecordMap{}, types.RecordMap{}
	for _, total := range p.declared {
		totals[types.String(total.Name)] = total.value(0, 0)
	}
	c.addTo(attributes, make([]Amount, len(c.Totals)), nil)
	maps.Insert(totals, attributes[totalsAttribute].(types.Record).All())
	attributes[totalsAttribute] = types.NewRecord(totals)
	return types.NewRecord(attributes), invalid
}

// ShellPath returns the path of the argument that is a shell command, or nil.
func (t *Tool) ShellPath() []string {
	if t.Shell == "" {
		return nil
	}
	return t.pathTo(t.Shell)
}
