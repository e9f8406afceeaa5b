package cases_test

import (
	"bytes"
	"maps"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
)

// library is a Cedar project that has nothing to do with Assent.
var library = engine.Folder{
	"library.cedarschema": `
namespace Library {
  entity Team in [Team];
  entity Shelf enum ["open", "closed"];
  entity Reader in [Team] { fine: decimal, "first.name"?: String } tags Set<Long>;
  entity Book { shelf: Shelf, loans: Set<{ by: Reader, days?: Long }> };
  action borrow appliesTo { principal: [Reader, Team], resource: Book, context: { from: ipaddr, note: String } };
}`,
	"library.cedar": `
permit (principal in Library::Team::"members", action, resource) when { resource.shelf == Library::Shelf::"open" };
forbid (principal is Library::Reader, action, resource) when { principal.fine.greaterThan(decimal("5.0")) };`,
	"entities.json": `[{"uid": {"type": "Library::Team", "id": "members"}, "attrs": {}, "parents": []}]`,
	"tests/world.yaml": `
world:
  Library::Team: {club: {in: members}, gone: absent}
  Library::Reader:
    alex: {in: [club, gone], fine: 0.0, first.name: Alex, $tags: {floors: [1, -2]}}
    club: {fine: 7.5}
  Library::Book:
    1984: {shelf: open, loans: [{by: alex, days: 3}, {by: club}]}`,
	"tests/borrow.yaml": `
action: Library::borrow
resource: 1984
facts: {context: {from: 192.0.2.0/24, note: ""}}
cases:
  - {name: members borrow, who: [alex, Library::Team::"club"], expect: allowed}
  - {name: debtors do not, who: Library::Reader::"club", expect: denied}
  - {name: nor from a closed shelf, who: alex, facts: {resource.shelf: closed}, expect: forbidden, reason: not_permitted}`,
}

// expectRoundTrip pastes the rendered requests into the folder, and reads them back.
func expectRoundTrip(folder engine.Folder, list []cases.Case) {
	GinkgoHelper()
	rules := load(folder)
	var pasted strings.Builder
	for _, c := range list {
		text, err := cases.NewRenderer(rules).Render(c.Name, c.Request, rules.Evaluate(c.Request))
		Expect(err).NotTo(HaveOccurred(), text)
		pasted.WriteString(text)
	}
	folder = maps.Clone(folder)
	folder["tests/0-pasted.yaml"] = pasted.String()
	delete(folder, "tests/borrow.yaml")
	rules = load(folder)
	again := read(rules)
	Expect(cases.Run(rules, again).Err()).To(Succeed())
	Expect(again).To(HaveLen(len(list)))
	for i, c := range list {
		got, want := again[i].Request, c.Request
		Expect([]types.EntityUID{got.Principal, got.Action, got.Resource}).To(Equal([]types.EntityUID{want.Principal, want.Action, want.Resource}))
		Expect(got.Context.Equal(want.Context)).To(BeTrue(), c.Name)
		Expect(maps.EqualFunc(got.Entities, want.Entities, types.Entity.Equal)).To(BeTrue(), c.Name)
	}
}

var _ = Describe("Any Cedar project", func() {
	It("can have cases", func() {
		rules := load(library)
		Expect(read(rules)).To(HaveLen(4))
		Expect(cases.Run(rules, read(rules)).Err()).To(Succeed())
	})
})

var _ = Describe("Render", func() {
	It("says only what differs from the defaults", func() {
		rules := load(overlay("- {name: x, who: robin, action: dm.create, resource: instance, facts: {robin.grants: {trigger: [], upload: []}, context.via: token}, expect: allowed}"))
		request := read(rules)[0].Request
		Expect(cases.NewRenderer(rules).Render("an example", request, rules.Evaluate(request))).To(Equal(`- name: an example
  isolated: true
  who: robin
  action: dm.create
  resource: instance
  world:
    Place:
      instance: {kind: instance}
    User:
      robin: {handle: robin}
  facts:
    context: {via: token}
  expect: allowed
  audit: false
`))
	})

	It("gives back the built-in requests", func() {
		var list []cases.Case
		for _, c := range read(engine.Builtin()) {
			if len(list) == 0 || list[len(list)-1].Line != c.Line {
				list = append(list, c)
			}
		}
		expectRoundTrip(overlay(""), list)
	})

	It("gives back every kind of value", func() { expectRoundTrip(library, read(load(library))) })

	It("keeps text as text", func() {
		c := read(load(library))[0]
		var list []cases.Case
		for _, s := range []types.String{"", "absent", "true", "null", "~", "<<", "010", "a: b", "- x", "#", "*a", " x ", "a\nb\n", "\x00\r\u2028\uFEFF", `Library::Team::"club"`, "a.b", "é", "context"} {
			uid := types.NewEntityUID("Library::Reader", s)
			request := c.Request
			reader := request.Entities[request.Principal]
			reader.UID, request.Principal, request.Entities = uid, uid, maps.Clone(request.Entities)
			request.Entities[uid] = reader
			context := request.Context.Map()
			context["note"] = s
			request.Context = types.NewRecord(context)
			list = append(list, cases.Case{Name: "for " + string(s), Request: request})
		}
		expectRoundTrip(library, list)
	})

	It("reports a request that breaks the schema", func() {
		rules := load(library)
		request := read(rules)[0].Request
		request.Context = types.Record{}
		text, err := cases.NewRenderer(rules).Render("x", request, engine.Decision{})
		Expect(text).To(HavePrefix("- name: x"))
		Expect(err).To(MatchError(ContainSubstring("context.from is required")))
	})
})

var _ = Describe("JSONSchema", func() {
	It("accepts the built-in files, and marks slips", func() {
		data, err := cases.JSONSchema(engine.Builtin())
		Expect(err).NotTo(HaveOccurred())
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		Expect(err).NotTo(HaveOccurred())
		compiler := jsonschema.NewCompiler()
		Expect(compiler.AddResource("cases.json", document)).To(Succeed())
		schema := compiler.MustCompile("cases.json")
		validate := func(text string) error {
			var root yaml.Node
			Expect(yaml.Unmarshal([]byte(text), &root)).To(Succeed())
			timesAsText(&root)
			var value any
			Expect(root.Decode(&value)).To(Succeed())
			return schema.Validate(value)
		}

		folder := engine.BuiltinFolder()
		for _, file := range folder.Tests() {
			Expect(validate(folder[file])).To(Succeed(), file)
		}
		Expect(validate(reading)).To(Succeed())
		Expect(validate(strings.Replace(reading, "message.read", "mesage.read", 1))).NotTo(Succeed())
		Expect(validate(reading + "  expcet: denied")).NotTo(Succeed())
		Expect(validate(reading + "  facts: {context.via: tokn}")).NotTo(Succeed())
	})
})

// timesAsText reads times as editors do.
func timesAsText(n *yaml.Node) {
	if n.Tag == "!!timestamp" {
		n.Tag = "!!str"
	}
	for _, child := range n.Content {
		timesAsText(child)
	}
}
