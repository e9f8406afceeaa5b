package directory

import (
	"slices"

	"example.com/assent/engine"
	"example.com/assent/schemas"
)

// census sorts the principals into cohorts, which get the same answers in a channel. Thousands may
// see a channel, but the rules seldom tell more than a few dozen kinds of them apart. Principals go
// by their index in everyone.
type census struct {
	View
	*partition
	likeness *engine.Likeness
	everyone []schemas.ID
	bearers  map[engine.Mark][]int
	grantees map[schemas.ID][]int // by subject
	// first is the first class that is asked about. Those before it hold whom nothing has split off.
	first    int
	gatherer gatherer
}

// newCensus counts everyone in every channel or, if audienceOnly, those of [View.Audience].
func (v View) newCensus(likeness *engine.Likeness, audienceOnly bool) *census {
	c := &census{View: v, likeness: likeness, everyone: v.Everyone(), bearers: map[engine.Mark][]int{}, grantees: map[schemas.ID][]int{}}
	c.partition = newPartition(len(c.everyone))
	type profile struct {
		own    string
		holder schemas.ID
	}
	alike := map[profile][]int{}
	for i, id := range c.everyone {
		facts, _ := c.factsOf(v.atBest(id), Instance)
		own, marks := likeness.Profile(&facts)
		key := profile{string(own), v.Principal(id).CredentialHolderID}
		alike[key] = append(alike[key], i)
		for _, mark := range marks {
			c.bearers[mark] = append(c.bearers[mark], i)
		}
	}
	for _, set := range alike {
		c.split(set, 0)
	}
	if audienceOnly {
		c.first = len(c.classes)
	}
	c.split(c.indexes(v.owners...), 0)
	c.splitByGrants(Instance)
	return c
}

// cohorts returns the cohorts of a channel in a space. The next call overwrites them.
func (c *census) cohorts(channel *Channel) (cohorts [][]int) {
	defer c.rejoin(len(c.classes))
	c.splitByGrants(channel.SpaceID)
	c.splitByGrants(channel.ID)
	c.split(c.indexes(c.OperatorOf(channel.ID)), 0)
	for _, caller := range []Caller{inSession(schemas.ID{}), withToken(schemas.ID{})} {
		_, facts := c.factsOf(caller, channel.ID)
		for _, mark := range c.likeness.Sought(&facts) {
			c.split(c.bearers[mark], c.first)
		}
	}
	for class := c.first; class < len(c.classes); class++ {
		if cohort := c.members(class); len(cohort) > 0 {
			cohorts = append(cohorts, cohort)
		}
	}
	return cohorts
}

// factsOf gathers once for all actions. An invocation has the facts that the others have, and more.
// The next call overwrites what they point to.
func (c *census) factsOf(caller Caller, place schemas.ID) (plain, invocation engine.Facts) {
	q := &Question{Caller: caller, Place: place, Mentioned: true}
	plain = *c.gatherer.gather(c.View, q)
	invocation = plain
	c.gatherer.addInvocation(&invocation, q)
	return plain, invocation
}

// splitByGrants sets apart the grantees of each right on one place.
func (c *census) splitByGrants(place schemas.ID) {
	byRight := map[string][]int{}
	for _, grant := range c.grantsOn.get(place) {
		grantees, known := c.grantees[grant.SubjectID]
		if !known {
			grantees = c.indexes(c.Grantees(grant.SubjectID)...)
			c.grantees[grant.SubjectID] = grantees
		}
		rights := append([]string{string(grant.Level)}, grant.Capabilities...)
		if grant.ExpiresAt.Reached(c.Now) {
			rights = []string{""} // which still puts them in the audience
		}
		for _, right := range rights {
			byRight[right] = append(byRight[right], grantees...)
		}
	}
	for _, set := range byRight {
		c.split(set, 0)
	}
}

func (c *census) indexes(ids ...schemas.ID) (indexes []int) {
	for _, id := range ids {
		if i, found := slices.BinarySearchFunc(c.everyone, id, schemas.ID.Compare); found {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
