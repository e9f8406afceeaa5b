package cases

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"go.yaml.in/yaml/v3"

	"example.com/assent/engine"
)

// group is what a case inherits from the groups and the file around it.
type group struct {
	name                  string
	who, action, resource []node
	facts                 []node // outermost first
	scope                 *scope
}

func (r *reader) readFile(folder engine.Folder, file string, shared group) {
	switch root := r.parse(folder, file); {
	case !root.given():
	case root.Kind == yaml.SequenceNode:
		r.readList(root, shared)
	default:
		faults := r.faults
		keys := r.keys(root, "who", "action", "resource", "world", "facts", "cases", "defaults")
		switch g := r.enter(shared, keys); {
		case keys["defaults"].given():
			r.report(keys["defaults"], "defaults belong in tests/world.yaml")
		case r.faults > faults:
		case keys["cases"].given():
			r.readList(keys["cases"], g)
		default:
			r.report(root, "this file has no cases; a world that other files share belongs in tests/world.yaml")
		}
	}
}

func (r *reader) readList(list node, outer group) {
	if list.Kind == yaml.SequenceNode && len(list.Content) == 0 && outer.name != "" {
		r.report(list, "this group has no cases")
	}
	for _, n := range r.list(list, `a list of cases, each starting with "- name:"`) {
		faults := r.faults
		keys := r.keys(n, "name", "who", "action", "resource", "isolated", "world", "facts", "cases", "expect", "reason", "audit", "holds")
		g := r.enter(outer, keys)
		if name := keys["name"]; name.given() && r.is(name, yaml.ScalarNode, "a name") {
			g.name = strings.TrimPrefix(outer.name+": "+name.Value, ": ")
		} else if r.faults == faults {
			r.report(n, "a case needs a name")
		}
		switch {
		case r.faults > faults:
		case keys["cases"].given():
			r.refuse(keys, "belongs to a case, not to a group", "expect", "reason", "audit", "holds")
			r.readList(keys["cases"], g)
		default:
			r.readCase(n, g, keys)
		}
	}
}

func (r *reader) refuse(keys map[string]node, why string, names ...string) {
	for _, name := range names {
		if keys[name].given() {
			r.report(keys[name], "%s %s", name, why)
		}
	}
}

// enter returns g as overridden by the keys of a file, a group or a case.
func (r *reader) enter(g group, keys map[string]node) group {
	if n := keys["isolated"]; n.given() && r.flag(n) {
		g = group{scope: r.root}
	}
	for key, list := range map[string]*[]node{"who": &g.who, "action": &g.action, "resource": &g.resource} {
		if n := keys[key]; n.given() {
			*list = r.names(n)
		}
	}
	if n := keys["world"]; n.given() {
		g.scope = r.declare(g.scope, n)
		r.readDeclared(g.scope)
	}
	g.facts = append(slices.Clip(g.facts), keys["facts"])
	return g
}

// check is an action with what is expected of it.
type check struct {
	action types.EntityUID
	want   Expectation
}

// readCase adds a case for each combination of who, action and resource.
func (r *reader) readCase(n node, g group, keys map[string]node) {
	faults := r.faults
	checks := r.checks(n, g, keys)
	if len(g.who) == 0 || len(g.resource) == 0 {
		r.report(n, "a case needs who and resource, of its own or from a group around it")
	}
	if first, taken := r.byName[g.name]; taken {
		r.report(keys["name"], "the case at %s:%d has the same name", first.file, first.Line)
	}
	r.byName[g.name] = n
	before := r.count
	if r.count += len(g.who) * len(checks) * len(g.resource); before <= MaxCases && r.count > MaxCases {
		r.report(n, "more than %d cases in one folder, with every list written out", MaxCases)
	}
	if r.faults > faults || r.count > MaxCases {
		return
	}
	for _, who := range g.who {
		for _, c := range checks {
			for _, resource := range g.resource {
				request := r.request(n, g, who, c.action, resource)
				if r.faults > faults {
					return
				}
				name := g.name + suffix(
					[]string{who.Value, engine.ActionName(c.action), resource.Value},
					[]int{len(g.who), len(checks), len(g.resource)})
				r.cases = append(r.cases, Case{name, n.file, n.Line, c.want, request})
			}
		}
	}
}

// suffix tells apart the cases of one list, as " [alex, message.read]".
func suffix(choices []string, alternatives []int) string {
	var named []string
	for i, choice := range choices {
		if alternatives[i] > 1 {
			named = append(named, choice)
		}
	}
	if named == nil {
		return ""
	}
	return " [" + strings.Join(named, ", ") + "]"
}

func (r *reader) checks(n node, g group, keys map[string]node) (checks []check) {
	if holds := keys["holds"]; holds.given() {
		r.refuse(keys, "does not go with holds, which asks every standing action", "action", "expect", "reason", "audit")
		return r.standingChecks(holds)
	}
	if len(g.action) == 0 || !keys["expect"].given() {
		r.report(n, "a case needs an action and expect, or else holds")
		return nil
	}
	want := r.expectation(keys)
	for _, name := range g.action {
		action, ok := r.actions[name.Value]
		if !ok {
			r.report(name, "unknown action %q%s", name.Value, hint(name.Value, maps.Keys(r.actions)))
		}
		checks = append(checks, check{action, want})
	}
	return checks
}

func (r *reader) standingChecks(holds node) (checks []check) {
	if len(r.schema.Standing) == 0 {
		r.report(holds, "holds needs a schema with @standing actions")
	}
	held := map[string]engine.Outcome{}
	for _, action := range r.schema.Standing {
		held[string(action.ID)] = ""
	}
	for _, name := range r.names(holds) {
		if _, ok := held[name.Value]; !ok {
			r.report(name, "nobody can hold %q%s", name.Value, hint(name.Value, maps.Keys(held)))
		}
		held[name.Value] = Allowed
	}
	for _, action := range r.schema.Standing {
		checks = append(checks, check{action, Expectation{Outcome: cmp.Or(held[string(action.ID)], Denied)}})
	}
	return checks
}

func (r *reader) expectation(keys map[string]node) (want Expectation) {
	if !r.is(keys["expect"], yaml.ScalarNode, "an outcome") {
		return want
	}
	switch want.Outcome = engine.Outcome(keys["expect"].Value); {
	case !slices.Contains(outcomes(), want.Outcome):
		r.report(keys["expect"], "unknown outcome %q%s", want.Outcome, hint(want.Outcome, slices.Values(outcomes())))
	case want.Outcome == Allowed:
		r.refuse(keys, "is for denials", "reason")
	default:
		r.refuse(keys, "is for what is allowed; denials are always audited", "audit")
	}
	if reason := keys["reason"]; reason.given() && r.is(reason, yaml.ScalarNode, "a reason") {
		want.Reason = reason.Value
	}
	if audit := keys["audit"]; audit.given() {
		want.Audit = new(r.flag(audit))
	}
	return want
}

// request applies the facts of a case to its world and to the context of its action.
func (r *reader) request(n node, g group, who node, action types.EntityUID, resource node) engine.Request {
	faults, applies := r.faults, r.schema.Actions[action].AppliesTo
	request := engine.Request{
		Principal: r.resolve(g.scope, who, applies.Principals...),
		Action:    action,
		Resource:  r.resolve(g.scope, resource, applies.Resources...),
	}
	if r.faults > faults {
		return request
	}
	if r.schema.IsTool(action) {
		request.Context = r.defaultInput(action)
	}
	s := &scope{outer: g.scope, entities: types.EntityMap{}}
	for _, facts := range g.facts {
		var given types.Record
		for key, value := range r.pairs(facts) {
			subject, path, _ := strings.Cut(key.Value, ".")
			change := assignment{s, key, value}
			switch subject {
			case "context":
				request.Context = r.assign(request.Context, applies.Context, "context", path, change)
				if path == "" || strings.HasPrefix(path, "time") {
					given = r.assign(given, applies.Context, "context", path, change)
				}
			case "principal":
				r.change(request.Principal, path, change)
			case "resource":
				r.change(request.Resource, path, change)
			default:
				if uid, ok := r.subject(s, key, subject, applies.Context); ok {
					r.change(uid, path, change)
				}
			}
		}
		request.Context = r.followNow(request.Context, given)
	}
	if r.faults > faults {
		return request
	}
	defaults := r.contextDefaults[action]
	if r.schema.IsTool(action) {
		defaults, request.Invalid = r.callDefaults(n, request)
	}
	request.Context = r.complete(n, request.Context, applies.Context, defaults, "context")
	for uid := range s.entities {
		r.completeEntity(n, s, uid)
	}
	request.Entities, _ = reachable(request, r.named, s)
	return request
}
