package world

import (
	"context"
	"iter"
	"slices"
	"time"

	"example.com/assent/engine"
	"example.com/assent/schemas"
)

// Under returns the view with other rules in force.
func (v View) Under(rules *engine.Rules) View {
	other := *v.World
	other.Rules, other.RulesErr = rules, nil
	v.World = &other
	return v
}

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
	old, next := v.Under(before), v.Under(after)
	actions = slices.DeleteFunc(slices.Clone(actions), func(action string) bool { return before.DecidesAlike(after, action) })
	// A site may permit an action of its own without any grant.
	ownActions := slices.ContainsFunc(actions, func(action string) bool { return !engine.IsBuiltin(action) })
	return func(yield func(*RuleChange) bool) {
		if len(actions) == 0 {
			return
		}
		census := v.newCensus(engine.NewLikeness(actions, before, after), !ownActions && before.BoundByGrants() && after.BoundByGrants())
		for _, place := range v.Below(Instance) {
			channel := v.Channel(place)
			if channel == nil {
				continue
			}
			cohorts := census.cohorts(channel)
			for _, cohort := range cohorts {
				*asked += len(cohort) * len(actions)
			}
			for _, action := range actions {
				if ctx.Err() != nil {
					return
				}
				for _, change := range census.compare(old, next, action, channel, cohorts) {
					if !yield(change) {
						return
					}
				}
			}
		}
	}
}

// compare asks about one member of each cohort, and joins the cohorts that change alike.
func (c *census) compare(old, next View, action string, channel *Channel, cohorts [][]int) (changes []*RuleChange) {
	decideIn := func(v View) func([]int) engine.Decision {
		return func(cohort []int) engine.Decision {
			return v.Decide(Question{Caller: v.atBest(c.everyone[cohort[0]]), Action: action, Place: channel.ID, Mentioned: true})
		}
	}
	for found := range engine.Compare(slices.Values(cohorts), decideIn(old), decideIn(next)) {
		i := slices.IndexFunc(changes, func(known *RuleChange) bool { return known.Before.Equal(found.Before) && known.After.Equal(found.After) })
		if i < 0 {
			i = len(changes)
			changes = append(changes, &RuleChange{Action: action, Channel: channel, Before: found.Before, After: found.After, everyone: c.everyone})
		}
		changes[i].Count += len(found.Question)
		changes[i].cohorts = append(changes[i].cohorts, found.Question)
	}
	return changes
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
