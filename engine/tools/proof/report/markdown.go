package report

import (
	"fmt"
	"slices"
	"strings"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/proof"
)

// A comment on GitHub has room for 65,536 characters. Examples and source go first, then whole items.
const (
	roomForDetail = 40_000
	roomForItems  = 60_000
)

// Markdown returns the report as a pull request comment, for a reader who need not know Cedar.
// Whatever comes from a policy stands in a code span or block, and so cannot format, link or mention.
func (r *Diff) Markdown() string {
	var m markdown
	m.paragraph("## %s", r.title())
	m.paragraph("From %s to %s. %s", code(r.Old), code(r.New), r.headline())
	for _, section := range []struct {
		title      string
		directions []proof.Direction
	}{
		{"Widens access", []proof.Direction{proof.Widens}},
		{"Narrows access", []proof.Direction{proof.Narrows}},
		{"Other changes", []proof.Direction{proof.ChangesReason, proof.Changes}},
	} {
		m.heading = section.title
		for _, c := range r.Changes {
			if slices.Contains(section.directions, c.Direction) {
				m.change(c)
			}
		}
		for _, e := range r.Edits {
			if slices.Contains(section.directions, e.Direction) {
				m.edit(e)
			}
		}
	}
	m.heading = "Could not decide"
	for _, u := range r.Undecided {
		m.undecided(u)
	}
	m.sources(r.Changes)
	if m.omitted > 0 {
		m.paragraph("**%d more did not fit here.** Run the command without `--format markdown` to see all.", m.omitted)
	}
	if r.Observed != nil {
		m.paragraph("The decisions are those of %s.", code(r.Observed.Source))
	}
	if r.Builtin != "" {
		m.paragraph("This report assumes the built-in rules %s.", code(r.Builtin[:12]))
	}
	return strings.TrimSuffix(m.String(), "\n")
}

func (r *Diff) title() string {
	switch {
	case r.Widens:
		return "This change widens access"
	case len(r.Undecided) > 0:
		return "This change could not be checked in full"
	case r.Observed != nil && r.Changed:
		return "This change widens none of the decisions compared"
	case r.Observed != nil:
		return "This change alters none of the decisions compared"
	case r.Changed:
		return "This change widens nothing"
	}
	return "This change has no effect"
}

type markdown struct {
	strings.Builder
	heading string // of the section, until its first item is written
	items   int
	omitted int
}

func (m *markdown) paragraph(format string, args ...any) { fmt.Fprintf(m, format+"\n\n", args...) }

// item starts a numbered item, unless there is no room left.
func (m *markdown) item(title, text string) bool {
	if m.Len()+len(text) > roomForItems {
		m.omitted++
		return false
	}
	if m.heading != "" {
		m.paragraph("### %s", m.heading)
	}
	m.heading = ""
	m.items++
	m.paragraph("**%d. %s.** %s", m.items, title, text)
	return true
}

// details writes a block that can be folded, if there is room. The summary is ours, and never a policy's.
func (m *markdown) details(summary, language, text string, open bool) {
	if text == "" || m.Len()+len(text) > roomForDetail {
		return
	}
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for i := range lines {
		lines[i] = visible(lines[i])
	}
	text = strings.Join(lines, "\n")
	fence := "``" + delimiter(text)
	tag := "<details>"
	if open {
		tag = "<details open>"
	}
	m.paragraph(tag+"<summary>%s</summary>\n\n%s%s\n%s\n%s\n\n</details>", summary, fence, language, text, fence)
}

func (m *markdown) change(c Change) {
	some := "Some requests"
	if c.Count > 0 {
		some = fmt.Sprintf("%d of the requests", c.Count)
	}
	lines := []string{fmt.Sprintf("%s for %s were %s. They are now %s.", some, codes(c.Actions), inWords(c.Old), inWords(c.New))}
	for _, sentence := range c.sentences(code) {
		lines = append(lines, "- "+sentence)
	}
	for _, rule := range c.Rules {
		fate := "was " + rule.Status
		if rule.Status == "unedited" {
			fate = "reads as before, but applies differently"
		} else if rule.Replaces != "" {
			fate = "takes the place of " + code(rule.Replaces)
		}
		lines = append(lines, fmt.Sprintf("- The rule %s (%s) %s.", code(rule.ID), code(rule.Position), fate))
	}
	var labels []string
	for _, example := range c.Examples {
		if example.Label != "" {
			labels = append(labels, example.Label)
		}
		if example.Call != "" {
			lines = append(lines, "- For example: "+code(example.Call)+".")
		}
	}
	if len(labels) > 0 {
		lines = append(lines, "- Among them: "+codes(labels)+".")
	}
	if m.item(titleOf(c.Transition), strings.Join(lines, "\n")) && len(c.Examples) > 0 {
		m.details("An example: who asks what, and the facts that matter. It can be pasted into the tests.", "yaml", c.Examples[0].Case, c.Direction == proof.Widens && c.New.Allowed)
	}
}

func titleOf(s proof.Transition) string {
	switch {
	case s.Old.Allowed && s.New.Audit:
		return "Now audited"
	case s.Old.Allowed && s.New.Allowed:
		return "No longer audited"
	case s.Old.Waiting() && s.New.Allowed:
		return "No longer waits for approval"
	case s.Old.Waiting() && s.New.Waiting():
		return "Waits for another reason"
	case s.Old.Waiting():
		return "Can no longer be approved"
	case s.Old.Allowed && s.New.Waiting():
		return "Now waits for approval"
	case s.New.Waiting():
		return "Can now be approved"
	case s.New.Allowed:
		return "Now allowed"
	case s.Old.Allowed:
		return "No longer allowed"
	case s.Direction == proof.ChangesReason:
		return "Refused for another reason"
	case s.Direction == proof.Widens && s.Old.Outcome == engine.NotFound:
		return "Still refused, but no longer hidden"
	case s.Direction == proof.Widens:
		return "A check of the server's no longer takes effect"
	case s.New.Outcome == engine.NotFound:
		return "Still refused, and now hidden"
	}
	return "A check of the server's now takes effect"
}

func inWords(r proof.Result) string {
	switch {
	case r.Audit:
		return "allowed and written to the audit log"
	case r.Allowed:
		return "allowed"
	case r.Waiting() && (r.Reason == "" || r.Reason == engine.ReasonApprovalRequired):
		return "held for approval"
	case r.Waiting():
		return "held for approval with the reason " + code(r.Reason)
	case r.Reason == engine.ReasonNotPermitted:
		return "refused for want of a rule that permits them"
	case r.Reason == engine.ReasonEvaluationError:
		return "refused because a rule fails with an error"
	case r.Reason == engine.ReasonUnknownAction:
		return "refused as an unknown action"
	}
	text := "refused"
	if r.Outcome == engine.NotFound {
		text = "answered as if the thing did not exist"
	} else if r.Outcome != engine.Forbidden && string(r.Outcome) != r.Reason {
		text += " as " + code(string(r.Outcome))
	}
	if r.Reason == "" {
		return text
	}
	return text + " with the reason " + code(r.Reason)
}

func (m *markdown) edit(e proof.Edit) {
	subjects := codes(e.Subjects)
	switch {
	case e.Part == proof.PartProperty && e.Direction == proof.Widens:
		m.item("A guarantee is lost", fmt.Sprintf("The property %s was %s, and some of what it promised is no longer checked.", subjects, verb(e)))
	case e.Part == proof.PartProperty:
		m.item("A new guarantee", fmt.Sprintf("The property %s was %s, and promises more than was checked before.", subjects, verb(e)))
	case e.Part == proof.PartWaiver && e.Old == "":
		m.item("A guarantee is waived", fmt.Sprintf("The built-in property %s is no longer checked. The reason given: %s", subjects, code(e.New)))
	case e.Part == proof.PartDisabled && e.Old == "":
		m.item("A built-in rule is switched off", fmt.Sprintf("The rule %s no longer applies. The reason given: %s", subjects, code(e.New)))
	default:
		text := subjects
		if e.Aspect != "" {
			text = code(e.Aspect) + " of " + subjects
		}
		if e.Old != "" {
			text += "\n- Was: " + code(e.Old)
		}
		if e.New != "" {
			text += "\n- Now: " + code(e.New)
		}
		title := fmt.Sprintf("%s %s", e.Part, verb(e))
		if e.Aspect != "" {
			title = fmt.Sprintf("%s changed", e.Part)
		}
		m.item(strings.ToUpper(title[:1])+title[1:], text)
	}
	if e.Part == proof.PartTool && len(e.New) > longestSpan {
		// A model reads all of a description, so the reviewer must be able to.
		m.details("The new text in full", "json", e.New, false)
	}
	if e.Part == proof.PartProperty {
		m.details("The property before", "cedar", e.Old, false)
		m.details("The property now", "cedar", e.New, false)
	}
}

func (m *markdown) undecided(u *proof.Undecided) {
	text := "Any request may change in ways not listed here."
	if len(u.Actions) > 0 {
		text = fmt.Sprintf("Requests for %s may change in ways not listed here.", codes(u.Actions))
	}
	text += "\n- Why: " + code(u.Cause)
	if len(u.Expressions) > 0 {
		text += "\n- Beyond what can be proven: " + codes(u.Expressions)
	}
	m.item("Needs a careful reader", text)
}

// sources shows each responsible rule once.
func (m *markdown) sources(changes []Change) {
	var before, after []string
	for _, c := range changes {
		for _, rule := range c.Rules {
			if rule.Old != "" && !slices.Contains(before, rule.Old) {
				before = append(before, rule.Old)
			}
			if rule.New != "" && !slices.Contains(after, rule.New) {
				after = append(after, rule.New)
			}
		}
	}
	if len(before)+len(after) > 0 {
		m.paragraph("---")
	}
	m.details("The rules responsible, as they were", "cedar", strings.Join(before, "\n\n"), false)
	m.details("The rules responsible, as they are now", "cedar", strings.Join(after, "\n\n"), false)
}
