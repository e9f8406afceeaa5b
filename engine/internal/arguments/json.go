// Package arguments reads the arguments of a tool call so that rules see what the tool will see. It
// refuses JSON that two parsers could read differently, and gives values their Cedar types by the
// tool's schema alone, never by how they look.
package arguments

import (
	"bytes"
	"encoding/json" // only for Number, which the validator knows
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// Object is parsed JSON: its values are nil, bool, string, [json.Number], []any and Object.
type Object = map[string]any

// Fault says what is wrong with the value at a JSON pointer. It never quotes a value.
type Fault struct{ Pointer, Detail string }

// under returns the fault as seen from the object or array that holds its value. A nil Fault stays nil.
func (f *Fault) under(name string) *Fault {
	if f != nil {
		f.Pointer = string(jsontext.Pointer("").AppendToken(name)) + f.Pointer
	}
	return f
}

// maxDigits bounds the length and the exponent of a number, since the validator computes with all
// of its digits. Every 64-bit float fits.
const maxDigits = 400

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// Parse reads an object in one pass. No text, or null, is the empty object.
func Parse(text []byte, maxBytes, maxDepth int) (Object, *Fault) {
	if len(text) > maxBytes {
		return nil, &Fault{Detail: fmt.Sprintf("must not be larger than %d bytes", maxBytes)}
	}
	if len(text) == 0 {
		return Object{}, nil
	}
	p := parser{decoders.Get().(*jsontext.Decoder), maxDepth}
	defer decoders.Put(p.Decoder)
	p.Reset(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true)) // The map finds those for free.
	value, fault := p.value()
	if fault != nil {
		return nil, fault
	}
	if _, err := p.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, malformed()
	}
	if value == nil {
		return Object{}, nil
	}
	object, ok := value.(Object)
	if !ok {
		return nil, &Fault{Detail: "must be an object"}
	}
	return object, nil
}

type parser struct {
	*jsontext.Decoder
	maxDepth int
}

// malformed leaves out the decoder's message, which may quote the text.
func malformed() *Fault { return &Fault{Detail: "is not valid JSON in UTF-8"} }

func (p parser) value() (any, *Fault) {
	token, err := p.ReadToken()
	switch {
	case err != nil:
		return nil, malformed()
	case p.StackDepth() > p.maxDepth:
		return nil, &Fault{Detail: fmt.Sprintf("is nested more than %d deep", p.maxDepth)}
	}
	switch token.Kind() {
	case '{':
		return p.object()
	case '[':
		return p.array()
	case '"':
		text := token.String()
		if strings.IndexByte(text, 0) >= 0 {
			return nil, &Fault{Detail: "must not contain NUL"}
		}
		return text, nil
	case '0':
		return number(token.String())
	case 'n':
		return nil, nil
	}
	return token.Bool(), nil
}

func number(text string) (any, *Fault) {
	exponent := 0
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		exponent, _ = strconv.Atoi(text[i+1:]) // It saturates.
	}
	if len(text) > maxDigits || exponent > maxDigits || exponent < -maxDigits {
		return nil, &Fault{Detail: "is a number out of range"}
	}
	return json.Number(text), nil
}

func (p parser) object() (any, *Fault) {
	object := Object{}
	for p.PeekKind() != '}' {
		key, fault := p.value()
		if fault != nil {
			return nil, fault
		}
		name := key.(string) // The decoder takes nothing else here.
		if _, twice := object[name]; twice {
			return nil, (&Fault{Detail: "is given twice"}).under(name)
		}
		if object[name], fault = p.value(); fault != nil {
			return nil, fault.under(name)
		}
	}
	return object, p.end()
}

func (p parser) array() (any, *Fault) {
	array := []any{}
	for p.PeekKind() != ']' {
		element, fault := p.value()
		if fault != nil {
			return nil, fault.under(strconv.Itoa(len(array)))
		}
		array = append(array, element)
	}
	return array, p.end()
}

func (p parser) end() *Fault {
	if _, err := p.ReadToken(); err != nil {
		return malformed()
	}
	return nil
}

// AppendCanonical appends a parsed value without spaces, with members sorted by code point and with
// the fewest escapes. Numbers stay as written: RFC 8785 would round two large ones to the same float.
func AppendCanonical(out []byte, value any) []byte {
	switch value := value.(type) {
	case Object:
		out = append(out, '{')
		names := make([]string, 0, 8)
		for name := range value {
			names = append(names, name)
		}
		slices.Sort(names)
		for i, name := range names {
			if i > 0 {
				out = append(out, ',')
			}
			out, _ = jsontext.AppendQuote(out, name)
			out = AppendCanonical(append(out, ':'), value[name])
		}
		return append(out, '}')
	case []any:
		out = append(out, '[')
		for i, element := range value {
			if i > 0 {
				out = append(out, ',')
			}
			out = AppendCanonical(out, element)
		}
		return append(out, ']')
	case string:
		out, _ = jsontext.AppendQuote(out, value) // Parse has checked the encoding.
		return out
	case json.Number:
		return append(out, value...)
	case bool:
		return strconv.AppendBool(out, value)
	}
	return append(out, "null"...)
}
