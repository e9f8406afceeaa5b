package directory

import (
	"slices"

	"example.com/assent/engine"
	"example.com/assent/schemas"
)

// cohortIndex sorts the principals into cohorts. A cohort is those who have the same facts in a channel,
// as far as the rules read them, so one decision serves for all. Thousands may see a channel, but they
// seldom form more than a few dozen cohorts. A principal is known here by its position in everyone.
type cohortIndex struct {
	View
	*partition
	equivalence *engine.Equivalence
	everyone    []schemas.ID
	withMark    map[engine.Mark][]int
	grantees    map[schemas.ID][]int // by subject
	// first is the first class that is asked about. Those before it hold the principals outside the audience.
	first    int
	gatherer gatherer
}

// newCohortIndex covers everyone in every channel or, if audienceOnly, those of [View.Audience].
func (v View) newCohortIndex(equivalence *engine.Equivalence, audienceOnly bool) *cohortIndex {
	c := &cohortIndex{View: v, equivalence: equivalence, everyone: v.Everyone(), withMark: map[engine.Mark][]int{}, grantees: map[schemas.ID][]int{}}
	c.partition = newPartition(len(c.everyone))
	type profile struct {
		own    string
		holder schemas.ID
	}
	alike := map[profile][]int{}
	for i, id := range c.everyone {
		facts, _ := c.factsOf(v.BestCaller(id), Instance)
		own, marks := equivalence.Profile(&facts)
		key := profile{string(own), v.Principal(id).CredentialHolderID}
		alike[key] = append(alike[key], i)
		for _, mark := range marks {
			c.withMark[mark] = append(c.withMark[mark], i)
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
func (c *cohortIndex) cohorts(channel *Channel) (cohorts [][]int) {
	defer c.rejoin(len(c.classes))
	c.splitByGrants(channel.SpaceID)
	c.splitByGrants(channel.ID)
	c.split(c.indexes(c.OperatorOf(channel.ID)), 0)
	for _, caller := range []Caller{inSession(schemas.ID{}), withToken(schemas.ID{})} {
		_, facts := c.factsOf(caller, channel.ID)
		for _, mark := range c.equivalence.TestedMarks(&facts) {
			c.split(c.withMark[mark], c.first)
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
func (c *cohortIndex) factsOf(caller Caller, place schemas.ID) (plain, invocation engine.Facts) {
	q := &Question{Caller: caller, Place: place, Mentioned: true}
	plain = *c.gatherer.gather(c.View, q)
	invocation = plain
	c.gatherer.addInvocation(&invocation, q)
	return plain, invocation
}

// splitByGrants sets apart the grantees of each right on one place.
func (c *cohortIndex) splitByGrants(place schemas.ID) {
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

func (c *cohortIndex) indexes(ids ...schemas.ID) (indexes []int) {
	for _, id := range ids {
		if i, found := slices.BinarySearchFunc(c.everyone, id, schemas.ID.Compare); found {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
