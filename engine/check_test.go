package engine_test

import (
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
)

// expectOne expects a single finding, which points at the text at and has the message in it.
func expectOne(folder engine.Folder, at, message string) {
	GinkgoHelper()
	found := findings(folder)
	Expect(found).To(HaveLen(1))
	Expect(found[0].Message).To(ContainSubstring(message))
	Expect(strings.Split(folder[found[0].File], "\n")[found[0].Line-1]).To(Equal(found[0].Source))
	Expect(string([]rune(found[0].Source)[found[0].Column-1:])).To(HavePrefix(at))
}

var _ = Describe("Findings", func() {
	DescribeTable("in a condition", func(condition, at, message string) {
		expectOne(overlay("// Größe\n"+forbidding(`action in Action::"needs_trigger"`, "\n\"é\" != \"e\" && "+condition)), at, message)
	},
		Entry(nil, `principal.grups.contains("a")`, "grups", `principal has no attribute "grups"; did you mean "groups"?`),
		Entry(nil, `context.time.huor > 3`, "huor", `did you mean "hour"?`),
		Entry(nil, `principal.active && resource.active`, "active }", `resource has no attribute "active"; expected one of archived`),
		Entry(nil, `context has compnent`, "compnent", `did you mean "component"?`),
		Entry(nil, `principal.owner`, "owner", "test with `is` or `has`"),
		Entry(nil, `context.mentioned`, "mentioned", "narrow the rule's scope"),
		Entry(nil, `resource.project.ready`, "project", "test for it with `has project`"),
		Entry(nil, `context.holds.contains("aprove_actions")`, `"aprove`, `is no value of context.holds; did you mean "approve_actions"?`),
		Entry(nil, `["dm", "txt"].contains(resource.kind)`, `"txt"`, `did you mean "text"?`),
		Entry(nil, `context.via != "cookie"`, `"cookie"`, "expected one of session, token, server"),
		Entry(nil, `principal is Usr`, "Usr", `did you mean "User"?`),
		Entry(nil, `resource in Plaec::"instance"`, "Plaec", `did you mean "Place"?`),
		Entry(nil, `action == Action::"read"`, `"read"`, `did you mean Standing::Action::"read"?`),
		Entry(nil, `true } unless { principal == 3`, "principal == 3", "not compatible"),
		Entry(nil, `contex.via == "token"`, "contex.", `did you mean "context"?`),
		Entry(nil, `principal.groups.contain("a")`, "contain(", `did you mean "contains"?`),
		Entry(nil, `context.via = "token"`, `= "token"`, "found `=`"),
	)

	const rest = " forbid (principal, action, resource);"
	DescribeTable("in a rule", func(text, at, message string) { expectOne(overlay(text), at, message) },
		Entry(nil, forbidding(`action == Action::"agent.invok"`, "true"), `"agent.invok"`, `did you mean Action::"agent.invoke"?`),
		Entry(nil, `@id("a") @reasn("b")`+rest, "reasn", "did you mean @reason?"),
		Entry(nil, `@id("a") @reason("b") @outcome("notfound")`+rest, `"notfound"`, `did you mean "not_found"?`),
		Entry(nil, `@id("a") @ticket("7")`+rest, "@id", "needs a reason"),
		Entry(nil, `@reason("b")`+rest, "@reason", "needs an ID"),
		Entry(nil, forbidding("action", "true")+forbidding("action", "false"), `"site"`, "also at site.cedar:1"),
		Entry(nil, `@id("a") permit (principal is Thread, action, resource);`, "principal", "can never apply"),
		Entry(nil, `@id("a") permit (principal, action, resource) when { principal == ?principal };`, "?principal", "slots of a template"),
		Entry(nil, `@id("a") permit (principal == ?resource, action, resource);`, "@id", "slots of a template"),
		Entry(nil, `@id("a") permit (principal == ?principal, action, resource) when { principal.activ };`, "activ", `did you mean "active"?`),
		Entry(nil, "@id(\"a) permit (principal, action, resource);\n"+forbidding("action", "true"), `"a)`, "a quote may be missing"),
		Entry(nil, "@id(\"a\") permit (principal ==\u00a0(?principal), action, resourse);", "resourse", `did you mean "resource"?`),
		Entry(nil, `@id("a") @reason("b") @unless_allowed_without("acting_for")`+rest, "unless_", "belongs on a forbid in properties/"),
		Entry(nil, forbidding(`action in Action::"catalogued"`, `action in Action::"audited" && context.mentioned`), "mentioned", "narrow the rule's scope"),
		Entry(nil, forbidding(`action in Action::"catalogued"`, `action == Action::"dm.create" && context.mentioned`), "mentioned", "mentioned"),
		Entry(nil, `@id("a") forbit (principal, action, resource);`, "forbit", `did you mean "forbid"?`),
		Entry(nil, `@id("a") permit (principal, action, resource)`, "", "expected `;`, found the end of the file"),
	)

	const onPlaces = " in [catalogued] appliesTo {principal: User, resource: Place"
	DescribeTable("in another file", func(file, text, at, message string) { expectOne(overlay("", file, text), at, message) },
		Entry(nil, "policy.yaml", "extend: builtin", "extend", `did you mean "extends"?`),
		Entry(nil, "policy.yaml", "extends: other", "other", `only extend "builtin"`),
		Entry(nil, "policy.yaml", "extends: builtin\nextends: builtin", "extends", "already defined"),
		Entry(nil, "policy.yaml", "disable: []", "[]", `needs "extends: builtin"`),
		Entry(nil, "policy.yaml", "extends: builtin\ndisable:\n- id: needs-writ\n  reason: a", "needs-writ", `did you mean "needs-write"?`),
		Entry(nil, "policy.yaml", "extends: builtin\ndisable:\n- id: needs-write", "id", "needs an id and a reason"),
		Entry(nil, "policy.yaml", "extends: builtin\ndisable:\n- {id: needs-write, reson: a}", "reson", `did you mean "reason"?`),
		Entry(nil, "policy.yaml", "extends: builtin\nwaive:\n- {id: needs-write, reason: a}", "needs-write", "no built-in property"),
		Entry(nil, "properties/a.cedar", forbidding(invoking, "principal.activ"), "activ ", `did you mean "active"?`),
		Entry(nil, "a.cedarschema", "entity A {a String};", "String", "expected ':'"),
		Entry(nil, "a.cedarschema", "entity A {a: Strng};", "Strng", `did you mean "String"?`),
		Entry(nil, "a.cedarschema", "entity User;", "User", "already declared"),
		Entry(nil, "a.cedarschema", "type User = String;", "User", "already declared"),
		Entry(nil, "a.cedarschema", `entity A {@value("a") a: String};`, "value", "did you mean @values?"),
		Entry(nil, "a.cedarschema", "action pin in [needs_writ];", "needs_writ", `did you mean "needs_write"?`),
		Entry(nil, "a.cedarschema", "action pin appliesTo {principal: User, resource: Place};", "pin", "nothing permits"),
		Entry(nil, "a.cedarschema", "action pin"+onPlaces+"};", "pin", "does not fit the built-in rule"),
		Entry(nil, "a.cedarschema", `@also("agent.invoke") action pin`+onPlaces+", context: Context};", "also", "the same context"),
		Entry(nil, "entities.json", "[\n"+`{"uid": {"type": "Plaec", "id": "a"}, "attrs": {}, "parents": []}]`, `{"uid"`, `did you mean "Place"?`),
		Entry(nil, "entities.json", `[{"uid": {"type": "Thread", "id": "a"}, "attrs": {"main": true}, "parents": []}]`, `{"uid"`, "stored in the database"),
		Entry(nil, "entities.json", `[] []`, "]", "unexpected text"),
	)

	It("come all at once, sorted, each with its line", func() {
		_, err := engine.Load(overlay("permit (;\n"+`@id("b") permit (principal, action, resource) when { principal.activ };`, "a.cedar", "\tforbid"+rest))
		Expect(err).To(MatchError(`a.cedar:1:9: expected ` + "`(`, found `forbid`" + `
     forbid forbid (principal, action, resource);
            ^
site.cedar:1:9: expected ` + "`principal`, found `;`" + `
    permit (;
            ^
site.cedar:2:64: principal has no attribute "activ"; did you mean "active"?
    @id("b") permit (principal, action, resource) when { principal.activ };
                                                                   ^`))
	})

	DescribeTable("in a property that would hold whatever the rules say", func(text, at, message string) {
		expectOne(overlay("", "properties/a.cedar", text), at, message)
	},
		Entry(nil, `@unless_allowed_without("acting_fro")`+rest, "unless_", `did you mean "acting_for"?`),
		Entry(nil, `@unless_allowed_without("holds")`+rest, "unless_", "no optional attribute"),
	)

	DescribeTable("in a plain Cedar project", func(file, text, at, message string) {
		folder := plainProject("")
		folder["b.cedarschema"], folder[file] = `entity Colour enum ["red", "blue"];`, text
		expectOne(folder, at, message)
	},
		Entry(nil, "properties/a.cedar", `forbid (principal, action, resource) when { principal has baned };`, "baned", `did you mean "banned"?`),
		Entry(nil, "b.cedar", `forbid (principal, action, resource) when { Colour::"red" == Colour::"bleu" };`, `"bleu"`, `did you mean "blue"?`),
	)

	It("keep rules from being served that name what no server has", func() {
		const id = "0198c5e2-0000-7000-8000-00000000000a"
		servable := func(condition string) error { return load(overlay(forbidding(invoking, condition))).Servable() }
		Expect(servable(`principal == User::"` + id + `" && resource in Place::"instance"`)).To(Succeed())
		Expect(servable(`principal == User::"alex"`)).To(MatchError(MatchRegexp(`^site.cedar:1:\d+: User::"alex" matches nothing`)))
		Expect(servable(`resource in [Place::"` + strings.ToUpper(id) + `"]`)).To(MatchError(ContainSubstring("lower case")))
	})

	It("ask no ID or reason of a plain Cedar project, and only note what nothing permits", func() {
		Expect(load(plainProject(rest)).Unpermitted()).To(ConsistOf(HaveField("Message", HavePrefix(`nothing permits Action::"purge"`))))
	})

	DescribeTable("suggest only a name that is near", func(typed, want string) {
		Expect(engine.Nearest(typed, slices.Values([]string{"x", "read", "reason", "write", "approve_actions"}))).To(Equal(want))
	},
		Entry(nil, "raed", "read"), Entry(nil, "WRITE", "write"), Entry(nil, "approve-action", "approve_actions"),
		Entry(nil, "delete", ""), Entry(nil, "y", ""), Entry(nil, "", ""),
	)
})
