package engine

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
	"github.com/go-json-experiment/json"
)

// This file has the ways to write Cedar that the reference implementation accepts and cedar-go's
// parsers do not. Each is rewritten into one that they take. `make crosscheck` compares the two.

// rewritten is the text that cedar-go is given, and where each of its parts stood in the original.
type rewritten struct {
	text   string
	shifts []shift
}

type shift struct{ at, original int }

// original returns the offset in the original of a line and column of the rewritten text.
func (r rewritten) original(line, column int) int {
	offset, last := offsetOf(r.text, line, column), shift{}
	for _, s := range r.shifts {
		if s.at <= offset {
			last = s
		} else {
			return min(last.original+offset-last.at, s.original)
		}
	}
	return last.original + offset - last.at
}

var escapeOrLineEnd = regexp.MustCompile(`(?s)\\.|\n`)

// rewrite escapes the line ends in strings, and makes all white space ASCII. In a policy's scope it
// also drops parentheses around entities, and writes the slots of a template as entities.
func rewrite(text string, kind fileKind) (r rewritten) {
	var out strings.Builder
	done := 0
	replace := func(from, to int, with string) {
		if with != text[from:to] {
			out.WriteString(text[done:from] + with)
			r.shifts, done = append(r.shifts, shift{out.Len(), to}), to
		}
	}
	var last Lexeme
	depth, dropped, inScope := 0, 0, false
	for token := range Lex(text) {
		gap, end := last.Offset+len(last.Text), token.Offset+len(token.Text)
		replace(gap, token.Offset, strings.Map(asciiSpace, text[gap:token.Offset]))
		switch t := token.Text; {
		case t[0] == '"' && strings.Contains(t, "\n"):
			replace(token.Offset, end, escapeOrLineEnd.ReplaceAllStringFunc(t, func(s string) string {
				if s == "\n" {
					return `\n`
				}
				return s
			}))
		case depth == 0 && (t == "permit" || t == "forbid") && last.Text != "@" && kind != schemaFile:
			inScope = true
		case inScope && t == "(" && (dropped > 0 || slices.Contains([]string{"==", "in", "[", ","}, last.Text)):
			dropped++
			replace(token.Offset, end, " ")
		case t == ")" && dropped > 0:
			dropped--
			replace(token.Offset, end, " ")
		case t == "(" || t == "{":
			depth++
		case t == ")" || t == "}":
			depth--
			inScope = inScope && depth > 0
		case inScope && slices.Contains(slotNames[:], t):
			replace(token.Offset, end, " "+slot(t).String())
		}
		last = token
	}
	gap := last.Offset + len(last.Text)
	replace(gap, len(text), strings.Map(asciiSpace, text[gap:]))
	r.text = out.String() + text[done:]
	return r
}

func asciiSpace(r rune) rune {
	if r != '\n' && r != '\t' && unicode.IsSpace(r) {
		return ' '
	}
	return r
}

// shapeAttribute holds the shape of an entity type that a JSON schema gives as a common type, until
// [unwrapShapes]. cedar-go wants a record there.
const shapeAttribute = "\x00shape"

// rewriteJSONSchema also drops "additionalAttributes": false, which older schemas have throughout.
func rewriteJSONSchema(text string) ([]byte, error) {
	var spaces map[string]any
	if err := json.Unmarshal([]byte(text), &spaces); err != nil {
		return nil, err
	}
	var visit func(node any, path ...string)
	visit = func(node any, path ...string) {
		object, _ := node.(map[string]any)
		if object["additionalAttributes"] == false {
			delete(object, "additionalAttributes")
		}
		for name, member := range object {
			visit(member, append(path, name)...)
		}
		if shape, ok := object["shape"].(map[string]any); ok && len(path) == 3 && path[1] == "entityTypes" && shape["type"] != "Record" {
			object["shape"] = map[string]any{"type": "Record", "attributes": map[string]any{shapeAttribute: shape}}
		}
	}
	visit(spaces)
	return json.Marshal(spaces)
}

func unwrapShapes(s *resolved.Schema) error {
	for name, entity := range s.Entities {
		if wrapped, ok := entity.Shape[shapeAttribute]; ok {
			if entity.Shape, ok = wrapped.Type.(resolved.RecordType); !ok {
				return fmt.Errorf("the shape of %q must be a record", name)
			}
			s.Entities[name] = entity
		}
	}
	return nil
}

// escape matches a star that is given by its code, or else the start of another escape.
var escape = regexp.MustCompile(`(?s)\\(x2[aA]|u\{[0_]*2_*[aA]_*\}|.)`)

// spellOutStars rewrites each star that a pattern gives by its code. That is a wildcard to the reference
// implementation, and a plain star to cedar-go. A folder is stored as it is rewritten, so an applied one
// with such a star is from the first release, where it was plain.
func (f Folder) spellOutStars(applied bool) {
	star := "*"
	if applied {
		star = `\*`
	}
	for _, file := range slices.DeleteFunc(f.policies(), isJSON) {
		var out strings.Builder
		text, done, last := f[file], 0, ""
		for token := range Lex(text) {
			if last == "like" && token.Text[0] == '"' {
				out.WriteString(text[done:token.Offset] + escape.ReplaceAllStringFunc(token.Text, func(s string) string {
					if utf8.RuneCountInString(s) > 2 {
						return star
					}
					return s
				}))
				done = token.Offset + len(token.Text)
			}
			last = token.Text
		}
		f[file] = out.String() + text[done:]
	}
}
