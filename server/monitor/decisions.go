package monitor

import (
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"example.com/assent/engine"
	"example.com/assent/store/authz"
)

// unknownAction stands for every action that the rules do not declare, as callers make those up.
const unknownAction = "unknown"

var decisions = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "assent_decisions_total", Help: "Decisions by action, and denials by reason. Filtering a list is not counted.",
}, []string{"action", "decision", "reason"})

// counters has the counter of allowed decisions ready for each action of one set of rules.
type counters struct {
	rules   *engine.Rules
	allowed map[string]prometheus.Counter
}

// CountDecisions returns an observer for [backend.Options].
func CountDecisions() func(authz.Observation) {
	var current atomic.Pointer[counters]
	return func(o authz.Observation) {
		c := current.Load()
		if c == nil || c.rules != o.Rules {
			c = &counters{rules: o.Rules, allowed: map[string]prometheus.Counter{}}
			for _, action := range append(o.Rules.Actions().Names(), unknownAction) {
				c.allowed[action] = decisions.WithLabelValues(action, "allow", "")
			}
			current.Store(c)
		}
		allowed, known := c.allowed[o.Action]
		if !known {
			o.Action, allowed = unknownAction, c.allowed[unknownAction]
		}
		if o.Decision.Allowed {
			allowed.Inc()
		} else {
			decisions.WithLabelValues(o.Action, "deny", o.Decision.Reason).Inc()
		}
	}
}
