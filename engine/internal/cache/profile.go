package cache

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// Profiler finds where some queries compare a fact of the principal with another fact, such as their
// groups with a group of the context. The zero Profiler has no queries.
type Profiler[F any] struct {
	own    []route
	others []comparand
}

// Member is a name or an ID in one of a principal's facts, such as one of their groups.
type Member struct {
	fact  int // an index of own
	value string
}

// route leads from the root struct to one fact.
type route struct {
	name   string
	fields []*field
}

// comparand is a fact that is compared with one of the principal's.
type comparand struct {
	route
	own int
}

// Add adds the comparisons of a query.
func (p *Profiler[F]) Add(q *Query[F]) {
	plan := q.plan()
	if plan == nil {
		return
	}
	for _, t := range plan.tests {
		if t.left == 0 || t.right == 0 {
			continue
		}
		own, other := plan.routeTo(t.left), plan.routeTo(t.right)
		if other.fields[0] == q.principal {
			own, other = other, own
		}
		if own.fields[0] != q.principal || other.fields[0] == q.principal {
			continue
		}
		i := slices.IndexFunc(p.own, func(r route) bool { return r.name == own.name })
		if i < 0 {
			i, p.own = len(p.own), append(p.own, own)
		}
		if !slices.ContainsFunc(p.others, func(c comparand) bool { return c.own == i && c.name == other.name }) {
			p.others = append(p.others, comparand{other, i})
		}
	}
}

// AppendKey appends the query's key, unless it has none or the principal does not fit the schema.
func (q *Query[F]) AppendKey(key []byte, facts *F) (_ []byte, ok bool) {
	plan, principal := q.plan(), q.principal.in(address(facts), 0)
	if plan == nil || principal == nil || q.principal.check(principal, 0, 0) != nil {
		return key, false
	}
	return plan.appendKey(key, address(facts), 0), true
}

// Members returns the members of the principal's compared facts, and appends their numbers to profile.
func (p *Profiler[F]) Members(profile []byte, facts *F) (_ []byte, members []Member) {
	for i, own := range p.own {
		// The number tells whether the principal has any members besides those that are tested.
		elements := own.elements(address(facts))
		profile = binary.AppendUvarint(profile, uint64(len(elements)))
		for _, element := range elements {
			members = append(members, Member{i, element})
		}
	}
	return profile, members
}

// Tested returns the members that the rules look for, whoever the principal of these facts is.
func (p *Profiler[F]) Tested(facts *F) (members []Member) {
	for _, other := range p.others {
		for _, element := range other.elements(address(facts)) {
			if member := (Member{other.own, element}); !slices.Contains(members, member) {
				members = append(members, member)
			}
		}
	}
	return members
}

func (p *keyPlan) routeTo(i int) route {
	if i == 0 {
		return route{}
	}
	s := p.slots[i]
	above := p.routeTo(s.owner)
	return route{fmt.Sprint(above.name, ".", s.name, s.optional), append(above.fields, s.field)}
}

// elements returns the fact as a set. A principal has no numbers, so all else that is compared is IDs.
func (r route) elements(facts address) (elements []string) {
	at, last := facts, r.fields[len(r.fields)-1]
	for _, f := range r.fields {
		at = f.in(at, 0)
	}
	switch {
	case at == nil:
	case last.kind == stringKind || last.kind == stringsKind:
		elements = slices.Clone(last.strings(at))
	case last.kind == entityKind || last.kind == idsKind:
		for _, id := range last.ids(at) {
			elements = append(elements, string(id[:]))
		}
	}
	slices.Sort(elements)
	return slices.Compact(elements)
}
