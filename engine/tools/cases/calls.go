package cases

import (
	"maps"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/engine"
	"example.com/assent/engine/internal/expr"
)

// defaultInput returns the context from which a case about a tool starts. Unlike other defaults, that
// of an argument also makes an optional fact present: it is absent only if the caller sends null.
func (r *reader) defaultInput(action types.EntityUID) types.Record {
	defaults := expr.RecordAt(r.contextDefaults[action], "input")
	return present(types.NewRecord(types.RecordMap{"input": defaults}), r.schema.Actions[action].AppliesTo.Context)
}

// present returns defaults without the optional records, which a case may leave out as a whole.
func present(defaults types.Record, shape resolved.RecordType) types.Record {
	facts := types.RecordMap{}
	for name, value := range defaults.All() {
		if inner, isRecord := shape[name].Type.(resolved.RecordType); !isRecord {
			facts[name] = value
		} else if !shape[name].Optional {
			facts[name] = present(expr.RecordAt(value), inner)
		}
	}
	return types.NewRecord(facts)
}

// callDefaults returns the defaults of a call's context. Its totals and shell facts are what a server
// would make of its input, if it were the first call. invalid is why a server would refuse that input.
func (r *reader) callDefaults(n node, request engine.Request) (defaults types.Record, invalid string) {
	defaults = r.contextDefaults[request.Action]
	given, fallback := expr.RecordAt(request.Context, "input"), expr.RecordAt(defaults, "input")
	shape, _ := r.schema.Actions[request.Action].AppliesTo.Context["input"].Type.(resolved.RecordType)
	derived, invalid := r.rules.ToolPlan(request.Action).FirstCall(r.complete(n, given, shape, fallback, "context.input"))
	facts := types.RecordMap{}
	maps.Insert(facts, defaults.All())
	maps.Insert(facts, derived.All())
	return types.NewRecord(facts), invalid
}
