package report

import (
	"fmt"
	"strings"

	"example.com/assent/engine/tools/proof"
)

// Text returns the report for a terminal.
func (r *Diff) Text() string {
	var p page
	for _, e := range r.Edits {
		if e.Direction == proof.Widens {
			p.edit(e)
		}
	}
	for _, c := range r.Changes {
		p.change(c)
	}
	for _, e := range r.Edits {
		if e.Direction != proof.Widens {
			p.edit(e)
		}
	}
	for _, u := range r.Undecided {
		p.line("COULD NOT DECIDE")
		p.undecided(u)
		p.line("")
	}
	p.assumed(r.Builtin)
	p.line("%s", r.headline())
	return p.String()
}

// A page is text in which nothing from a policy can move the cursor or start a line.
type page struct{ strings.Builder }

func (p *page) line(format string, args ...any) {
	p.WriteString(visible(fmt.Sprintf(format, args...)) + "\n")
}

func (p *page) block(text string) {
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		p.line("    %s", line)
	}
}

func (p *page) change(c Change) {
	p.line("%s: %s -> %s", strings.ToUpper(string(c.Direction)), c.Old, c.New)
	p.line("  actions: %s", strings.Join(c.Actions, ", "))
	for _, sentence := range c.sentences(func(text string) string { return text }) {
		p.line("  %s", sentence)
	}
	if c.Count > 0 {
		p.line("  decisions: %d", c.Count)
	}
	for _, rule := range c.Rules {
		if rule.Replaces != "" {
			rule.Status += " in place of " + rule.Replaces
		}
		p.line("  rule: %s (%s, %s)", rule.ID, rule.Status, rule.Position)
	}
	for _, example := range c.Examples {
		p.line("%s", strings.TrimRight("  example: "+example.Label+example.Call, " "))
		if example.Case != "" {
			p.block(example.Case)
		}
	}
	p.line("")
}

func (p *page) edit(e proof.Edit) {
	what := fmt.Sprintf("%s %s", e.Part, strings.Join(e.Subjects, ", "))
	if e.Aspect != "" {
		what = e.Aspect + " of " + what
	}
	p.line("%s: %s %s", strings.ToUpper(string(e.Direction)), verb(e), what)
	for _, side := range [][2]string{{"was", e.Old}, {"now", e.New}} {
		if strings.Contains(side[1], "\n") {
			p.line("  %s:", side[0])
			p.block(side[1])
		} else if side[1] != "" {
			p.line("  %s: %s", side[0], side[1])
		}
	}
	p.line("")
}

func (p *page) undecided(u *proof.Undecided) {
	p.line("  because: %s", u.Cause)
	if len(u.Actions) > 0 {
		p.line("  actions: %s", strings.Join(u.Actions, ", "))
	}
	for _, expression := range u.Expressions {
		p.line("  not modelled exactly: %s", expression)
	}
}

func (p *page) assumed(builtin string) {
	if builtin != "" {
		p.line("Assumes the built-in rules %.12s.", builtin)
	}
}
