package cache

import (
	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"

	"example.com/assent/engine/internal/expr"
	"example.com/assent/engine/internal/sets"
	"example.com/assent/schemas"
)

// operator is a comparison that a key can hold in one bit. Each also stands for its negation.
type operator uint8

const (
	trueOp operator = iota
	equalOp
	lessOp
	overlapOp
	subsetOp
	inOp
	likeOp
)

type testID struct {
	operator
	slots    [2]int
	literals [2]string
}

// test adds a test, unless the plan has it already or it is of literals alone.
func (p *Planner) test(op operator, left, right term, holds func(left, right address) bool) {
	id := testID{operator: op, slots: [2]int{left.slot, right.slot}}
	for i, t := range []term{left, right} {
		if t.literal != nil {
			id.literals[i] = string(t.literal.MarshalCedar())
		}
	}
	if !p.seen[id] && id.slots != [2]int{} {
		p.seen[id], p.plan.tests = true, append(p.plan.tests, test{left.slot, right.slot, holds})
	}
}

// compare adds the outcome of a comparison to the key, or failing that its operands. Where the types
// do not suit the operator, Cedar's result is the same for all facts, so any test will do.
func (p *Planner) compare(op operator, leftNode, rightNode ast.IsNode) {
	left, right := p.read(leftNode), p.read(rightNode)
	if left.absent || right.absent {
		return
	}
	fact := p.field(left)
	if left.slot == 0 {
		fact = p.field(right)
	}
	var holds func(left, right address) bool
	switch isSet := fact.kind == stringsKind || fact.kind == idsKind; {
	case op == equalOp && isSet:
	case fact.kind == stringKind || fact.kind == stringsKind:
		holds = setTest(op, p.strings(left), p.strings(right))
	case fact.kind == entityKind || fact.kind == idsKind:
		holds = setTest(op, p.ids(left, fact.layout), p.ids(right, fact.layout))
	default:
		holds = numberTest(op, p.number(left), p.number(right))
	}
	if holds == nil {
		p.include(left, right)
		return
	}
	p.test(op, left, right, holds)
}

// setTest takes one string or entity as a set of one, which makes equality an overlap.
func setTest[T comparable](op operator, left, right func(address) []T) func(a, b address) bool {
	switch {
	case left == nil || right == nil:
		return nil
	case op == subsetOp:
		return func(a, b address) bool { return sets.Subset(left(a), right(b)) }
	}
	return func(a, b address) bool { return sets.Overlap(left(a), right(b)) }
}

func numberTest(op operator, left, right func(address) int64) func(a, b address) bool {
	switch {
	case left == nil || right == nil:
		return nil
	case op == lessOp:
		return func(a, b address) bool { return left(a) < right(b) }
	case op == equalOp:
		return func(a, b address) bool { return left(a) == right(b) }
	}
	return nil
}

func (p *Planner) in(member, groups term) {
	if uid, ok := member.literal.(types.EntityUID); ok && p.actions[uid].Entity.UID == uid {
		p.include(groups)
		return
	}
	if member.absent || groups.absent && member.slot != 0 {
		return
	}
	f := p.field(member)
	if f.kind != entityKind || p.ids(groups, f.layout) == nil {
		p.uncacheable = true
		return
	}
	ids := p.ids(groups, f.layout)
	p.test(inOp, member, groups, func(at, groupsAt address) bool {
		among := ids(groupsAt)
		for len(among) > 0 && at != nil {
			if sets.Overlap(f.ids(at), among) {
				return true
			}
			if f.parent == nil {
				break
			}
			at = f.parent.in(at, 0)
		}
		return false
	})
}

func (p *Planner) like(text term, pattern types.Pattern) {
	if f := p.field(text); f.kind == stringKind {
		p.test(likeOp, text, term{literal: types.String(pattern.MarshalCedar())}, func(at, _ address) bool {
			return pattern.Match(types.String(f.strings(at)[0]))
		})
	}
}

// strings returns a way to read an operand as strings, or nil. So do ids and number, for their types.
func (p *Planner) strings(t term) func(address) []string {
	if f := p.field(t); f.kind == stringKind || f.kind == stringsKind {
		return f.strings
	}
	return literalSet(t.literal, func(value types.Value) (string, bool) {
		s, ok := value.(types.String)
		return string(s), ok
	})
}

// ids leaves out the literals that no entity of the layout's type can be.
func (p *Planner) ids(t term, of *layout) func(address) []schemas.ID {
	if f := p.field(t); f.kind == entityKind || f.kind == idsKind {
		return f.ids
	}
	return literalSet(t.literal, func(value types.Value) (schemas.ID, bool) {
		uid, _ := value.(types.EntityUID)
		id, _ := schemas.ParseID(string(uid.ID))
		return id, of.uid(id) == uid
	})
}

func (p *Planner) number(t term) func(address) int64 {
	var n int64
	switch literal := t.literal.(type) {
	case types.Long:
		n = int64(literal)
	case types.Duration:
		n = literal.ToMilliseconds()
	case types.Datetime:
		n = literal.Milliseconds()
	default:
		if f := p.field(t); f.kind == longKind || f.kind == durationKind || f.kind == timeKind {
			return f.number
		}
		return nil
	}
	return func(address) int64 { return n }
}

func literalSet[T any](literal types.Value, convert func(types.Value) (T, bool)) func(address) []T {
	if literal == nil {
		return nil
	}
	var elements []T
	for _, value := range expr.Elements(literal) {
		if element, ok := convert(value); ok {
			elements = append(elements, element)
		}
	}
	return func(address) []T { return elements }
}
