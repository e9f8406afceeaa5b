package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"

	"example.com/assent/engine/internal/expr"
)

// checkTools finds what is wrong with a rule only because it is about tools.
func (c *ruleCheck) checkTools(isRule bool) {
	if isRule && c.rule.Outcome == ApprovalRequired {
		if i := slices.IndexFunc(c.schema.Leaves, func(action types.EntityUID) bool {
			return !c.schema.IsTool(action) && c.schema.Covers(c.rule.Policy, action)
		}); i >= 0 {
			c.report(locate(c.rule.Text, string(ApprovalRequired)), fmt.Sprintf(
				`only a tool call can wait for approval, and this rule also covers %s; give it a scope such as action in Action::"tools"`, c.schema.Leaves[i]))
		}
	}
	if outcome, _ := c.rule.annotation("outcome"); Outcome(outcome) == ApprovalRequired && c.rule.Policy.Effect == ast.EffectPermit {
		c.report(locate(c.rule.Text, outcome), "this permit would allow the call at once; to make it wait, write a forbid")
	}
	for path := range expr.ContextPaths(expr.Condition(c.rule.Policy)) {
		if inner, ok := below(path, inputAttribute); ok {
			c.checkArgument(inner)
		}
	}
}

// checkArgument reports an argument that one of the rule's tools has, but not with a Cedar type. A
// forbid that tests for it with `has` would be valid, and would never match that tool.
func (c *ruleCheck) checkArgument(path []string) {
	for _, tool := range c.tools {
		if !c.schema.Covers(c.rule.Policy, tool.Action) {
			continue
		}
		for end := 1; end <= len(path); end++ {
			if member := tool.schema.Member(path[:end]); member != nil && member.Untyped() != "" {
				name := strings.Join(path[:end], ".")
				c.reportOnce("argument "+name, c.find(append([]string{"input"}, path[:end]...)...),
					fmt.Sprintf("rules cannot read the argument %q of %s: it %s", name, tool.Name, member.Untyped()))
				c.reported["attribute "+path[end-1]], c.reported["untyped "+path[end-1]] = true, true
				return
			}
		}
	}
}
