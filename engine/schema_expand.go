package engine

import (
	"maps"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/ast"
)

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
