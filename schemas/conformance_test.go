package schemas_test

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/schemas"
)

func marshal(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func eventOf(typ schemas.EventType, payload any) string {
	return marshal(schemas.Event{
		ID: schemas.NewID(), Type: typ, OccurredAt: now,
		Resource: schemas.EventResource{Kind: "channel", ID: schemas.NewID()}, Payload: jsontext.Value(marshal(payload)),
	})
}

var _ = Describe("checks of what the server sends", func() {
	settings := schemas.SettingsPayload{ChannelID: schemas.NewID(), SettingsVersion: 2}
	group := func(members string) string { return `{"id":"` + someID + `","name":"Readers",` + members + `}` }
	created := `"created_at":"` + now.String() + `"`
	stale := schemas.NewProblem(schemas.CodeVersionConflict, "")
	stale.Current = jsontext.Value(`{"a":[null]}`)

	DescribeTable("CheckAnswer accepts",
		func(id string, status int, body string) {
			Expect(operation(id).CheckAnswer(status, []byte(body))).To(Succeed())
		},
		Entry("an object", "createGroup", 201, group(created)),
		Entry("an empty page", "listGroups", 200, marshal(schemas.GroupList{})),
		Entry("no body", "deleteGroup", 204, ""),
		Entry("YAML", "getOpenAPI", 200, "openapi: 3.1.0"),
		Entry("a common problem", "getMe", 400, marshal(schemas.Invalid("/a", "invalid", "is wrong"))),
		Entry("a particular problem", "getRun", 404, marshal(schemas.NewProblem(schemas.CodeNotFound, ""))),
	)

	DescribeTable("CheckAnswer refuses",
		func(id string, status int, body, cause string) {
			Expect(operation(id).CheckAnswer(status, []byte(body))).To(MatchError(ContainSubstring(cause)))
		},
		Entry("another success", "createGroup", 200, group(created), "not documented"),
		Entry("another problem", "getRun", 409, marshal(schemas.NewProblem(schemas.CodeConflict, "")), "not documented"),
		Entry("a body with 204", "deleteGroup", 204, "{}", "no body"),
		Entry("a missing member", "createGroup", 201, `{}`, "/created_at"),
		Entry("an undocumented member", "listGroups", 200, `{"items":[`+group(created+`,"secret":1`)+`]}`, "/items/0/secret"),
		Entry("a time without milliseconds", "createGroup", 201, group(`"created_at":"2027-01-02T03:04:05Z"`), "/created_at"),
		Entry("an ID that was never set", "createGroup", 201, marshal(schemas.Group{CreatedAt: now}), "/id"),
		Entry("null in free JSON", "updateComponent", 412, marshal(stale), "null"),
		Entry("a wrong payload in a page", "pollInbox", 200, `{"items":[`+eventOf(schemas.EventRunStateChanged, settings)+`]}`, "/items/0/payload/run"),
	)

	It("checks an event's payload by its type", func() {
		Expect(schemas.CheckEvent([]byte(eventOf(schemas.EventAgentConfigChanged, settings)))).To(Succeed())
		Expect(schemas.CheckEvent([]byte(eventOf(schemas.EventMessageCreated, settings)))).To(MatchError(ContainSubstring("/payload/message")))
		Expect(schemas.CheckEvent([]byte(eventOf("message.liked", settings)))).To(MatchError(ContainSubstring("/type")))
	})

	It("accepts a card as CheckMessage makes it", func() {
		card, err := post(schemas.CardsAllowed, cardOf(`"custom_id":"a",`+okButton,
			`"custom_id":"b","type":"select","definition":`+string(aSelect.Definition),
			`"custom_id":"c","type":"form","definition":`+string(aForm.Definition)))
		Expect(err).NotTo(HaveOccurred())
		id := schemas.NewID()
		for i := range card {
			card[i].MessageID = id
		}
		Expect(schemas.CheckEvent([]byte(eventOf(schemas.EventMessageCreated, schemas.MessagePayload{Message: schemas.Message{
			ID: id, ThreadID: id, ClientMsgID: id, Author: schemas.PrincipalRef{ID: id, Kind: schemas.PrincipalAgent},
			Origin: schemas.OriginAgent, Kind: schemas.MessageCard, Components: card, CreatedAt: now,
		}})))).To(Succeed())
	})
})
