package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
)

// Load parses and strictly validates a folder. Its error is [Findings].
func Load(folder Folder) (*Rules, error) { return load(folder, false) }

// LoadApplied is [Load] for a folder that was validated when it was applied. It does not validate it
// again, since the built-in schema may have grown: a rule about all actions must not put the folder out
// of force by not fitting a new one. Where such a rule fails, it denies.
func LoadApplied(folder Folder) (*Rules, error) { return load(folder, true) }

func load(folder Folder, applied bool) (*Rules, error) {
	folder, err := folder.clean()
	if err != nil {
		return nil, err
	}
	folder.spellOutStars(applied)
	m, findings, warnings := readManifest(folder, applied)
	if len(findings) > 0 && !m.Overlay {
		return nil, findings.Err() // Without knowing what the folder extends, all else would be noise.
	}
	base := contents{}
	if m.Overlay {
		base = Builtin().contents
	}
	l := &loader{folder: folder, findings: findings, warnings: warnings}
	l.findNameClashes(m.Overlay)
	causes := slices.Clone(l.warnings) // If the folder fails, these may be why.
	c := l.read(m, base)
	if c.schema == nil || l.findings.full() {
		return nil, append(causes, l.findings...).Err()
	}
	l.warnOfCharacters(folder, c.schema)
	c.warnings, c.renamed = l.warnings, map[string]string{}
	for uid := range l.clashes {
		c.renamed[ActionName(uid)] = ActionName(uid) + siteSuffix
	}
	rules := newRules(c)
	if !applied {
		l.check(rules)
	}
	if len(l.findings) > 0 {
		return nil, append(causes, l.findings...).Err()
	}
	return rules, nil
}

// Builtin returns the built-in rules.
func Builtin() *Rules {
	// This skips validation, which is most of the cost of loading. The tests validate these rules.
	builtin.Do(func() {
		l := &loader{folder: BuiltinFolder(), builtin: true}
		c := l.read(Manifest{Timezone: time.UTC}, contents{})
		builtin.rules = newRules(must(c, l.findings.Err()))
	})
	return builtin.rules
}

var builtin struct {
	sync.Once
	rules *Rules
}

// loader gathers the findings of one folder.
type loader struct {
	folder    Folder
	builtin   bool
	findings  Findings
	warnings  Findings
	templates []Rule                   // with their slots open, to be validated
	links     []embeddedLink           // those in files of rules
	unparsed  bool                     // whether a rule is missing for a syntax error
	clashes   map[types.EntityUID]bool // the actions that get [siteSuffix]
}

// read parses the folder, and lays it over base.
func (l *loader) read(m Manifest, base contents) contents {
	c := contents{manifest: m, folder: l.folder, digest: l.folder.digest(base.digest), schema: base.schema, wiring: base.wiring}
	l.translateRules()
	c.texts, c.properties = l.folder, l.joinRules(without(base.properties, m.Waived), l.readRules(propertyFile))
	own := l.readRules(ruleFile)
	if c.schema == nil || len(l.folder.files(schemaFile)) > 0 {
		c.schema = l.readSchema(base.folder)
	}
	before := len(l.findings)
	if c.toolSet = l.readTools(m); c.schema == nil || len(l.findings) > before {
		return contents{} // Each rule about a broken tool or total would be reported too.
	}
	if c.schema = l.withTools(c.schema, c.toolSet); c.schema == nil {
		return c
	}
	if c.schema != base.schema {
		c.wiring = l.readWiring(c.schema)
	}
	c.rules = l.joinRules(without(base.rules, m.Disabled), l.link(own, c.schema))
	if !c.schema.Served() {
		makeIDsUnique(c.rules)
	}
	c.entities = l.readEntities(c.schema)
	return c
}

// makeIDsUnique adds its position to each ID that an earlier rule has. To Cedar, @id is an annotation like any other.
func makeIDsUnique(rules []Rule) {
	taken := map[string]bool{}
	for i, rule := range rules {
		if taken[rule.ID] {
			rules[i].ID = fmt.Sprintf("%s (%s:%d:%d)", rule.ID, rule.File, rule.Line, rule.Column)
		}
		taken[rule.ID] = true
	}
}

// readRules parses each policy apart, so that one slip does not hide the next.
func (l *loader) readRules(kind fileKind) (rules []Rule) {
	for _, file := range l.folder.files(kind) {
		at := ast.Position{Filename: file, Line: 1, Column: 1}
		for offset, text := range statements(l.folder[file]) {
			if l.findings.full() {
				return rules
			}
			at.Line, at.Column = Advance(at.Line, at.Column, l.folder[file][at.Offset:offset])
			at.Offset = offset
			var parsed cedar.Policy
			source := rewrite(l.renameUsed(text), kind)
			if err := parsed.UnmarshalCedar([]byte(source.text)); err != nil {
				if l.reportSyntax(at, text, source, err) {
					continue
				}
				break
			}
			policy := (*ast.Policy)(parsed.AST())
			policy.Position = at
			if slots := strings.Count(source.text, string(slot("").Type)); slots > 0 && (kind == propertyFile || slots != len(slotsOf(policy))) {
				l.report(file, offset, misplacedSlot)
				continue
			}
			rules = append(rules, l.newRule(policy, text))
		}
	}
	return rules
}

func (l *loader) newRule(policy *ast.Policy, text string) Rule {
	at := policy.Position
	rule := Rule{Builtin: l.builtin, File: at.Filename, Line: at.Line, Column: at.Column, Text: text, Policy: policy}
	rule.ID, _ = rule.annotation("id")
	rule.ID = cmp.Or(rule.ID, fmt.Sprintf("%s:%d:%d", at.Filename, at.Line, at.Column))
	rule.Reason, _ = rule.annotation("reason")
	_, rule.Audit = rule.annotation("audit")
	if policy.Effect == ast.EffectForbid {
		outcome, _ := rule.annotation("outcome")
		rule.Outcome = cmp.Or(Outcome(outcome), Forbidden)
	}
	rule.compile()
	return rule
}

func (r *Rule) annotation(key types.AnnotationKey) (string, bool) {
	for _, annotation := range r.Policy.Annotations {
		if annotation.Key == key {
			return string(annotation.Value), true
		}
	}
	return "", false
}

const baselineAnnotation types.AnnotationKey = "unless_allowed_without"

// Baseline returns the attribute of the context that a property's @unless_allowed_without names, if any.
func (r *Rule) Baseline() types.String {
	name, _ := r.annotation(baselineAnnotation)
	return types.String(name)
}

func (l *loader) report(file string, offset int, message string) {
	if !l.findings.full() {
		l.findings = append(l.findings, l.folder.findingAt(file, offset, message))
	}
}

func (l *loader) warn(file string, offset int, message string) {
	if !l.warnings.full() {
		l.warnings = append(l.warnings, l.folder.findingAt(file, offset, message))
	}
}

// reportName reports at the first use of a name in a file.
func (l *loader) reportName(file, name, message string) {
	if !l.findings.full() {
		l.report(file, max(0, locate(l.folder[file], name)), message)
	}
}

// reportInSchema reports at the first of the names that one of the folder's schema files uses.
func (l *loader) reportInSchema(message string, names ...string) {
	if !l.findings.full() {
		l.findings = append(l.findings, l.folder.schemaFinding(message, names...))
	}
}

func (f Folder) schemaFinding(message string, names ...string) Finding {
	files := f.files(schemaFile)
	for _, name := range names {
		for _, file := range files {
			if offset := locate(f[file], name); offset >= 0 {
				return f.findingAt(file, offset, message)
			}
		}
	}
	return Finding{File: cmp.Or(append(files, ManifestFile)...), Message: message}
}
