package engine

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cedar-policy/cedar-go"
	cedarast "github.com/cedar-policy/cedar-go/ast"
	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
)

// Rule is one Cedar policy of a folder: a rule proper, or a property.
type Rule struct {
	ID      string  // its @id, or else its position
	Reason  string  // its @reason
	Outcome Outcome // of a forbid; [Forbidden] unless it has an @outcome
	Audit   bool    // whether it has @audit
	Builtin bool    // whether File is in [BuiltinFolder]

	File         string
	Line, Column int    // where Text starts
	Text         string // from the first annotation to the semicolon
	// Link is set for a rule that is linked to a template, whose Text it has. It says what is in the
	// slots, as lines of comment.
	Link string

	// Policy must not be modified. For a variant, point it at a changed copy.
	Policy *ast.Policy

	compiled     *cedar.Policy
	compiledFrom *ast.Policy
}

// compile leaves out the action scope, which the index by action has already applied.
func (r *Rule) compile() {
	if r.compiledFrom != r.Policy {
		policy := *r.Policy
		policy.Action = ast.ScopeTypeAll{}
		r.compiled, r.compiledFrom = cedar.NewPolicyFromAST((*cedarast.Policy)(&policy)), r.Policy
	}
}

// canonical returns the rule's text without its layout and comments.
func (r *Rule) canonical() string { return string((*cedarast.Policy)(r.Policy).MarshalCedar()) }

// Rules is a loaded policy folder. It never changes, and is safe for concurrent use. Callers must
// not modify what its methods return.
type Rules struct {
	contents
	byAction  []atomic.Pointer[[]*Rule]  // in the order of the schema's leaves
	toolPlans []atomic.Pointer[ToolPlan] // likewise

	typed         func() *typedRules
	actions       func() *Actions
	boundByGrants func() bool
}

// contents is what a variant shares with the rules that it is derived from.
type contents struct {
	toolSet
	manifest   Manifest
	folder     Folder
	texts      Folder // the same with rules in JSON translated, which is where positions point
	digest     string
	schema     *Schema
	wiring     map[types.EntityUID]Wiring
	rules      []Rule
	properties []Rule
	entities   *Entities
	warnings   Findings
	renamed    map[string]string // the actions that have [siteSuffix], by their name without it
}

// newRules indexes on first use, so that a variant costs only what is asked of it.
func newRules(c contents) *Rules {
	r := &Rules{contents: c, byAction: make([]atomic.Pointer[[]*Rule], len(c.schema.Leaves))}
	r.toolPlans = make([]atomic.Pointer[ToolPlan], len(c.schema.Leaves))
	r.typed = sync.OnceValue(func() *typedRules { return newTypedRules(r) })
	r.actions = sync.OnceValue(func() *Actions { return newActions(r) })
	r.boundByGrants = sync.OnceValue(func() bool { return Comparison{Builtin(), r}.onlyNarrows() })
	return r
}

// All returns the rules in reading order: the built-in ones that are not disabled, then by file name.
func (r *Rules) All() []Rule { return r.rules }

// For returns the rules whose action scope matches a leaf action, in reading order.
func (r *Rules) For(action types.EntityUID) []*Rule {
	leaf, ok := r.schema.leafIndex[action]
	if !ok {
		return nil
	}
	if list := r.byAction[leaf].Load(); list != nil {
		return *list
	}
	var list []*Rule
	for i := range r.rules {
		if r.schema.Covers(r.rules[i].Policy, action) {
			list = append(list, &r.rules[i])
		}
	}
	r.byAction[leaf].Store(&list)
	return list
}

// Properties returns the built-in properties that an overlay does not waive, then the folder's own.
func (r *Rules) Properties() []Rule { return r.properties }

// Schema returns the schema, which for an overlay includes the built-in one.
func (r *Rules) Schema() *Schema { return r.schema }

// Wiring returns how a leaf action is decided.
func (r *Rules) Wiring(action types.EntityUID) Wiring { return r.wiring[action] }

// Actions returns the actions that can be asked about by name.
func (r *Rules) Actions() *Actions { return r.actions() }

// Entities returns what the rules know of the entities of the site's own types.
func (r *Rules) Entities() *Entities { return r.entities }

// Manifest returns what policy.yaml says.
func (r *Rules) Manifest() Manifest { return r.manifest }

// Warnings returns, as [Findings], what loads but does not do what its author will think. The tools
// refuse such a folder. [Load] does not, so that one that was applied before stays in force.
func (r *Rules) Warnings() error { return slices.Clone(r.warnings).Err() }

// Folder returns the files that the rules were loaded from, without the built-in ones that they extend.
func (r *Rules) Folder() Folder { return r.folder }

// Digest returns a SHA-256, in hex, of all that was loaded apart from the cases. A variant has none.
func (r *Rules) Digest() string { return r.digest }

// WithRules returns a variant with other rules. They are not validated, and only those with a new
// Policy are compiled.
func (r *Rules) WithRules(rules []Rule) *Rules {
	c := r.contents
	c.digest, c.rules = "", slices.Clone(rules)
	for i := range c.rules {
		c.rules[i].compile()
	}
	return newRules(c)
}

// WithGroups returns a variant in which an action is directly in these groups and no others. They
// must not be in the action.
func (r *Rules) WithGroups(action types.EntityUID, groups []types.EntityUID) *Rules {
	c := r.contents
	c.digest, c.schema = "", r.schema.withGroups(action, groups)
	return newRules(c)
}
