package directory

import (
	"reflect"
	"slices"
	"sync"

	"github.com/cedar-policy/cedar-go/x/exp/ast"

	"example.com/assent/engine"
	"example.com/assent/schemas"
)

// revealing returns the channels through which the caller might see the space or the agent that q is about.
func (v View) revealing(q Question) []schemas.ID {
	switch {
	case v.Space(q.Place) != nil:
		return v.ChannelsIn(q.Place, q.Caller.ID)
	case q.Place != Instance || q.Grant != nil || !v.Is(q.About, schemas.PrincipalAgent):
		return nil
	case !readsThroughAsBuiltin(v.Rules):
		return slices.DeleteFunc(v.Below(Instance), func(id schemas.ID) bool { return v.Channel(id) == nil })
	}
	// The built-in rules reveal an agent only through a channel that it operates, and that the caller reads.
	reach := v.Reach(q.Caller.ID)
	return slices.DeleteFunc(v.OperatedBy(q.About), func(id schemas.ID) bool { return v.Channel(id) == nil || !reach.covers(v.Channel(id)) })
}

// throughAsBuiltin caches [readsThroughAsBuiltin] by the digest of the rules.
var throughAsBuiltin sync.Map

// readsThroughAsBuiltin reports whether the rules that read context.through are just the built-in ones.
func readsThroughAsBuiltin(rules *engine.Rules) bool {
	same, known := throughAsBuiltin.Load(rules.Digest())
	if !known {
		same = reflect.DeepEqual(readingThrough(rules), readingThrough(engine.Builtin()))
		throughAsBuiltin.Store(rules.Digest(), same)
	}
	return same.(bool)
}

// readingThrough returns the policies that test for context.through, as each must before it reads that.
func readingThrough(rules *engine.Rules) map[string]ast.Policy {
	policies := map[string]ast.Policy{}
	for _, rule := range rules.All() {
		for _, clause := range rule.Policy.Conditions {
			ast.Inspect(ast.NewNode(clause.Body), func(node ast.IsNode) bool {
				if has, ok := node.(ast.NodeTypeHas); ok && has.Value == "through" {
					policy := *rule.Policy
					policy.Position, policy.Annotations = ast.Position{}, nil
					policies[rule.ID] = policy
				}
				return true
			})
		}
	}
	return policies
}
