package schemas_test

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/schemas"
)

const twoOptions = `"options":[{"label":"A","value":"a"},{"label":"B","value":"b"}]`

func formOf(fields ...string) string {
	return `{"title":"T","fields":[{` + strings.Join(fields, "},{") + `}]}`
}

func textFields(count int) string {
	var fields []string
	for i := range count {
		fields = append(fields, fmt.Sprintf(`"name":"f%d","label":"L","type":"text"`, i))
	}
	return formOf(fields...)
}

var _ = Describe("CheckDefinition", func() {
	check := func(typ, raw string) (jsontext.Value, error) {
		return schemas.CheckDefinition(schemas.ComponentType(typ), jsontext.Value(raw), "", limits)
	}
	const field = `"name":"a","label":"L",`

	DescribeTable("finds",
		func(typ, raw string, want ...string) {
			_, err := check(typ, raw)
			Expect(findings(err)).To(ConsistOf(want))
		},
		Entry(nil, "button", ``, " required"),
		Entry(nil, "button", `[]`, " invalid"),
		Entry(nil, "slider", `{}`, " invalid"),
		Entry(nil, "button", `{}`, "/label required", "/value required"),
		Entry(nil, "button", `{"label":" ","value":"v"}`, "/label required"),
		Entry(nil, "button", `{"label":1,"value":null}`, "/label invalid", "/value invalid"),
		Entry(nil, "button", `{"label":"L","value":"v","author":"CANARY","system_code":1,"required_capability":""}`,
			"/author invalid", "/system_code invalid", "/required_capability invalid"),
		Entry(nil, "button", `{"label":"L","value":"v","style":"#CANARY"}`, "/style invalid"),
		Entry(nil, "button", `{"label":"L","value":"v","icon":"check.svg"}`, "/icon invalid"),
		Entry(nil, "button", `{"label":"L","value":"v","icon":"✅"}`, "/icon invalid"),

		Entry(nil, "select", `{}`, "/options required"),
		Entry(nil, "select", `{"options":[]}`, "/options required"),
		Entry(nil, "select", `{"options":[{"label":"A"},{"value":"b","x":1}]}`,
			"/options/0/value required", "/options/1/label required", "/options/1/x invalid"),
		Entry(nil, "select", `{"options":[{"label":"A","value":"CANARY"},{"label":"B","value":"CANARY"}]}`, "/options/1/value invalid"),
		Entry(nil, "select", `{`+twoOptions+`,"min_values":2}`, "/min_values invalid"),
		Entry(nil, "select", `{`+twoOptions+`,"min_values":-1}`, "/min_values invalid"),
		Entry(nil, "select", `{`+twoOptions+`,"max_values":0}`, "/max_values invalid"),
		Entry(nil, "select", `{`+twoOptions+`,"max_values":3}`, "/max_values invalid"),
		Entry(nil, "select", `{`+twoOptions+`,"max_values":1.5}`, "/max_values invalid"),
		Entry(nil, "select", `{`+twoOptions+`,"max_values":1e30}`, "/max_values invalid"),
		Entry(nil, "select", `{`+twoOptions+`,"max_values":1e1000001}`, "/max_values invalid"),
		Entry(nil, "select", `{`+twoOptions+`,"max_values":3,"label":"L"}`, "/max_values invalid", "/label invalid"),
		Entry(nil, "select", `{"options":["a","b"]}`, "/options/0 invalid", "/options/1 invalid"),
		Entry(nil, "select", `{"placeholder":1,"options":[{"label":"A","value":"a"},{"label":"B","value":"a"}],"max_values":3}`,
			"/placeholder invalid", "/options/1/value invalid", "/max_values invalid"),

		Entry(nil, "form", formOf(field+`"type":"text","required":"yes"`, field+`"type":"choice"`),
			"/fields/0/required invalid", "/fields/1/name invalid", "/fields/1/choices required"),
		Entry(nil, "form", formOf(field+`"type":"CANARY","choices":["a"],"max_length":1`), "/fields/0/type invalid"),
		Entry(nil, "form", `{}`, "/title required", "/fields required"),
		Entry(nil, "form", `{"title":"T","fields":[]}`, "/fields required"),
		Entry(nil, "form", textFields(limits.FormMaxFields)),
		Entry(nil, "form", textFields(limits.FormMaxFields+1), "/fields limit_reached"),
		Entry(nil, "form", formOf(`"name":"CANARY","label":"L","type":"text"`), "/fields/0/name invalid"),
		Entry(nil, "form", formOf(field+`"type":"text"`, field+`"type":"number"`), "/fields/1/name invalid"),
		Entry(nil, "form", formOf(field+`"type":"CANARY"`), "/fields/0/type invalid"),
		Entry(nil, "form", formOf(field+`"type":"text","required":"yes"`), "/fields/0/required invalid"),
		Entry(nil, "form", formOf(field+`"type":"text","max_length":0`), "/fields/0/max_length invalid"),
		Entry(nil, "form", formOf(field+`"type":"boolean","max_length":1`), "/fields/0/max_length invalid"),
		Entry(nil, "form", formOf(field+`"type":"text","choices":["a"]`), "/fields/0/choices invalid"),
		Entry(nil, "form", formOf(field+`"type":"choice"`), "/fields/0/choices required"),
		Entry(nil, "form", formOf(field+`"type":"choice","choices":[]`), "/fields/0/choices required"),
		Entry(nil, "form", formOf(field+`"type":"choice","choices":["CANARY","CANARY"]`), "/fields/0/choices/1 invalid"),
	)

	DescribeTable("refuses control and bidi characters in every text",
		func(typ, raw string, want ...string) {
			for _, r := range unsafeRunes() {
				_, err := check(typ, strings.ReplaceAll(raw, "@", fmt.Sprintf(`CANARY\u%04x`, r)))
				Expect(findings(err)).To(ConsistOf(want), "%U", r)
			}
		},
		Entry(nil, "button", `{"label":"@","value":"@"}`, "/label invalid", "/value invalid"),
		Entry(nil, "select", `{"placeholder":"@","options":[{"label":"@","value":"@","description":"@"}]}`,
			"/placeholder invalid", "/options/0/label invalid", "/options/0/value invalid", "/options/0/description invalid"),
		Entry(nil, "form", `{"title":"@","submit_label":"@","fields":[{"name":"a","label":"@","type":"choice","choices":["@"]}]}`,
			"/title invalid", "/submit_label invalid", "/fields/0/label invalid", "/fields/0/choices/0 invalid"),
	)

	DescribeTable("returns the canonical form with defaults",
		func(typ, raw, want string) { Expect(check(typ, raw)).To(BeEquivalentTo(want)) },
		Entry(nil, "button", `{ "value":"v", "label":"\u004c" }`, `{"label":"L","style":"secondary","value":"v"}`),
		Entry(nil, "button", `{"value":"v","label":"L","style":"danger","icon":"stop"}`, `{"icon":"stop","label":"L","style":"danger","value":"v"}`),
		Entry(nil, "select", `{`+twoOptions+`}`, `{"max_values":1,"min_values":1,`+twoOptions+`}`),
		Entry(nil, "select", `{`+twoOptions+`,"min_values":0,"max_values":2}`, `{"max_values":2,"min_values":0,`+twoOptions+`}`),
		Entry(nil, "form", formOf(field+`"type":"textarea","max_length":3`),
			`{"fields":[{"label":"L","max_length":3,"name":"a","required":false,"type":"textarea"}],"title":"T"}`),
	)
})
