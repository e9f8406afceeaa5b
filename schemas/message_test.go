package schemas_test

import (
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/schemas"
)

const okButton = `"type":"button","definition":{"label":"Go","value":"go"}`

// post takes the members of a message through Decode and CheckMessage, as the server does.
func post(author schemas.CardRight, members string) ([]schemas.Component, error) {
	var in schemas.MessageDraft
	if err := operation("createMessage").Decode([]byte(`{"client_msg_id":"`+someID+`",`+members+`}`), maxDepth, &in); err != nil {
		return nil, err
	}
	return schemas.CheckMessage(in, author, limits, now)
}

func cardOf(components ...string) string {
	return `"content_md":"Deploy?","kind":"card","components":[{` + strings.Join(components, "},{") + `}]`
}

var _ = Describe("CheckMessage", func() {
	button := `"custom_id":"a",` + okButton

	DescribeTable("the body",
		func(author schemas.CardRight, members string, want ...string) {
			_, err := post(author, members)
			Expect(findings(err)).To(ConsistOf(want))
		},
		Entry("text at the limit", schemas.CardsDenied, `"content_md":"`+strings.Repeat("é", 32)+`"`),
		Entry("text with line breaks", schemas.CardsNotEnabled, `"content_md":"a\r\n\tb","kind":"text","components":[]`),
		Entry("text over the limit", schemas.CardsDenied, `"content_md":"`+strings.Repeat("é", 32)+`x"`, "/content_md too_long"),
		Entry("no text", schemas.CardsDenied, `"content_md":""`, "/content_md required"),
		Entry("blank text", schemas.CardsDenied, `"content_md":" \n"`, "/content_md required"),
		Entry("kind system", schemas.CardsAllowed, `"content_md":"x","kind":"system"`, "/kind invalid"),
		Entry("components on text", schemas.CardsAllowed, `"content_md":"x","components":[{`+button+`}]`, "/kind invalid"),
		Entry("a run on text", schemas.CardsAllowed, `"content_md":"x","run_id":"`+otherID+`"`, "/run_id not_enabled"),
		Entry("a card without components", schemas.CardsAllowed, `"content_md":"x","kind":"card"`, "/components required"),
		Entry("a person's card", schemas.CardsDenied, cardOf(button), "/kind invalid"),
		Entry("an app's card", schemas.CardsNotEnabled, cardOf(button), "/kind not_enabled"),
		Entry("too many components", schemas.CardsAllowed, cardOf(button, button, button, button, button), "/components limit_reached"),
		Entry("a custom ID twice", schemas.CardsAllowed, cardOf(button, button), "/components/1/custom_id invalid"),
		Entry("findings in two components", schemas.CardsAllowed,
			cardOf(`"custom_id":"",`+okButton, `"custom_id":"b","type":"button","definition":{"value":"v"}`),
			"/components/0/custom_id required", "/components/1/definition/label required"),
	)

	It("lists the findings of a card by component, whatever their kinds", func() {
		_, err := post(schemas.CardsAllowed, `"content_md":" ","kind":"card","components":[7,
			{"expires_at":"soon","single_use":1,"restricted_to":"x","custom_id":"a","type":"button","definition":{"label":"L"}},{`+button+`}]`)
		Expect(findings(err)).To(HaveExactElements("/content_md required", "/components/0 invalid", "/components/1/expires_at invalid",
			"/components/1/restricted_to invalid", "/components/1/single_use invalid", "/components/1/definition/value required",
			"/components/2/custom_id invalid"))
	})

	DescribeTable("a component, alone and before another bad one",
		func(members, want string) {
			_, err := post(schemas.CardsAllowed, cardOf(members))
			Expect(findings(err)).To(ConsistOf("/components/0/" + want))
			_, err = post(schemas.CardsAllowed, cardOf(members, `"custom_id":"b","type":"button","definition":{"value":"v"}`))
			Expect(findings(err)).To(HaveExactElements("/components/0/"+want, "/components/1/definition/label required"))
		},
		Entry(nil, okButton, "custom_id required"),
		Entry(nil, `"custom_id":"CANARY789",`+okButton, "custom_id too_long"),
		Entry(nil, `"custom_id":"a\u202e",`+okButton, "custom_id invalid"),
		Entry(nil, `"custom_id":"a\u0000",`+okButton, "custom_id invalid"),
		Entry(nil, `"custom_id":"a","type":"CANARY","definition":{}`, "type invalid"),
		Entry(nil, `"custom_id":"a","type":"button"`, "definition required"),
		Entry(nil, `"custom_id":"a","type":"button","definition":null`, "definition invalid"),
		Entry(nil, button+`,"required_capability":"terminal"`, "required_capability invalid"),
		Entry(nil, button+`,"restricted_to":""`, "restricted_to invalid"),
		Entry(nil, button+`,"expires_at":"2020-01-01T00:00:00Z"`, "expires_at invalid"),
		Entry(nil, button+`,"expires_at":"`+now.String()+`"`, "expires_at invalid"),
		Entry(nil, button+`,"expires_at":"CANARY"`, "expires_at invalid"),
		Entry(nil, button+`,"expires_at":"2030-01-01"`, "expires_at invalid"),
		Entry(nil, button+`,"expires_at":""`, "expires_at invalid"),
		Entry(nil, button+`,"expires_at":1e1000001`, "expires_at invalid"),
		Entry(nil, button+`,"expires_at":null`, "expires_at invalid"),
		Entry(nil, button+`,"restricted_to":"\u0000"`, "restricted_to invalid"),
		Entry(nil, button+`,"single_use":"CANARY"`, "single_use invalid"),
		Entry(nil, `"custom_id":["a"],`+okButton, "custom_id invalid"),
		Entry(nil, `"custom_id":"a","definition":{}`, "type required"),
		Entry(nil, button+`,"position":1`, "position unknown_member"),
		Entry(nil, button+`,"state":"used"`, "state unknown_member"),
		Entry(nil, button+`,"run_id":"`+otherID+`"`, "run_id unknown_member"),
	)

	It("checks a request that did not come through Decode", func() {
		_, err := schemas.CheckMessage(schemas.MessageDraft{MessageCreate: schemas.MessageCreate{
			ContentMD: "\x00", Kind: "system",
			Components: []schemas.ComponentCreate{{CustomID: "a", Type: "x", RequiredCapability: "x", RestrictedTo: "x"}},
		}}, schemas.CardsAllowed, limits, now)
		Expect(findings(err)).To(ConsistOf("/client_msg_id not_uuid_v7", "/content_md invalid_characters", "/kind invalid",
			"/components/0/type invalid", "/components/0/required_capability invalid", "/components/0/restricted_to invalid"))
	})

	It("sets what the server decides", func() {
		soon := now.Plus(time.Millisecond)
		card, err := post(schemas.CardsAllowed, `"run_id":"`+otherID+`",`+cardOf(
			`"custom_id":"éééééééé",`+okButton,
			`"custom_id":"b","required_capability":"approve_actions",`+okButton,
			`"custom_id":"c","required_capability":"approve_actions","restricted_to":"any",`+okButton,
			`"custom_id":"d","required_capability":"upload","single_use":false,"expires_at":"`+soon.String()+`",`+okButton))
		Expect(err).NotTo(HaveOccurred())
		run, _ := schemas.ParseID(otherID)
		Expect(card[0]).To(Equal(schemas.Component{
			ID: card[0].ID, CustomID: "éééééééé", Type: schemas.ComponentButton, Position: 1, RunID: run,
			Definition: jsontext.Value(`{"label":"Go","style":"secondary","value":"go"}`),
			SingleUse:  true, RestrictedTo: schemas.RestrictedAny, State: schemas.ComponentActive, ExpiresAt: now.Plus(time.Hour), Version: 1,
		}))
		Expect(card[0].ID.IsV7()).To(BeTrue())
		Expect(card[1].ID).NotTo(Equal(card[0].ID))
		Expect(card[1].RestrictedTo).To(Equal(schemas.RestrictedRunStarter))
		Expect(card[2].RestrictedTo).To(Equal(schemas.RestrictedAny))
		Expect(card[3]).To(And(HaveField("Position", 4), HaveField("SingleUse", false), HaveField("ExpiresAt", soon),
			HaveField("RestrictedTo", schemas.RestrictedAny), HaveField("RequiredCapability", schemas.CapabilityUpload)))
	})

	It("accepts the buttons of an approval", func() {
		in := schemas.MessageCreate{ClientMsgID: schemas.NewID(), ContentMD: "x", Kind: schemas.MessageCard, Components: schemas.ApprovalButtons()}
		card, err := schemas.CheckMessage(schemas.MessageDraft{MessageCreate: in}, schemas.CardsAllowed, limits, now)
		Expect(err).NotTo(HaveOccurred())
		var table []string
		for _, c := range card {
			table = append(table, fmt.Sprintf("%s %s %s %t", c.Choice(), c.RequiredCapability, c.RestrictedTo, c.SingleUse))
		}
		Expect(table).To(HaveExactElements("once approve_actions run_starter true", "session approve_actions run_starter true",
			"always approve_actions owner true", "deny  run_starter true"))
	})
})

var _ = Describe("CheckContent", func() {
	It("counts bytes, and reports at the pointer", func() {
		Expect(schemas.CheckContent("/response/text", "é\u202e", 5)).To(Succeed())
		Expect(findings(schemas.CheckContent("/response/text", "ééé", 5))).To(ConsistOf("/response/text too_long"))
	})
})

var _ = Describe("HashMessage", func() {
	hash := func(members string) string {
		GinkgoHelper()
		var in schemas.MessageCreate
		Expect(operation("createMessage").Decode([]byte(`{"client_msg_id":"`+someID+`",`+members+`}`), maxDepth, &in)).To(Succeed())
		return hex.EncodeToString(schemas.HashMessage(in))
	}
	button := `"custom_id":"a",` + okButton

	It("keeps its encoding, as hashes are stored", func() {
		Expect(hash(`"content_md":"Hello"`)).To(Equal("e72317de1ce9a877bfa1920c368a836623c7f7bcc7aa22ec06c2d9ba4c9ea3f7"))
		Expect(hash(cardOf(button))).To(Equal("5b32a97f47749fbd29bf40b559b67be773378c04526bba3a1d5cddcb25f5e8d9"))
	})

	It("ignores the order of members, white space, escapes and time zones", func() {
		Expect(hash(cardOf(`"expires_at":"2030-01-01T01:00:00+01:00", "definition": { "value":"g\u006f", "label":"Go" },"type":"button","custom_id":"a"`))).
			To(Equal(hash(cardOf(button + `,"expires_at":"2030-01-01T00:00:00.000Z"`))))
	})

	It("differs with every member, also one that states a default", func() {
		hashes := map[string]string{}
		for _, members := range []string{
			`"content_md":"Deploy?"`,
			`"content_md":"Deploy!"`,
			`"content_md":"Deploy?","kind":"card"`,
			cardOf(button),
			cardOf(button) + `,"run_id":"` + otherID + `"`,
			cardOf(`"custom_id":"b",` + okButton),
			cardOf(button, `"custom_id":"b",`+okButton),
			cardOf(`"custom_id":"b",`+okButton, button),
			cardOf(strings.Replace(button, "button", "select", 1)),
			cardOf(strings.Replace(button, "Go", "No", 1)),
			cardOf(strings.Replace(button, `"label"`, `"style":"secondary","label"`, 1)),
			cardOf(button + `,"single_use":true`),
			cardOf(button + `,"single_use":false`),
			cardOf(button + `,"required_capability":"upload"`),
			cardOf(button + `,"restricted_to":"any"`),
			cardOf(button + `,"expires_at":"2030-01-01T00:00:00Z"`),
			cardOf(button + `,"expires_at":"2030-01-01T00:00:00.001Z"`),
		} {
			Expect(hashes).NotTo(HaveKey(hash(members)), members)
			hashes[hash(members)] = members
		}
	})
})

var _ = DescribeTable("Mentions",
	func(content, want string) { Expect(fmt.Sprint(schemas.Mentions(content))).To(Equal("[" + want + "]")) },
	Entry("none", "ask @pilot or <@pilot> or <@"+someID, ""),
	Entry("in order, each once", "<@"+otherID+"><@"+someID+">, <@"+otherID+">", otherID+" "+someID),
	Entry("either letter case", "<@0190000A-0000-7000-8000-00000000000B> <@0190000a-0000-7000-8000-00000000000b>", "0190000a-0000-7000-8000-00000000000b"),
	Entry("not IDs", "<@"+strings.Repeat("-", 36)+"> <@00000000-0000-0000-0000-000000000000>", ""),
)
