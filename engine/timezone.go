package engine

import (
	"slices"
	_ "time/tzdata" // A folder must load wherever it was checked, also in an image without zone files.

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"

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
	value, _ := context.Get("time")
	moment, _ := value.(types.Record)
	value, _ = moment.Get("now")
	now, ok := value.(types.Datetime)
	if !ok || !r.schema.Served() {
		return context
	}
	local := r.MomentAt(schemas.Time{Time: now.Time()})
	context = replace(context, []types.String{"time", "hour"}, types.Long(local.Hour))
	return replace(context, []types.String{"time", "weekday"}, types.String(local.Weekday))
}

// ReadsLocalTime reports whether any rule could depend on the time zone.
func (r *Rules) ReadsLocalTime() bool {
	return slices.ContainsFunc(r.rules, func(rule Rule) (reads bool) {
		inspect(rule.Policy, func(node ast.IsNode) {
			access, _ := node.(ast.NodeTypeAccess)
			reads = reads || access.Value == "hour" || access.Value == "weekday"
		})
		return reads
	})
}

// SameTimezone reports whether both sets of rules have one time zone.
func (r *Rules) SameTimezone(other *Rules) bool {
	return r.manifest.Timezone.String() == other.manifest.Timezone.String()
}
