package engine

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema"
	"github.com/cedar-policy/cedar-go/x/exp/schema/ast"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/engine/internal/expr"
)

// declarations gathers the schema files by namespace. The one without a name is among them.
type declarations map[types.Path]ast.Namespace

// readSchema joins the schema files of base and of the folder. It returns nil after a finding.
func (l *loader) readSchema(base Folder) *Schema {
	// A project may keep its schema in both formats. Then the JSON must not say anything else.
	files := l.folder.files(schemaFile)
	inCedar := slices.DeleteFunc(slices.Clone(files), isJSON)
	inJSON := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !isJSON(file) })
	if len(inCedar) > 0 && len(inJSON) > 0 {
		trial := loader{folder: l.folder, clashes: l.clashes}
		s, twin := trial.joinSchema(base, inCedar), trial.joinSchema(base, inJSON)
		switch {
		case s == nil || twin == nil:
		case reflect.DeepEqual(s.outline(), twin.outline()):
			l.warnings = append(l.warnings, trial.warnings...)
			return s
		case slices.Contains(inCedar, strings.TrimSuffix(inJSON[0], ".json")):
			l.findings = append(l.findings, Finding{File: inJSON[0], Message: "differs from the schema of the same name in Cedar's own format; delete the one that is out of date"})
			return nil
		}
	}
	return l.joinSchema(base, append(inCedar, inJSON...))
}

func isJSON(file string) bool { return strings.HasSuffix(file, ".json") }

// outline returns all that the schema declares, without annotations or order.
func (s *Schema) outline() map[string]bool {
	lines := map[string]bool{}
	add := func(parts ...any) { lines[fmt.Sprintln(parts...)] = true }
	var record func(resolved.RecordType) string
	record = func(r resolved.RecordType) string {
		attributes := map[string]string{}
		for name, a := range r {
			attributes[strconv.Quote(string(name))] = fmt.Sprint(a.Optional, TypeText(a.Type, record))
		}
		return fmt.Sprint(attributes)
	}
	for name, entity := range s.Entities {
		add(name, slices.Sorted(slices.Values(entity.ParentTypes)), record(entity.Shape), TypeText(entity.Tags, record))
	}
	for name, enum := range s.Enums {
		add(name, slices.SortedFunc(slices.Values(enum.Values), expr.CompareUIDs))
	}
	for uid, action := range s.Actions {
		to := cmp.Or(action.AppliesTo, &resolved.AppliesTo{})
		add(uid, slices.SortedFunc(action.Entity.Parents.All(), expr.CompareUIDs),
			slices.Sorted(slices.Values(to.Principals)), slices.Sorted(slices.Values(to.Resources)), record(to.Context))
	}
	return lines
}

func (l *loader) joinSchema(base Folder, files []string) *Schema {
	all, before := declarations{}, len(l.findings)
	own, taken := make([]declarations, len(files)), map[string]string{}
	for i, file := range files {
		own[i] = l.parseSchema(file, l.folder[file])
		l.renameDeclared(own[i])
		for name := range (declarations{"": own[i][""]}).names(false) {
			taken[name] = file
		}
	}
	for _, file := range base.files(schemaFile) {
		l.declare(all, file, l.parseSchema(file, l.renameBuiltinTypes(base[file], taken)))
	}
	for i, file := range files {
		l.declare(all, file, own[i])
	}
	if len(all) == 0 && len(l.findings) == before {
		l.findings = append(l.findings, Finding{Message: `no *.cedarschema file, and no policy.yaml with "extends: builtin"`})
	}
	if len(l.findings) > before {
		return nil
	}
	if all.expand() > MaxSchemaSize {
		l.reportInSchema(fmt.Sprintf("the schema has more than %d attributes and kinds of request", MaxSchemaSize))
		return nil
	}
	// Cedar lets no namespace reuse a name that is declared outside of all, which would keep a site's
	// from having a User. cedar-go does not check that if the names outside are in a namespace "".
	result, err := resolved.Resolve(&ast.Schema{Namespaces: ast.Namespaces(all)})
	if err == nil {
		delete(result.Namespaces, "")
		err = unwrapShapes(result)
	}
	if err != nil {
		l.reportUnresolved(all, err)
		return nil
	}
	return newSchema(result)
}

var schemaErrorPosition = regexp.MustCompile(`(?s)^[^:]*:(\d+):(\d+): (.*)`)

// renameBuiltinTypes renames the common types of a built-in schema file whose names the folder's files have
// taken. A new version of Assent may add such a type, and must not put an applied folder out of force.
func (l *loader) renameBuiltinTypes(text string, taken map[string]string) string {
	tokens, renamed := slices.Collect(Lex(text)), map[string]bool{}
	for i, token := range tokens {
		if file, ok := taken[token.Text]; ok && i > 0 && tokens[i-1].Text == "type" {
			renamed[token.Text] = true
			l.warn(file, max(0, locate(l.folder[file], token.Text)), fmt.Sprintf(renameYours, token.Text))
		}
	}
	for _, token := range slices.Backward(tokens) {
		if renamed[token.Text] {
			text = text[:token.Offset] + "__builtin_" + text[token.Offset:]
		}
	}
	return text
}

// parseSchema returns nil after a finding.
func (l *loader) parseSchema(file, text string) declarations {
	var parsed schema.Schema
	if isJSON(file) {
		data, err := rewriteJSONSchema(text)
		if err != nil {
			l.reportJSON(file, 0, err)
			return nil
		}
		if err := parsed.UnmarshalJSON(data); err != nil {
			l.reportName(file, lastQuoted(err.Error()), err.Error())
			return nil
		}
	} else if source := rewrite(text, schemaFile); !l.parsed(file, source, parsed.UnmarshalCedar([]byte(source.text))) {
		return nil
	}
	tree := parsed.AST()
	spaces := declarations{"": {Entities: tree.Entities, Enums: tree.Enums, Actions: tree.Actions, CommonTypes: tree.CommonTypes}}
	maps.Copy(spaces, tree.Namespaces)
	return spaces
}

// parsed reports the error of the schema's parser, and whether there was none.
func (l *loader) parsed(file string, source rewritten, err error) bool {
	if err == nil {
		return true
	}
	offset, message := 0, err.Error()
	if m := schemaErrorPosition.FindStringSubmatch(message); m != nil {
		offset, message = min(len(l.folder[file]), source.original(number(m[1]), number(m[2]))), m[3]
	}
	offset, message = blameOpenString(l.folder[file], offset, message)
	l.report(file, offset, message)
	return false
}

// declare adds the declarations of one file to all.
func (l *loader) declare(all declarations, file string, spaces declarations) {
	for path, added := range spaces {
		space := all[path]
		// Types of all three kinds share their names, or one file could change what another means.
		for _, ofActions := range []bool{false, true} {
			taken := declarations{path: space}.names(ofActions)
			if _, extended := all[path]; extended && (path == "Standing" || path == "Check") {
				// A type of the same name would take the place of the one that these actions apply to.
				maps.Copy(taken, declarations{"": all[""]}.names(ofActions))
			}
			for name := range (declarations{path: added}).names(ofActions) {
				if taken[name] {
					l.reportName(file, name, fmt.Sprintf("%q is already declared in another schema file, or is built in", name))
				}
			}
		}
		join(&space.Entities, added.Entities)
		join(&space.Enums, added.Enums)
		join(&space.Actions, added.Actions)
		join(&space.CommonTypes, added.CommonTypes)
		all[path] = space
	}
}

// number reads digits that a pattern has matched.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func join[M ~map[K]V, K ~string, V any](into *M, added M) {
	if *into == nil {
		*into = M{}
	}
	maps.Copy(*into, added)
}

var (
	quoted         = regexp.MustCompile(`"([^"]*)"`)
	primitiveTypes = strings.Fields("String Long Bool Set datetime duration decimal ipaddr")
)

// reportUnresolved finds the line of one of cedar-go's errors, by the last name that it quotes.
func (l *loader) reportUnresolved(all declarations, err error) {
	message := err.Error()
	name := lastQuoted(message)
	if i := strings.LastIndex(name, "::"); i >= 0 {
		name = name[i+2:]
	}
	if i := strings.Index(message, "undefined "); i >= 0 {
		known := all.names(strings.Contains(message, "undefined parent action"))
		message = message[i:] + Hint(name, slices.Values(slices.AppendSeq(slices.Clone(primitiveTypes), maps.Keys(known))))
	}
	l.reportInSchema(message, name)
}

func lastQuoted(message string) string {
	if found := quoted.FindAllStringSubmatch(message, -1); found != nil {
		return found[len(found)-1][1]
	}
	return ""
}

// names returns the names of all actions, or of all types.
func (d declarations) names(ofActions bool) map[string]bool {
	known := map[string]bool{}
	for _, space := range d {
		if ofActions {
			addKeys(known, space.Actions)
		} else {
			addKeys(known, space.Entities)
			addKeys(known, space.Enums)
			addKeys(known, space.CommonTypes)
		}
	}
	return known
}

func addKeys[K ~string, V any](set map[string]bool, from map[K]V) {
	for key := range from {
		set[string(key)] = true
	}
}
