package engine

import (
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"
)

// reader works out a [keyPlan] from the rules. It keeps one invariant: once it has read an
// expression, the key settles its value and whether it fails, unless the term is itself a fact.
type reader struct {
	rules *Rules
	plan  keyPlan
	seen  map[testID]bool
	// lost is set when a rule reads an entity that may be any of the facts, or none of them.
	lost bool

	variables map[types.String]term
}

// term is what is known of an expression. The zero term is some value that the key settles.
type term struct {
	slot     int                // a fact
	literal  types.Value        // a constant
	absent   bool               // an attribute that this type does not have, so that using it fails
	standing *StandingAttribute // with slot: the context, as that attribute's requests see it
}

// planKey returns what the question reads of the facts, or nil if that cannot be told.
func planKey(rules *Rules, q *question) *keyPlan {
	r := &reader{rules: rules, plan: keyPlan{slots: make([]slot, 1)}, seen: map[testID]bool{}}
	asked := map[types.String]term{
		"principal": r.fact(0, q.principal), "resource": r.fact(0, q.resource), "context": r.fact(0, q.context),
	}
	for _, action := range q.actions {
		wiring := rules.wiring[action]
		r.readActions(asked, action, wiring.Also)
		for _, attribute := range wiring.Standing {
			record := asked["context"]
			for _, name := range attribute.Path {
				record = r.attribute(record, name)
			}
			r.variables = asked
			r.readActions(map[types.String]term{
				"principal": r.read(attribute.Of),
				"resource":  r.read(attribute.At),
				"context":   {slot: asked["context"].slot, standing: &attribute},
			}, rules.schema.Standing...)
		}
	}
	if r.lost {
		return nil
	}
	return &r.plan
}

func (r *reader) readActions(variables map[types.String]term, actions ...types.EntityUID) {
	r.variables = variables
	for _, action := range actions {
		r.variables["action"] = term{literal: action}
		for _, rule := range r.rules.For(action) {
			r.settle(r.read(eval.PolicyToNode((*ast.Policy)(rule.compiled.AST())).AsIsNode()))
		}
	}
}

// fact returns the term of a field of the fact in a slot. From here on its presence is in the key.
func (r *reader) fact(owner int, f *field) term {
	i := slices.Index(r.plan.slots, slot{owner, f})
	if i < 0 {
		i, r.plan.slots = len(r.plan.slots), append(r.plan.slots, slot{owner, f})
	}
	return term{slot: i}
}

// field returns the field of a term that is a fact, and else one of derivedKind.
func (r *reader) field(t term) *field {
	if t.slot == 0 {
		return &field{}
	}
	return r.plan.slots[t.slot].field
}

func (r *reader) attribute(owner term, name types.String) term {
	if owner.standing != nil {
		if value, ok := owner.standing.With.Get(name); ok {
			return term{literal: value}
		}
	}
	if record, ok := owner.literal.(types.Record); ok {
		value, present := record.Get(name)
		return term{literal: value, absent: !present}
	}
	holder := r.field(owner)
	if holder.kind != recordKind && holder.kind != entityKind {
		r.lost = r.lost || !owner.absent
		return term{absent: true}
	}
	switch f := holder.field(name); {
	case f == nil:
		return term{absent: true}
	case f.kind == derivedKind:
		return term{}
	default:
		return r.fact(owner.slot, f)
	}
}

func (r *reader) read(node ast.IsNode) term {
	switch n := node.(type) {
	case ast.NodeTypeVariable:
		return r.variables[n.Name]
	case ast.NodeTypeAccess:
		return r.attribute(r.read(n.Arg), n.Value)
	case ast.NodeTypeHas:
		r.attribute(r.read(n.Arg), n.Value)
	case ast.NodeTypeIs:
		return r.is(r.read(n.Left), n.EntityType)
	case ast.NodeTypeAnd:
		left := r.read(n.Left)
		if left.literal == types.False {
			return left
		}
		r.settle(left, r.read(n.Right))
	case ast.NodeTypeIsIn:
		r.in(r.read(n.Left), r.read(n.Entity))
	case ast.NodeTypeIn:
		r.in(r.read(n.Left), r.read(n.Right))
	case ast.NodeTypeEquals:
		r.compare(equalOp, n.Left, n.Right)
	case ast.NodeTypeNotEquals:
		r.compare(equalOp, n.Left, n.Right)
	case ast.NodeTypeLessThan:
		r.compare(lessOp, n.Left, n.Right)
	case ast.NodeTypeGreaterThanOrEqual:
		r.compare(lessOp, n.Left, n.Right)
	case ast.NodeTypeGreaterThan:
		r.compare(lessOp, n.Right, n.Left)
	case ast.NodeTypeLessThanOrEqual:
		r.compare(lessOp, n.Right, n.Left)
	case ast.NodeTypeContains:
		r.compare(overlapOp, n.Left, n.Right)
	case ast.NodeTypeContainsAny:
		r.compare(overlapOp, n.Left, n.Right)
	case ast.NodeTypeContainsAll:
		r.compare(subsetOp, n.Right, n.Left)
	case ast.NodeTypeIsEmpty:
		r.compare(subsetOp, n.Arg, ast.NodeValue{Value: types.Set{}})
	case ast.NodeTypeLike:
		r.like(r.read(n.Arg), n.Value)
	case ast.NodeTypeHasTag, ast.NodeTypeGetTag:
		r.lost = true
	case ast.NodeValue, ast.NodeTypeSet, ast.NodeTypeExtensionCall, ast.NodeTypeNegate:
		if value := constant(node); value != nil {
			return term{literal: value}
		}
		r.settleOperands(node)
	default:
		r.settleOperands(node)
	}
	return term{}
}

// settleOperands is enough for any operator that looks up no entity.
func (r *reader) settleOperands(node ast.IsNode) {
	top := true
	ast.Inspect(ast.NewNode(node), func(operand ast.IsNode) bool {
		if top {
			top = false
			return true
		}
		r.settle(r.read(operand))
		return false
	})
}

// settle puts the whole value of each term that is a fact into the key.
func (r *reader) settle(terms ...term) {
	for _, t := range terms {
		switch f := r.field(t); f.kind {
		case derivedKind:
		case boolKind:
			r.test(trueOp, t, term{}, func(at, _ address) bool { return f.bool(at) })
		case recordKind:
			for _, inner := range f.fields {
				r.settle(r.attribute(t, inner.name))
			}
		default:
			if !slices.Contains(r.plan.whole, t.slot) {
				r.plan.whole = append(r.plan.whole, t.slot)
			}
		}
	}
}

// is needs nothing in the key: each plan is for one type of principal, and the schema fixes the rest.
func (r *reader) is(t term, entity types.EntityType) term {
	if f := r.field(t); f.kind == entityKind {
		return term{literal: types.Boolean(f.entity == entity)}
	}
	return term{}
}
