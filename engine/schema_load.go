package engine

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema"
	"github.com/cedar-policy/cedar-go/x/exp/schema/ast"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
)

// declarations gathers the schema files by namespace. The one without a name is among them.
type declarations map[types.Path]ast.Namespace

// readSchema joins the schema files of base and of the folder. It returns nil after a finding.
func (l *loader) readSchema(base Folder) *Schema {
	all, before := declarations{}, len(l.findings)
	for _, folder := range []Folder{base, l.folder} {
		for _, file := range folder.files(schemaFile) {
			l.parseSchema(all, file, folder[file])
		}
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
	top := all[""]
	named := maps.Clone(ast.Namespaces(all))
	delete(named, "")
	result, err := resolved.Resolve(&ast.Schema{
		Entities: top.Entities, Enums: top.Enums, Actions: top.Actions, CommonTypes: top.CommonTypes, Namespaces: named,
	})
	if err != nil {
		l.reportUnresolved(all, err)
		return nil
	}
	return newSchema(result)
}

var schemaErrorPosition = regexp.MustCompile(`(?s)^[^:]*:(\d+):(\d+): (.*)`)

func (l *loader) parseSchema(all declarations, file, text string) {
	var parsed schema.Schema
	if err := parsed.UnmarshalCedar([]byte(text)); err != nil {
		finding := Finding{File: file, Message: err.Error()}
		if m := schemaErrorPosition.FindStringSubmatch(err.Error()); m != nil {
			finding = l.folder.Finding(file, number(m[1]), number(m[2]), m[3])
		}
		l.findings = append(l.findings, finding)
		return
	}
	tree := parsed.AST()
	spaces := declarations{"": {Entities: tree.Entities, Enums: tree.Enums, Actions: tree.Actions, CommonTypes: tree.CommonTypes}}
	maps.Copy(spaces, tree.Namespaces)
	for path, added := range spaces {
		space := all[path]
		// Types of all three kinds share their names, or one file could change what another means.
		for _, ofActions := range []bool{false, true} {
			taken := declarations{path: space}.names(ofActions)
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

// expander copies the annotations of common types, which cedar-go drops, to the attributes that use
// them. It also measures the schema with common types inlined, which can grow exponentially.
type expander struct {
	declarations
	done map[[2]string]expansion
}

type expansion struct {
	size        int
	annotations ast.Annotations
}

// expand returns the size of the schema, or some size past the limit.
func (d declarations) expand() (size int) {
	e := expander{d, map[[2]string]expansion{}}
	for path, space := range d {
		for _, entity := range space.Entities {
			size += e.walk(path, entity.Shape).size + e.walk(path, entity.Tags).size
		}
		for _, action := range space.Actions {
			if to := action.AppliesTo; to != nil {
				size += e.walk(path, to.Context).size + len(to.Principals)*len(to.Resources)
			}
		}
	}
	return size
}

func (e expander) walk(path types.Path, t ast.IsType) (result expansion) {
	switch t := t.(type) {
	case ast.SetType:
		element := e.walk(path, t.Element)
		result.size = element.size
		if values, ok := element.annotations["values"]; ok {
			result.annotations = ast.Annotations{"values": values}
		}
	case ast.RecordType:
		for name, attribute := range t {
			inner := e.walk(path, attribute.Type)
			attribute.Annotations = merged(inner.annotations, attribute.Annotations)
			t[name] = attribute
			result.size += inner.size
		}
	case ast.TypeRef:
		result = e.common(path, string(t))
	}
	result.size = min(result.size+1, MaxSchemaSize+1)
	return result
}

// common expands the common type that name means in the namespace path, if it means one.
func (e expander) common(path types.Path, name string) expansion {
	space := e.declarations[path]
	_, isCommon := space.CommonTypes[ast.Ident(name)]
	_, isEntity := space.Entities[ast.Ident(name)]
	_, isEnum := space.Enums[ast.Ident(name)]
	if i := strings.LastIndex(name, "::"); i >= 0 {
		path, name = types.Path(name[:i]), name[i+2:]
	} else if !isCommon && !isEntity && !isEnum {
		path = ""
	}
	key := [2]string{string(path), name}
	declared, found := e.declarations[path].CommonTypes[ast.Ident(name)]
	if _, seen := e.done[key]; found && !seen {
		e.done[key] = expansion{} // A cycle ends here, and cedar-go reports it.
		inner := e.walk(path, declared.Type)
		e.done[key] = expansion{inner.size, merged(inner.annotations, declared.Annotations)}
	}
	return e.done[key]
}

func merged(under, over ast.Annotations) ast.Annotations {
	if len(under) == 0 {
		return over
	}
	all := maps.Clone(under)
	maps.Copy(all, over)
	return all
}

var (
	quoted         = regexp.MustCompile(`"([^"]*)"`)
	primitiveTypes = strings.Fields("String Long Bool Set datetime duration decimal ipaddr")
)

// reportUnresolved finds the line of one of cedar-go's errors, by the last name that it quotes.
func (l *loader) reportUnresolved(all declarations, err error) {
	message := err.Error()
	found := quoted.FindAllStringSubmatch(message, -1)
	if found == nil {
		l.reportInSchema(message)
		return
	}
	name := found[len(found)-1][1]
	if i := strings.LastIndex(name, "::"); i >= 0 {
		name = name[i+2:]
	}
	if i := strings.Index(message, "undefined "); i >= 0 {
		known := all.names(strings.Contains(message, "undefined parent action"))
		message = message[i:] + Hint(name, slices.Values(slices.AppendSeq(slices.Clone(primitiveTypes), maps.Keys(known))))
	}
	l.reportInSchema(message, name)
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
