package proof

import (
	"encoding/json"
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/engine"
	"example.com/assent/engine/internal/sets"
)

func (o outline) addTools(rules *engine.Rules) {
	for _, tool := range rules.Tools() {
		o[topic{PartTool, tool.Name, ""}] = string(tool.Definition)
		o[topic{PartTool, tool.Name, "shell command"}] = tool.Shell
		o.addJSON(topic{PartTool, tool.Name, ""}, tool.Definition)
		delete(o, topic{PartTool, tool.Name, "/name"})
	}
	for _, total := range rules.Totals() {
		o[topic{PartTotal, total.Name, ""}] = totalText(total)
	}
}

// addJSON adds each value in an object under its JSON pointer.
func (o outline) addJSON(at topic, value jsontext.Value) {
	var members map[string]jsontext.Value
	if value.Kind() == '{' && json.Unmarshal(value, &members) == nil && len(members) > 0 {
		for name, member := range members {
			o.addJSON(topic{at.part, at.subject, string(jsontext.Pointer(at.aspect).AppendToken(name))}, member)
		}
		return
	}
	value = value.Clone()
	_ = value.Format(jsontext.ReorderRawObjects(true)) // The loader has read it as JSON.
	var items []jsontext.Value
	if o[at] = string(value); isSet.MatchString(at.aspect) && json.Unmarshal(value, &items) == nil {
		o[at] = "[" + list(items) + "]"
	}
}

func totalText(total *engine.Total) string {
	what := "the number of calls"
	if total.Sum != "" {
		what = "the sum of " + total.Sum + " in the calls"
	}
	return fmt.Sprintf("%s of %s, per %s, over %s", what, strings.Join(total.Tools, ", "), total.Per, types.NewDuration(total.Window))
}

var (
	// keyword matches a keyword of a tool's input schema that applies to every call, as one under
	// "not" or "oneOf" does not.
	keyword = regexp.MustCompile(`^/inputSchema(?:/properties/[^/]*|/items)*/(\w+)$`)
	isSet   = regexp.MustCompile(`^/inputSchema(?:/properties/[^/]*|/items)*/(enum|required|type)$`)
)

// toolDirection says which way an edit of a pinned tool goes. A schema decides which calls reach the
// rules, so an edit of one widens unless it plainly refuses more.
func toolDirection(e Edit) Direction {
	if !strings.HasPrefix(e.Aspect, "/inputSchema") {
		return Changes
	}
	match := keyword.FindStringSubmatch(e.Aspect)
	if match == nil {
		return Widens
	}
	var stricter bool
	switch match[1] {
	case "description", "title", "examples", "deprecated":
		return Changes
	case "minimum", "exclusiveMinimum", "minLength", "minItems":
		stricter = e.Old == "" || isLess(e.Old, e.New)
	case "maximum", "exclusiveMaximum", "maxLength", "maxItems":
		stricter = e.Old == "" || isLess(e.New, e.Old)
	case "pattern":
		stricter = e.Old == ""
	case "enum":
		stricter = e.Old == "" || isSubset(e.New, e.Old)
	case "required":
		stricter = e.Old == "" || isSubset(e.Old, e.New)
	}
	if stricter {
		return Narrows
	}
	return Widens
}

func isLess(a, b string) bool {
	x, xOK := new(big.Rat).SetString(a)
	y, yOK := new(big.Rat).SetString(b)
	return xOK && yOK && x.Cmp(y) < 0
}

// isSubset takes JSON arrays of strings, and reports false for anything else.
func isSubset(a, b string) bool {
	var x, y []string
	return json.Unmarshal([]byte(a), &x) == nil && json.Unmarshal([]byte(b), &y) == nil && sets.Subset(x, y)
}
