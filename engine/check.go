package engine

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
)

// The annotations that mean something to Assent. Others are a site's own, unless they look like typos.
var (
	ruleAnnotations   = []string{"id", "reason", "outcome", "audit", "doc", string(baselineAnnotation)}
	schemaAnnotations = []string{"doc", "values", "standing", "standing_of", "standing_at", "standing_with", "also", "also_for"}
)

// check adds the faults of a folder that has been parsed.
func (l *loader) check(r *Rules) {
	l.checkIDs(r.rules)
	l.checkIDs(r.properties)

	all := slices.Concat(r.rules, l.templates, r.properties)
	found := make([]Findings, runtime.GOMAXPROCS(0))
	kinds := r.schema.requestKinds()
	var wg sync.WaitGroup
	for worker := range found {
		wg.Go(func() {
			for i := worker; i < len(all) && !found[worker].full(); i += len(found) {
				if !all[i].Builtin {
					validator := r.schema.validatorFor(all[i].Policy, kinds)
					c := ruleCheck{rule: &all[i], schema: r.schema, folder: l.folder, validator: validator, tools: r.tools}
					found[worker] = append(found[worker], c.run(i < len(all)-len(r.properties))...)
				}
			}
		})
	}
	wg.Wait()
	l.findings = append(l.findings, slices.Concat(found...)...)

	if !r.schema.Served() {
		return
	}
	for _, file := range l.folder.files(schemaFile) {
		for offset, message := range mistypedAnnotations(l.folder[file], schemaAnnotations) {
			l.report(file, offset, message)
		}
	}
	if r.manifest.Overlay {
		l.checkOwnActions(r)
	}
	if !l.unparsed {
		l.findings = append(l.findings, r.Unpermitted()...)
	}
}

func (l *loader) checkIDs(rules []Rule) {
	first := map[string]*Rule{}
	for i, rule := range rules {
		earlier, taken := first[rule.ID]
		if !taken || l.findings.full() {
			first[rule.ID] = &rules[i]
			continue
		}
		message := fmt.Sprintf("duplicate ID %q: it is also at %s:%d", rule.ID, earlier.File, earlier.Line)
		l.report(rule.File, rule.idOffset(), message)
	}
}

// checkOwnActions validates the built-in rules for each action that an overlay puts under them. The
// fault is then the action's, so it is reported there, and once.
func (l *loader) checkOwnActions(r *Rules) {
	for _, action := range r.schema.Leaves {
		if _, builtin := Builtin().schema.Actions[action]; builtin || r.schema.IsTool(action) {
			continue
		}
		for _, rule := range r.For(action) {
			if !rule.Builtin {
				break
			}
			validator := r.schema.validatorFor(rule.Policy, [][]types.EntityUID{{action}})
			if messages := slices.DeleteFunc(validationErrors(validator, rule.Policy), isNotApplicable); len(messages) > 0 {
				l.reportInSchema(fmt.Sprintf("%s does not fit the built-in rule %q, which its groups bring: %s; "+
					"an action in a built-in group needs built-in principals, the resource Place and the context Context",
					action, rule.ID, messages[0]), string(action.ID))
				break
			}
		}
	}
}

// Unpermitted reports the actions that no permit covers. [Load] refuses served rules that have one.
func (r *Rules) Unpermitted() (findings Findings) {
	for _, action := range r.schema.Leaves {
		if !findings.full() && !slices.ContainsFunc(r.rules, func(rule Rule) bool {
			return rule.Policy.Effect == ast.EffectPermit && r.schema.Covers(rule.Policy, action)
		}) {
			message := fmt.Sprintf("nothing permits %s; write a permit, or put it in a group that has one", action)
			findings = append(findings, r.folder.schemaFinding(message, string(action.ID)))
		}
	}
	return findings
}

// mistypedAnnotations returns a message, by offset, for each annotation that is nearly a known one.
func mistypedAnnotations(text string, known []string) map[int]string {
	messages, last := map[int]string{}, ""
	for token := range Lex(text) {
		if last == "@" && len(messages) < maxFindings && !slices.Contains(known, token.Text) {
			if meant := Nearest(token.Text, slices.Values(known)); meant != "" {
				messages[token.Offset] = fmt.Sprintf("unknown annotation @%s; did you mean @%s?", token.Text, meant)
			}
		}
		last = token.Text
	}
	return messages
}

// checkAnnotations requires an ID and a reason of each served rule, but not of a property.
func (c *ruleCheck) checkAnnotations(isRule bool) {
	if isRule && !c.schema.Served() {
		return // The annotations of another project's rules are its own.
	}
	if outcome, ok := c.rule.annotation("outcome"); ok && !slices.Contains(Outcomes(), Outcome(outcome)) {
		c.report(locate(c.rule.Text, outcome), fmt.Sprintf("unknown outcome %q%s", outcome, hintOrList(Outcome(outcome), Outcomes())))
	}
	c.checkBaseline(isRule)
	if !c.schema.Served() {
		return
	}
	mistyped := mistypedAnnotations(c.rule.Text, ruleAnnotations)
	for offset, message := range mistyped {
		c.report(offset, message)
	}
	hints := strings.Join(slices.Collect(maps.Values(mistyped)), " ")
	missing := func(key types.AnnotationKey) bool {
		value, _ := c.rule.annotation(key)
		return isRule && strings.TrimSpace(value) == "" && !strings.Contains(hints, "@"+string(key)+"?")
	}
	if missing("id") {
		c.report(0, `a rule needs an ID, such as @id("contractors-approve-nothing")`)
	}
	if c.rule.Policy.Effect == ast.EffectForbid && missing("reason") {
		c.report(0, `a forbid needs a reason for whoever is denied, such as @reason("contractor")`)
	}
}

// checkBaseline refuses an @unless_allowed_without that removes nothing from a request. It would
// exempt every request, and the property would hold whatever the rules say.
func (c *ruleCheck) checkBaseline(isRule bool) {
	name, ok := c.rule.annotation(baselineAnnotation)
	if !ok {
		return
	}
	at := locate(c.rule.Text, string(baselineAnnotation))
	if isRule || c.rule.Policy.Effect != ast.EffectForbid {
		c.report(at, "@unless_allowed_without belongs on a forbid in properties/")
		return
	}
	optional := map[string]bool{}
	for _, action := range c.schema.Leaves {
		if !c.schema.Covers(c.rule.Policy, action) {
			continue
		}
		for key, attribute := range c.schema.Actions[action].AppliesTo.Context {
			if attribute.Optional && !IsStanding(attribute) {
				optional[string(key)] = true
			}
		}
	}
	if !optional[name] {
		c.report(at, fmt.Sprintf("%q is no optional attribute that these actions are given in their context%s", name, Hint(name, maps.Keys(optional))))
	}
}
