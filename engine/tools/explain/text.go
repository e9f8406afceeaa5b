package explain

import (
	"fmt"
	"slices"
	"strings"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/conditions"
)

// Answer returns a decision in a few words, such as "forbidden (owner_only)".
func Answer(d engine.Decision) string {
	switch {
	case d.Allowed && d.Audit:
		return "allowed, audited"
	case d.Allowed:
		return "allowed"
	case d.Reason == "" || d.Waiting() && d.Reason == engine.ReasonApprovalRequired:
		return string(d.Outcome)
	}
	return fmt.Sprintf("%s (%s)", d.Outcome, d.Reason)
}

// String returns the explanation for a terminal.
func (x Explanation) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s, %s on %s: %s\n", x.Principal, x.Action, x.Resource, Answer(x.Decision))
	if x.Error != "" {
		fmt.Fprintf(&b, "%s\n", x.Error)
	}
	verb := "Denied by"
	if x.Decision.Waiting() {
		verb = "Waits because of"
	}
	if x.Cause == nil && x.Decision.Waiting() {
		b.WriteString("\nWaits because no permit matches\n")
	}
	if x.Cause != nil {
		fmt.Fprintf(&b, "\n%s %s (%s)\n", verb, x.Cause.ID, x.Cause.position())
		for _, c := range x.Cause.decisive() {
			fmt.Fprintf(&b, "  line %d: %s\n", c.Line, c.verdict())
		}
	}
	for _, s := range x.Standing {
		fmt.Fprintf(&b, "\nStanding of %s at %s (%s)\n", s.Principal, s.Resource, s.Attribute)
		if len(s.Holds) == 0 {
			b.WriteString("  holds nothing\n")
		}
		writeRights(&b, "  holds %s by %s\n", s.Holds)
		writeRights(&b, "  loses %s by %s\n", s.Withheld)
	}
	for rules := x.Rules; len(rules) > 0; {
		n := 1
		for n < len(rules) && rules[n].Action == rules[0].Action {
			n++
		}
		writeRules(&b, rules[:n])
		rules = rules[n:]
	}
	return b.String()
}

// writeRights gives one line to all the rights that have the same sources.
func writeRights(b *strings.Builder, format string, rights []Right) {
	var sources []string
	names := map[string][]string{}
	for _, right := range rights {
		source := strings.Join(right.Rules, ", ")
		if !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
		names[source] = append(names[source], right.Name)
	}
	for _, source := range sources {
		fmt.Fprintf(b, format, strings.Join(names[source], ", "), source)
	}
}

// writeRules writes the rules of one action: in full if they match, and else only what stopped them.
func writeRules(b *strings.Builder, rules []Rule) {
	var matching, others strings.Builder
	for _, r := range rules {
		if r.Matched == conditions.False {
			var why []string
			for _, c := range r.decisive() {
				why = append(why, fmt.Sprintf("%s is %s", c.Text, c.Value))
			}
			fmt.Fprintf(&others, "  %s %s: %s\n", r.Effect, r.ID, strings.Join(why, "; "))
			continue
		}
		fmt.Fprintf(&matching, "  %s %s (%s)\n", r.Effect, r.ID, r.position())
		for _, clause := range r.Clauses {
			keyword := clause.Keyword
			for _, c := range clause.Conditions {
				fmt.Fprintf(&matching, "    %-6s  %-7s  %s\n", keyword, c.Value, c.Text)
				keyword = ""
			}
		}
	}
	if matching.Len() > 0 {
		fmt.Fprintf(b, "\nRules that match %s\n%s", rules[0].Action, &matching)
	}
	if others.Len() > 0 {
		fmt.Fprintf(b, "\nRules that do not match %s\n%s", rules[0].Action, &others)
	}
}

func (r Rule) position() string {
	if r.Builtin {
		return fmt.Sprintf("built-in %s:%d", r.File, r.Line)
	}
	return fmt.Sprintf("%s:%d", r.File, r.Line)
}

func (r Rule) decisive() (decisive []Condition) {
	for _, clause := range r.Clauses {
		for _, c := range clause.Conditions {
			if c.Decisive {
				decisive = append(decisive, c)
			}
		}
	}
	return decisive
}

func (c Condition) verdict() string {
	text := fmt.Sprintf("%s is %s", c.Text, c.Value)
	var facts []string
	for _, fact := range c.Facts {
		if fact.Name != c.Text {
			facts = append(facts, fact.Name+" = "+fact.Value)
		}
	}
	if len(facts) == 0 {
		return text
	}
	return text + ", with " + strings.Join(facts, " and ")
}
