package cases

import (
	"maps"

	"github.com/cedar-policy/cedar-go/types"

	"example.com/assent/engine/internal/expr"
	"example.com/assent/schemas"
)

// followNow sets the hour and weekday of a context from the time.now that one mapping of facts or
// defaults gave it. given has only what that mapping said, and its own hour or weekday stands.
func (r *reader) followNow(context, given types.Record) types.Record {
	own := expr.RecordAt(given, "time")
	implied := r.impliedTime(own)
	if implied.Len() == 0 {
		return context
	}
	all := types.RecordMap{}
	for _, layer := range []types.Record{expr.RecordAt(context, "time"), implied, own} {
		maps.Insert(all, layer.All())
	}
	return expr.With(context, types.NewRecord(all), "time")
}

// impliedTime returns the hour and weekday of a time's now, if it has one.
func (r *reader) impliedTime(time types.Record) types.Record {
	now, ok := expr.At(time, "now").(types.Datetime)
	if !ok || !r.schema.Served() {
		return types.Record{}
	}
	moment := r.rules.MomentAt(schemas.Time{Time: now.Time()})
	return types.NewRecord(types.RecordMap{"hour": types.Long(moment.Hour), "weekday": types.String(moment.Weekday)})
}

// timeDefaults returns the defaults of a context as they hold for a case that gives its time.now.
func (r *reader) timeDefaults(defaults, context types.Record) types.Record {
	now, usual := expr.At(context, "time", "now"), expr.At(defaults, "time", "now")
	if implied := r.impliedTime(expr.RecordAt(context, "time")); implied.Len() > 0 && !now.Equal(usual) {
		return expr.With(defaults, implied, "time")
	}
	return defaults
}
