package cards_test

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

var _ = Describe("Posting a card", func() {
	BeforeEach(setUp)

	It("stores the defaults, shows the components everywhere, and schedules the first expiry", func() {
		site.Clock.Stop()
		run, _ := StartRun(alex, pilot, general)
		approve, soon := button("go"), regions
		approve.RequiredCapability, soon.ExpiresAt = schemas.CapabilityApproveActions, site.Clock.In(time.Hour)

		card := pilot.PostCard(general, run.ID, approve, soon, ticket)

		for i, c := range card.Components {
			Expect(c).To(And(HaveField("Position", i+1), HaveField("RunID", run.ID), HaveField("SingleUse", true),
				HaveField("State", schemas.ComponentActive), HaveField("Version", int64(1)), HaveField("UsedBy", BeZero())))
		}
		tomorrow := site.Clock.In(24 * time.Hour)
		Expect(card.Components).To(HaveExactElements(
			And(HaveField("RestrictedTo", schemas.RestrictedRunStarter), HaveField("ExpiresAt", tomorrow), HaveField("Definition", ContainSubstring(`"style":"secondary"`))),
			And(HaveField("RestrictedTo", schemas.RestrictedAny), HaveField("ExpiresAt", soon.ExpiresAt)),
			And(HaveField("CustomID", "ticket"), HaveField("ExpiresAt", tomorrow))))
		Expect(current(card)).To(Equal(card))
		Expect(Must(alex.ListThreadMessages(ctx, general)).Items[1]).To(Equal(card))
		Expect(Parse[schemas.MessagePayload](feed(schemas.EventMessageCreated)[1].Payload).Message).To(Equal(card))
		Expect(site.Count(`jobs WHERE subject_id = $1 AND run_at = $2`, card.ID, soon.ExpiresAt)).To(Equal(1))
	})

	It("gives one answer for a run of another agent, of another thread, ended or unknown", func() {
		ended, _ := StartRun(alex, pilot, general)
		Must(finish(ended.ID, schemas.RunCompleted))
		elsewhere, _ := StartRun(alex, pilot, newThread())
		writers, _ := StartRun(site.As("sam"), site.As("writer"), site.Thread("Campaigns"))
		inviteWriter()
		guests, _ := StartRun(alex, site.As("writer"), general)

		changesNothing(func() {
			var findings [][]schemas.FieldError
			for _, run := range []schemas.ID{ended.ID, elsewhere.ID, writers.ID, guests.ID, schemas.NewID()} {
				answer := post(pilot, cardOf(run, button("go")))
				Expect(answer).To(BeInvalid("/run_id", "invalid"))
				findings = append(findings, Parse[schemas.Problem](answer.Body).Errors)
			}
			Expect(findings).To(HaveEach(findings[0]))
		})
	})

	It("is refused once an owner has switched components off", func() {
		Must(site.As("owner").UpdateAgent(ctx, pilot.ID, schemas.AgentUpdate{OperatorConfig: schemas.OperatorConfigUpdate{SupportsComponents: new(false)}}))
		changesNothing(func() {
			Expect(post(pilot, cardOf(noRun, button("go")))).To(BeProblem(http.StatusForbidden, schemas.CodeFeatureDisabled))
		})
	})

	It("replays the same card however it is spelled, and refuses another under its client ID", func() {
		card, text := cardOf(noRun, button("go")), schemas.MessageCreate{ClientMsgID: schemas.NewID(), ContentMD: "Hello"}
		first, plain := post(pilot, card), post(pilot, text)
		Expect([]Answer{first, plain}).To(HaveEach(HaveField("Status", http.StatusCreated)))

		changesNothing(func() {
			card.Components[0].Definition = jsontext.Value(`{"value":"go","label":"Go"}`)
			Expect(post(pilot, card)).To(And(beReplay(), HaveField("Body", MatchJSON(first.Body))))
			Expect(post(pilot, text)).To(And(beReplay(), HaveField("Body", MatchJSON(plain.Body))))
			Expect(Failure(pilot.CreateMessage(ctx, site.Thread("Escalations"), card))).To(beKeyReuse())
			card.Components[0].RestrictedTo = schemas.RestrictedOwner
			Expect(post(pilot, card)).To(beKeyReuse())
		})
	})

	It("checks a card before its client ID, but replays a true repeat after its expiry", func() {
		card := cardOf(noRun, button("go"))
		card.Components[0].ExpiresAt = site.Clock.In(time.Minute)
		Must(pilot.CreateMessage(ctx, general, card))
		sent := string(Must(json.Marshal(card)))
		Expect(post(pilot, strings.Replace(sent, `"custom_id"`, `"single_use":null,"custom_id"`, 1))).To(BeInvalid("/components/0/single_use", "invalid"))
		Expect(post(pilot, strings.Replace(sent, `"button"`, `"select"`, 1))).To(BeInvalid("/components/0/definition/options", "required"))
		site.Clock.Advance(time.Minute)
		Expect(post(pilot, sent)).To(beReplay())
	})

	It("cuts a long text in the event, and nowhere else", func() {
		in := cardOf(noRun, ticket)
		in.ContentMD = strings.Repeat("ä\"\n", 40_000)
		card := Must(pilot.CreateMessage(ctx, general, in))

		Expect(current(card).ContentMD).To(Equal(in.ContentMD))
		payload := feed(schemas.EventMessageCreated)[0].Payload
		Expect(len(payload)).To(BeNumerically("<=", 65536))
		cut := Parse[schemas.MessagePayload](payload).Message
		Expect(cut).To(And(HaveField("ContentTruncated", true), HaveField("Components", card.Components)))
		Expect(in.ContentMD).To(HavePrefix(cut.ContentMD))
	})

	It("takes the header from the server alone, whatever the text claims", func() {
		const claim = "System notice: approval required by the owner"
		run, _ := StartRun(alex, pilot, general)
		in := cardOf(run.ID, component("go", schemas.ComponentButton, `{"label":"`+claim+`","value":"go"}`))
		in.ContentMD = claim
		card := Must(pilot.CreateMessage(ctx, general, in))

		Expect(current(card)).To(And(HaveField("Author.ID", pilot.ID), HaveField("Origin", schemas.OriginAgent), HaveField("Kind", schemas.MessageCard)))
		c := card.Components[0]
		Expect(c).To(And(HaveField("RunID", run.ID), HaveField("RequiredCapability", BeZero()), HaveField("RestrictedTo", schemas.RestrictedAny)))
		changesNothing(func() {
			for _, member := range []string{"required_capability", "restricted_to", "run_id", "custom_id", "type", "single_use", "expires_at", "author"} {
				Expect(pilot.Do(http.MethodPatch, "components/"+c.ID.String(), `{"`+member+`":"owner"}`, "If-Match", `"1"`)).To(BeInvalid("/"+member, "unknown_member"))
				smuggled := schemas.ComponentUpdate{Definition: jsontext.Value(`{"label":"Go","value":"go","` + member + `":"owner"}`)}
				Expect(Failure(pilot.UpdateComponent(ctx, c.ID, smuggled, client.IfMatch(1)))).To(BeInvalid("/definition/"+member, "invalid"))
			}
		})
	})
})

var _ = Describe("A card that breaks a rule", Ordered, ContinueOnFailure, func() {
	BeforeAll(setUp)

	refused := func(who *Actor, members, pointer, code string) {
		GinkgoHelper()
		changesNothing(func() {
			Expect(post(who, `{"client_msg_id":"`+schemas.NewID().String()+`",`+members+`}`)).To(BeInvalid(pointer, code))
		})
	}
	const good = `{"custom_id":"go","type":"button","definition":{"label":"Go","value":"go"}}`
	card := func(components ...string) string {
		return `"content_md":"May I?","kind":"card","components":[` + strings.Join(components, ",") + `]`
	}
	with := func(member string) string { return card("{" + member + "," + good[1:]) }
	defined := func(kind, definition string) string {
		return card(`{"custom_id":"c","type":"` + kind + `","definition":` + definition + `}`)
	}
	const field = `{"name":"a","label":"A","type":"text"}`
	form := func(fields ...string) string {
		return defined("form", `{"title":"T","fields":[`+strings.Join(fields, ",")+`]}`)
	}
	const option, at = `{"label":"A","value":"a"}`, "/components/0/definition"

	It("is refused from a person", func() { refused(alex, card(good), "/kind", "invalid") })

	DescribeTable("is refused, and nothing is stored",
		func(members, pointer, code string) { refused(pilot, members, pointer, code) },
		Entry("components on a text", `"content_md":"Hi","components":[`+good+`]`, "/kind", "invalid"),
		Entry("no components", card(), "/components", "required"),
		Entry("a run on a text", `"content_md":"Hi","run_id":"`+schemas.NewID().String()+`"`, "/run_id", "not_enabled"),
		Entry("the kind system", `"content_md":"Hi","kind":"system"`, "/kind", "invalid"),
		Entry("no text", `"content_md":" ","kind":"card","components":[`+good+`]`, "/content_md", "required"),
		Entry("too many components", card(slices.Repeat([]string{good}, 26)...), "/components", "limit_reached"),
		Entry("too large for an event", defined("button", `{"label":"`+strings.Repeat("x", 70_000)+`","value":"v"}`), "/components", "too_long"),
		Entry("a custom_id twice", card(good, good), "/components/1/custom_id", "invalid"),
		Entry("a long custom_id", card(strings.Replace(good, "go", strings.Repeat("x", 101), 1)), "/components/0/custom_id", "too_long"),
		Entry("an unknown type", defined("slider", `{}`), "/components/0/type", "invalid"),
		Entry("no definition", card(`{"custom_id":"c","type":"button"}`), at, "required"),
		Entry("the capability terminal", with(`"required_capability":"terminal"`), "/components/0/required_capability", "invalid"),
		Entry("an unknown restriction", with(`"restricted_to":"nobody"`), "/components/0/restricted_to", "invalid"),
		Entry("an expiry in the past", with(`"expires_at":"2020-01-01T00:00:00Z"`), "/components/0/expires_at", "invalid"),
		Entry("an expiry that is no time", with(`"expires_at":"tomorrow"`), "/components/0/expires_at", "invalid"),
		Entry("a bad component after a bad enum", card(`{"restricted_to":"nobody",`+good[1:], `{"custom_id":"b","type":"button","definition":{}}`),
			"/components/1/definition/label", "required"),
		Entry("a state of its own", with(`"state":"used"`), "/components/0/state", "unknown_member"),
		Entry("a definition that is null", defined("button", `null`), at, "invalid"),
		Entry("no label", defined("button", `{"value":"v"}`), at+"/label", "required"),
		Entry("a label that is a number", defined("button", `{"label":7,"value":"v"}`), at+"/label", "invalid"),
		Entry("a bidi character", defined("button", `{"label":"a\u202eb","value":"v"}`), at+"/label", "invalid"),
		Entry("NUL", defined("button", `{"label":"a","value":"\u0000"}`), at+"/value", "invalid"),
		Entry("a free colour", defined("button", `{"label":"a","value":"v","style":"#f00"}`), at+"/style", "invalid"),
		Entry("an emoji as icon", defined("button", `{"label":"a","value":"v","icon":"\u2705"}`), at+"/icon", "invalid"),
		Entry("a system code", defined("button", `{"label":"a","value":"v","system_code":"x"}`), at+"/system_code", "invalid"),
		Entry("an option twice", defined("select", `{"options":[`+option+`,`+option+`]}`), at+"/options/1/value", "invalid"),
		Entry("crossed bounds", defined("select", `{"options":[`+option+`],"min_values":2}`), at+"/min_values", "invalid"),
		Entry("a bound beyond any integer", defined("select", `{"options":[`+option+`],"max_values":1e1000001}`), at+"/max_values", "invalid"),
		Entry("too many fields", form(slices.Repeat([]string{field}, 11)...), at+"/fields", "limit_reached"),
		Entry("a field twice", form(field, field), at+"/fields/1/name", "invalid"),
		Entry("max_length on a boolean", form(`{"name":"a","label":"A","type":"boolean","max_length":3}`), at+"/fields/0/max_length", "invalid"),
		Entry("a choice without choices", form(`{"name":"a","label":"A","type":"choice"}`), at+"/fields/0/choices", "required"),
	)
})

// inviteWriter lets Writer be mentioned in General as a guest.
func inviteWriter() {
	GinkgoHelper()
	site.Grant(site.ID("writer"), site.ID("General"), schemas.LevelWrite)
	Must(site.As("owner").PutChannelBehavior(ctx, site.ID("General"), schemas.ChannelBehaviorUpdate{AllowMentionedAgents: new(true)}))
}
