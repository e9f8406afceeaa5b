package directory

import (
	"slices"

	"example.com/assent/engine"
	"example.com/assent/schemas"
)

// Standing returns what a caller holds at a place.
func (v View) Standing(caller Caller, place schemas.ID) engine.Standing {
	g := gatherers.Get().(*gatherer)
	defer gatherers.Put(g)
	return v.Rules.Standing(g.gather(v, &Question{Caller: caller, Place: place}))
}

// MostHeld returns what the built-in rules give a person at a place. Rules that are bound by grants give
// no more there, whatever the thread or the credential, so a list may skip what needs more.
func (v View) MostHeld(caller Caller, place schemas.ID) []string {
	g := gatherers.Get().(*gatherer)
	defer gatherers.Put(g)
	return engine.Builtin().Standing(g.gather(v, &Question{Caller: caller, Place: place})).Holds
}

// WorthNarrowing reports whether a list gains by [View.MostHeld]. For an owner that would ask about
// every channel and skip next to nothing.
func (v View) WorthNarrowing(caller Caller) bool {
	return v.Rules.BoundByGrants() && !slices.Contains(v.owners, caller.ID)
}

// HoldingOf writes a standing as the API does: the highest level, and the capabilities.
func HoldingOf(standing engine.Standing) schemas.Holding {
	var holding schemas.Holding
	for _, level := range []schemas.Level{schemas.LevelRead, schemas.LevelWrite, schemas.LevelTrigger} {
		if slices.Contains(standing.Holds, string(level)) {
			holding.Level = level
		}
	}
	for _, right := range standing.Holds {
		if capability := schemas.Capability(right); capability.Valid() {
			holding.Capabilities = append(holding.Capabilities, capability)
		}
	}
	return holding
}

// Access says what a principal holds at a place and through what, if they hold anything. The rules
// name the sources too: a grant is one if more rules apply with it alone than with no grant at all.
func (v View) Access(principal, place schemas.ID) (schemas.Access, bool) {
	facts := v.Facts(Question{Caller: ServerCheck(principal), Place: place})
	standing := v.Rules.Standing(facts)
	if len(standing.Holds) == 0 {
		return schemas.Access{}, false
	}
	holding := HoldingOf(standing)
	access := schemas.Access{Principal: v.Principal(principal).PrincipalRef, Level: holding.Level, Capabilities: holding.Capabilities}

	facts.Principal.Grants = engine.Grants{}
	ungranted := v.Rules.Standing(facts).RuleIDs
	for _, rule := range ungranted {
		access.Sources = append(access.Sources, schemas.AccessSource{Kind: schemas.SourceRule, RuleID: rule})
	}
	path := v.pathTo(place, Instance)
	for grant, membership := range v.grantsOf(principal, v.Now, &path) {
		facts.Principal.Grants = engine.Grants{}
		addGrant(&facts.Principal.Grants, grant)
		if slices.Equal(v.Rules.Standing(facts).RuleIDs, ungranted) {
			continue
		}
		source := schemas.AccessSource{Kind: schemas.SourceGrant, GrantID: grant.ID, Target: new(v.Target(grant.TargetID))}
		if membership != nil {
			source.Kind, source.GroupID = schemas.SourceGroup, membership.group
		}
		access.Sources = append(access.Sources, source)
	}
	// The order in memory depends on the order in which this node heard of the grants.
	slices.SortStableFunc(access.Sources, func(a, b schemas.AccessSource) int { return a.GrantID.Compare(b.GrantID) })
	return access, true
}
