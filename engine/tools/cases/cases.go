// Package cases reads, runs and writes the cases of a policy folder: short YAML files under tests/ that
// say who asks what, and what the answer must be. It works from the folder's schema alone.
package cases

import (
	"path"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"

	"example.com/assent/engine"
)

// MaxCases limits the cases of a folder, with every list written out.
const MaxCases = 100_000

// Case is one request with its expected answer.
type Case struct {
	// Name joins the names of its groups and its own, then what it took from each list.
	Name    string         `json:"name"`
	File    string         `json:"file"`
	Line    int            `json:"line"`
	Want    Expectation    `json:"expected"`
	Request engine.Request `json:"-"`
}

// The outcomes that a case can expect, besides those of [engine.Outcomes].
const (
	Allowed engine.Outcome = "allowed"
	Denied  engine.Outcome = "denied" // with any outcome but approval_required
)

func outcomes() []engine.Outcome {
	return append([]engine.Outcome{Allowed, Denied}, engine.Outcomes()...)
}

// Expectation is what a case asks of a decision. Reason and Audit count only if they are set.
type Expectation struct {
	Outcome engine.Outcome `json:"outcome"`
	Reason  string         `json:"reason,omitzero"`
	Audit   *bool          `json:"audit,omitzero"`
}

// MetBy reports whether a decision is the expected one. An evaluation error is a denial, but passes
// only for a case that names it.
func (e Expectation) MetBy(d engine.Decision) bool {
	if d.Allowed {
		return e.Outcome == Allowed && (e.Audit == nil || *e.Audit == d.Audit)
	}
	return (e.Outcome == Denied && !d.Waiting() || e.Outcome == d.Outcome) && (e.Reason == d.Reason || e.Reason == "" && d.Err == nil)
}

// String returns the expectation in a few words.
func (e Expectation) String() string {
	switch {
	case e.Reason != "":
		return string(e.Outcome) + " (" + e.Reason + ")"
	case e.Audit == nil:
		return string(e.Outcome)
	case *e.Audit:
		return "allowed, audited"
	}
	return "allowed, not audited"
}

// IsWorld reports whether a file under tests/ describes the world that all cases share.
func IsWorld(file string) bool {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	return name == "world" || strings.HasSuffix(name, ".world")
}

// Load reads the cases of the folder that the rules came from. Its error is [engine.Findings].
func Load(rules *engine.Rules) ([]Case, error) {
	r, shared := newReader(rules)
	// A fault in the shared world would be reported again for every case.
	if len(r.findings) == 0 {
		for _, file := range slices.DeleteFunc(rules.Folder().Tests(), IsWorld) {
			r.readFile(rules.Folder(), file, shared)
		}
	}
	if err := r.findings.Err(); err != nil {
		return nil, err
	}
	return r.cases, nil
}

// Defaults returns the facts that cases need not give: those of each entity type, and of each
// action's context. A world with faults has none.
func Defaults(rules *engine.Rules) (map[types.EntityType]types.Record, map[types.EntityUID]types.Record) {
	r, _ := newReader(rules)
	if len(r.findings) > 0 {
		return nil, nil
	}
	return r.entityDefaults, r.contextDefaults
}

// reader turns the files of one folder into cases.
type reader struct {
	rules   *engine.Rules
	schema  *engine.Schema
	actions map[string]types.EntityUID

	root            *scope // what the schema and entities.json declare
	named           []types.EntityUID
	entityDefaults  map[types.EntityType]types.Record
	contextDefaults map[types.EntityUID]types.Record

	cases    []Case
	count    int // also counts the cases that had faults
	byName   map[string]node
	findings engine.Findings
	faults   int // also counts the repeats that findings leaves out
	reported map[fault]bool
}

// newReader reads the shared world, and returns the group that every file starts from.
func newReader(rules *engine.Rules) (*reader, group) {
	r := &reader{
		rules: rules, schema: rules.Schema(), actions: map[string]types.EntityUID{},
		root: rootScope(rules), named: namedEntities(rules),
		entityDefaults: map[types.EntityType]types.Record{}, contextDefaults: map[types.EntityUID]types.Record{},
		byName: map[string]node{}, reported: map[fault]bool{},
	}
	for _, action := range r.schema.Leaves {
		r.actions[engine.ActionName(action)] = action
	}
	for _, tool := range rules.Tools() {
		r.contextDefaults[tool.Action] = types.NewRecord(types.RecordMap{"input": tool.Defaults()})
	}
	for plain, full := range rules.Actions().Namesakes() {
		if _, taken := r.actions[plain]; !taken && len(full) == 1 {
			r.actions[plain] = r.actions[full[0]]
		}
	}
	folders := []engine.Folder{rules.Folder()}
	if rules.Manifest().Overlay {
		folders = []engine.Folder{engine.Builtin().Folder(), rules.Folder()}
	}
	shared := group{scope: r.root}
	var worlds, defaults []node
	for _, folder := range folders {
		for _, file := range folder.Tests() {
			if IsWorld(file) {
				keys := r.keys(r.parse(folder, file), "world", "defaults", "facts")
				worlds, defaults = append(worlds, keys["world"]), append(defaults, keys["defaults"])
				shared.facts = append(shared.facts, keys["facts"])
			}
		}
	}
	shared.scope = r.declare(r.root, worlds...)
	for _, n := range defaults {
		r.readDefaults(shared.scope, n)
	}
	r.readDeclared(shared.scope)
	return r, shared
}
