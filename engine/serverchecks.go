package engine

import (
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
)

// checkType is the type of the actions that the server asks of its own accord.
const checkType types.EntityType = "Check::Action"

// meantForCheck reports whether a forbid without an action scope names a check, or has the outcome
// that is this check's own. Other such rules say what someone may not do. If they reached the checks,
// a rule that shuts out people with some label would refuse the change that gives someone that label.
func meantForCheck(policy *ast.Policy, check types.EntityUID) bool {
	own := Conflict
	if name := ActionName(check); name == CheckCredential || name == CheckEnrollment {
		own = Unauthenticated
	}
	return slices.Contains(policy.Annotations, ast.AnnotationType{Key: "outcome", Value: types.String(own)}) ||
		slices.ContainsFunc(namedIn(policy), func(uid types.EntityUID) bool { return uid.Type == checkType })
}

// SiteDecides reports whether any rule that is not built in applies to the named action.
func (r *Rules) SiteDecides(name string) bool {
	a := r.typed().actions[name]
	return a != nil && slices.ContainsFunc(r.For(a.uid), func(rule *Rule) bool { return !rule.Builtin })
}
