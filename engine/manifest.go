package engine

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"example.com/assent/internal/yamldoc"
)

// Waiver is a built-in rule that an overlay disables, or a built-in property that it waives.
type Waiver struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// manifest is what policy.yaml says. It is read from the syntax tree, so that every fault has its line.
type manifest struct {
	overlay  bool
	timezone *time.Location // nil for UTC

	totalsNode, shellNode *yaml.Node // read once the tools are known
	disabled, waived      []Waiver
}

// readManifest reads the faulty file of an applied folder as the first release did, if that took it.
func (l *loader) readManifest(applied bool) manifest {
	m := l.manifestOf(yamldoc.Parse(l.folder[ManifestFile]))
	if len(l.findings) == 0 || !applied {
		return m
	}
	if root := parseLeniently(l.folder[ManifestFile]); root != nil {
		trial := loader{folder: l.folder}
		if lenient := trial.manifestOf(root, nil); len(trial.findings) == 0 {
			l.warnings, l.findings = append(l.warnings, l.findings...), nil
			return lenient
		}
	}
	return m
}

func (l *loader) manifestOf(root *yaml.Node, err *yamldoc.Error) (m manifest) {
	if err != nil {
		fault := l.folder.Finding(ManifestFile, err.Line, err.Column, err.Message)
		if root == nil {
			l.findings = append(l.findings, fault)
		} else {
			l.warnings = append(l.warnings, fault) // A folder can be in force with more after its first document.
		}
	}
	if root == nil {
		return m
	}
	keys := l.mapping(root, "extends", "disable", "waive", "timezone", "totals", "shell")
	m.totalsNode, m.shellNode = keys["totals"], keys["shell"]
	m.timezone = l.readTimezone(keys["timezone"])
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

// ManifestAlone returns the policy.yaml that the folder needs once the built-in rules are copied into
// it: all but extends, disable and waive. It returns "" if nothing is left.
func (r *Rules) ManifestAlone() string {
	root, _ := yamldoc.Parse(r.folder[ManifestFile]) // It has been loaded.
	if root == nil {
		return ""
	}
	rest := yaml.Node{Kind: yaml.MappingNode}
	for pair := range slices.Chunk(root.Content, 2) {
		if !slices.Contains([]string{"extends", "disable", "waive"}, pair[0].Value) {
			rest.Content = append(rest.Content, pair...)
		}
	}
	if rest.Content == nil {
		return ""
	}
	text, _ := yaml.Marshal(&rest) // Whatever was parsed can be written.
	return string(text)
}

func (l *loader) waivers(node *yaml.Node, noun string, known []Rule) (waivers []Waiver) {
	if node == nil || node.Tag == "!!null" {
		return nil
	}
	if node.Kind != yaml.SequenceNode {
		l.reportNode(node, "expected a list, with an id and a reason in each entry")
		return nil
	}
	var ids []string
	for _, rule := range known {
		ids = append(ids, rule.ID)
	}
	for _, entry := range node.Content {
		before := len(l.findings)
		keys := l.mapping(entry, "id", "reason")
		waiver := Waiver{ID: scalar(keys["id"]), Reason: scalar(keys["reason"])}
		switch {
		case len(l.findings) > before:
		case waiver.ID == "" || waiver.Reason == "":
			l.reportNode(entry, "each entry needs an id and a reason, as text")
		case !slices.Contains(ids, waiver.ID):
			l.reportNode(keys["id"], fmt.Sprintf("no built-in %s has the ID %q%s", noun, waiver.ID, Hint(waiver.ID, slices.Values(ids))))
		case listed(waivers, waiver.ID):
			l.reportNode(keys["id"], fmt.Sprintf("%q is listed twice", waiver.ID))
		default:
			waivers = append(waivers, waiver)
		}
	}
	return waivers
}

// mapping returns the values of a mapping that may have only the valid keys.
func (l *loader) mapping(node *yaml.Node, valid ...string) map[string]*yaml.Node {
	values := map[string]*yaml.Node{}
	if node.Kind != yaml.MappingNode {
		l.reportNode(node, "expected the keys "+strings.Join(valid, ", "))
		return values
	}
	for pair := range slices.Chunk(node.Content, 2) {
		switch key := pair[0].Value; {
		case !slices.Contains(valid, key):
			l.reportNode(pair[0], fmt.Sprintf("unknown key %q%s", key, hintOrList(key, valid)))
		case values[key] != nil:
			l.reportNode(pair[0], fmt.Sprintf("%q is already defined", key))
		default:
			values[key] = pair[1]
		}
	}
	return values
}

// scalar returns the text of a node, or "" if it is missing or anything else.
func scalar(node *yaml.Node) string {
	if node == nil || node.Kind != yaml.ScalarNode || node.Tag == "!!null" {
		return ""
	}
	return strings.TrimSpace(node.Value)
}

func (l *loader) reportNode(node *yaml.Node, message string) {
	if !l.findings.full() {
		l.findings = append(l.findings, l.folder.Finding(ManifestFile, node.Line, node.Column, message))
	}
}

func listed(waivers []Waiver, id string) bool {
	return slices.ContainsFunc(waivers, func(w Waiver) bool { return w.ID == id })
}

// without returns the rules that no waiver names.
func without(rules []Rule, waivers []Waiver) []Rule {
	return slices.DeleteFunc(slices.Clone(rules), func(rule Rule) bool { return listed(waivers, rule.ID) })
}
