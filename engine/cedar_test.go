package engine_test

import (
	"strings"
	"testing"

	"github.com/cedar-policy/cedar-go/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
)

// `make crosscheck` holds many more spellings against the reference implementation.
var _ = Describe("Any Cedar project", func() {
	const (
		schema = `entity Org; entity Team in [Org]; entity User in [Team] {note?: String, ip?: ipaddr, since?: datetime, boss?: User};
			entity Doc; action view appliesTo {principal: User, resource: Doc};`
		schemaInJSON = `{"": {"commonTypes": {"Person": {"type": "Record", "additionalAttributes": false, "attributes": {
			"note": {"type": "String", "required": false}, "ip": {"type": "Extension", "name": "ipaddr", "required": false},
			"since": {"type": "datetime", "required": false}, "boss": {"type": "Entity", "name": "User", "required": false}}}},
			"entityTypes": {"Org": {}, "Doc": {}, "Team": {"memberOfTypes": ["Org"]}, "User": {"memberOfTypes": ["Team"], "shape": {"type": "Person"}}},
			"actions": {"view": {"appliesTo": {"principalTypes": ["User"], "resourceTypes": ["Doc"]}}}}}`
		template = `@id("viewer") permit (principal in ?principal, action, resource == ?resource);`
	)
	alex := func(attributes string) string {
		return `{"uid": {"type": "User", "id": "alex"}, "attrs": {` + attributes + `}, "parents": [{"type": "Org", "id": "acme"}]}`
	}
	project := func(rules, attributes string) engine.Folder {
		return engine.Folder{"a.cedarschema": schema, "a.cedar": rules, "entities.json": "[" + alex(attributes) + "]"}
	}
	viewing := func(folder engine.Folder, doc types.String) engine.Decision {
		GinkgoHelper()
		return load(folder).Evaluate(engine.Request{
			Principal: types.NewEntityUID("User", "alex"), Action: types.NewEntityUID("Action", "view"), Resource: types.NewEntityUID("Doc", doc),
		})
	}
	when := func(condition string) string {
		return "permit (principal, action, resource) when { " + condition + " };"
	}

	DescribeTable("loads, and means what it says", func(rules, attributes string) {
		Expect(viewing(project(rules, attributes), "a")).To(allowed())
	},
		Entry("an ancestor among the parents", when(`principal in Org::"acme"`), ""),
		Entry("a string over two lines", when("principal has note && principal.note == \"a;\n//b\""), `"note": "a;\n//b"`),
		Entry("any white space, and parentheses in the scope", "permit\u00a0(principal == (User::\"alex\"), action,\u3000resource);", ""),
		Entry("a rule that cannot apply", "forbid (principal is Team, action, resource);"+when("true"), ""),
		Entry("a wildcard by its code", when(`"a\\x2a, b, c" like "a\\x2a\u{2a}b\x2A"`), ""),
		Entry("a call", when(`principal has ip && principal.ip.isLoopback()`), `"ip": {"fn": "ip", "arg": "::1"}`),
		Entry("a call of calls", when(`principal has since && principal.since == datetime("2030-01-08")`),
			`"since": {"__extn": {"fn": "offset", "args": [{"fn": "datetime", "arg": "2030-01-07"}, "1d"]}}`),
		Entry("an entity", when(`principal has boss && principal.boss == principal`), `"boss": {"__entity": {"type": "User", "id": "alex"}}`),
	)

	DescribeTable("is refused for an entity that does not fit", func(entities, message string) {
		folder := project("", "")
		folder["entities.json"] = "[" + entities + "]"
		Expect(findings(folder)).To(MatchError(ContainSubstring(message)))
	},
		Entry(nil, alex(`"ip": {"fn": "decimal", "arg": "1.0"}`), "attrs: ip: must be of the type ipaddr"),
		Entry(nil, alex(`"boss": {"type": "Org", "id": "acme"}`), "must be of the type User, not Org"),
		Entry(nil, alex(`"note": null`), "must not be null"),
		Entry(nil, alex("")+","+alex(`"note": ""`), "listed twice"),
		Entry(nil, `{"uid": {"type": "Org", "id": "a"}, "attrs": {}, "parents": [{"type": "Team", "id": "b"}]}`, "does not let"),
		Entry(nil, `{"uid": {"type": "Org", "id": "a"}, "attrs": {}, "parent": []}`, "parents: must be an array"),
	)

	DescribeTable("is warned of what entities.json says in vain", func(entity, message string) {
		folder := project("", "")
		folder["entities.json"] = "[" + entity + "]"
		Expect(load(folder).Warnings()).To(MatchError(ContainSubstring(message)))
	},
		Entry(nil, `{"uid": {"type": "Org", "id": "a"}, "attrs": {}, "parents": [], "tag": {}}`, `did you mean "tags"?`),
		Entry(nil, `{"uid": {"type": "Action", "id": "view"}, "attrs": {}, "parents": [{"type": "Action", "id": "risky"}]}`, "in the schema"),
	)

	DescribeTable("is warned of an entity in entities.json that cannot exist", func(folder engine.Folder, entity, message string) {
		folder["b.cedarschema"] = `entity Level enum ["secret"]; entity File in [Level] {level?: Level, owner?: User} tags Level;`
		folder["entities.json"] = "[" + entity + "]"
		Expect(load(folder).Warnings()).To(MatchError(ContainSubstring(message)))
	},
		EntryDescription("%[3]s"),
		Entry(nil, project("", ""), `{"uid": ["Level", "Secret"], "attrs": {}, "parents": []}`, "uid: must be a value of Level"),
		Entry(nil, project("", ""), `{"uid": ["File", "a"], "attrs": {}, "parents": [["Level", "Secret"]]}`, "parents: must be a value of Level"),
		Entry(nil, project("", ""), `{"uid": ["File", "a"], "attrs": {"level": ["Level", "Secret"]}, "parents": []}`, "attrs: level: must be a value of Level"),
		Entry(nil, project("", ""), `{"uid": ["File", "a"], "attrs": {"owner": ["User", "alex"]}, "parents": [], "tags": {"a": ["Level", ""]}}`, "tags: a: must be a value of Level"),
		Entry(nil, overlay(""), `{"uid": ["File", "a"], "attrs": {"owner": ["User", "alex"]}, "parents": []}`, "owner: a User is named by its ID"),
	)

	It("may have its schema in JSON, or in both formats if they agree", func() {
		folder := project(when(`principal has note`), `"note": ""`)
		folder["a.cedarschema.json"] = schemaInJSON
		Expect(viewing(folder, "a")).To(allowed())
		folder["a.cedarschema"] += "entity More;"
		Expect(findings(folder)).To(MatchError(ContainSubstring("delete the one that is out of date")))
		delete(folder, "a.cedarschema")
		Expect(viewing(folder, "a")).To(allowed())
	})

	It("may have its entities in several files", func() {
		folder := project(when(`principal in Org::"acme"`), "")
		folder["people.cedarentities.json"], folder["entities.json"] = folder["entities.json"], "[]"
		Expect(viewing(folder, "a")).To(allowed())
	})

	It("has a rule for each link of a template", func() {
		folder := project(template, "")
		Expect(viewing(folder, "a")).To(deniedFor(engine.ReasonNotPermitted))
		folder["links.json"] = `[{"template_id": "viewer", "link_id": "one", "args": {"?principal": "Org::\"acme\"", "?resource": "Doc::\"a\""}},
			{"templateId": "viewer", "newId": "two", "values": {"?principal": {"type": "User", "id": "alex"}, "?resource": {"type": "Doc", "id": "b"}}}]`
		Expect(viewing(folder, "a").PolicyIDs).To(ConsistOf("one"))
		Expect(viewing(folder, "b").PolicyIDs).To(ConsistOf("two"))
		Expect(viewing(folder, "c")).To(deniedFor(engine.ReasonNotPermitted))
	})

	It("may give two rules one ID, but no link can name it then", func() {
		folder := project(`@id("a") `+when("false")+"\n"+`@id("a") `+when("true")+template+template, "")
		Expect(viewing(folder, "a").PolicyIDs).To(ConsistOf("a (a.cedar:2:1)"))
		folder["links.json"] = `[{"template_id": "viewer", "link_id": "l", "args": {}}]`
		Expect(findings(folder)).To(MatchError(ContainSubstring(`several templates have the ID "viewer"`)))
	})

	Describe("with rules in JSON", func() {
		policy := func(effect, resource, condition string) string {
			return `{"effect": "` + effect + `", "principal": {"op": "All"}, "action": {"op": "All"}, "resource": ` + resource +
				`, "conditions": [{"kind": "when", "body": ` + condition + `}]}`
		}
		inJSON := func(text string) engine.Folder {
			folder := project("", "")
			folder["b.cedar.json"] = text
			return folder
		}
		const all, always, slot = `{"op": "All"}`, `{"Value": true}`, `{"op": "==", "slot": "?resource"}`

		It("takes one policy, and keeps its file as it was written", func() {
			folder := inJSON(policy("permit", all, always))
			Expect(viewing(folder, "a")).To(allowed())
			Expect(load(folder).Folder()).To(Equal(folder))
		})

		It("takes a path after has, and leaves a record of the same shape alone", func() {
			has := `{"has": {"left": {"Value": {"slot": "?principal", "has": {"attr": ["a"]}}}, "attr": ["a", "b"]}}`
			Expect(load(inJSON(policy("permit", all, has))).All()[0].Text).To(
				HaveSuffix(`when { {"has":{"attr":["a"]}, "slot":"?principal"} has a.b };`))
		})

		DescribeTable("takes what the reference implementation does", func(resource, condition string) {
			Expect(viewing(inJSON(policy("permit", resource, condition)), "a")).To(allowed())
		},
			Entry("all in lower case", `{"op": "all"}`, always),
			Entry("a path of one name that is no identifier", all, `{"has": {"left": {"Value": {"a b": 1}}, "attr": ["a b"]}}`),
			Entry("a value with args", all, `{"==": {"right": {"datetime": [{"Value": "2030-01-08"}]}, "left": {"Value": {"__extn": {"fn": "offset",
				"args": [{"__extn": {"fn": "datetime", "arg": "2030-01-07"}}, {"__extn": {"fn": "duration", "args": ["1d"]}}]}}}}}`),
		)

		It("takes a set with templates and their links", func() {
			folder := inJSON(`{"staticPolicies": {"open": ` + policy("permit", all, always) + `}, "templates": {"shut": ` + policy("forbid", slot, always) + `},
				"templateLinks": [{"templateId": "shut", "newId": "b-is-shut", "values": {"?resource": {"type": "Doc", "id": "b"}}}]}`)
			Expect(viewing(folder, "a")).To(And(allowed(), HaveField("PolicyIDs", ConsistOf("open"))))
			Expect(viewing(folder, "b").PolicyIDs).To(ConsistOf("b-is-shut"))
		})

		DescribeTable("names the line of a fault", func(text, message string) {
			Expect(findings(inJSON(text))).To(MatchError(And(HavePrefix("b.cedar.json:2:"), ContainSubstring(message))))
		},
			EntryDescription("%[2]s"),
			Entry(nil, "\n"+policy("permit", all, `{".": {"left": {"Var": "principal"}, "attr": "nite"}}`), `did you mean "note"?`),
			Entry(nil, "{\"staticPolicies\": {\"a\":\n"+policy("allow", all, always)+"}}", "unknown effect"),
			Entry(nil, "\n"+strings.Replace(policy("permit", all, always), "conditions", "condition", 1), `"condition"`),
			Entry(nil, "{\"templateLinks\": [\n{\"templateId\": \"a\", \"newId\": \"b\"}]}", "no template has the ID"),
			Entry(nil, "\n"+policy("permit", `{"op": "is", "entity_type": "Doc", "entity": {"type": "Doc", "id": "a"}}`, always), `resource: with the op "is", "entity" would not be read`),
			Entry(nil, "\n"+policy("permit", `{"op": "All", "slot": "?resource"}`, always), `resource: with the op "All", "slot" would not be read`),
			Entry(nil, "\n"+strings.Replace(policy("forbid", all, always), `"action": `+all, `"action": {"op": "in"}`, 1), `action: the op "in" needs one of`),
			Entry(nil, "{\n\"policies\": {}}", "expected one policy"),
			Entry(nil, "{\n\"templates\": {},}", "invalid character"),
			Entry(nil, "\n"+policy("permit", all, strings.Repeat(`{"Set": [`, 100)+strings.Repeat("]}", 100)), "nested more than"),
		)
	})

	DescribeTable("is refused for a link that does not fit", func(link, message string) {
		folder := project(template, "")
		folder["links.json"] = "[\n{" + link + "}]"
		Expect(findings(folder)).To(MatchError(And(HavePrefix("links.json:2:1"), ContainSubstring(message))))
	},
		Entry(nil, `"template_id": "veiwer", "link_id": "a"`, `did you mean "viewer"?`),
		Entry(nil, `"template_id": "viewer", "link_id": "a", "args": {"?resource": "Doc::\"a\""}`, "needs exactly ?principal and ?resource"),
		Entry(nil, `"template_id": "viewer", "link_id": "a", "args": {"?resource": "a"}`, "expected an entity"),
		Entry(nil, `"template_id": "viewer", "link_id": "a", "args": {"?resource": "Dok::\"a\""}`, `did you mean "Doc"?`),
		Entry(nil, `"template": "viewer", "link_id": "a"`, `expected {"template_id"`),
	)
})

// FuzzLoad holds that no file panics the loader, which places its findings in rewritten text.
func FuzzLoad(f *testing.F) {
	f.Add("entity\u00a0A in [A] {\"a\nb\"?: datetime}; action a appliesTo {principal: A, resource: A};",
		"@id(\"t\") permit (principal in (?principal), action, resource) when { principal has \"a\nb\" };",
		`[{"uid": ["A", "a"], "attrs": {"a\nb": {"fn": "toDate", "arg": "2030-01-07"}}, "parents": []}]`,
		`[{"template_id": "t", "link_id": "l", "args": {"?principal": "A::\"a\""}}]`, "timezone: UTC # ?")
	f.Fuzz(func(t *testing.T, schema, rules, entities, links, manifest string) {
		loaded, err := engine.Load(engine.Folder{"a.cedarschema": schema, "a.cedar": rules, "entities.json": entities, "links.json": links, "policy.yaml": manifest})
		if (loaded == nil) == (err == nil) {
			t.Fatal("expected either rules or findings")
		}
	})
}
