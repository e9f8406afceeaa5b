package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
)

// Waiver is a built-in rule that an overlay disables, or a built-in property that it waives.
type Waiver struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// manifest is what policy.yaml says. It is read from the syntax tree, so that every fault has its line.
type manifest struct {
	overlay          bool
	disabled, waived []Waiver
}

func (l *loader) readManifest() (m manifest) {
	file, err := parser.ParseBytes([]byte(l.folder[ManifestFile]), 0)
	if err != nil {
		finding := Finding{File: ManifestFile, Message: err.Error()}
		if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
			at := syntax.GetToken().Position
			finding = l.folder.Finding(ManifestFile, at.Line, at.Column, syntax.GetMessage())
		}
		l.findings = append(l.findings, finding)
		return m
	}
	var keys map[string]ast.Node
	for _, doc := range file.Docs {
		switch {
		case doc.Body == nil || doc.Body.Type() == ast.DirectiveType:
		case keys != nil:
			l.reportNode(doc.Body, "only one YAML document is allowed")
		default:
			keys = l.mapping(doc.Body, "extends", "disable", "waive")
		}
	}
	if base := keys["extends"]; base != nil {
		if m.overlay = true; scalar(base) != "builtin" {
			l.reportNode(base, `a folder can only extend "builtin"`)
		}
	}
	if !m.overlay {
		for _, key := range []string{"disable", "waive"} {
			if keys[key] != nil && len(l.findings) == 0 {
				l.reportNode(keys[key], key+` needs "extends: builtin"`)
			}
		}
		return m
	}
	m.disabled = l.waivers(keys["disable"], "rule", Builtin().rules)
	m.waived = l.waivers(keys["waive"], "property", Builtin().properties)
	return m
}

func (l *loader) waivers(node ast.Node, noun string, known []Rule) (waivers []Waiver) {
	if node == nil || node.Type() == ast.NullType {
		return nil
	}
	list, ok := node.(*ast.SequenceNode)
	if !ok {
		l.reportNode(node, "expected a list, with an id and a reason in each entry")
		return nil
	}
	var ids []string
	for _, rule := range known {
		ids = append(ids, rule.ID)
	}
	for _, entry := range list.Values {
		before := len(l.findings)
		keys := l.mapping(entry, "id", "reason")
		waiver := Waiver{ID: scalar(keys["id"]), Reason: scalar(keys["reason"])}
		switch {
		case len(l.findings) > before:
		case waiver.ID == "" || waiver.Reason == "":
			l.reportNode(entry, "each entry needs an id and a reason, as text")
		case !slices.Contains(ids, waiver.ID):
			l.reportNode(keys["id"], fmt.Sprintf("no built-in %s has the ID %q%s", noun, waiver.ID, Hint(waiver.ID, slices.Values(ids))))
		case names(waivers, waiver.ID):
			l.reportNode(keys["id"], fmt.Sprintf("%q is listed twice", waiver.ID))
		default:
			waivers = append(waivers, waiver)
		}
	}
	return waivers
}

// mapping returns the values of a mapping that may have only the valid keys.
func (l *loader) mapping(node ast.Node, valid ...string) map[string]ast.Node {
	values := map[string]ast.Node{}
	pairs, ok := node.(*ast.MappingNode)
	if !ok {
		l.reportNode(node, "expected the keys "+strings.Join(valid, ", "))
		return values
	}
	for _, pair := range pairs.Values {
		key := pair.Key.GetToken().Value
		if !slices.Contains(valid, key) {
			l.reportNode(pair.Key, fmt.Sprintf("unknown key %q%s", key, hintOrList(key, valid)))
		}
		values[key] = pair.Value
	}
	return values
}

func scalar(node ast.Node) string {
	switch node := node.(type) {
	case *ast.StringNode:
		return strings.TrimSpace(node.Value)
	case *ast.LiteralNode:
		return scalar(node.Value)
	}
	return ""
}

func (l *loader) reportNode(node ast.Node, message string) {
	if pairs, ok := node.(*ast.MappingNode); ok && len(pairs.Values) > 0 {
		node = pairs.Values[0].Key
	}
	if at := node.GetToken().Position; !l.findings.full() {
		l.findings = append(l.findings, l.folder.Finding(ManifestFile, at.Line, at.Column, message))
	}
}

func names(waivers []Waiver, id string) bool {
	return slices.ContainsFunc(waivers, func(w Waiver) bool { return w.ID == id })
}

// without returns the rules that no waiver names.
func without(rules []Rule, waivers []Waiver) []Rule {
	return slices.DeleteFunc(slices.Clone(rules), func(rule Rule) bool { return names(waivers, rule.ID) })
}
