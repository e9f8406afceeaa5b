package reference

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"example.com/assent/engine"
)

// Markdown returns the reference as a page of the manual.
func (r Reference) Markdown() string {
	var p page
	p.text("# Policy reference")
	p.text("Written by `assent policy reference` from the schema and the rules. A rule must test a fact marked `?` with `has` before reading it.")

	p.text("## Entities")
	for _, entity := range r.Entities {
		p.text("### " + entity.Name)
		p.text(escape(entity.Doc))
		p.facts(entity.Facts)
	}

	p.text("## Contexts")
	p.text("A rule reads these as `context.NAME`. Each is named after the first action that has it.")
	for _, context := range r.Contexts {
		var actions []string
		for _, a := range r.Actions {
			if a.Context == context.Name {
				actions = append(actions, a.Name)
			}
		}
		p.text("### Context of " + escape(context.Name))
		p.text("For " + code(actions...) + ".")
		p.facts(context.Facts)
	}

	p.text("## Actions")
	p.text("In a rule, `a.b` is `Action::\"a.b\"` and `Check::run` is `Check::Action::\"run\"`.")
	p.header("Action", "Needs", "Principals", "Notes")
	for _, a := range r.Actions {
		notes := escape(a.Doc)
		if a.Also != "" {
			notes += " Also decided as " + code(a.Also) + "."
		}
		p.row(code(a.Name), code(a.In...), strings.Join(a.Principals, ", "), notes)
	}

	if len(r.Tools) > 0 {
		p.text("## Tools")
		p.text("Each has the context of `tool.call`, with these facts of its own.")
	}
	for _, tool := range r.Tools {
		p.text("### " + escape(tool.Name))
		// A server wrote the description, so it gets no line of its own on which to start a heading.
		p.text(strings.Join(strings.Fields("In "+code(tool.In...)+". "+escape(tool.Doc)), " "))
		p.facts(tool.Facts)
	}

	p.text("## Needs")
	p.text("A need is a group of actions. `action in Action::\"NAME\"` matches all of them.")
	p.header("Need", "Includes", "Meaning")
	for _, g := range r.Groups {
		p.row(code(g.Name), code(g.In...), escape(g.Doc))
	}

	p.text("## Reasons")
	p.text("In reading order: the first matching rule names the reason. A reason of a standing action only shows in explanations.")
	p.header("Reason", "Outcome", "Rule", "Applies to", "File")
	for _, rule := range r.Rules {
		if rule.Outcome != "" {
			p.row(code(rule.Reason), code(string(rule.Outcome)), code(rule.ID), cmp.Or(code(rule.Actions...), "all"), escape(rule.File))
		}
	}
	p.text(fmt.Sprintf("Three denials come from no rule, all with the outcome `%s`: `%s` when no permit matches, `%s`, and `%s` when a rule fails.",
		engine.Forbidden, engine.ReasonNotPermitted, engine.ReasonUnknownAction, engine.ReasonEvaluationError))

	if slices.ContainsFunc(r.Actions, func(a Action) bool { return a.Name == engine.ActionName(engine.AnyTool) }) {
		p.text(fmt.Sprintf("A tool call that no permit matches waits instead, with the reason `%s`. Before any rule, it can be denied with `%s`, `%s` or `%s`.",
			engine.ReasonApprovalRequired, engine.ReasonUnknownTool, engine.ReasonInvalidArguments, engine.ReasonAmbiguousPath))
	}

	p.text("## Permits")
	p.header("Rule", "Applies to", "File")
	for _, rule := range r.Rules {
		if rule.Outcome == "" {
			p.row(code(rule.ID), cmp.Or(code(rule.Actions...), "all"), escape(rule.File))
		}
	}
	// A tool's server chose some of these words, and must not control the terminal with them.
	return strings.Map(func(r rune) rune {
		if r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, p.String()[1:])
}

type page struct{ strings.Builder }

func (p *page) text(paragraph string) {
	if paragraph != "" {
		fmt.Fprintf(p, "\n%s\n", paragraph)
	}
}

func (p *page) header(names ...string) {
	p.WriteString("\n")
	p.row(names...)
	p.WriteString(strings.Repeat("|---", len(names)) + "|\n")
}

func (p *page) row(cells ...string) {
	for _, cell := range cells {
		fmt.Fprintf(p, "| %s ", strings.ReplaceAll(strings.Join(strings.Fields(cell), " "), "|", `\|`))
	}
	p.WriteString("|\n")
}

func (p *page) facts(facts []Fact) {
	if len(facts) > 0 {
		p.header("Fact", "Type", "Meaning")
	}
	for _, f := range facts {
		path, meaning := f.Path, escape(f.Doc)
		if f.Optional {
			path += "?"
		}
		if f.Derived {
			meaning += " Derived by the standing rules."
		}
		if len(f.Values) > 0 {
			meaning += " Values: " + code(f.Values...) + "."
		}
		p.row(code(path), code(f.Type), meaning)
	}
}

// escape keeps a schema's words from becoming markup.
var escape = strings.NewReplacer(`\`, `\\`, "<", `\<`, "[", `\[`, "*", `\*`, "`", "\\`").Replace

func code(names ...string) string {
	var spans []string
	for _, name := range names {
		if strings.Contains(name, "`") {
			spans = append(spans, escape(name))
		} else if name != "" {
			spans = append(spans, "`"+name+"`")
		}
	}
	return strings.Join(spans, ", ")
}
