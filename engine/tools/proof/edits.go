package proof

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/engine"
	"example.com/assent/engine/internal/expr"
)

// Edit is a change to a part of the folder other than its rules. What it does to decisions is among
// the diff's changes.
type Edit struct {
	Direction Direction `json:"direction"`
	Part      Part      `json:"part"`
	// Subjects are the things that change alike, and Aspect is what changes about them, if not all.
	Subjects []string `json:"subjects"`
	Aspect   string   `json:"aspect,omitzero"`
	// Old is empty for something added, and New for something removed.
	Old string `json:"old,omitzero"`
	New string `json:"new,omitzero"`
}

// Part names a part of a policy folder.
type Part string

// The values of [Part].
const (
	PartProperty Part = "property"
	PartWaiver   Part = "waived property"
	PartDisabled Part = "disabled rule"
	PartType     Part = "entity type"
	PartAction   Part = "action"
	PartSetting  Part = "setting"
	PartEntity   Part = "entity"
	PartTool     Part = "tool"
	PartTotal    Part = "total"
)

// An outline has one line of text for each thing in a folder that can change. Comments, @doc and
// order are not in it.
type outline map[topic]string

type topic struct {
	part            Part
	subject, aspect string
}

func outlineOf(rules *engine.Rules) outline {
	o, schema := outline{}, rules.Schema()
	o[topic{PartSetting, "timezone", ""}] = rules.Manifest().Timezone.String()
	for name, entity := range schema.Entities {
		o[topic{PartType, string(name), ""}] = "declared"
		o[topic{PartType, string(name), "parents"}] = list(entity.ParentTypes)
		if entity.Tags != nil {
			o[topic{PartType, string(name), "tags"}] = engine.TypeText(entity.Tags, recordText)
		}
		o.addRecord(topic{PartType, string(name), "attribute "}, entity.Shape)
	}
	for name, enum := range schema.Enums {
		o[topic{PartType, string(name), ""}] = "one of " + list(enum.Values)
	}
	for uid, action := range schema.Actions {
		if rules.Schema().IsDerived(uid) {
			continue // The edits of its tools say more.
		}
		name := engine.ActionName(uid)
		var groups []string
		for group := range action.Entity.Parents.All() {
			groups = append(groups, engine.ActionName(group))
		}
		o[topic{PartAction, name, ""}] = strings.TrimSpace("declared " + annotationText(action.Annotations))
		o[topic{PartAction, name, "groups"}] = list(groups)
		if to := action.AppliesTo; to != nil {
			o[topic{PartAction, name, "principals"}] = list(to.Principals)
			o[topic{PartAction, name, "resources"}] = list(to.Resources)
			context := maps.Clone(to.Context)
			if uid == engine.AnyTool {
				delete(context, "totals")
			}
			o.addRecord(topic{PartAction, name, "context."}, context)
		}
	}
	for uid, entity := range rules.Entities().Listed {
		o[topic{PartEntity, uid.String(), ""}] = "listed"
		o[topic{PartEntity, uid.String(), "parents"}] = list(entity.Parents.Slice())
		for prefix, record := range map[string]types.Record{"attribute ": entity.Attributes, "tag ": entity.Tags} {
			for name, value := range record.All() {
				o[topic{PartEntity, uid.String(), prefix + string(name)}] = expr.Text(value)
			}
		}
	}
	for part, waivers := range map[Part][]engine.Waiver{PartWaiver: rules.Manifest().Waived, PartDisabled: rules.Manifest().Disabled} {
		for _, waiver := range waivers {
			o[topic{part, waiver.ID, ""}] = waiver.Reason
		}
	}
	o.addTools(rules)
	return o
}

func (o outline) addRecord(at topic, record resolved.RecordType) {
	for name, a := range record {
		inner := topic{at.part, at.subject, at.aspect + string(name)}
		if fields, ok := a.Type.(resolved.RecordType); ok {
			o.addRecord(topic{at.part, at.subject, inner.aspect + "."}, fields)
			a.Type = resolved.RecordType{}
		}
		o[inner] = attributeText(a)
	}
}

func attributeText(a resolved.Attribute) string {
	text := engine.TypeText(a.Type, recordText)
	if a.Optional {
		text = "optional " + text
	}
	return strings.TrimSpace(text + " " + annotationText(a.Annotations))
}

func recordText(record resolved.RecordType) string {
	var fields []string
	for name, a := range record {
		fields = append(fields, fmt.Sprintf("%q: %s", string(name), attributeText(a)))
	}
	return "{" + list(fields) + "}"
}

// annotationText has the annotations that the engine or a proof acts on.
func annotationText(annotations resolved.Annotations) string {
	var texts []string
	for _, key := range []types.AnnotationKey{"values", "also", "also_for", "standing", "standing_of", "standing_at", "standing_with"} {
		value, ok := annotations[key]
		if key == "values" {
			value = types.String(strings.Join(slices.Sorted(strings.FieldsSeq(string(value))), " "))
		}
		if ok {
			texts = append(texts, fmt.Sprintf("@%s(%q)", key, string(value)))
		}
	}
	return strings.Join(texts, " ")
}

func list[T any](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	slices.Sort(texts)
	return strings.Join(texts, ", ")
}

// folderEdits compares the schemas, entities, tools and manifests.
func folderEdits(before, after *engine.Rules) (edits []Edit) {
	old, current := outlineOf(before), outlineOf(after)
	var topics []topic
	all := maps.Clone(old)
	maps.Copy(all, current)
	for t := range all {
		// An added or removed action is listed without its context, which can be long. A tool is listed
		// whole if it is added or removed, and otherwise by its parts.
		whole := topic{t.part, t.subject, ""}
		comesOrGoes := old[whole] == "" || current[whole] == ""
		implied := comesOrGoes && strings.HasPrefix(t.aspect, "context.") || t.part == PartTool && comesOrGoes == (t != whole)
		if old[t] != current[t] && !implied {
			topics = append(topics, t)
		}
	}
	slices.SortFunc(topics, func(a, b topic) int {
		return cmp.Or(cmp.Compare(a.part, b.part), cmp.Compare(a.subject, b.subject), cmp.Compare(a.aspect, b.aspect))
	})
	alike := map[[4]string]int{}
	for _, t := range topics {
		key := [4]string{string(t.part), t.aspect, old[t], current[t]}
		if _, ok := alike[key]; !ok {
			edit := Edit{Direction: Changes, Part: t.part, Aspect: t.aspect, Old: old[t], New: current[t]}
			if t.part == PartWaiver && edit.Old == "" {
				edit.Direction = Widens
			} else if t.part == PartTool {
				edit.Direction = toolDirection(edit)
			}
			alike[key], edits = len(edits), append(edits, edit)
		}
		edits[alike[key]].Subjects = append(edits[alike[key]].Subjects, t.subject)
	}
	return edits
}
