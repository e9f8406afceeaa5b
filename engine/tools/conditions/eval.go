package conditions

import (
	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"

	"example.com/assent/engine"
)

// Value is what an expression came to.
type Value string

// The values of [Value].
const (
	True    Value = "true"
	False   Value = "false"
	Failed  Value = "error"
	Skipped Value = "skipped" // not evaluated, since the answer was already known
)

func valueOf(b bool) Value {
	if b {
		return True
	}
	return False
}

// Env returns what the rules saw in one step of a trace.
func Env(trace engine.Trace, step engine.Step) eval.Env {
	r := step.Request
	return eval.Env{Entities: trace.Entities, Principal: r.Principal, Action: r.Action, Resource: r.Resource, Context: r.Context}
}

// Test evaluates a boolean node.
func Test(node ast.IsNode, env eval.Env) Value {
	value, err := eval.Eval(node, env)
	if b, ok := value.(types.Boolean); ok && err == nil {
		return valueOf(bool(b))
	}
	return Failed
}

// InScope reports whether the principal and the resource are ones that a policy speaks of. Its action
// is left to [engine.Step.Rules].
func InScope(policy *ast.Policy, env eval.Env) bool {
	scope := *policy
	scope.Action, scope.Conditions = ast.ScopeTypeAll{}, nil
	return Test(eval.PolicyToNode(&scope).AsIsNode(), env) == True
}

// Match evaluates clauses as Cedar does, no further than needed, and tells see the value of each
// condition on the way. It returns whether all clauses are met, and the conditions that decided it.
func Match(clauses []Clause, env eval.Env, see func(*Expr, Value)) (Value, []*Expr) {
	var all []*Expr
	for _, clause := range clauses {
		switch value, decisive := clause.Body.eval(env, see); value {
		case valueOf(clause.When):
			all = append(all, decisive...)
		case Failed:
			return Failed, decisive
		default:
			return False, decisive
		}
	}
	return True, all
}

func (e *Expr) eval(env eval.Env, see func(*Expr, Value)) (Value, []*Expr) {
	if len(e.Parts) == 0 {
		value := Test(e.Node, env)
		see(e, value)
		return value, []*Expr{e}
	}
	value, all := e.Parts[0].eval(env, see)
	if value == Failed {
		return value, all
	}
	neutral := True
	switch e.Node.(type) {
	case ast.NodeTypeNot:
		return valueOf(value == False), all
	case ast.NodeTypeIfThenElse:
		branch := e.Parts[1]
		if value == False {
			branch = e.Parts[2]
		}
		value, decisive := branch.eval(env, see)
		return value, append(all, decisive...)
	case ast.NodeTypeOr:
		neutral = False
	}
	for _, part := range e.Parts[1:] {
		if value != neutral {
			break
		}
		var decisive []*Expr
		if value, decisive = part.eval(env, see); value != neutral {
			all = nil
		}
		all = append(all, decisive...)
	}
	return value, all
}
