package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// cedar-go reads an entity's JSON without the schema and converts it afterwards, which loses many of
// the forms that Cedar allows. So each value is read here by its declared type, and in one pass, since
// a decision that needs a stored entity waits for it.

// parseEntity reads the parents, attributes and tags of an entity.
func (s *Schema) parseEntity(uid types.EntityUID, raw jsontext.Value) (types.Entity, error) {
	entity, declared := types.Entity{UID: uid}, s.Entities[uid.Type]
	_, isAction := s.Actions[uid] // The schema alone says what is true of actions.
	hasParents, hasAttrs := false, isAction
	err := readJSON(raw, func(r jsonReader) error {
		return r.object(func(name string) (err error) {
			switch {
			case name == "parents":
				hasParents = true
				entity.Parents, err = s.readParents(r, uid.Type)
			case name == "attrs" && !isAction:
				hasAttrs = true
				entity.Attributes, err = s.readRecord(r, declared.Shape, nil)
			case name == "tags" && !isAction && declared.Tags == nil:
				err = r.object(func(string) error { return errors.New("the schema gives this type none") })
			case name == "tags" && !isAction:
				entity.Tags, err = s.readRecord(r, nil, declared.Tags)
			default:
				err = r.SkipValue()
			}
			return within(name, err)
		})
	})
	switch {
	case err != nil:
	case !hasParents:
		err = within("parents", errNoArray)
	case !hasAttrs:
		err = within("attrs", errNoObject)
	}
	return entity, err
}

// within says of an error, unless it is nil, which member has it.
func within(member string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", member, err)
	}
	return nil
}

func (s *Schema) readParents(r jsonReader, child types.EntityType) (types.EntityUIDSet, error) {
	declared := s.Entities[child]
	var parents []types.EntityUID
	err := r.array(func() error {
		parent, err := r.uid()
		if t := parent.Type; err == nil && declared.Name != "" && !slices.Contains(declared.ParentTypes, t) && !slices.Contains(s.AncestorTypes(child), t) {
			err = fmt.Errorf("the schema does not let the type %s be in %s", child, t)
		}
		parents = append(parents, parent)
		return err
	})
	return types.NewEntityUIDSet(parents...), err
}

// readRecord reads the attributes of shape, and any others as the type rest, if there is one.
func (s *Schema) readRecord(r jsonReader, shape resolved.RecordType, rest resolved.IsType) (types.Record, error) {
	attributes := types.RecordMap{}
	err := r.object(func(name string) (err error) {
		attribute, declared := shape[types.String(name)]
		if !declared && rest == nil {
			return fmt.Errorf("unknown attribute %q%s", name, Hint(types.String(name), maps.Keys(shape)))
		} else if !declared {
			attribute.Type = rest
		}
		attributes[types.String(name)], err = s.readValue(r, attribute.Type, s.Values(attribute))
		return within(name, err)
	})
	if err != nil {
		return types.Record{}, err
	}
	return types.NewRecord(attributes), complete(attributes, shape)
}

// readValue differs from [Schema.property] in how entities and extension values are written.
func (s *Schema) readValue(r jsonReader, t resolved.IsType, values []string) (types.Value, error) {
	switch t := t.(type) {
	case resolved.RecordType:
		return s.readRecord(r, t, nil)
	case resolved.SetType:
		var elements []types.Value
		if err := r.array(func() error {
			element, err := s.readValue(r, t.Element, values)
			elements = append(elements, element)
			return err
		}); err != nil {
			return nil, err
		}
		return types.NewSet(elements...), nil
	case resolved.EntityType:
		uid, err := r.uid()
		if err == nil && uid.Type != types.EntityType(t) {
			err = fmt.Errorf("must be of the type %s, not %s", t, uid.Type)
		}
		return uid, err
	}
	raw, err := r.ReadValue()
	if err != nil {
		return nil, err
	}
	if _, isExtension := t.(resolved.ExtensionType); raw.Kind() == '{' && (isExtension || t == resolved.LongType{}) {
		return s.parseCall(raw, t)
	}
	return s.property(raw, t, values)
}

var errNoUID = errors.New(`must be an entity, such as {"type": "User", "id": "alex"}`)

// uid takes {"type": "User", "id": "alex"} or ["User", "alex"], each also within "__entity".
func (r jsonReader) uid() (uid types.EntityUID, err error) {
	if r.PeekKind() == '[' {
		var pair [2]string
		if json.UnmarshalDecode(r.Decoder, &pair) != nil {
			return uid, errNoUID
		}
		return types.NewEntityUID(types.EntityType(pair[0]), types.String(pair[1])), nil
	}
	var plain types.EntityUID
	parts, wrapped := 0, false
	err = r.object(func(name string) (err error) {
		switch {
		case name == "__entity":
			wrapped = true
			uid, err = r.uid()
			return err
		case name != "type" && name != "id" || r.PeekKind() != '"':
			return r.SkipValue()
		}
		text, err := r.ReadToken()
		if parts++; name == "id" {
			plain.ID = types.String(text.String())
		} else {
			plain.Type = types.EntityType(text.String())
		}
		return err
	})
	switch {
	case err == nil && wrapped:
		return uid, nil
	case err == nil && parts == 2:
		return plain, nil
	}
	return uid, errNoUID
}

func parseUID(raw jsontext.Value) (uid types.EntityUID, err error) {
	if readJSON(raw, func(r jsonReader) (err error) { uid, err = r.uid(); return err }) != nil {
		return uid, errNoUID
	}
	return uid, nil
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

// parseCall evaluates {"fn": "ip", "arg": "192.0.2.1"}, or the same with a list of "args", each also
// within "__extn".
func (s *Schema) parseCall(raw jsontext.Value, result resolved.IsType) (types.Value, error) {
	if members, _ := decodeAs[jsonObject](raw, ""); members["__extn"] != nil {
		raw = members["__extn"]
	}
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
		if err := readJSON(arg, func(r jsonReader) error {
			value, err := s.readValue(r, signature[1+i], nil)
			node.Args = append(node.Args, ast.NodeValue{Value: value})
			return err
		}); err != nil {
			return nil, err
		}
	}
	return eval.Eval(node, eval.Env{})
}
