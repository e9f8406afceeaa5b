package cases

import (
	"maps"

	"github.com/cedar-policy/cedar-go/types"

	"example.com/assent/schemas"
)

// followNow sets the hour and weekday of a context from the time.now that one mapping of facts or
// defaults gave it. given has only what that mapping said, and its own hour or weekday stands.
func (r *reader) followNow(context, given types.Record) types.Record {
	own := timeOf(given)
	implied := r.impliedTime(own)
	if implied.Len() == 0 {
		return context
	}
	all := types.RecordMap{}
	for _, layer := range []types.Record{timeOf(context), implied, own} {
		maps.Insert(all, layer.All())
	}
	return withTime(context, types.NewRecord(all))
}

// impliedTime returns the hour and weekday of a time's now, if it has one.
func (r *reader) impliedTime(time types.Record) types.Record {
	value, _ := time.Get("now")
	now, ok := value.(types.Datetime)
	if !ok || !r.schema.Served() {
		return types.Record{}
	}
	moment := r.rules.MomentAt(schemas.Time{Time: now.Time()})
	return types.NewRecord(types.RecordMap{"hour": types.Long(moment.Hour), "weekday": types.String(moment.Weekday)})
}

// timeDefaults returns the defaults of a context as they hold for a case that gives its time.now.
func (r *reader) timeDefaults(defaults, context types.Record) types.Record {
	now, _ := timeOf(context).Get("now")
	usual, _ := timeOf(defaults).Get("now")
	if implied := r.impliedTime(timeOf(context)); implied.Len() > 0 && !now.Equal(usual) {
		return withTime(defaults, implied)
	}
	return defaults
}

func timeOf(context types.Record) types.Record {
	value, _ := context.Get("time")
	time, _ := value.(types.Record)
	return time
}

func withTime(context, time types.Record) types.Record {
	facts := make(types.RecordMap, context.Len()+1)
	maps.Insert(facts, context.All())
	facts["time"] = time
	return types.NewRecord(facts)
}
