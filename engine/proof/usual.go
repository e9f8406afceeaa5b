package proof

import (
	"maps"
	"time"

	"github.com/cedar-policy/cedar-go/types"
	"go.yaml.in/yaml/v3"

	"example.com/assent/engine"
	"example.com/assent/engine/cases"
	"example.com/assent/engine/proof/symbolic"
)

// usualOf returns the defaults of a folder's cases, by entity type and for "context". An example keeps to
// them where it can, so that written as a case it shows only what matters. They never affect a
// verdict, and whatever cannot be read is left out.
func usualOf(rules *engine.Rules) symbolic.Usual {
	folders := []engine.Folder{rules.Folder()}
	if rules.IsOverlay() {
		folders = []engine.Folder{engine.Builtin().Folder(), rules.Folder()}
	}
	u := symbolic.Usual{}
	for _, folder := range folders {
		for _, file := range folder.Tests() {
			var world struct{ Defaults map[string]any }
			if cases.IsWorld(file) && yaml.Unmarshal([]byte(folder[file]), &world) == nil {
				for name, facts := range world.Defaults {
					owner := types.EntityType(name)
					u[owner], _ = laidOver(u[owner], facts).(types.Record)
				}
			}
		}
	}
	return u
}

func laidOver(under types.Value, fact any) types.Value {
	switch fact := fact.(type) {
	case bool:
		return types.Boolean(fact)
	case int:
		return types.Long(fact)
	case string:
		return types.String(fact)
	case time.Time:
		return types.NewDatetime(fact)
	case map[string]any:
		record, _ := under.(types.Record)
		facts := types.RecordMap{}
		maps.Insert(facts, record.All())
		for name, inner := range fact {
			facts[types.String(name)] = laidOver(facts[types.String(name)], inner)
		}
		return types.NewRecord(facts)
	}
	return types.NewSet()
}
