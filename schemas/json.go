package schemas

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// outOfRange stands for a number that no float64 can hold. Handed such a number as text, the schema
// library would expand its exponent, or panic.
type outOfRange struct{}

var markOutOfRange = json.WithUnmarshalers(json.UnmarshalFromFunc(func(dec *jsontext.Decoder, into *any) error {
	if dec.PeekKind() != jsontext.KindNumber {
		return errors.ErrUnsupported
	}
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	if *into, err = token.Float(); err != nil {
		*into = outOfRange{}
	}
	return nil
}))

// parse reads JSON of any shape.
func parse(raw []byte) (tree any, err error) {
	// A custom unmarshaler makes the library several times slower, so it is used only after a failure.
	if json.Unmarshal(raw, &tree) != nil {
		tree = nil
		err = json.Unmarshal(raw, &tree, markOutOfRange)
	}
	return tree, err
}

// walk visits the members and their names, or the elements, and then the node itself.
func walk(node any, visit func(any)) {
	switch node := node.(type) {
	case map[string]any:
		for name, value := range node {
			visit(name)
			walk(value, visit)
		}
	case []any:
		for _, value := range node {
			walk(value, visit)
		}
	}
	visit(node)
}

// canonical returns raw without what only spelling decides: white space, escapes, the order of
// members. Integers keep every digit. What is not JSON comes back as it is.
func canonical(raw jsontext.Value) jsontext.Value {
	normal := raw.Clone()
	if normal.Canonicalize(jsontext.CanonicalizeRawInts(false)) != nil {
		return raw
	}
	return normal
}

// unmarshal fills into with all that fits of JSON that a schema has looked at. It adds what a schema
// lets pass and a Go integer cannot take: 1.0, or 1e30.
func (f *Findings) unmarshal(raw []byte, into any, pointer string) {
	err := json.Unmarshal(raw, into)
	if err == nil {
		return
	}
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		for token := range mismatch.JSONPointer.Tokens() {
			pointer = member(pointer, token)
		}
	}
	f.Add(pointer, FindingInvalid, "is out of range, or not written as its type demands")
	// This reading goes on past the error that was just reported, so that the rest can be checked too.
	_ = json.Unmarshal(raw, into, jsonv1.ReportErrorsWithLegacySemantics(true))
}
