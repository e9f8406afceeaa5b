package engine_test

import (
	"fmt"
	"os"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
)

// pinning returns an overlay with the tool s/t, whose inputSchema has these keywords besides its type.
func pinning(keywords, rules string, manifest ...string) engine.Folder {
	return overlay(rules, "tools/s.json", `{"tools": [{"name": "t", "inputSchema": {"type": "object", `+keywords+`}}]}`,
		"policy.yaml", "extends: builtin\n"+strings.Join(manifest, "\n"))
}

const theTool = `action == Action::"s/t"`

func permitting(condition string) string {
	return `@id("open") permit (principal, ` + theTool + `, resource) when { ` + condition + " };\n"
}

func shopFolder() engine.Folder {
	folder, err := engine.ReadFolder(os.DirFS("../examples/shop"))
	Expect(err).NotTo(HaveOccurred())
	return folder
}

func shape(record resolved.RecordType) string {
	var parts []string
	for name, attribute := range record {
		parts = append(parts, fmt.Sprint(string(name), map[bool]string{true: "?"}[attribute.Optional], ": ", engine.TypeText(attribute.Type, shape)))
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

var _ = Describe("Pinned tools", func() {
	It("are actions in the groups of their server and their hint, and not for the decision API", func() {
		rules := load(shopFolder())
		in := func(tool string, group types.String) bool {
			return rules.Schema().In(rules.Tool(tool).Action, types.NewEntityUID("Action", group))
		}
		Expect([]bool{in("shop/refund", "shop/*"), in("shop/refund", "tools"), in("shop/lookup", "read_only_tools")}).To(HaveEach(true))
		Expect([]bool{in("ci/deploy", "shop/*"), in("shop/refund", "read_only_tools")}).To(HaveEach(false))
		Expect(string(rules.Tool("shop/lookup").Definition)).To(HavePrefix(`{"name":"lookup","description":"Look up an order.",`))
		Expect(rules.Servable()).To(Succeed())
		Expect(rules.BoundByGrants()).To(BeTrue())
		Expect(rules.Actions().Names()).To(Equal(engine.Builtin().Actions().Names()))

		facts := invocation()
		facts.Action = "shop/lookup"
		Expect(rules.Decide(facts).Reason).To(Equal(engine.ReasonUnknownAction))
	})

	It("are part of the digest", func() {
		folder := shopFolder()
		before := load(folder).Digest()
		folder["tools/shop.json"] = strings.Replace(folder["tools/shop.json"], "Look up", "Delete", 1)
		Expect(load(folder).Digest()).NotTo(Equal(before))
	})

	DescribeTable("give an argument its Cedar type", func(schema, want string) {
		rules := load(pinning(`"properties": {"a": `+schema+`}, "$defs": {"n": {"type": "integer"}}`, ""))
		Expect(shape(rules.Schema().Actions[rules.Tool("s/t").Action].AppliesTo.Context["input"].Type.(resolved.RecordType))).To(Equal(want))
	},
		Entry(nil, `{"type": "number"}`, "{a?: decimal}"),
		Entry(nil, `{"type": "boolean", "default": true}`, "{a: Bool}"),
		Entry(nil, `{"type": "integer", "default": "ten"}`, "{a?: Long}"),
		Entry(nil, `{"type": ["string", "null"], "default": "x"}`, "{a?: String}"),
		Entry(nil, `{"anyOf": [{"$ref": "#/$defs/n"}, {"type": "null"}], "default": null}`, "{a?: Long}"),
		Entry(nil, `{"allOf": [{"type": "number"}, {"$ref": "#/$defs/n"}]}`, "{a?: Long}"),
		Entry(nil, `{"enum": [1, 2.5]}`, "{a?: decimal}"),
		Entry(nil, `{"type": "array", "items": {"type": "object", "properties": {"b": {"const": "x"}}, "required": ["b"]}}`, "{a?: Set<{b: String}>}"),
		Entry(nil, `{"type": ["string", "integer"]}`, "{}"),
		Entry(nil, `{"type": "array"}`, "{}"),
		Entry(nil, `{"type": "array", "prefixItems": [{"type": "string"}]}`, "{}"),
		Entry(nil, `{"$ref": "#"}`, "{}"),
		Entry(nil, `true`, "{}"),
	)

	It("load quickly where references double a schema again and again", func() {
		var definitions []string
		for i := range 60 {
			definitions = append(definitions, fmt.Sprintf(`"d%d": {"type": "object", "properties": {"a": {"$ref": "#/$defs/d%d"}, "b": {"$ref": "#/$defs/d%[2]d"}}}`, i, i+1))
		}
		rules := load(pinning(`"$ref": "#/$defs/d0", "$defs": {"d60": true, `+strings.Join(definitions, ",")+`}`, ""))
		Expect(parse(rules, `{"b": {"b": {"c": 1}}}`).Invalid).To(HaveField("Pointer", "/b/b/c"))
	})

	const amount = `"properties": {"amount": {"type": "number"}, "mode": {"enum": ["fast", "safe"]}, "to": {"type": ["string", "array"]}}`
	file := func(text string) engine.Folder { return overlay("", "tools/s.json", text) }
	total := func(text string) engine.Folder { return pinning(amount, "", "totals:", "  spent: "+text) }
	DescribeTable("have each fault reported once, where it is", func(folder engine.Folder, want string) {
		Expect(findings(folder)).To(ConsistOf(WithTransform(engine.Finding.String, ContainSubstring(want))))
	},
		EntryDescription("%[2]s"),
		Entry(nil, file("{\"tools\": [\n}"), "tools/s.json:2:1: not valid JSON"),
		Entry(nil, file(`[]`), `expected {"tools": [...]}`),
		Entry(nil, file(strings.Repeat("[", 100)), "nested more than 64 deep"),
		Entry(nil, file("{\"tools\": [\n{\"name\": \"a b\"}]}"), "tools/s.json:2:1: a tool needs a name"),
		Entry(nil, file(`{"tools": [{"name": "*", "inputSchema": {"type": "object"}}]}`), "a tool needs a name"),
		Entry(nil, file(`{"tools": [{"name": "t"}]}`), `the inputSchema of s/t must be a JSON Schema with "type": "object"`),
		Entry(nil, file(`{"tools": [{"name": "t", "annotations": {"readOnlyHint": "yes"}}]}`), `wrong type at "/annotations/readOnlyHint"`),
		Entry(nil, file(`{"tools": [`+strings.Repeat(`,{"name": "t", "inputSchema": {"type": "object"}}`, 2)[1:]+`]}`), "1:61: s/t is listed twice"),
		Entry(nil, file(`{"tools": [{"name": "t", "description": "a\u0000"}]}`), "contains a NUL"),
		Entry(nil, overlay("", "tools/my shop.json", `{"tools": []}`), "named after its server"),
		Entry(nil, pinning(`"$ref": "file:///etc/passwd"`, ""), "may refer only to its own parts"),
		Entry(nil, pinning(`"required": "a"`, ""), "is no valid JSON Schema: /required must be of type array"),

		Entry(nil, total(`{tools: [s/x], per: token, window: 1h}`), `policy.yaml:3:19: no tool in tools/ is named "s/x"; did you mean "s/t"?`),
		Entry(nil, total(`{tools: [], per: token, window: 1h}`), `no tool in tools/ is named`),
		Entry(nil, total(`{tools: [s/t], per: person, window: 1h}`), `unknown per "person"`),
		Entry(nil, total(`{tools: [s/t], per: token, window: 24}`), "expected a duration"),
		Entry(nil, total(`{tools: [s/t], per: token}`), "needs tools, per and window"),
		Entry(nil, total(`{tools: [s/*], sum: amuont, per: token, window: 7d}`), `has no argument "amuont"; did you mean "amount"?`),
		Entry(nil, total(`{tools: s/t, sum: mode, per: token, window: 1h}`), `"mode" of s/t is not a number`),
		Entry(nil, pinning(amount, "", "shell: {s/t: amount}"), `"amount" of s/t is not a string`),

		Entry(nil, pinning(amount, permitting(`context.input has to`)), `rules cannot read the argument "to" of s/t: it does not have exactly one type`),
		Entry(nil, pinning(amount, permitting(`context.input.to == "x"`)), `rules cannot read the argument "to"`),
		Entry(nil, pinning(amount, permitting(`context.input has mode && context.input.mode == "fsat"`)), `did you mean "fast"?`),
		Entry(nil, pinning(amount, permitting(`context.shell.plain`)), `context has no attribute "shell"`),
		Entry(nil, pinning(amount, `@outcome("approval_required") `+permitting("true")), "to make it wait, write a forbid"),
		Entry(nil, overlay(`@outcome("approval_required") `+forbidding(invoking, "true")), "only a tool call can wait"),
	)

	It("refuse a rule that one of its tools could pass unseen", func() {
		folder := pinning(amount, forbidding(`action in Action::"tools"`, `context.input has to && context.input.to like "*@example.com"`))
		folder["tools/mail.json"] = `{"tools": [{"name": "send", "inputSchema": {"type": "object", "properties": {"to": {"type": "string"}}}}]}`
		Expect(findings(folder)).To(ConsistOf(HaveField("Message", ContainSubstring(`"to" of s/t`))))
	})
})
