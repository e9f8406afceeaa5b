package cases

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/assent/engine"
	"example.com/assent/internal/yamldoc"
)

// maxFaults is where reading stops, so that a file that is wrong throughout is refused quickly. A
// fault of a group counts once for each of its cases.
const maxFaults = 500

// absent, without quotes, takes an optional fact or an entity away.
const absent = "absent"

// node is a piece of YAML that knows its file. The zero node stands for a key that was left out.
type node struct {
	*yaml.Node
	folder engine.Folder
	file   string
}

func (n node) given() bool { return n.Node != nil }

func (n node) child(i int) node { return node{n.Content[i], n.folder, n.file} }

func (n node) isAbsent() bool { return n.Kind == yaml.ScalarNode && n.Style == 0 && n.Value == absent }

type fault struct {
	at      *yaml.Node
	message string
}

func (r *reader) report(n node, format string, args ...any) {
	r.faults++
	f := fault{n.Node, fmt.Sprintf(format, args...)}
	if !r.reported[f] && r.faults <= maxFaults {
		r.reported[f] = true
		r.findings = append(r.findings, n.folder.Finding(n.file, n.Line, n.Column, f.message))
	}
}

// hint ends a message about an unknown name with the likely one, or with all of them if they are few.
func hint[S ~string](name S, valid iter.Seq[S]) string {
	if likely := engine.Hint(name, valid); likely != "" {
		return likely
	}
	var names []string
	for name := range valid {
		if names = append(names, string(name)); len(names) > 20 {
			return ""
		}
	}
	if slices.Sort(names); len(names) == 0 {
		return ""
	}
	return "; expected one of " + strings.Join(names, ", ")
}

// parse returns the one document of a file, or the zero node if it is empty or broken.
func (r *reader) parse(folder engine.Folder, file string) node {
	root, err := yamldoc.Parse(folder[file])
	if err != nil {
		r.report(node{&yaml.Node{Line: err.Line, Column: err.Column}, folder, file}, "%s", err.Message)
		return node{}
	}
	return node{root, folder, file}
}

// is checks the kind of a node, and reports a fault if it is another. Aliases are refused.
func (r *reader) is(n node, kind yaml.Kind, what string) bool {
	switch {
	case r.faults >= maxFaults:
		r.faults++
	case n.Kind == yaml.AliasNode:
		r.report(n, "aliases are not supported; put what cases share into a group")
	case n.Kind != kind || n.Tag == "!!null":
		r.report(n, "expected %s", what)
	default:
		return true
	}
	return false
}

// pairs yields the keys and values of a mapping.
func (r *reader) pairs(n node) iter.Seq2[node, node] {
	return func(yield func(node, node) bool) {
		if !n.given() || !r.is(n, yaml.MappingNode, "keys with values, or {} for none") {
			return
		}
		seen := map[string]bool{}
		for i := 0; i < len(n.Content); i += 2 {
			switch key := n.child(i); {
			case !r.is(key, yaml.ScalarNode, "a name"):
			case seen[key.Value]:
				r.report(key, "%q is given twice", key.Value)
			case !yield(key, n.child(i+1)):
				return
			default:
				seen[key.Value] = true
			}
		}
	}
}

// keys returns the values of a mapping that may have only the valid keys.
func (r *reader) keys(n node, valid ...string) map[string]node {
	values := map[string]node{}
	for key, value := range r.pairs(n) {
		if !slices.Contains(valid, key.Value) {
			r.report(key, "unknown key %q%s", key.Value, hint(key.Value, slices.Values(valid)))
		}
		values[key.Value] = value
	}
	return values
}

// list returns the items of a sequence.
func (r *reader) list(n node, what string) (items []node) {
	if r.is(n, yaml.SequenceNode, what) {
		for i := range n.Content {
			items = append(items, n.child(i))
		}
	}
	return items
}

// names returns a name, or each of a list of them.
func (r *reader) names(n node) []node {
	items := []node{n}
	if n.Kind == yaml.SequenceNode {
		items = r.list(n, "a list")
	}
	return slices.DeleteFunc(items, func(item node) bool { return !r.is(item, yaml.ScalarNode, "a name") })
}

func (r *reader) flag(n node) (value bool) {
	if r.is(n, yaml.ScalarNode, "true or false") && (n.Tag != "!!bool" || n.Decode(&value) != nil) {
		r.report(n, "expected true or false")
	}
	return value
}
