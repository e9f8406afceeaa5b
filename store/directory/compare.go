package directory

import (
	"context"
	"iter"
	"slices"
	"time"

	"example.com/assent/engine"
	"example.com/assent/schemas"
)

// RuleChange is one way in which other rules would change the decisions on an action in a channel.
type RuleChange struct {
	Action        string
	Channel       *Channel
	Before, After engine.Decision // of any one of the principals
	// Count is the number of principals concerned.
	Count int

	everyone []schemas.ID
	cohorts  [][]int
}

// Principals yields those concerned, in the order of their IDs. It works only until the next change is yielded.
func (c *RuleChange) Principals(yield func(schemas.ID) bool) {
	indexes := slices.Concat(c.cohorts...)
	slices.Sort(indexes)
	for _, i := range indexes {
		if !yield(c.everyone[i]) {
			return
		}
	}
}

// CompareRules yields how the decisions on actions in channels, DMs apart, differ between two sets
// of rules, in the order of the channels' IDs. People are asked about as if in a freshly confirmed
// session, others as with a token. It passes over actions whose rules are the same, counts in asked
// the decisions that it has compared, and stops early if ctx ends.
func (v View) CompareRules(ctx context.Context, before, after *engine.Rules, actions []string, asked *int) iter.Seq[*RuleChange] {
	actions = slices.DeleteFunc(slices.Clone(actions), func(action string) bool { return before.DecidesAlike(after, action) })
	// A site may permit an action of its own without any grant.
	ownActions := slices.ContainsFunc(actions, func(action string) bool { return !engine.IsBuiltin(action) })
	return func(yield func(*RuleChange) bool) {
		if len(actions) == 0 {
			return
		}
		census := v.newCensus(engine.NewLikeness(actions, before, after), !ownActions && before.BoundByGrants() && after.BoundByGrants())
		for _, place := range v.Below(Instance) {
			if ctx.Err() != nil {
				return
			}
			if channel := v.Channel(place); channel != nil {
				changes, principals := census.compare(before, after, actions, channel)
				*asked += principals * len(actions)
				for _, change := range changes {
					if !yield(change) {
						return
					}
				}
			}
		}
	}
}

// compare asks about one member of each cohort, and joins the cohorts that change alike.
func (c *census) compare(before, after *engine.Rules, actions []string, channel *Channel) (changes []*RuleChange, principals int) {
	for _, cohort := range c.cohorts(channel) {
		principals += len(cohort)
		plain, invocation := c.factsOf(c.atBest(c.everyone[cohort[0]]), channel.ID)
		decideBy := func(rules *engine.Rules) func(string) engine.Decision {
			return func(action string) engine.Decision {
				facts := &plain
				if rules.IsInvocation(action) {
					facts = &invocation
				}
				facts.Time = rules.MomentAt(facts.Time.Now)
				facts.Action = action
				return rules.Decide(facts)
			}
		}
		for found := range engine.Compare(slices.Values(actions), decideBy(before), decideBy(after)) {
			i := slices.IndexFunc(changes, func(known *RuleChange) bool {
				return known.Action == found.Question && known.Before.Equal(found.Before) && known.After.Equal(found.After)
			})
			if i < 0 {
				i = len(changes)
				changes = append(changes, &RuleChange{Action: found.Question, Channel: channel, Before: found.Before, After: found.After, everyone: c.everyone})
			}
			changes[i].Count += len(cohort)
			changes[i].cohorts = append(changes[i].cohorts, cohort)
		}
	}
	return changes, principals
}

func (v View) atBest(principal schemas.ID) Caller {
	if v.Is(principal, schemas.PrincipalUser) {
		return inSession(principal)
	}
	return withToken(principal)
}

func inSession(id schemas.ID) Caller {
	return Caller{ID: id, Via: engine.ViaSession, Credential: engine.ViaSession, StepUpAge: new(time.Duration)}
}

func withToken(id schemas.ID) Caller {
	return Caller{ID: id, Via: engine.ViaToken, Credential: engine.ViaToken}
}
