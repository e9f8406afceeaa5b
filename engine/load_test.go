package engine_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
)

func ids(rules []engine.Rule) (all []string) {
	for _, rule := range rules {
		all = append(all, rule.ID)
	}
	return all
}

func read(files map[string]string) (engine.Folder, error) {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return engine.ReadFolder(fsys)
}

var _ = Describe("Reading a folder", func() {
	It("gives the same for files saved with CRLF and a byte order mark", func() {
		clean := overlay("// Zugänge für 北京\n"+forbidding(invoking, "\ncontext.mentioned"), "tests/a.yaml", "cases: []\n")
		saved := map[string]string{"README.md": "\xff", ".git/x.cedar": "(", ".#site.cedar": "("}
		for name, text := range clean {
			saved[name] = "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")
		}
		Expect(read(saved)).To(Equal(clean))
		Expect(clean.Tests()).To(ConsistOf("tests/a.yaml"))
	})

	link := func(target string) *fstest.MapFile {
		return &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
	}

	It("reads a Kubernetes volume, in which everything is a link", func() {
		Expect(engine.ReadFolder(fstest.MapFS{
			"..2030_01_07/a.cedar": {Data: []byte("// a")}, "..2030_01_07/tests/a.yaml": {Data: []byte("[]")},
			"..data": link("..2030_01_07"), "a.cedar": link("..data/a.cedar"), "tests": link("..data/tests"),
		})).To(Equal(engine.Folder{"a.cedar": "// a", "tests/a.yaml": "[]"}))
	})

	DescribeTable("refuses a link to a folder, whose properties would go unproven", func(target, message string) {
		dir := GinkgoT().TempDir()
		Expect(os.Symlink(target, filepath.Join(dir, "properties"))).To(Succeed())
		Expect(engine.ReadFolder(os.DirFS(dir))).Error().To(MatchError(MatchRegexp("properties: " + message)))
	},
		Entry("outside", "..", "would not be read"),
		Entry("that is gone", "gone", "no such file"),
		Entry("in a circle", ".", "too many links"),
	)

	const (
		aRule = "// Later.\n@id(\"a\")\nforbid (principal, action, resource);"
		aCase = "---\n# Later.\n- name: x\n  who: alex\n  expect: denied"
	)
	DescribeTable("passes over nothing that looks like part of the folder", func(name, text, message string) {
		Expect(read(map[string]string{name: text})).Error().To(MatchError(And(HavePrefix(name+": would not be read"), ContainSubstring(message))))
	},
		EntryDescription("%[1]q"),
		Entry(nil, "more.cedar.txt", aRule, "holds a rule"),
		Entry(nil, "more.ceder", "\uFEFF"+aRule, "holds a rule"),
		Entry(nil, "more.cedar.bak", aRule, "holds a rule"),
		Entry(nil, "more.cedar\u200b", aRule, "U+200B"),
		Entry(nil, ".more.cedar", aRule, "starts with a dot"),
		Entry(nil, "utf16.txt", "\xff\xfe"+strings.Join(strings.Split(aRule, ""), "\x00"), "holds a rule"),
		Entry(nil, "more.cedar.rtf", `{\rtf1`, "as plain text"),
		Entry(nil, "rules.json", `{"effect": "forbid", "principal": {"op": "All"}}`, "rules as JSON"),
		Entry(nil, "schema", "namespace A { entity B; }", "holds a schema"),
		Entry(nil, "test/a.yaml", aCase, "holds cases"),
		Entry(nil, "tests/a.YAML", aCase, "holds cases"),
		Entry(nil, "tests/a.json", `[{"name": "x", "expect": "denied"}]`, "holds cases"),
		Entry(nil, "world.yaml", "world:\n  User: {}", "their world"),
		Entry(nil, "policies.yaml", "extends: builtin", "policy.yaml"),
		Entry(nil, "Policy.yaml", "", "policy.yaml"),
		Entry(nil, "data/people.json", `[{"uid": {"type": "A", "id": "a"}}]`, "holds entities"),
	)

	It("reads a file with a common name only if it is Cedar's", func() {
		const entities = `[{"uid": {"type": "A", "id": "a"}}]`
		Expect(read(map[string]string{"entity.json": entities, "schema.json": `{"type": "object"}`})).To(Equal(engine.Folder{"entity.json": entities}))
		Expect(read(map[string]string{"entity.json": `{"name": "Example Ltd"}`})).To(BeEmpty())
	})

	It("passes over backups, prose, programs and hidden folders", func() {
		Expect(read(map[string]string{
			"a.cedar": aRule, "a.cedar~": aRule, "a.cedar.orig": aRule, "#a.cedar#": aRule, "._a.cedar": "\x00\x05", ".drafts/b.cedar": aRule,
			"README.md": "# Rules\n\n```\n" + aRule + "\n```", "ci.yaml": "name: CI\non: push", "a.ts": "type A = string;",
		})).To(Equal(engine.Folder{"a.cedar": aRule}))
	})

	DescribeTable("warns of a rule that is not what it looks like", func(rule, message string) {
		Expect(load(overlay(rule)).Warnings()).To(MatchError(ContainSubstring(message)))
	},
		Entry("in a string", forbidding(invoking, "resource.labels.contains(\"production\u200b\")"), `write \u{200b}`),
		Entry("with a combining accent", forbidding(invoking, "resource.labels.contains(\"cafe\u0301\")"), "an accent apart"),
		Entry("in a comment", "// Nobody.\u2028"+forbidding(invoking, "true"), "U+2028"),
		Entry("without a link", `@id("a") @reason("a") forbid (principal == ?principal, action, resource);`, "forbids nothing"),
	)

	It("warns alike of rules and links in JSON, but not of annotations or escapes", func() {
		rule := func(doc, label string) engine.Folder {
			return overlay("", "a.cedar.json", `{"effect": "forbid", "annotations": {"id": "a", "reason": "a", "doc": "`+doc+`"},
				"principal": {"op": "All"}, "action": {"op": "==", "entity": {"type": "Action", "id": "agent.invoke"}}, "resource": {"op": "All"},
				"conditions": [{"kind": "when", "body": {"contains": {"left": {".": {"left": {"Var": "resource"}, "attr": "labels"}},
				"right": {"Value": "`+label+`"}}}}]}`)
		}
		Expect(load(rule("", "production\u200b")).Warnings()).To(MatchError(And(HavePrefix("a.cedar.json:4:"), ContainSubstring(`write \u200b`))))
		Expect(load(rule("", "cafe\u0301")).Warnings()).To(MatchError(ContainSubstring("an accent apart")))
		Expect(load(rule("cafe\u0301\u200b", `production\u200b`)).Warnings()).To(Succeed())

		linked := overlay(`@id("a") @reason("a") forbid (principal == ?principal, action == Action::"ship", resource);
			@id("b") permit (principal, action == Action::"ship", resource);`,
			"own.cedarschema", "entity Clerk; action ship appliesTo {principal: Clerk, resource: Clerk};",
			"links.json", `[{"template_id": "a", "link_id": "l", "args": {"?principal": {"type": "Clerk", "id": "sam`+"\u200b"+`"}}}]`)
		Expect(load(linked).Warnings()).To(MatchError(HavePrefix("links.json:1:")))
	})

	DescribeTable("names the character that a refusal comes from", func(folder engine.Folder, message string) {
		Expect(findings(folder)).To(MatchError(ContainSubstring(message)))
	},
		Entry(nil, overlay("", "policy.yaml", "extends: builtin\u200b"), "character 17 is invisible: U+200B"),
		Entry(nil, overlay("", "policy.yaml", "extends:\u00a0builtin"), "U+00A0"),
		Entry(nil, overlay("\n\uFEFF"+aRule), "U+FEFF"),
		Entry(nil, overlay(forbidding(invoking, "principal.handle == \u201csam\u201d")), "typographic quote"),
	)

	DescribeTable("loses nothing of a policy.yaml", func(text string) {
		Expect(load(overlay("", "policy.yaml", text)).Manifest().Disabled).To(ConsistOf(engine.Waiver{ID: "project-owner-only", Reason: "Why not?"}))
	},
		Entry("after an empty document", "---\n# Ours.\n---\nextends: builtin\ndisable: [{id: project-owner-only, reason: Why not?}]"),
		Entry("with tabs", "extends:\tbuiltin\n\t\ndisable:\n\t# One.\n- id: project-owner-only\n  reason: Why not?\t\n"),
	)

	It("warns of a second document in policy.yaml, and does not obey it", func() {
		rules := load(overlay("", "policy.yaml", "extends: builtin\n---\n# More.\n---\ndisable: [{id: project-owner-only, reason: a}]"))
		Expect(rules.Warnings()).To(MatchError(HavePrefix("policy.yaml:5:1: only one YAML document")))
		Expect(rules.Manifest().Disabled).To(BeEmpty())
	})

	DescribeTable("refuses a time zone that is none, or differs by machine", func(zone string) {
		Expect(findings(overlay("", "policy.yaml", "extends: builtin\ntimezone: "+zone))).To(MatchError(ContainSubstring("such as Europe/Berlin")))
	}, Entry(nil, ""), Entry(nil, "Local"), Entry(nil, "localtime"), Entry(nil, "EST"), Entry(nil, "+02:00"), Entry(nil, "Europe/Bern"))

	DescribeTable("refuses a file before a parser sees it", func(name, text, message string) {
		_, err := read(map[string]string{name: text})
		Expect(err).To(MatchError(And(HavePrefix(name), ContainSubstring(message))))
		Expect(findings(engine.Folder{name: text})).To(Equal(err))
	},
		Entry("brackets", "a.cedar", forbidding("action", strings.Repeat("(", 1<<20)), "nested more than 64"),
		Entry("brackets after a quote in a comment", "a.cedar", `/* " */ `+strings.Repeat("(", 100), "nested more than 64"),
		Entry("a chain of &&", "a.cedar", forbidding("action", strings.Repeat("true && ", 1<<16)), "operators"),
		Entry("a chain of !", "properties/a.cedar", forbidding("action", strings.Repeat("!", 1<<20)), "operators"),
		Entry("a chain of attributes", "a.cedar", forbidding("action", "context"+strings.Repeat(".a", 1<<16)), "operators"),
		Entry("a chain of if", "a.cedar", forbidding("action", strings.Repeat("if ", 1<<16)), "operators"),
		Entry("has that doubles", "a.cedar", forbidding("action", strings.Repeat("(", 60)+"context"+strings.Repeat(" has a.b)", 60)), "operators"),
		Entry("sets in a schema", "a.cedarschema", "type A = "+strings.Repeat("Set<", 1<<16), "nested more than 64"),
		Entry("JSON", "entities.json", strings.Repeat(`[{"a":`, 1<<16), "nested more than 64"),
		Entry("YAML in flow", "policy.yaml", strings.Repeat("[", 1<<14), "nested more than 64"),
		Entry("YAML in blocks", "tests/a.yaml", strings.Repeat("- ", 1<<14), "nested more than 64"),
		Entry("size", "a.cedar", strings.Repeat(" ", engine.MaxFileBytes+1), "larger than 4 MiB"),
		Entry("UTF-16", "a.cedar", "\xff\xfep\x00", "UTF-8"),
		Entry("rules that would be passed over", "more/a.cedar", "", "would not be read"),
		Entry("a manifest that would be", "policy.yml", "", "would not be read"),
	)

	It("takes long lists, and brackets in strings and comments", func() {
		list := strings.Repeat(`"((", `, 5000)
		load(overlay("// " + strings.Repeat("(", 100) + "\n" + forbidding(invoking, "["+list+`"x"].contains(principal.handle)`)))
	})

	It("refuses a schema whose common types double at each step", func() {
		schema := "type T0 = String; entity A {a: T60};"
		for i := range 60 {
			schema += fmt.Sprintf("type T%d = {a: T%d, b: T%[2]d};", i+1, i)
		}
		Expect(findings(engine.Folder{"a.cedarschema": schema})).To(MatchError(ContainSubstring("more than 500000")))
	})

	It("stops looking for faults in a file that is nothing else", func() {
		Expect(findings(overlay(strings.Repeat("a;\n", 1<<18)))).To(HaveLen(500))
	})
})

var _ = Describe("Loading", func() {
	It("validates the built-in folder, which can be served", func() {
		rules := load(engine.BuiltinFolder())
		Expect(rules.Digest()).To(Equal(engine.Builtin().Digest()))
		Expect(rules.Servable()).To(Succeed())
		Expect(rules.BoundByGrants()).To(BeTrue())
	})

	It("puts a site's rules after the built-in ones, with their text and position", func() {
		text := strings.TrimSpace(forbidding(invoking, `principal.handle == ";"`))
		all := load(overlay("", "00.cedar", "// é\n\n  "+text+" // end")).All()
		Expect(ids(all)).To(Equal(append(ids(engine.Builtin().All()), "site")))
		Expect(all[0].Builtin).To(BeTrue())
		Expect(all[len(all)-1]).To(And(
			HaveField("Builtin", false), HaveField("File", "00.cedar"), HaveField("Line", 3), HaveField("Column", 3),
			HaveField("Text", text), HaveField("Outcome", engine.Forbidden)))
	})

	DescribeTable("keeps a site's type apart from a built-in common type of its name, and warns of it", func(name types.EntityType) {
		rules := load(overlay(`@id("a") permit (principal, action == Action::"pay", resource) when { resource.limit > 0 };`,
			"a.cedarschema", fmt.Sprintf("entity %s {limit: Long}; action pay appliesTo {principal: User, resource: %[1]s};", name)))
		Expect(rules.Servable()).To(Succeed())
		Expect(rules.Warnings()).To(MatchError(And(HavePrefix("a.cedarschema:1:8"), ContainSubstring("already declared"))))
		for uid, action := range engine.Builtin().Schema().Actions {
			Expect(rules.Schema().Actions[uid].AppliesTo).To(Equal(action.AppliesTo))
		}
	}, Entry(nil, types.EntityType("Context")), Entry(nil, types.EntityType("Card")), Entry(nil, types.EntityType("ToolCall")))

	It("disables rules by ID", func() {
		rules := load(overlay("", "policy.yaml", "extends: builtin\ndisable:\n  - id: project-owner-only\n    reason: >\n      We isolate.\n"))
		Expect(ids(rules.All())).To(And(HaveLen(len(engine.Builtin().All())-1), Not(ContainElement("project-owner-only"))))
		Expect(rules.Manifest().Disabled).To(ConsistOf(engine.Waiver{ID: "project-owner-only", Reason: "We isolate."}))
	})

	It("keeps the built-in properties that are not waived, then the site's", func() {
		builtin := ids(engine.Builtin().Properties())
		Expect(builtin).NotTo(BeEmpty())
		rules := load(overlay("", "properties/a.cedar", forbidding(invoking, "!principal.active"),
			"policy.yaml", "extends: builtin\nwaive: [{id: "+builtin[0]+", reason: Not here.}]"))
		Expect(ids(rules.Properties())).To(Equal(append(builtin[1:], "site")))
		Expect(rules.Manifest().Waived).To(HaveLen(1))
	})

	It("has a digest of everything but the cases, which survives JSON", func() {
		folder := overlay(forbidding(invoking, "true"))
		digest := load(folder).Digest()
		Expect(load(overlay(forbidding(invoking, "false"))).Digest()).NotTo(Equal(digest))
		folder["tests/a.yaml"] = "cases: []"
		data, err := json.Marshal(folder)
		Expect(err).NotTo(HaveOccurred())
		var stored engine.Folder
		Expect(json.Unmarshal(data, &stored)).To(Succeed())
		Expect(load(stored).Digest()).To(Equal(digest))
	})

	It("hands the annotations of common types to their attributes, and reads the wiring", func() {
		rules := engine.Builtin()
		schema := rules.Schema()
		Expect(schema.Values(schema.Entities["Agent"].Shape["billing_mode"])).To(Equal([]string{"organization", "personal"}))
		Expect(schema.Values(schema.StandingContext["via"])).To(Equal([]string{"session", "token", "server"}))
		wiring := rules.Wiring(types.NewEntityUID("Action", "interaction.create"))
		Expect(wiring.Also).To(Equal(types.NewEntityUID("Action", "agent.invoke")))
		Expect(wiring.Standing).To(HaveExactElements(
			HaveField("Path", []types.String{"agent_holds"}), HaveField("Path", []types.String{"holds"})))
	})

	It("lets one clause guard the next, as Cedar does", func() {
		load(overlay(forbidding(invoking, `context has component } when { context.component.state == "used"`)))
	})

	It("names the labels and groups that rules mention", func() {
		labels, groups := load(overlay(forbidding(`action == Action::"grant.create"`, `resource.labels.containsAny(["prod", "pci"]) &&
			principal.groups.contains("contractors") && context has group && "oncall" == context.group && principal.handle == "sam"`))).Mentions()
		Expect(labels).To(Equal([]string{"pci", "prod"}))
		Expect(groups).To(Equal([]string{"contractors", "oncall"}))
	})

	const onPlaces = " appliesTo {principal: User, resource: Place, context: Context};"
	DescribeTable("knows whether grants still bound what can be seen", func(folder engine.Folder, bound bool) {
		Expect(load(folder).BoundByGrants()).To(Equal(bound))
	},
		Entry("a forbid", overlay(forbidding("action", "false")), true),
		Entry("an audit", overlay(`@id("a") @audit permit (principal, `+invoking+`, resource);`), true),
		Entry("an action in the catalogue", overlay("", "a.cedarschema", "action pin in [needs_write]"+onPlaces), true),
		Entry("an action outside it", overlay(`@id("a") permit (principal, action == Action::"pin", resource);`, "a.cedarschema", "action pin"+onPlaces), false),
		Entry("a permit of standing", overlay(`@id("a") permit (principal, action == Standing::Action::"read", resource);`), false),
		Entry("a permit of everything", overlay(`@id("a") permit (principal, action, resource);`), false),
		Entry("a disabled rule", overlay("", "policy.yaml", "extends: builtin\ndisable: [{id: place-hidden, reason: Open.}]"), false),
		Entry("a changed rule", edited("10-standing.cedar", "principal.owner && ", ""), false),
		Entry("a changed group", edited("assent.cedarschema", `"space.read" in [needs_read]`, `"space.read" in [catalogued]`), false),
	)

	DescribeTable("says why rules cannot be served", func(folder engine.Folder, message string) {
		Expect(load(folder).Servable()).To(MatchError(ContainSubstring(message)))
	},
		Entry(nil, plainProject(""), "not rules for Assent"),
		Entry(nil, edited("assent.cedarschema", "entity Thread {", "entity Thread { title: String,"), `no fact "title"`),
		Entry(nil, edited("assent.cedarschema", "type Context = {", "type Context = { ip: ipaddr,"), `cannot supply "ip"`),
		Entry(nil, edited("assent.cedarschema", `"self.read", `, ""), `lacks the action Action::"self.read"`),
	)
})

// edited returns the built-in folder, standing alone, with one change.
func edited(file, from, to string) engine.Folder {
	folder := engine.BuiltinFolder()
	folder[file] = strings.Replace(folder[file], from, to, 1)
	return folder
}
