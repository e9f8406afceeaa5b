package cache

import (
	"maps"
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/engine/internal/expr"
)

// Planner works out a key from the rules. Its invariant: once it has read an expression, the key
// determines the expression's value and whether it fails, unless the expression is itself a fact.
type Planner struct {
	actions map[types.EntityUID]resolved.Action
	plan    keyPlan
	seen    map[testID]bool
	// uncacheable is set when a rule reads an entity that may be any of the facts, or none of them.
	uncacheable bool

	request   map[types.String]term // the variables of the query's own request
	variables map[types.String]term // those of the rule being read
}

// term is what is known of an expression. The zero term is some value that the key determines.
type term struct {
	slot    int          // a fact
	literal types.Value  // a constant
	absent  bool         // an attribute that this type does not have, so that using it fails
	plain   bool         // a derived or external value, or a part of one, which is no entity
	with    types.Record // with slot: attributes that replace those of the context
}

// planKey returns what a query reads of the facts, or nil if that cannot be told.
func planKey(actions map[types.EntityUID]resolved.Action, principal, resource, context *field, read func(*Planner)) *keyPlan {
	p := &Planner{actions: actions, plan: keyPlan{slots: make([]slot, 1)}, seen: map[testID]bool{}}
	p.request = map[types.String]term{"principal": p.fact(0, principal), "resource": p.fact(0, resource), "context": p.fact(0, context)}
	if read(p); p.uncacheable {
		return nil
	}
	return &p.plan
}

// Request makes the rules that follow be about the query's own request.
func (p *Planner) Request() { p.variables = maps.Clone(p.request) }

// Derive makes the rules that follow be about the request behind a derived attribute: its principal
// and resource are expressions over the query's request, and with is laid over its context.
func (p *Planner) Derive(path []types.String, principal, resource ast.IsNode, with types.Record) {
	p.Request()
	record := p.request["context"]
	for _, name := range path {
		record = p.attribute(record, name)
	}
	p.variables = map[types.String]term{
		"principal": p.read(principal), "resource": p.read(resource), "context": {slot: p.request["context"].slot, with: with},
	}
}

// Read adds to the key what a rule reads when it is asked about an action.
func (p *Planner) Read(action types.EntityUID, rule *ast.Policy) {
	p.variables["action"] = term{literal: action}
	p.include(p.read(expr.Condition(rule)))
}

// fact returns the term of a field of the fact in a slot. From here on its presence is in the key.
func (p *Planner) fact(owner int, f *field) term {
	i := slices.Index(p.plan.slots, slot{owner, f})
	if i < 0 {
		i, p.plan.slots = len(p.plan.slots), append(p.plan.slots, slot{owner, f})
	}
	return term{slot: i}
}

// field returns the field of a term that is a fact, and else one of derivedKind.
func (p *Planner) field(t term) *field {
	if t.slot == 0 {
		return &field{}
	}
	return p.plan.slots[t.slot].field
}

func (p *Planner) attribute(owner term, name types.String) term {
	if value, ok := owner.with.Get(name); ok {
		return term{literal: value}
	}
	if record, ok := owner.literal.(types.Record); ok {
		value, present := record.Get(name)
		return term{literal: value, absent: !present}
	}
	if owner.plain {
		return owner
	}
	holder := p.field(owner)
	if holder.kind != recordKind && holder.kind != entityKind {
		p.uncacheable = p.uncacheable || !owner.absent
		return term{absent: true}
	}
	switch f := holder.field(name); {
	case f == nil:
		return term{absent: true}
	case f.kind == derivedKind:
		return term{plain: true}
	default:
		return p.fact(owner.slot, f)
	}
}

func (p *Planner) read(node ast.IsNode) term {
	operands := expr.Operands(node)
	switch n := node.(type) {
	case ast.NodeTypeVariable:
		return p.variables[n.Name]
	case ast.NodeTypeAccess:
		return p.attribute(p.read(n.Arg), n.Value)
	case ast.NodeTypeHas:
		p.attribute(p.read(n.Arg), n.Value)
	case ast.NodeTypeIs:
		return p.is(p.read(n.Left), n.EntityType)
	case ast.NodeTypeAnd:
		left := p.read(n.Left)
		if left.literal == types.False {
			return left
		}
		p.include(left, p.read(n.Right))
	case ast.NodeTypeIsIn:
		p.in(p.read(n.Left), p.read(n.Entity))
	case ast.NodeTypeIn:
		p.in(p.read(n.Left), p.read(n.Right))
	case ast.NodeTypeEquals, ast.NodeTypeNotEquals:
		p.compare(equalOp, operands[0], operands[1])
	case ast.NodeTypeLessThan, ast.NodeTypeGreaterThanOrEqual:
		p.compare(lessOp, operands[0], operands[1])
	case ast.NodeTypeGreaterThan, ast.NodeTypeLessThanOrEqual:
		p.compare(lessOp, operands[1], operands[0])
	case ast.NodeTypeContains, ast.NodeTypeContainsAny:
		p.compare(overlapOp, operands[0], operands[1])
	case ast.NodeTypeContainsAll:
		p.compare(subsetOp, n.Right, n.Left)
	case ast.NodeTypeIsEmpty:
		p.compare(subsetOp, n.Arg, ast.NodeValue{Value: types.Set{}})
	case ast.NodeTypeLike:
		p.like(p.read(n.Arg), n.Value)
	case ast.NodeTypeHasTag, ast.NodeTypeGetTag:
		p.uncacheable = true
	case ast.NodeValue, ast.NodeTypeSet, ast.NodeTypeExtensionCall, ast.NodeTypeNegate:
		if value := expr.Constant(node); value != nil {
			return term{literal: value}
		}
		p.includeOperands(operands)
	default:
		p.includeOperands(operands)
	}
	return term{}
}

// includeOperands is enough for any operator that looks up no entity.
func (p *Planner) includeOperands(operands []ast.IsNode) {
	for _, operand := range operands {
		p.include(p.read(operand))
	}
}

// include puts the whole value of each term that is a fact into the key.
func (p *Planner) include(terms ...term) {
	for _, t := range terms {
		switch f := p.field(t); f.kind {
		case derivedKind:
		case boolKind:
			p.test(trueOp, t, term{}, func(at, _ address) bool { return f.bool(at) })
		case recordKind:
			for _, inner := range f.fields {
				p.include(p.attribute(t, inner.name))
			}
		default:
			if !slices.Contains(p.plan.whole, t.slot) {
				p.plan.whole = append(p.plan.whole, t.slot)
			}
		}
	}
}

// is needs nothing in the key: each plan is for one type of principal, and the schema fixes the rest.
func (p *Planner) is(t term, entity types.EntityType) term {
	if f := p.field(t); f.kind == entityKind {
		return term{literal: types.Boolean(f.entity == entity)}
	}
	return term{}
}
