package engine

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/engine/internal/expr"
)

// Explanations, coverage and mutants speak of a rule's text. So rules in Cedar's JSON format are translated
// before they are read, each into one line, which has the number of the line where its JSON starts.

// embeddedLink is one of the templateLinks of a policy set in JSON.
type embeddedLink struct {
	raw jsontext.Value
	at  Finding
}

// translateRules gives the loader a copy of its folder in which all rules are Cedar text.
func (l *loader) translateRules() {
	written := l.folder
	l.folder = maps.Clone(written)
	for _, file := range slices.DeleteFunc(written.policies(), func(file string) bool { return !isJSON(file) }) {
		before := len(l.findings)
		l.folder[file] = l.translate(file)
		if l.findings = append(l.findings, l.folder.checkNesting(file)...); len(l.findings) > before {
			l.folder[file], l.unparsed = "", true
		}
	}
}

// translate takes a file with one policy, or with a set of them.
func (l *loader) translate(file string) string {
	text := l.folder[file]
	var out strings.Builder
	at, done := Finding{File: file, Line: 1, Column: 1}, 0
	r := jsonReader{jsontext.NewDecoder(strings.NewReader(text))}
	next := func() (jsontext.Value, error) {
		raw, offset, err := r.locatedValue()
		out.WriteString(strings.Repeat("\n", strings.Count(text[done:offset], "\n")))
		at.Line, at.Column = Advance(at.Line, at.Column, text[done:offset])
		done = offset
		return raw, err
	}
	policy := func(id string) error {
		raw, err := next()
		if err == nil {
			rule, fault := policyText(raw, id)
			out.WriteString(rule)
			l.reportJSON(file, done, fault)
		}
		return err
	}
	var members jsonObject
	err := json.Unmarshal([]byte(text), &members)
	switch _, malformed := errors.AsType[*jsontext.SyntacticError](err); {
	case malformed:
	case members["effect"] != nil:
		err = policy("")
	default:
		err = r.object(func(name string) error {
			switch name {
			case "staticPolicies", "templates":
				return within(name, r.object(policy))
			case "templateLinks":
				return within(name, r.array(func() error {
					raw, err := next()
					l.links = append(l.links, embeddedLink{raw.Clone(), at})
					return err
				}))
			}
			return errNoPolicies
		})
	}
	l.reportJSON(file, int(r.InputOffset()), err)
	return out.String()
}

var (
	errNoPolicies = errors.New(`expected one policy, or a set of "staticPolicies", "templates" and "templateLinks"`)

	slotPointer = regexp.MustCompile(`^/(principal|resource)(/in)?/slot$`)
	opPointer   = regexp.MustCompile(`^/(principal|action|resource)/op$`)
	markedPath  = regexp.MustCompile(` has "` + pathMark + `(\w+(\.\w+)*)"`)
	lineEnd     = regexp.MustCompile(`\n\s*`)
	// decoderNoise is how cedar-go's errors name Go types, addresses, and each operator on the way to a fault.
	decoderNoise = regexp.MustCompile(`: 0x[0-9a-f]+$|error in \w+: |error unmarshalling json: |json: (cannot|unable to) unmarshal [^:]*?Go \S+:? ?`)
)

// policyText translates one policy. id is its name in a set, which becomes its @id. A rule that has one
// keeps it, unless it is a template, which links name as the set does.
func policyText(raw jsontext.Value, id string) (string, error) {
	var parsed cedar.Policy
	if err := parsed.UnmarshalJSON(rewriteJSONPolicy(raw)); err != nil {
		cause := decoderNoise.ReplaceAllString(err.Error(), "")
		if strings.HasPrefix(cause, "within ") {
			cause = "a wrong value " + cause
		}
		return "", errors.New("not a policy in Cedar's JSON format: " + cause)
	}
	if err := checkScopes(raw); err != nil {
		return "", err
	}
	policy := (*ast.Policy)(parsed.AST())
	slots, isID := slotsOf(policy), func(a ast.AnnotationType) bool { return a.Key == "id" }
	if id != "" && (slots != nil || !slices.ContainsFunc(policy.Annotations, isID)) {
		policy.Annotations = append(slices.DeleteFunc(policy.Annotations, isID), ast.AnnotationType{Key: "id", Value: types.String(id)})
	}
	// cedar-go reads these in the order of a map, and one file must always give one text.
	slices.SortFunc(policy.Annotations, func(a, b ast.AnnotationType) int { return cmp.Compare(a.Key, b.Key) })
	for node := range expr.Nodes(expr.Condition(policy)) {
		record, _ := node.(ast.NodeTypeRecord)
		slices.SortFunc(record.Elements, func(a, b ast.RecordElementNode) int { return cmp.Compare(a.Key, b.Key) })
	}
	text := lineEnd.ReplaceAllString((&Rule{Policy: policy}).canonical(), " ")
	for _, name := range slots {
		text = strings.Replace(text, slot(name).String(), name, 1)
	}
	return markedPath.ReplaceAllString(text, " has $1"), nil
}

// scopeMembers has what each operator of a scope reads.
var scopeMembers = map[string][]string{"==": {"entity", "slot"}, "in": {"entity", "entities", "slot"}, "is": {"entity_type", "in"}}

// checkScopes refuses a scope with a member that its operator does not read. cedar-go drops it, and a
// permit for one entity would then be for all.
func checkScopes(raw jsontext.Value) error {
	policy, _ := decodeAs[jsonObject](raw, "")
	for _, variable := range []types.String{"principal", "action", "resource"} {
		scope, _ := decodeAs[map[string]jsontext.Value](policy[variable], "")
		op, _ := decodeAs[string](scope["op"], "")
		delete(scope, "op")
		for _, name := range slices.Sorted(maps.Keys(scope)) {
			if !slices.Contains(scopeMembers[op], name) {
				return fmt.Errorf("%s: with the op %q, %q would not be read", string(variable), op, name)
			}
		}
		if op == "in" && len(scope) != 1 {
			return fmt.Errorf(`%s: the op "in" needs one of "entity", "entities" and "slot"`, string(variable))
		}
	}
	return nil
}

// pathMark starts the name of an attribute that stands for a path of them.
const pathMark = "__assent:"

// rewriteJSONPolicy takes care of what cedar-go does not read: it writes a slot as an entity, the path
// of "has a.b" as one name, "all" as "All", and a value with "args" as what it comes to.
func rewriteJSONPolicy(raw jsontext.Value) (rewritten []byte) {
	decoder, done := jsontext.NewDecoder(bytes.NewReader(raw)), 0
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return append(rewritten, raw[done:]...)
		}
		name, end := token.String(), int(decoder.InputOffset())
		var text, member string
		var path []string
		var call jsontext.Value
		switch _, length := decoder.StackIndex(decoder.StackDepth()); {
		case length%2 == 0:
			continue // It is no member's name.
		case name == "slot" && slotPointer.MatchString(string(decoder.StackPointer())) && json.UnmarshalDecode(decoder, &text) == nil:
			member = fmt.Sprintf(`"entity": {"type": %q, "id": %q}`, slot("").Type, text)
		case name == "op" && opPointer.MatchString(string(decoder.StackPointer())) && json.UnmarshalDecode(decoder, &text) == nil && text == "all":
			member = `"op": "All"`
		case name == "attr" && decoder.PeekKind() == '[' && isHasPath(decoder.StackPointer()) && json.UnmarshalDecode(decoder, &path) == nil:
			member = hasMember(path)
		case name == "__extn" && json.UnmarshalDecode(decoder, &call) == nil:
			member = extensionMember(call)
		}
		if member == "" {
			continue
		}
		start := bytes.LastIndexByte(raw[:end-1], '"')
		rewritten, done = append(append(rewritten, raw[done:start]...), member...), int(decoder.InputOffset())
	}
}

// hasMember returns "" for a path that Cedar's text cannot say.
func hasMember(path []string) string {
	switch {
	case len(path) == 1:
		name, _ := json.Marshal(path[0])
		return `"attr": ` + string(name)
	case len(path) == 0 || slices.ContainsFunc(path, func(name string) bool { return !identifier.MatchString(name) }):
		return ""
	}
	return fmt.Sprintf(`"attr": %q`, pathMark+strings.Join(path, "."))
}

// extensionMember evaluates a call with "args" that gives an extension value. It returns "" for any other.
func extensionMember(call jsontext.Value) string {
	members, _ := decodeAs[jsonObject](call, "")
	fn, _ := decodeAs[types.Path](members["fn"], "")
	if members["args"] == nil || signatures[fn] == nil {
		return ""
	}
	value, err := new(Schema).parseCall(call, signatures[fn][0])
	if _, isLong := value.(types.Long); err != nil || isLong {
		return ""
	}
	object, _ := json.Marshal(value)
	return string(object[1 : len(object)-1])
}

func isHasPath(at jsontext.Pointer) bool {
	return at.Parent().LastToken() == "has" && !slices.Contains(slices.Collect(at.Tokens()), "Value")
}
