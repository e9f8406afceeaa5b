package directory

import "example.com/assent/engine"

// WithRules returns the view as it would be with other rules in force. It is only for deciding.
func (v View) WithRules(rules *engine.Rules) View {
	if v.Rules == rules {
		return v
	}
	v.Snapshot = new(*v.Snapshot)
	v.Rules, v.RulesErr = rules, nil
	return v
}

// Clone returns the question with its own copy of each row, since a handler goes on to change those.
func (q Question) Clone() Question {
	q.Thread, q.Grant, q.Token, q.Card, q.Call = clone(q.Thread), clone(q.Grant), clone(q.Token), clone(q.Card), clone(q.Call)
	q.ActiveRun, q.Component, q.ComponentRun = clone(q.ActiveRun), clone(q.Component), clone(q.ComponentRun)
	if acting := q.Caller.ActingFor; acting != nil {
		q.Caller.ActingFor = &ActingFor{People: acting.People, Thread: clone(acting.Thread)}
	}
	return q
}

func clone[T any](row *T) *T {
	if row == nil {
		return nil
	}
	return new(*row)
}
