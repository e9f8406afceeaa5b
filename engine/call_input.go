package engine

import (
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

// InputChecks takes a pinned tool or [AnyTool].
func (r *Rules) InputChecks(action types.EntityUID) InputChecks {
	plan := r.toolPlan(action)
	checks := InputChecks{Sums: map[string][]string{}, Patterned: plan.matched}
	for _, total := range plan.totals {
		if total.sum != nil {
			checks.Sums[total.Name] = total.sum
		}
	}
	if tool := r.Tool(string(action.ID)); tool != nil {
		checks.Bounds = tool.schema.Bounds(nil)
	}
	return checks
}

// ShellPath returns the path of the argument that is a shell command, or nil.
func (t *Tool) ShellPath() []string {
	if t.Shell == "" {
		return nil
	}
	return t.pathTo(t.Shell)
}
