package engine

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// Likeness tells which principals some rules cannot tell apart, so that one can be asked about for all.
// Two principals get the same answers to a question if they have the same holder, the same grants
// and the same profile, and each mark that the question seeks is borne by both or by neither.
type Likeness struct {
	questions [len(principalKinds)][]*question
	// The facts that the rules compare across, those of the principal with the others, by their paths.
	own    []route
	others []crossing
}

// Mark is a name or an ID in one of a principal's facts, such as one of their groups.
type Mark struct {
	fact    int // an index of own
	element string
}

// route leads from [Facts] to one fact.
type route struct {
	name   string
	fields []*field
}

// crossing is a fact that is compared with one of the principal's.
type crossing struct {
	route
	own int
}

// NewLikeness returns the likeness that holds for all of these actions under each set of rules.
func NewLikeness(actions []string, sets ...*Rules) *Likeness {
	l := new(Likeness)
	for _, rules := range sets {
		for _, name := range actions {
			if a := rules.world().actions[name]; a != nil {
				for kind, q := range a.questions {
					l.add(kind, q)
				}
			}
		}
	}
	return l
}

func (l *Likeness) add(kind int, q *question) {
	if q == nil {
		return
	}
	l.questions[kind] = append(l.questions[kind], q)
	plan := q.key()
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
		i := slices.IndexFunc(l.own, func(r route) bool { return r.name == own.name })
		if i < 0 {
			i, l.own = len(l.own), append(l.own, own)
		}
		if !slices.ContainsFunc(l.others, func(c crossing) bool { return c.own == i && c.name == other.name }) {
			l.others = append(l.others, crossing{other, i})
		}
	}
}

// Profile returns what the rules can read of the principal alone, and the marks that they bear.
// Profiles are comparable if the rest of the facts is the same for principals of one kind.
func (l *Likeness) Profile(facts *Facts) (profile []byte, marks []Mark) {
	kind := principalIndex(facts.Principal)
	if kind < 0 {
		return nil, nil
	}
	profile = []byte{byte(kind)}
	for _, q := range l.questions[kind] {
		if plan := q.key(); plan != nil && q.principal.check(address(facts.Principal), 0, 0) == nil {
			profile = plan.appendKey(append(profile, 0), facts, 0)
		} else {
			profile = append(append(profile, 1), facts.Principal.ID[:]...) // like nobody else
		}
	}
	for i, own := range l.own {
		// With their number, the marks that are sought also settle whether there are any others.
		elements := own.elements(facts)
		profile = binary.AppendUvarint(profile, uint64(len(elements)))
		for _, element := range elements {
			marks = append(marks, Mark{i, element})
		}
	}
	return profile, marks
}

// Sought returns the marks that the rules look for, whoever the principal of these facts is.
func (l *Likeness) Sought(facts *Facts) (marks []Mark) {
	for _, other := range l.others {
		for _, element := range other.elements(facts) {
			if mark := (Mark{other.own, element}); !slices.Contains(marks, mark) {
				marks = append(marks, mark)
			}
		}
	}
	return marks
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
func (r route) elements(facts *Facts) (elements []string) {
	at, last := address(facts), r.fields[len(r.fields)-1]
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
