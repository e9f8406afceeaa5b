package schemas

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// maxTokens bounds the work of validation, which is far greater for a value than for a byte.
const maxTokens = 100_000

// requests validates request bodies, and leaves what is marked x-checked-later to the handlers.
var requests = &validator{adapt: func(schema map[string]any) {
	switch {
	case schema["x-checked-later"] == true && schema["type"] == "string":
		delete(schema, "minLength")
	case schema["x-checked-later"] == true:
		clear(schema)
	case schema["format"] == nil && (schema["type"] == "string" || schema["x-go-type"] == "jsontext.Value"):
		schema["format"] = "storable"
	case schema["uniqueItems"] == true:
		// Nested arrays can be made to collide in the library's hash, which then takes quadratic time.
		// Every unique list is one of strings, so other entries are refused anyway.
		delete(schema, "uniqueItems")
		schema["if"] = map[string]any{"items": map[string]any{"type": "string"}}
		schema["then"] = map[string]any{"uniqueItems": true}
	}
}}

// Decode checks a request body against the operation's schema and stores it in into. An empty body
// counts as {}. Any error is a [*Problem]: malformed_request or validation_failed.
//
// Members that the document marks x-checked-later are left to [CheckMessage], [CheckDefinition],
// [Component.CheckValues] and [CheckProjectBinding].
func (op *Operation) Decode(body []byte, maxDepth int, into any) error {
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	if len(body) == 0 {
		body = []byte("{}")
	}
	if question, ok := into.(*EvaluationRequest); ok && question.decodePlain(body, maxDepth) {
		return nil
	}
	if call, ok := into.(*CallCreate); ok && call.decodePlain(body) {
		return nil
	}
	if err := CheckJSON(body, maxDepth); err != nil || !op.HasBody {
		return err
	}
	// Formatting undoes needless escapes, such as that of the plus sign in a time zone.
	if bytes.ContainsAny(body, "\\ \t\r\n") {
		var err error
		if body, err = jsontext.AppendFormat(nil, body); err != nil {
			return malformed(err)
		}
	}
	read := parse
	if _, batch := into.(*BatchRequest); batch {
		read = parseBatch
	}
	tree, err := read(body)
	if err != nil {
		return malformed(err)
	}
	if op.nullIsAbsent {
		dropNulls(tree)
	}
	findings := requests.check(op.request, tree, "")
	if len(findings) == 0 {
		findings.unmarshal(body, into, "")
	}
	return findings.Err()
}

// CheckJSON refuses bad syntax and too much nesting. It builds no value, and stops at the first limit passed.
func CheckJSON(body []byte, maxDepth int) error {
	dec := jsontext.NewDecoder(bytes.NewBuffer(body))
	for range maxTokens {
		switch _, err := dec.ReadToken(); {
		case err != nil:
			return malformed(err)
		case dec.StackDepth() > maxDepth:
			return NewProblem(CodeMalformedRequest, fmt.Sprintf("the body is nested deeper than %d levels", maxDepth))
		case dec.StackDepth() == 0:
			if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
				return NewProblem(CodeMalformedRequest, "the body goes on after its JSON value")
			}
			return nil
		}
	}
	return Invalid("", FindingLimitReached, fmt.Sprintf("must have at most %d JSON tokens", maxTokens))
}

// malformed names the cause and its place. The library's own message would quote the body.
func malformed(err error) error {
	detail := "the body is not JSON in UTF-8"
	if errors.Is(err, jsontext.ErrDuplicateName) {
		detail = "the body has a member twice"
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		detail += fmt.Sprintf(", at byte %d", syntax.ByteOffset)
	}
	return NewProblem(CodeMalformedRequest, detail)
}

// Text checks a string that came by another protocol against one of the document's schemas, such as "Name".
func (f *Findings) Text(schema, pointer, text string) {
	*f = append(*f, requests.check(named(schema), text, pointer)...)
}
