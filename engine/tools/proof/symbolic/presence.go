package symbolic

import (
	"slices"

	"github.com/cedar-policy/cedar-go/types"
)

// presence is which of the entities that only rules name a request brings.
type presence struct {
	st        *State
	inspected []*atom // the literal entities whose attributes, tags or parents a rule reads
	absences  []*absence
}

// An absence says whether the request lacks an entity that only a rule or another store names.
type absence struct {
	entity    *atom
	missing   Bit
	tolerated Bit // whether a strict store lets that pass, as it does for the parent of another entity
	covered   int // atoms of the entity's sort
}

func (p *presence) absenceOf(entity *atom) *absence {
	for _, a := range p.absences {
		if a.entity == entity {
			return a
		}
	}
	a := &absence{entity: entity, missing: p.st.flag(avoidMissing), tolerated: no}
	for _, declared := range p.st.schema.Entities {
		if a.tolerated == no && slices.Contains(declared.ParentTypes, types.EntityType(entity.sort)) {
			a.tolerated = p.st.flag(avoidInexact)
		}
	}
	p.absences, p.st.axiomsDone = append(p.absences, a), false
	return a
}

// assertNamed says that an entity which the request itself names is there, unless a store is
// supposed to have it.
func (p *presence) assertNamed() {
	for _, a := range p.absences {
		if p.st.isListed(a.entity) == yes {
			continue
		}
		for atoms := p.st.atoms[a.entity.sort]; a.covered < len(atoms); a.covered++ {
			if other := atoms[a.covered]; other.given {
				p.st.c.Assert(p.st.c.And(a.missing, p.st.sameAtom(a.entity, other)).Not())
			}
		}
	}
}

func (p *presence) noteInspected(a *atom) {
	if a.literal != nil && !slices.Contains(p.inspected, a) {
		p.inspected = append(p.inspected, a)
	}
}
