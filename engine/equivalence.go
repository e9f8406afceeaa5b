package engine

import "example.com/assent/engine/internal/cache"

// Equivalence groups the principals that some rules cannot tell apart, so that one can be decided for
// all. Two principals get the same decision if they have the same holder, grants and profile, and
// each mark that [Equivalence.TestedMarks] returns is had by both or by neither.
type Equivalence struct {
	queries  [len(principalKinds)][]*query
	profiler cache.Profiler[Facts]
}

// Mark is a name or an ID in one of a principal's facts, such as one of their groups.
type Mark = cache.Member

// NewEquivalence returns the grouping that holds for all of these actions under each set of rules.
func NewEquivalence(actions []string, sets ...*Rules) *Equivalence {
	e := new(Equivalence)
	for _, rules := range sets {
		for _, name := range actions {
			if a := rules.typed().actions[name]; a != nil {
				for kind, q := range a.queries {
					if q != nil {
						e.queries[kind] = append(e.queries[kind], q)
						e.profiler.Add(q)
					}
				}
			}
		}
	}
	return e
}

// Profile returns what the rules can read of the principal alone, and the principal's marks. Profiles
// are comparable if the rest of the facts is the same for principals of one kind.
func (e *Equivalence) Profile(facts *Facts) (profile []byte, marks []Mark) {
	kind := principalIndex(facts.Principal)
	if kind < 0 {
		return nil, nil
	}
	profile = []byte{byte(kind)}
	for _, q := range e.queries[kind] {
		if keyed, ok := q.AppendKey(append(profile, 0), facts); ok {
			profile = keyed
		} else {
			profile = append(append(profile, 1), facts.Principal.ID[:]...) // equal to nobody else's
		}
	}
	return e.profiler.Members(profile, facts)
}

// TestedMarks returns the marks that the rules look for, whoever the principal of these facts is.
func (e *Equivalence) TestedMarks(facts *Facts) []Mark { return e.profiler.Tested(facts) }
