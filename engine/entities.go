package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
	"github.com/go-json-experiment/json/jsontext"
)

// cedar-go reads an entity's JSON without the schema and converts it afterwards, which loses many of
// the forms that Cedar allows. So entities.json is read here, each value by its declared type.

type jsonObject = map[types.String]jsontext.Value

// eachElement reads a file that is a JSON array one element at a time, so that each fault has its line.
func (l *loader) eachElement(file, what string, read func(raw jsontext.Value, offset int) error) {
	text := l.folder[file]
	decoder := jsontext.NewDecoder(strings.NewReader(text))
	if first, err := decoder.ReadToken(); err != nil || first.Kind() != '[' {
		l.reportJSON(file, 0, errors.New("expected a JSON array of "+what))
		return
	}
	for decoder.PeekKind() != ']' {
		raw, err := decoder.ReadValue()
		if err != nil || l.findings.full() {
			l.reportJSON(file, decoder.InputOffset(), err)
			return
		}
		offset := decoder.InputOffset() - int64(len(raw))
		if err := read(raw, int(offset)); err != nil {
			l.reportJSON(file, offset, err)
		}
	}
	if rest := strings.TrimSpace(text[decoder.InputOffset():]); rest != "]" {
		l.reportJSON(file, decoder.InputOffset(), errors.New("unexpected text after the array of "+what))
	}
}

func (l *loader) reportJSON(file string, offset int64, err error) {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = max(offset, syntax.ByteOffset), syntax.Err
	}
	if !l.findings.full() {
		l.findings = append(l.findings, l.folder.findingAt(file, min(int(offset), len(l.folder[file])), err.Error()))
	}
}

func (l *loader) readEntities(s *Schema) types.EntityMap {
	entities := types.EntityMap{}
	for _, file := range l.folder.files(entitiesFile) {
		l.addEntities(entities, file, s)
	}
	return entities
}

func (l *loader) addEntities(entities types.EntityMap, file string, s *Schema) {
	l.eachElement(file, "entities", func(raw jsontext.Value, offset int) error {
		members, err := decodeAs[jsonObject](raw, `an object with "uid", "attrs" and "parents"`)
		if err != nil {
			return fmt.Errorf("an entity %w", err)
		}
		for name := range members {
			if meant := Nearest(name, slices.Values([]types.String{"attrs", "parents", "tags"})); meant != "" && meant != name {
				l.warn(file, offset, fmt.Sprintf("%q would not be read; did you mean %q?", string(name), string(meant)))
			}
		}
		entity, err := s.parseEntity(members)
		earlier, twice := entities[entity.UID]
		switch action, isAction := s.ActionEntities[entity.UID]; {
		case err != nil:
			return err
		case twice && !earlier.Equal(entity):
			return fmt.Errorf("%s is listed twice", entity.UID)
		case s.Served() && factTypes[entity.UID.Type] != nil:
			return fmt.Errorf("the facts of a %s are stored in the database, and cannot be given here", entity.UID.Type)
		case !isAction:
			entities[entity.UID] = entity
		case slices.ContainsFunc(entity.Parents.Slice(), func(group types.EntityUID) bool { return !action.Parents.Contains(group) }):
			l.warn(file, offset, fmt.Sprintf("the parents of %s would not be read; put it into its groups in the schema", entity.UID))
		}
		return nil
	})
}

func (s *Schema) parseEntity(members jsonObject) (entity types.Entity, err error) {
	if entity.UID, err = parseUID(members["uid"]); err != nil {
		return entity, fmt.Errorf("uid: %w", err)
	}
	if _, isAction := s.Actions[entity.UID]; !isAction {
		if err := s.checkDeclared(entity.UID.Type); err != nil {
			return entity, err
		}
	}
	if entity, err = s.parseMembers(entity.UID, entityMembers{members["parents"], members["attrs"], members["tags"]}); err != nil {
		return entity, fmt.Errorf("%s: %w", entity.UID, err)
	}
	return entity, nil
}

type entityMembers struct {
	Parents jsontext.Value `json:"parents"`
	Attrs   jsontext.Value `json:"attrs"`
	Tags    jsontext.Value `json:"tags"`
}

// parseMembers reads an entity's parents, attributes and tags.
func (s *Schema) parseMembers(uid types.EntityUID, members entityMembers) (entity types.Entity, err error) {
	entity.UID = uid
	declared := s.Entities[uid.Type]
	if entity.Parents, err = s.parseParents(entity.UID, members.Parents); err != nil {
		return entity, fmt.Errorf("parents: %w", err)
	}
	if _, isAction := s.Actions[uid]; isAction {
		return entity, nil // The schema alone says what is true of actions.
	}
	if entity.Attributes, err = s.parseRecord(members.Attrs, declared.Shape); err != nil {
		return entity, fmt.Errorf("attrs: %w", err)
	}
	if entity.Tags, err = s.parseTags(members.Tags, declared.Tags); err != nil {
		return entity, fmt.Errorf("tags: %w", err)
	}
	return entity, nil
}

func (s *Schema) checkDeclared(t types.EntityType) error {
	if s.Entities[t].Name == "" && s.Enums[t].Name == "" {
		return fmt.Errorf("unknown entity type %q%s", t, Hint(t, maps.Keys(s.Entities)))
	}
	return nil
}

// AncestorTypes returns the types of the entities that one of type t can be in, directly or not. Cedar
// allows any of them among its parents.
func (s *Schema) AncestorTypes(t types.EntityType) (all []types.EntityType) {
	seen := map[types.EntityType]bool{}
	for queue := []types.EntityType{t}; len(queue) > 0; queue = queue[1:] {
		for _, parent := range s.Entities[queue[0]].ParentTypes {
			if !seen[parent] {
				seen[parent], queue, all = true, append(queue, parent), append(all, parent)
			}
		}
	}
	return all
}

func (s *Schema) parseParents(child types.EntityUID, raw jsontext.Value) (types.EntityUIDSet, error) {
	list, err := decodeStrictly[[]jsontext.Value](raw, "an array")
	if err != nil {
		return types.EntityUIDSet{}, err
	}
	declared := s.Entities[child.Type]
	parents := make([]types.EntityUID, len(list))
	for i := range list {
		if parents[i], err = parseUID(list[i]); err != nil {
			return types.EntityUIDSet{}, err
		}
		if t := parents[i].Type; declared.Name != "" && !slices.Contains(declared.ParentTypes, t) && !slices.Contains(s.AncestorTypes(child.Type), t) {
			return types.EntityUIDSet{}, fmt.Errorf("the schema does not let the type %s be in %s", child.Type, t)
		}
	}
	return types.NewEntityUIDSet(parents...), nil
}

func (s *Schema) parseTags(raw jsontext.Value, t resolved.IsType) (types.Record, error) {
	if raw == nil {
		return types.Record{}, nil
	}
	members, err := decodeStrictly[jsonObject](raw, "an object")
	if err != nil {
		return types.Record{}, err
	}
	if t == nil && len(members) > 0 {
		return types.Record{}, errors.New("the schema gives this type none")
	}
	shape := resolved.RecordType{}
	for name := range members {
		shape[name] = resolved.Attribute{Type: t}
	}
	return s.parseRecord(raw, shape)
}

func (s *Schema) parseRecord(raw jsontext.Value, shape resolved.RecordType) (types.Record, error) {
	members, err := decodeStrictly[jsonObject](raw, "an object")
	if err != nil {
		return types.Record{}, err
	}
	attributes := make(types.RecordMap, len(members))
	for _, name := range slices.Sorted(maps.Keys(members)) {
		attribute, ok := shape[name]
		if !ok {
			return types.Record{}, fmt.Errorf("unknown attribute %q%s", string(name), Hint(name, maps.Keys(shape)))
		}
		if attributes[name], err = s.parseValue(members[name], attribute.Type, s.Values(attribute)); err != nil {
			return types.Record{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	return types.NewRecord(attributes), complete(attributes, shape)
}

// parseValue differs from [Schema.property] in how entities and extension values are written.
func (s *Schema) parseValue(raw jsontext.Value, t resolved.IsType, values []string) (types.Value, error) {
	switch t := t.(type) {
	case resolved.RecordType:
		return s.parseRecord(raw, t)
	case resolved.SetType:
		return parseSet(raw, func(element jsontext.Value) (types.Value, error) { return s.parseValue(element, t.Element, values) })
	case resolved.EntityType:
		uid, err := parseUID(raw)
		if err == nil && uid.Type != types.EntityType(t) {
			err = fmt.Errorf("must be of the type %s, not %s", t, uid.Type)
		}
		return uid, err
	case resolved.ExtensionType, resolved.LongType:
		if raw.Kind() == '{' {
			return s.parseCall(unwrap(raw, "__extn"), t)
		}
	}
	return s.property(raw, t, values)
}

func parseSet(raw jsontext.Value, parse func(jsontext.Value) (types.Value, error)) (types.Value, error) {
	list, err := decodeStrictly[[]jsontext.Value](raw, "an array")
	elements := make([]types.Value, len(list))
	for i := 0; i < len(list) && err == nil; i++ {
		elements[i], err = parse(list[i])
	}
	if err != nil {
		return nil, err
	}
	return types.NewSet(elements...), nil
}

// parseUID takes {"type": "User", "id": "alex"} or ["User", "alex"], each also within "__entity".
func parseUID(raw jsontext.Value) (uid types.EntityUID, err error) {
	// The usual form comes first, since a decision that reads a stored entity waits for this.
	if plain, err := decodeAs[struct {
		Type    *types.EntityType `json:"type"`
		ID      *types.String     `json:"id"`
		Wrapped jsontext.Value    `json:"__entity"`
	}](raw, ""); err == nil && plain.Type != nil && plain.ID != nil && plain.Wrapped == nil {
		return types.NewEntityUID(*plain.Type, *plain.ID), nil
	}
	raw = unwrap(raw, "__entity")
	if pair, err := decodeStrictly[[2]string](raw, ""); err == nil {
		return types.NewEntityUID(types.EntityType(pair[0]), types.String(pair[1])), nil
	}
	if uid.UnmarshalJSON(raw) != nil {
		return uid, errors.New(`must be an entity, such as {"type": "User", "id": "alex"}`)
	}
	return uid, nil
}

// unwrap returns a member of an object, or raw itself if it has no such member.
func unwrap(raw jsontext.Value, name types.String) jsontext.Value {
	if members, _ := decodeAs[jsonObject](raw, ""); members[name] != nil {
		return members[name]
	}
	return raw
}

var (
	datetimeType, durationType = resolved.ExtensionType("datetime"), resolved.ExtensionType("duration")

	// signatures has the result and then the parameters of each function that can stand for a value.
	signatures = map[types.Path][]resolved.IsType{
		"ip":       {resolved.ExtensionType("ipaddr"), resolved.StringType{}},
		"decimal":  {resolved.ExtensionType("decimal"), resolved.StringType{}},
		"datetime": {datetimeType, resolved.StringType{}},
		"duration": {durationType, resolved.StringType{}},

		"offset":        {datetimeType, datetimeType, durationType},
		"durationSince": {durationType, datetimeType, datetimeType},
		"toDate":        {datetimeType, datetimeType},
		"toTime":        {durationType, datetimeType},

		"toDays": {resolved.LongType{}, durationType}, "toHours": {resolved.LongType{}, durationType},
		"toMinutes": {resolved.LongType{}, durationType}, "toSeconds": {resolved.LongType{}, durationType},
		"toMilliseconds": {resolved.LongType{}, durationType},
	}
)

// parseCall evaluates {"fn": "ip", "arg": "192.0.2.1"}, or the same with a list of "args".
func (s *Schema) parseCall(raw jsontext.Value, result resolved.IsType) (types.Value, error) {
	call, err := decodeAs[struct {
		Fn   types.Path       `json:"fn"`
		Arg  jsontext.Value   `json:"arg"`
		Args []jsontext.Value `json:"args"`
	}](raw, "")
	if call.Arg != nil {
		call.Args = []jsontext.Value{call.Arg}
	}
	signature := signatures[call.Fn]
	if err != nil || len(signature) != 1+len(call.Args) || signature[0] != result {
		return nil, fmt.Errorf("must be of the type %s", TypeText(result, nil))
	}
	node := ast.NodeTypeExtensionCall{Name: call.Fn}
	for i, arg := range call.Args {
		value, err := s.parseValue(arg, signature[1+i], nil)
		if err != nil {
			return nil, err
		}
		node.Args = append(node.Args, ast.NodeValue{Value: value})
	}
	return eval.Eval(node, eval.Env{})
}

// decodeStrictly is [decodeAs], but refuses null.
func decodeStrictly[T any](raw jsontext.Value, want string) (value T, err error) {
	if raw.Kind() == 'n' {
		raw = nil
	}
	return decodeAs[T](raw, want)
}
