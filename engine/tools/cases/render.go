package cases

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
	"go.yaml.in/yaml/v3"

	"example.com/assent/engine"
	"example.com/assent/engine/internal/expr"
)

// A Renderer writes many cases for one folder, whose defaults it reads once. It is not safe for
// concurrent use.
type Renderer struct {
	reader *reader
	shared group
}

// NewRenderer returns a renderer for the folder of the rules.
func NewRenderer(rules *engine.Rules) Renderer {
	r, shared := newReader(rules)
	if len(r.findings) > 0 {
		// The defaults cannot be trusted, so a case spells out every fact.
		r.entityDefaults, r.contextDefaults = nil, nil
	}
	return Renderer{r, shared}
}

// Render writes a request and its decision as a case for the folder of the rules: an item to paste
// into any list of cases, or to save as a file under tests/. The case is isolated, so it brings its own
// entities, and it leaves out only what equals the folder's defaults.
//
// If the request breaks the schema, the text comes with the findings that reading it back gives.
func (rr Renderer) Render(name string, request engine.Request, decision engine.Decision) (string, error) {
	r, shared := rr.reader, rr.shared
	r.cases, r.count, r.findings, r.byName, r.reported = nil, 0, nil, map[string]node{}, map[fault]bool{}
	given := &scope{outer: r.root, entities: request.Entities}
	entities, missing := reachable(request, r.named, given)
	w := caseWriter{r, map[types.String]int{}}
	for _, uid := range slices.AppendSeq(slices.Collect(maps.Keys(entities)), maps.Keys(missing)) {
		w.uses[uid.ID]++
	}

	c := &yaml.Node{Kind: yaml.MappingNode}
	put(c, "name", text(name))
	put(c, "isolated", plain("true"))
	put(c, "who", w.name(request.Principal))
	put(c, "action", text(engine.ActionName(request.Action)))
	put(c, "resource", w.name(request.Resource))
	if world := w.world(entities, missing); len(world.Content) > 0 {
		put(c, "world", world)
	}
	if applies := r.schema.Actions[request.Action].AppliesTo; applies != nil {
		if context := w.record(request.Context, applies.Context, r.timeDefaults(r.contextDefaults[request.Action], request.Context)); len(context.Content) > 0 {
			facts := &yaml.Node{Kind: yaml.MappingNode}
			put(facts, "context", context)
			put(c, "facts", facts)
		}
	}
	if decision.Allowed {
		put(c, "expect", text(string(Allowed)))
		put(c, "audit", plain(strconv.FormatBool(decision.Audit)))
	} else {
		put(c, "expect", text(string(cmp.Or(decision.Outcome, Denied))))
		if decision.Reason != "" {
			put(c, "reason", text(decision.Reason))
		}
	}

	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode([]*yaml.Node{c}); err != nil {
		return "", err
	}
	r.readFile(engine.Folder{"example": out.String()}, "example", shared)
	return out.String(), r.findings.Err()
}

type caseWriter struct {
	*reader
	uses map[types.String]int // how many entities have each ID
}

func (w caseWriter) name(uid types.EntityUID) *yaml.Node {
	if w.uses[uid.ID] > 1 || len(w.root.names[string(uid.ID)]) > 0 || strings.HasSuffix(string(uid.ID), `"`) {
		return text(uid.String())
	}
	return text(string(uid.ID))
}

func (w caseWriter) world(entities types.EntityMap, missing map[types.EntityUID]bool) *yaml.Node {
	described := map[types.EntityType]map[types.String]*yaml.Node{}
	add := func(uid types.EntityUID, facts *yaml.Node) {
		if _, ok := w.schema.Entities[uid.Type]; !ok {
			return // Enumerated entities need no declaration.
		}
		if described[uid.Type] == nil {
			described[uid.Type] = map[types.String]*yaml.Node{}
		}
		described[uid.Type][uid.ID] = facts
	}
	for uid := range missing {
		add(uid, plain(absent))
	}
	for uid, entity := range entities {
		if stored, ok := w.root.entities[uid]; !ok || !stored.Equal(entity) {
			add(uid, w.entity(entity))
		}
	}
	world := &yaml.Node{Kind: yaml.MappingNode}
	for _, kind := range slices.Sorted(maps.Keys(described)) {
		list := &yaml.Node{Kind: yaml.MappingNode}
		for _, id := range slices.Sorted(maps.Keys(described[kind])) {
			put(list, string(id), described[kind][id])
		}
		put(world, string(kind), list)
	}
	return world
}

func (w caseWriter) entity(entity types.Entity) *yaml.Node {
	declared := w.schema.Entities[entity.UID.Type]
	facts := w.record(entity.Attributes, declared.Shape, w.entityDefaults[entity.UID.Type])
	var parents []*yaml.Node
	for parent := range entity.Parents.All() {
		parents = append(parents, w.name(parent))
	}
	if parents != nil {
		put(facts, parentsKey, sequence(parents))
	}
	if entity.Tags.Len() > 0 {
		tags := &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range slices.Sorted(entity.Tags.Keys()) {
			value, _ := entity.Tags.Get(key)
			put(tags, string(key), w.value(value, declared.Tags))
		}
		put(facts, tagsKey, tags)
	}
	return facts
}

// record leaves out what [reader.complete] would put back.
func (w caseWriter) record(record types.Record, shape resolved.RecordType, defaults types.Record) *yaml.Node {
	facts := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
	for _, name := range slices.Sorted(record.Keys()) {
		attribute := shape[name]
		value, _ := record.Get(name)
		fallback, hasDefault := defaults.Get(name)
		switch part, isRecord := value.(types.Record); {
		case engine.IsStanding(attribute):
		case isRecord:
			inner, _ := attribute.Type.(resolved.RecordType)
			if n := w.record(part, inner, expr.RecordAt(fallback)); len(n.Content) > 0 || attribute.Optional {
				put(facts, string(name), n)
			}
		case attribute.Optional || !hasDefault || !value.Equal(fallback):
			put(facts, string(name), w.value(value, attribute.Type))
		}
	}
	return facts
}

func (w caseWriter) value(value types.Value, kind resolved.IsType) *yaml.Node {
	switch value := value.(type) {
	case types.Boolean, types.Long:
		return plain(value.String())
	case types.EntityUID:
		return w.name(value)
	case types.Record:
		shape, _ := kind.(resolved.RecordType)
		return w.record(value, shape, types.Record{})
	case types.Set:
		set, _ := kind.(resolved.SetType)
		var elements []*yaml.Node
		for element := range value.All() {
			elements = append(elements, w.value(element, set.Element))
		}
		return sequence(elements)
	}
	return text(value.String())
}

func put(mapping *yaml.Node, key string, value *yaml.Node) {
	mapping.Content = append(mapping.Content, text(key), value)
}

func plain(value string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: value} }

// text is quoted where YAML, or this format, would read it as something else.
func text(value string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
	if value == absent || value == "<<" || strings.ContainsFunc(value, func(r rune) bool { return !strconv.IsPrint(r) }) {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

func sequence(items []*yaml.Node) *yaml.Node {
	slices.SortStableFunc(items, func(a, b *yaml.Node) int { return cmp.Compare(a.Value, b.Value) })
	return &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, Content: items}
}
