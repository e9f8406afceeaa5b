package engine

import "example.com/assent/engine/internal/cache"

// Likeness groups the principals that some rules cannot tell apart, so that one can be decided for
// all. Two principals get the same decision if they have the same holder, grants and profile, and
// each mark that [Likeness.Sought] returns is had by both or by neither.
type Likeness struct {
	queries  [len(principalKinds)][]*query
	profiler cache.Profiler[Facts]
}

// Mark is a name or an ID in one of a principal's facts, such as one of their groups.
type Mark = cache.Member

// NewLikeness returns the grouping that holds for all of these actions under each set of rules.
func NewLikeness(actions []string, sets ...*Rules) *Likeness {
	l := new(Likeness)
	for _, rules := range sets {
		for _, name := range actions {
			if a := rules.typed().actions[name]; a != nil {
				for kind, q := range a.queries {
					if q != nil {
						l.queries[kind] = append(l.queries[kind], q)
						l.profiler.Add(q)
					}
				}
			}
		}
	}
	return l
}

// Profile returns what the rules can read of the principal alone, and the principal's marks. Profiles
// are comparable if the rest of the facts is the same for principals of one kind.
func (l *Likeness) Profile(facts *Facts) (profile []byte, marks []Mark) {
	kind := principalIndex(facts.Principal)
	if kind < 0 {
		return nil, nil
	}
	profile = []byte{byte(kind)}
	for _, q := range l.queries[kind] {
		if keyed, ok := q.AppendKey(append(profile, 0), facts); ok {
			profile = keyed
		} else {
			profile = append(append(profile, 1), facts.Principal.ID[:]...) // equal to nobody else's
		}
	}
	return l.profiler.Members(profile, facts)
}

// Sought returns the marks that the rules look for, whoever the principal of these facts is.
func (l *Likeness) Sought(facts *Facts) []Mark { return l.profiler.Tested(facts) }
