package engine

import (
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
)

// checkType is the type of the actions that the server asks for itself, and not for a caller.
const checkType types.EntityType = "Check::Action"

// The checks, which the built-in schema documents.
const (
	CheckCredential = "Check::credential"
	CheckEnrollment = "Check::enrollment"
	CheckOwnership  = "Check::ownership"
	CheckAccess     = "Check::access"
	CheckRun        = "Check::run"
	CheckCardAuthor = "Check::card_author"
	CheckCard       = "Check::card"
	CheckAddressed  = "Check::addressed"
	CheckFailure    = "Check::failure"
	CheckReachable  = "Check::reachable"
	CheckToolClass  = "Check::tool_class"
	CheckRecovery   = "Check::recovery"
)

var ownOutcomes = map[string]Outcome{
	CheckCredential: Unauthenticated, CheckEnrollment: Unauthenticated, CheckOwnership: Conflict, CheckAccess: Conflict, CheckRun: Conflict,
}

// meantForCheck reports whether a forbid without an action scope names a check, or has the outcome
// that is this check's own. Other such rules say what someone may not do. If they reached the checks,
// a rule that shuts out people with some label would refuse the change that gives someone that label.
func meantForCheck(policy *ast.Policy, check types.EntityUID) bool {
	own, has := ownOutcomes[ActionName(check)]
	return has && slices.Contains(policy.Annotations, ast.AnnotationType{Key: "outcome", Value: types.String(own)}) ||
		slices.ContainsFunc(namedIn(policy), func(uid types.EntityUID) bool { return uid.Type == checkType })
}

// OrBuiltin returns the built-in rules for a check that r lacks, and otherwise r. So a copy of the
// built-in folder that was made before a check existed does not go without it.
func (r *Rules) OrBuiltin(action string) *Rules {
	if strings.HasPrefix(action, "Check::") && r.typed().actions[action] == nil {
		return Builtin()
	}
	return r
}

// SiteDecides reports whether any rule that is not built in applies to the named action.
func (r *Rules) SiteDecides(name string) bool {
	a := r.typed().actions[name]
	return a != nil && slices.ContainsFunc(r.For(a.uid), func(rule *Rule) bool { return !rule.Builtin })
}
