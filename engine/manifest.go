package engine

import (
	"fmt"
	"regexp"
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

// Manifest is what policy.yaml says.
type Manifest struct {
	Overlay  bool           // whether the folder extends the built-in rules
	Timezone *time.Location // of context.time.hour and context.time.weekday
	Disabled []Waiver       // built-in rules
	Waived   []Waiver       // built-in properties

	totalsNode, shellNode *yaml.Node // read once the tools are known
}

// manifestReader reads policy.yaml from its syntax tree, so that every fault has its line.
type manifestReader struct {
	folder             Folder
	findings, warnings Findings
}

// readManifest reads the faulty file of an applied folder as the first release did, if that took it.
func readManifest(folder Folder, applied bool) (m Manifest, findings, warnings Findings) {
	strict, lenient := manifestReader{folder: folder}, manifestReader{folder: folder}
	if m = strict.read(yamldoc.Parse(folder[ManifestFile])); applied && len(strict.findings) > 0 {
		if root := parseLeniently(folder[ManifestFile]); root != nil {
			if then := lenient.read(root, nil); len(lenient.findings) == 0 {
				return then, nil, append(strict.warnings, strict.findings...)
			}
		}
	}
	return m, strict.findings, strict.warnings
}

func (r *manifestReader) read(root *yaml.Node, err *yamldoc.Error) Manifest {
	m := Manifest{Timezone: time.UTC}
	if err != nil {
		fault := r.folder.Finding(ManifestFile, err.Line, err.Column, err.Message)
		if root == nil {
			r.findings = append(r.findings, fault)
		} else {
			r.warnings = append(r.warnings, fault) // A folder can be in force with more after its first document.
		}
	}
	if root == nil {
		return m
	}
	keys := r.mapping(root, "extends", "disable", "waive", "timezone", "totals", "shell")
	m.totalsNode, m.shellNode = keys["totals"], keys["shell"]
	m.Timezone = r.readTimezone(keys["timezone"])
	if base := keys["extends"]; base != nil {
		if m.Overlay = true; scalar(base) != "builtin" {
			r.report(base, `a folder can only extend "builtin"`)
		}
	}
	if !m.Overlay {
		for _, key := range []string{"disable", "waive"} {
			if keys[key] != nil && len(r.findings) == 0 {
				r.report(keys[key], key+` needs "extends: builtin"`)
			}
		}
		return m
	}
	m.Disabled = r.waivers(keys["disable"], "rule", Builtin().rules)
	m.Waived = r.waivers(keys["waive"], "property", Builtin().properties)
	return m
}

func (r *manifestReader) readTimezone(node *yaml.Node) *time.Location {
	if node == nil {
		return time.UTC
	}
	// Names such as Local, localtime and EST differ by machine, or know no daylight saving.
	name := scalar(node)
	zone, err := time.LoadLocation(name)
	if err != nil || name != "UTC" && !zoneName.MatchString(name) {
		r.report(node, "expected UTC or the name of a time zone, such as Europe/Berlin or America/New_York")
		return time.UTC
	}
	return zone
}

var zoneName = regexp.MustCompile(`^[A-Z]\w+(/[A-Z][\w+-]+)+$`)

func (r *manifestReader) waivers(node *yaml.Node, noun string, known []Rule) (waivers []Waiver) {
	if node == nil || node.Tag == "!!null" {
		return nil
	}
	if node.Kind != yaml.SequenceNode {
		r.report(node, "expected a list, with an id and a reason in each entry")
		return nil
	}
	var ids []string
	for _, rule := range known {
		ids = append(ids, rule.ID)
	}
	for _, entry := range node.Content {
		before := len(r.findings)
		keys := r.mapping(entry, "id", "reason")
		waiver := Waiver{ID: scalar(keys["id"]), Reason: scalar(keys["reason"])}
		switch {
		case len(r.findings) > before:
		case waiver.ID == "" || waiver.Reason == "":
			r.report(entry, "each entry needs an id and a reason, as text")
		case !slices.Contains(ids, waiver.ID):
			r.report(keys["id"], fmt.Sprintf("no built-in %s has the ID %q%s", noun, waiver.ID, Hint(waiver.ID, slices.Values(ids))))
		case listed(waivers, waiver.ID):
			r.report(keys["id"], fmt.Sprintf("%q is listed twice", waiver.ID))
		default:
			waivers = append(waivers, waiver)
		}
	}
	return waivers
}

// mapping returns the values of a mapping that may have only the valid keys.
func (r *manifestReader) mapping(node *yaml.Node, valid ...string) map[string]*yaml.Node {
	values := map[string]*yaml.Node{}
	if node.Kind != yaml.MappingNode {
		r.report(node, "expected the keys "+strings.Join(valid, ", "))
		return values
	}
	for pair := range slices.Chunk(node.Content, 2) {
		switch key := pair[0].Value; {
		case !slices.Contains(valid, key):
			r.report(pair[0], fmt.Sprintf("unknown key %q%s", key, hintOrList(key, valid)))
		case values[key] != nil:
			r.report(pair[0], fmt.Sprintf("%q is already defined", key))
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

func (r *manifestReader) report(node *yaml.Node, message string) {
	if !r.findings.full() {
		r.findings = append(r.findings, r.folder.Finding(ManifestFile, node.Line, node.Column, message))
	}
}

func listed(waivers []Waiver, id string) bool {
	return slices.ContainsFunc(waivers, func(w Waiver) bool { return w.ID == id })
}

// without returns the rules that no waiver names.
func without(rules []Rule, waivers []Waiver) []Rule {
	return slices.DeleteFunc(slices.Clone(rules), func(rule Rule) bool { return listed(waivers, rule.ID) })
}

// ManifestAlone returns the policy.yaml that a folder that loads needs once the built-in rules are copied into
// it: all but extends, disable and waive. It returns "" if nothing is left.
func (f Folder) ManifestAlone() string {
	root, _ := yamldoc.Parse(f[ManifestFile])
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
