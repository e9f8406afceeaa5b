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
	// Unknown says that the action is a tool, and that whether its calls change depends on their
	// arguments or totals. There are no decisions then.
	Unknown bool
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
// session, others as with a token. An action may be a tool, which the channel's operator then calls
// with no approval, for each person and on its own. It passes over actions whose rules are the same, counts in asked
// the decisions that it has compared, and stops early if ctx ends.
func (v View) CompareRules(ctx context.Context, before, after *engine.Rules, actions []string, asked *int) iter.Seq[*RuleChange] {
	actions = slices.DeleteFunc(slices.Clone(actions), func(action string) bool { return engine.Comparison{Before: before, After: after}.DecidesAlike(action) })
	// A site may permit an action of its own without any grant.
	ownActions := slices.ContainsFunc(actions, func(action string) bool { return !engine.IsBuiltin(action) })
	return func(yield func(*RuleChange) bool) {
		if len(actions) == 0 {
			return
		}
		index := v.newCohortIndex(engine.NewEquivalence(actions, before, after), !ownActions && before.BoundByGrants() && after.BoundByGrants())
		for _, place := range v.Below(Instance) {
			if ctx.Err() != nil {
				return
			}
			if channel := v.Channel(place); channel != nil {
				changes, compared := index.compare(before, after, actions, channel)
				*asked += compared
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
func (c *cohortIndex) compare(before, after *engine.Rules, actions []string, channel *Channel) (changes []*RuleChange, compared int) {
	for _, cohort := range c.cohorts(channel) {
		principal := c.everyone[cohort[0]]
		plain, invocation := c.factsOf(c.BestCaller(principal), channel.ID)
		decide := func(rules *engine.Rules, action string) engine.Decision {
			facts := &plain
			if rules.Actions().IsInvocation(action) {
				facts = &invocation
			}
			facts.Time = rules.MomentAt(facts.Time.Now)
			facts.Action = action
			return rules.Decide(facts)
		}
		for _, action := range actions {
			var old, current engine.Decision
			known := true
			if before.Tool(action) == nil && after.Tool(action) == nil {
				old, current = decide(before, action), decide(after, action)
			} else if call, ok := c.asCall(invocation, principal, channel); ok {
				old, current, known = engine.Comparison{Before: before, After: after}.DecideCalls(action, &call)
			} else {
				continue
			}
			if known {
				compared += len(cohort)
			} else {
				old, current = engine.Decision{}, engine.Decision{}
			}
			if known && old.Equal(current) {
				continue
			}
			i := slices.IndexFunc(changes, func(other *RuleChange) bool {
				return other.Action == action && other.Before.Equal(old) && other.After.Equal(current)
			})
			if i < 0 {
				i = len(changes)
				changes = append(changes, &RuleChange{Action: action, Channel: channel, Before: old, After: current, Unknown: !known, everyone: c.everyone})
			}
			changes[i].Count += len(cohort)
			changes[i].cohorts = append(changes[i].cohorts, cohort)
		}
	}
	return changes, compared
}

// asCall turns the facts of an invocation into those of a tool call by the channel's operator. It
// reports false if the operator makes no calls for the principal.
func (v View) asCall(facts engine.Facts, principal schemas.ID, channel *Channel) (engine.Facts, bool) {
	operator := v.OperatorOf(channel.ID)
	facts.Via, facts.Stage = engine.ViaServer, engine.StageDeliver
	if principal == operator {
		facts.Credential = engine.NoCredential
	}
	return facts, principal == operator || !operator.IsZero() && v.Is(principal, schemas.PrincipalUser)
}

// BestCaller is a person in a freshly confirmed session of the console, and anyone else with a token.
func (v View) BestCaller(principal schemas.ID) Caller {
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
