package engine

import (
	_ "time/tzdata" // A folder must load wherever it was checked, also in an image without zone files.

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"

	"example.com/assent/engine/internal/expr"
	"example.com/assent/schemas"
)

var weekdays = [...]string{"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"}

// MomentAt returns an instant with its hour and weekday in the rules' time zone.
func (r *Rules) MomentAt(now schemas.Time) Moment {
	local := now.In(r.manifest.Timezone)
	return Moment{Now: now, Hour: local.Hour(), Weekday: weekdays[local.Weekday()]}
}

// Localize returns a context with the hour and weekday that its time.now has in the rules' time zone.
func (r *Rules) Localize(context types.Record) types.Record {
	now, ok := expr.At(context, "time", "now").(types.Datetime)
	if !ok || !r.schema.Served() {
		return context
	}
	local := r.MomentAt(schemas.Time{Time: now.Time()})
	context = expr.With(context, types.Long(local.Hour), "time", "hour")
	return expr.With(context, types.String(local.Weekday), "time", "weekday")
}

// ReadsLocalTime reports whether any rule could depend on the time zone.
func (r *Rules) ReadsLocalTime() bool {
	for _, rule := range r.rules {
		for node := range expr.Nodes(expr.Condition(rule.Policy)) {
			if access, _ := node.(ast.NodeTypeAccess); access.Value == "hour" || access.Value == "weekday" {
				return true
			}
		}
	}
	return false
}

// SameTimezone reports whether both sets of rules have one time zone.
func (r *Rules) SameTimezone(other *Rules) bool {
	return r.manifest.Timezone.String() == other.manifest.Timezone.String()
}
