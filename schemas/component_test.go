package schemas_test

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/schemas"
)

func componentOf(typ schemas.ComponentType, definition string) schemas.Component {
	return schemas.Component{Type: typ, Definition: jsontext.Value(definition)}
}

var (
	aButton = componentOf(schemas.ComponentButton, `{"label":"L","value":"v"}`)
	aSelect = componentOf(schemas.ComponentSelect, `{`+twoOptions+`}`)
	aForm   = componentOf(schemas.ComponentForm, formOf(
		`"name":"title","label":"L","type":"text","required":true,"max_length":8`,
		`"name":"notes","label":"L","type":"textarea"`,
		`"name":"count","label":"L","type":"number"`,
		`"name":"sure","label":"L","type":"boolean"`,
		`"name":"env","label":"L","type":"choice","choices":["test","live"]`))
)

var _ = Describe("CheckValues", func() {
	anyOptions := componentOf(schemas.ComponentSelect, `{`+twoOptions+`,"min_values":0,"max_values":2}`)
	consent := componentOf(schemas.ComponentForm, formOf(`"name":"sure","label":"L","type":"boolean","required":true`))

	DescribeTable("reports at the field",
		func(c schemas.Component, values string, pointers ...string) {
			var want []string
			for _, pointer := range pointers {
				want = append(want, "/values"+pointer+" interaction_values_invalid")
			}
			Expect(findings(c.CheckValues(jsontext.Value(values)))).To(Equal(want))
		},
		Entry("button without values", aButton, ``),
		Entry("button with {}", aButton, `{ }`),
		Entry("button with values", aButton, `{"CANARY":1}`, ""),
		Entry("null", aButton, `null`, ""),
		Entry("a list", aForm, `["CANARY"]`, ""),

		Entry("one option", aSelect, `{"selected":["b"]}`),
		Entry("the most options", anyOptions, `{"selected":["b","a"]}`),
		Entry("no option where that is allowed", anyOptions, `{"selected":[]}`),
		Entry("no selection", aSelect, ``, "/selected"),
		Entry("too few options", aSelect, `{"selected":[]}`, "/selected"),
		Entry("too many options", aSelect, `{"selected":["a","b"]}`, "/selected"),
		Entry("not a list", anyOptions, `{"selected":"a"}`, "/selected"),
		Entry("another member", anyOptions, `{"selected":["a"],"CANARY":1}`, "/selected"),
		Entry("unknown option", anyOptions, `{"selected":["CANARY",1]}`, "/selected/0", "/selected/1"),
		Entry("an option twice", anyOptions, `{"selected":["a","a"]}`, "/selected/1"),

		Entry("a full form", aForm, `{"title":"éééééééé","notes":"a\r\nb","count":-1.5e300,"sure":false,"env":"live"}`),
		Entry("an optional text left empty", aForm, `{"title":"t","notes":""}`),
		Entry("false for a required boolean", consent, `{"sure":false}`),
		Entry("unknown field", aForm, `{"title":"t","a/b":"CANARY"}`, "/a~1b"),
		Entry("missing field", aForm, ``, "/title"),
		Entry("blank required text", aForm, `{"title":" \t\u00a0"}`, "/title"),
		Entry("line break in text", aForm, `{"title":"CANARY\n"}`, "/title"),
		Entry("line separator in text", aForm, `{"title":"a\u2028b"}`, "/title"),
		Entry("too long text", aForm, `{"title":"CANARY789"}`, "/title"),
		Entry("NUL", aForm, `{"title":"t","notes":"CANARY\u0000"}`, "/notes"),
		Entry("null for a field", aForm, `{"title":"t","notes":null}`, "/notes"),
		Entry("number beyond a float", aForm, `{"title":"t","count":1e999}`, "/count"),
		Entry("all at once", aForm, `{"title":1,"count":"1","sure":1,"env":"CANARY"}`, "/title", "/count", "/sure", "/env"),
	)

	It("fails without the card's text if the stored definition is broken", func() {
		err := componentOf(schemas.ComponentForm, `{"fields":"CANARY"}`).CheckValues(nil)
		Expect(err).To(MatchError(And(ContainSubstring("cannot be read"), Not(ContainSubstring(canary)))))
	})
})

var _ = DescribeTable("SameValues",
	func(a, b string, same bool) {
		Expect(schemas.SameValues(jsontext.Value(a), jsontext.Value(b))).To(Equal(same))
	},
	Entry(nil, ``, `{ }`, true),
	Entry(nil, `{"a":1,"b":"x"}`, `{"b":"\u0078", "a":1.0}`, true),
	Entry(nil, `{"a":1}`, `{"a":"1"}`, false),
	Entry(nil, `{"a":9007199254740993}`, `{"a":9007199254740992}`, false),
	Entry(nil, `{"selected":["a","b"]}`, `{"selected":["b","a"]}`, false),
)

var _ = Describe("a component", func() {
	const (
		active   = schemas.ComponentActive
		used     = schemas.ComponentUsed
		expired  = schemas.ComponentExpired
		disabled = schemas.ComponentDisabled
	)
	later := now.Plus(time.Millisecond)

	It("is active before its expiry and expired at it", func() {
		c := schemas.Component{State: active, ExpiresAt: later}
		Expect(c.StateAt(now)).To(Equal(active))
		Expect(c.StateAt(later)).To(Equal(expired))
		c.State = used
		Expect(c.StateAt(later)).To(Equal(used))
	})

	It("has a choice only as a button with an approval's value", func() {
		Expect(aButton.ButtonValue()).To(Equal("v"))
		Expect(aButton.Choice()).To(BeEmpty())
		Expect(componentOf(schemas.ComponentButton, `{"label":"once","value":"deny"}`).Choice()).To(Equal("deny"))
		Expect(componentOf(schemas.ComponentForm, `{"value":"once"}`).Choice()).To(BeEmpty())

		always := componentOf(schemas.ComponentButton, `{"label":"x","value":"always"}`)
		Expect(always.Choice()).To(BeEmpty())
		always.RequiredCapability = schemas.CapabilityApproveActions
		Expect(always.Choice()).To(Equal("always"))
	})

	decided := schemas.Component{State: used, SingleUse: true}
	DescribeTable("can become",
		func(c, sibling schemas.Component, want ...schemas.ComponentState) {
			var got []schemas.ComponentState
			for _, state := range []schemas.ComponentState{active, used, expired, disabled} {
				if c.CanBecome(state, []schemas.Component{c, sibling}, now) {
					got = append(got, state)
				}
			}
			Expect(got).To(Equal(want))
		},
		Entry("active", schemas.Component{State: active, ExpiresAt: later}, decided, active, disabled),
		Entry("active past its time", schemas.Component{State: active, ExpiresAt: now}, decided, expired),
		Entry("used", schemas.Component{State: used, ExpiresAt: later}, decided, used),
		Entry("expired", schemas.Component{State: expired, ExpiresAt: now}, decided, expired),
		Entry("disabled past its time", schemas.Component{State: disabled, ExpiresAt: now}, decided, disabled),
		Entry("disabled and reusable", schemas.Component{State: disabled, ExpiresAt: later}, decided, active, disabled),
		Entry("disabled on a decided card", schemas.Component{State: disabled, ExpiresAt: later, SingleUse: true}, decided, disabled),
		Entry("disabled on an open card", schemas.Component{State: disabled, ExpiresAt: later, SingleUse: true},
			schemas.Component{State: active, SingleUse: true}, active, disabled),
	)
})
