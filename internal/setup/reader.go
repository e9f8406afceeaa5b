package setup

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/assent/internal/typo"
	"example.com/assent/schemas"
)

// The limits of a file. Aliases count as what they stand for.
const (
	MaxFileBytes = 32 << 20
	maxValues    = 4_000_000
)

// reader takes values out of YAML nodes. It notes each fault and goes on, so that all are reported at once.
type reader struct {
	faults *FaultsError
	values int
}

// field is a key that a mapping may have.
type field struct {
	key  string
	read func(*yaml.Node)
}

// children returns the content of a node of that kind, with aliases replaced. A node that says nothing has none.
func (r *reader) children(node *yaml.Node, kind yaml.Kind, expected string) []*yaml.Node {
	if node.Kind != kind && node.Tag != "!!null" {
		r.faults.add(node.Line, "expected %s%s", expected, typo.Hint(node.Value))
		return nil
	}
	before := r.values
	if r.values += len(node.Content); r.values > maxValues {
		if before <= maxValues {
			r.faults.add(node.Line, "the file has more than %d values", maxValues)
		}
		return nil
	}
	children := slices.Clone(node.Content)
	for i, child := range children {
		if child.Kind == yaml.AliasNode {
			children[i] = child.Alias
		}
	}
	return children
}

// entries returns the keys of a mapping with their values.
func (r *reader) entries(node *yaml.Node) (entries []entry) {
	lines := map[string]int{}
	for pair := range slices.Chunk(r.children(node, yaml.MappingNode, "a mapping, such as {key: value}"), 2) {
		e := entry{key: r.scalar(&yaml.Node{Kind: pair[0].Kind, Value: pair[0].Value, Line: pair[0].Line}), at: pair[0], described: pair[1]}
		// The library reads {General:} as a name that ends in a colon.
		if node.Style == yaml.FlowStyle && e.at.Style == 0 && e.described.Tag == "!!null" {
			e.key = strings.TrimSuffix(e.key, ":")
		}
		if first, twice := lines[fold(e.key)]; twice {
			r.faults.add(e.at.Line, "%q is also on line %d", e.key, first)
			continue
		}
		lines[fold(e.key)] = e.at.Line
		entries = append(entries, e)
	}
	return entries
}

// fields reads a mapping that may have these keys, and reports whether it had no fault.
func (r *reader) fields(node *yaml.Node, fields ...field) bool {
	before := len(r.faults.List)
	for _, e := range r.entries(node) {
		if i := slices.IndexFunc(fields, func(f field) bool { return f.key == e.key }); i >= 0 {
			fields[i].read(e.described)
			continue
		}
		var keys []string
		for _, f := range fields {
			keys = append(keys, f.key)
		}
		r.faults.add(e.at.Line, "unknown key %q%s; the keys here are %s", e.key, typo.Hint(e.key), strings.Join(keys, ", "))
	}
	return len(r.faults.List) == before
}

// items returns the items of a list. One text alone counts as a list of one.
func (r *reader) items(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.ScalarNode && node.Tag != "!!null" {
		if strings.Contains(node.Value, ",") {
			r.faults.add(node.Line, "expected a list in brackets, such as [a, b]")
			return nil
		}
		return []*yaml.Node{node}
	}
	return r.children(node, yaml.SequenceNode, "a list, such as [a, b]")
}

// scalar returns a value as it was typed, so that 007 and no stay text.
func (r *reader) scalar(node *yaml.Node) string {
	if node.Kind != yaml.ScalarNode {
		r.faults.add(node.Line, "expected one value; put it in quotes if it has a colon or brackets")
	}
	if node.Tag == "!!null" {
		return ""
	}
	return strings.TrimSpace(node.Value)
}

func (r *reader) text(key string, into *string) field {
	return field{key, func(node *yaml.Node) { *into = r.scalar(node) }}
}

func (r *reader) texts(key string, into *[]string) field {
	return field{key, func(node *yaml.Node) {
		for _, item := range r.items(node) {
			*into = append(*into, r.scalar(item))
		}
		*into = sorted(*into)
	}}
}

func (r *reader) flag(key string, into **bool) field {
	return field{key, func(node *yaml.Node) {
		if node.Decode(into) == nil {
			return
		}
		value, err := strconv.ParseBool(r.scalar(node))
		if *into = &value; err != nil {
			r.faults.add(node.Line, "%s must be true or false%s", key, typo.Hint(node.Value))
		}
	}}
}

func (r *reader) time(key string, into *schemas.Time) field {
	return field{key, func(node *yaml.Node) {
		if into.UnmarshalJSON([]byte(strconv.Quote(r.scalar(node)))) != nil || into.IsZero() {
			r.faults.add(node.Line, "%s must be a time with its zone, such as 2030-01-31T17:00:00Z%s", key, typo.Hint(node.Value))
		}
	}}
}

// line returns where a field of the entry stands, or else the entry.
func (e entry) line(key string) int {
	if e.at == nil {
		return 0
	}
	for pair := range slices.Chunk(e.described.Content, 2) {
		if e.described.Kind == yaml.MappingNode && pair[0].Value == key {
			return pair[0].Line
		}
	}
	return e.at.Line
}

// sorted returns the texts of all lists in order, each once.
func sorted[T ~string](lists ...[]T) []T {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// convert gives texts another type.
func convert[To, From ~string](texts []From) []To {
	converted := make([]To, len(texts))
	for i, text := range texts {
		converted[i] = To(text)
	}
	return converted
}
