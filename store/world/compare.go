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

// CompareRules yields each decision on an action in a channel, DMs apart, that differs between two
// sets of rules. People are asked about as if in a freshly confirmed session, others as with a token.
// It passes over actions whose rules are the same, counts the questions in asked, and stops early if ctx ends.
func (v View) CompareRules(ctx context.Context, before, after *engine.Rules, actions []string, asked *int) iter.Seq[engine.Change[Question, engine.Decision]] {
	old, next := v.Under(before), v.Under(after)
	actions = slices.DeleteFunc(slices.Clone(actions), func(action string) bool { return before.DecidesAlike(after, action) })
	// A site may permit an action of its own without any grant.
	ownActions := slices.ContainsFunc(actions, func(action string) bool { return !engine.IsBuiltin(action) })
	questions := func(yield func(Question) bool) {
		if len(actions) == 0 {
			return
		}
		everyone := v.Everyone()
		for _, channel := range slices.DeleteFunc(v.Below(Instance), func(id schemas.ID) bool { return v.Channel(id) == nil }) {
			principals := everyone
			if !ownActions && before.BoundByGrants() && after.BoundByGrants() {
				principals = old.Audience(channel)
			}
			for _, principal := range principals {
				q := Question{Caller: v.atBest(principal), Place: channel, Mentioned: true}
				for _, q.Action = range actions {
					if *asked++; ctx.Err() != nil || !yield(q) {
						return
					}
				}
			}
		}
	}
	return engine.Compare(questions, old.Decide, next.Decide)
}

func (v View) atBest(principal schemas.ID) Caller {
	if v.Is(principal, schemas.PrincipalUser) {
		return Caller{ID: principal, Via: engine.ViaSession, Credential: engine.ViaSession, StepUpAge: new(time.Duration)}
	}
	return Caller{ID: principal, Via: engine.ViaToken, Credential: engine.ViaToken}
}
