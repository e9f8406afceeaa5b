package wire

import (
	"bytes"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ToolName returns the name in a tool's definition, or "".
func ToolName(definition jsontext.Value) string {
	var tool struct {
		Name string `json:"name"`
	}
	_ = json.Unmarshal(definition, &tool) // the name then stays empty
	return tool.Name
}

// ToolChanges names the tools in which two lists differ.
type ToolChanges struct {
	Added   []string `json:"added"`
	Changed []string `json:"changed"`
	Removed []string `json:"removed"`
}

// Len returns the number of tools that differ.
func (c ToolChanges) Len() int { return len(c.Added) + len(c.Changed) + len(c.Removed) }

// CompareTools compares two lists of definitions. Order and spacing make no difference.
func CompareTools(before, after []jsontext.Value) (changes ToolChanges) {
	old, now := canonicalByName(before), canonicalByName(after)
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if old[name] == nil {
			changes.Added = append(changes.Added, name)
		} else if !bytes.Equal(old[name], now[name]) {
			changes.Changed = append(changes.Changed, name)
		}
		delete(old, name)
	}
	changes.Removed = slices.Sorted(maps.Keys(old))
	return changes
}

func canonicalByName(definitions []jsontext.Value) map[string]jsontext.Value {
	byName := map[string]jsontext.Value{}
	for _, definition := range definitions {
		definition = definition.Clone()
		_ = definition.Canonicalize() // it is compared as it is otherwise
		byName[ToolName(definition)] = definition
	}
	return byName
}
