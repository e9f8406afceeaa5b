// Package report writes what package proof found for people and programs to read: as text, as
// Markdown for a pull request, and as values that marshal to JSON.
package report

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
	"example.com/assent/engine/tools/proof"
)

// Folder is a set of rules with the name that the reader knows it by.
type Folder struct {
	Name  string
	Rules *engine.Rules

	renderer *cases.Renderer
}

func (f *Folder) position(rule *engine.Rule) string {
	dir := f.Name
	if rule.Builtin {
		dir = "builtin"
	}
	return fmt.Sprintf("%s:%d", path.Join(dir, rule.File), rule.Line)
}

// render writes an example as a case. One that does not fit the folder's schema, such as for an
// action that is gone, still shows the reader the request.
func (f *Folder) render(name string, example proof.Example) string {
	if f.renderer == nil {
		f.renderer = new(cases.NewRenderer(f.Rules))
	}
	text, _ := f.renderer.Render(name, example.Request, example.Decision)
	return text
}

// assumedBuiltin returns the digest of the built-in rules if any of the folders depends on them.
func assumedBuiltin(folders ...Folder) string {
	if slices.ContainsFunc(folders, func(f Folder) bool { return f.Rules.Manifest().Overlay || f.Rules == engine.Builtin() }) {
		return engine.Builtin().Digest()
	}
	return ""
}

// Diff is the report on a change of rules.
type Diff struct {
	Old string `json:"old"`
	New string `json:"new"`
	// Builtin is the digest of the built-in rules that were assumed, if any were.
	Builtin string `json:"builtin,omitzero"`
	// Observed is set if only some real decisions were compared, and not all that are possible.
	Observed *Observed `json:"observed,omitzero"`

	Changed   bool               `json:"changed"`
	Widens    bool               `json:"widens"`
	Changes   []Change           `json:"changes"`
	Edits     []proof.Edit       `json:"edits"`
	Undecided []*proof.Undecided `json:"undecided"`
}

// Observed says which decisions were compared.
type Observed struct {
	Source    string `json:"source"`
	Decisions int    `json:"decisions"`
	// Unknown counts the tool calls that could not be compared without their arguments.
	Unknown int `json:"unknown,omitzero"`
	// Torn counts the lines whose record was cut short and so skipped, and TornLines numbers the first few.
	Torn      int   `json:"torn,omitzero"`
	TornLines []int `json:"torn_lines,omitempty"`
}

// Change is one way in which results change.
type Change struct {
	proof.Transition
	Actions    []string    `json:"actions"`
	Count      int         `json:"count,omitzero"` // of observed decisions
	Rules      []Rule      `json:"rules,omitempty"`
	Thresholds []Threshold `json:"thresholds,omitempty"`
	Approval   Approval    `json:"approval,omitzero"`
	Examples   []Example   `json:"examples"`
}

// Rule is a rule that is responsible for a change.
type Rule struct {
	ID       string `json:"id"`
	Status   string `json:"status"` // added, removed, edited or unedited
	Position string `json:"position"`
	Replaces string `json:"replaces,omitzero"` // the ID of the rule that an added one stands in for
	Old      string `json:"old,omitzero"`
	New      string `json:"new,omitzero"`
}

// Example is a request that changes.
type Example struct {
	Label string `json:"label,omitzero"`
	// Call is the tool and its arguments, if the request is a tool call.
	Call string `json:"call,omitzero"`
	// Case passes under the new rules, and can be pasted into their tests.
	Case string `json:"case,omitzero"`
}

// OfDiff reports on all possible requests.
func OfDiff(before, after Folder, d *proof.Diff) *Diff {
	r := &Diff{
		Old: before.Name, New: after.Name, Builtin: assumedBuiltin(before, after),
		Changed: d.Changed(), Widens: d.Widens(), Edits: d.Edits, Undecided: d.Undecided,
	}
	for i, c := range d.Changes {
		change := Change{Transition: c.Transition, Actions: c.Actions, Approval: approvalOf(c, before.Rules, after.Rules)}
		change.Examples = []Example{{
			Call: cmp.Or(callText(after.Rules, c.Example.New.Request), callText(before.Rules, c.Example.Old.Request)),
			Case: after.render(caseName(fmt.Sprint("change ", i+1), c.Actions[0], c.Transition), c.Example.New),
		}}
		for _, cause := range c.Rules {
			change.Rules = append(change.Rules, ruleOf(cause, before, after))
			change.Thresholds = append(change.Thresholds, thresholds(cause)...)
		}
		r.Changes = append(r.Changes, change)
	}
	return r
}

// caseName starts with a label, since no two cases of a folder may have the same name.
func caseName(label, action string, s proof.Transition) string {
	return fmt.Sprintf("%s, %s was %s", label, action, s.Old)
}

func ruleOf(cause proof.Cause, before, after Folder) Rule {
	if cause.New == nil {
		return Rule{ID: cause.Old.ID, Status: "removed", Position: before.position(cause.Old), Old: cause.Old.Link + cause.Old.Text}
	}
	rule := Rule{ID: cause.New.ID, Status: "unedited", Position: after.position(cause.New)}
	switch {
	case cause.Old == nil:
		rule.Status, rule.New = "added", cause.New.Link+cause.New.Text
	case cause.Edited:
		rule.Status, rule.Old, rule.New = "edited", cause.Old.Link+cause.Old.Text, cause.New.Link+cause.New.Text
		if cause.Old.ID != rule.ID {
			rule.Status, rule.Replaces = "added", cause.Old.ID
		}
	}
	return rule
}

// OfImpact reports on the decisions of a source, such as a log or the database.
func OfImpact(before, after Folder, source string, t *proof.Impact) *Diff {
	r := &Diff{
		Old: before.Name, New: after.Name, Builtin: assumedBuiltin(before, after),
		Observed: &Observed{Source: source, Decisions: t.Compared, Torn: t.Torn, TornLines: t.TornLines},
		Changed:  t.Changed(), Widens: t.Widens(),
	}
	for _, tool := range slices.Sorted(maps.Keys(t.Unknown)) {
		r.Observed.Unknown += t.Unknown[tool]
		cause := fmt.Sprintf("for %d of the calls it depends on arguments or totals, which are not known here; a diff without --replay or --live covers them", t.Unknown[tool])
		r.Undecided = append(r.Undecided, &proof.Undecided{Actions: []string{tool}, Cause: cause})
	}
	for _, c := range t.Counts {
		change := Change{Transition: c.Transition, Actions: []string{c.Action}, Count: c.Count}
		for _, sample := range c.Samples {
			example := Example{Label: sample.Label}
			if sample.Example != nil {
				example.Case = after.render(caseName(sample.Label, c.Action, c.Transition), *sample.Example)
			}
			change.Examples = append(change.Examples, example)
		}
		r.Changes = append(r.Changes, change)
	}
	return r
}

// headline says what the reader most needs to know.
func (r *Diff) headline() string {
	o := r.Observed
	if o == nil || o.Torn == 0 {
		return r.verdict()
	}
	lines := strings.ReplaceAll(strings.Trim(fmt.Sprint(o.TornLines), "[]"), " ", ", line ")
	if more := o.Torn - len(o.TornLines); more > 0 {
		lines += fmt.Sprintf(" and %d more", more)
	}
	return fmt.Sprintf("%s Skipped as torn: line %s.", r.verdict(), lines)
}

func (r *Diff) verdict() string {
	n := map[proof.Direction]int{}
	for _, c := range r.Changes {
		n[c.Direction] += max(c.Count, 1)
	}
	for _, e := range r.Edits {
		n[e.Direction]++
	}
	counts := fmt.Sprintf("%d widening, %d narrowing, %d other", n[proof.Widens], n[proof.Narrows], n[proof.ChangesReason]+n[proof.Changes])
	switch {
	case r.Observed != nil && r.Observed.Unknown > 0:
		return fmt.Sprintf("Changes among the %d decisions compared: %s. Another %d could not be compared without their arguments.", r.Observed.Decisions, counts, r.Observed.Unknown)
	case r.Observed != nil && r.Changed:
		return fmt.Sprintf("Changes among the %d decisions compared: %s.", r.Observed.Decisions, counts)
	case r.Observed != nil:
		return fmt.Sprintf("No change among the %d decisions compared. That is no proof about others.", r.Observed.Decisions)
	case len(r.Undecided) > 0 && r.Changed:
		return fmt.Sprintf("Changes found: %s. Could not decide whether there are more.", counts)
	case len(r.Undecided) > 0:
		return "Could not decide whether anything changes."
	case len(r.Changes) > 0:
		return fmt.Sprintf("Changes found: %s. All other requests are proven to be decided as before.", counts)
	case r.Changed:
		return fmt.Sprintf("Changes found: %s. Every request is proven to be decided as before.", counts)
	}
	return "No change. Every request is proven to be decided as before."
}

// verb says what an edit does to its subjects.
func verb(e proof.Edit) string {
	switch {
	case e.Old == "":
		return "added"
	case e.New == "":
		return "removed"
	}
	return "changed"
}
