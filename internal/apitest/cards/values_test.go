package cards_test

import (
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

var _ = Describe("Submitted values", Ordered, ContinueOnFailure, func() {
	const onButton, onSelect, onForm = 0, 1, 2
	var card schemas.Message

	BeforeAll(func() {
		setUp()
		run, _ := StartRun(alex, pilot, general)
		card = pilot.PostCard(general, run.ID, reusable(button("go")), reusable(regions), reusable(ticket))
	})

	DescribeTable("reach the agent as they were sent, and nobody else",
		func(position int, values string) {
			answer := submit(alex, card.Components[position], schemas.NewID(), values)
			Expect(answer.Status).To(Equal(http.StatusCreated), string(answer.Body))
			click := Parse[schemas.Interaction](answer.Body)

			Expect(string(click.Values)).To(Equal(values))
			Expect(site.Texts(`SELECT "values"::text FROM interactions WHERE id = $1`, click.ID)).To(ConsistOf(values))
			Expect(string(Parse[schemas.InteractionPayload](consume(schemas.EventInteractionCreated).Payload).Interaction.Values)).To(Equal(values))
			Expect(interactionOf(click).Values).To(BeNil())
			Expect(Must(alex.GetInteraction(ctx, click.ID)).Values).To(BeNil())
			Expect(Failure(site.As("owner").GetInteraction(ctx, click.ID))).To(beForbidden("not_self"))
		},
		Entry("none on a button", onButton, `{}`),
		Entry("the fewest options", onSelect, `{"selected":["c"]}`),
		Entry("the most options", onSelect, `{"selected":["c","a"]}`),
		Entry("only the required field", onForm, `{"title":"`+strings.Repeat("ü", 20)+`"}`),
		Entry("every field", onForm, `{"urgent":false,"title":"<b>&","notes":"a\nb","count":9007199254740993.10,"team":"red"}`),
	)

	DescribeTable("are refused without being repeated, and nothing is stored",
		func(position int, values, pointer string) {
			changesNothing(func() {
				answer := submit(alex, card.Components[position], schemas.NewID(), values)
				Expect(answer).To(BeInvalid(pointer, "interaction_values_invalid"))
				Expect(string(answer.Body)).NotTo(ContainSubstring("secret"))
			})
		},
		Entry("any on a button", onButton, `{"a":"secret"}`, "/values"),
		Entry("a list", onButton, `["secret"]`, "/values"),
		Entry("too few options", onSelect, `{"selected":[]}`, "/values/selected"),
		Entry("too many options", onSelect, `{"selected":["a","b","c"]}`, "/values/selected"),
		Entry("an unknown option", onSelect, `{"selected":["a","secret"]}`, "/values/selected/1"),
		Entry("an option twice", onSelect, `{"selected":["a","a"]}`, "/values/selected/1"),
		Entry("an unknown field", onForm, `{"title":"t","other":"secret"}`, "/values/other"),
		Entry("a required field left out", onForm, `{}`, "/values/title"),
		Entry("a required field left blank", onForm, `{"title":" \t"}`, "/values/title"),
		Entry("a line break in a text", onForm, `{"title":"secret\nsecret"}`, "/values/title"),
		Entry("a long text", onForm, `{"title":"secret secret secret!"}`, "/values/title"),
		Entry("NUL", onForm, `{"title":"t","notes":"secret\u0000"}`, "/values/notes"),
		Entry("null for a text", onForm, `{"title":"t","notes":null}`, "/values/notes"),
		Entry("a string for a number", onForm, `{"title":"t","count":"secret"}`, "/values/count"),
		Entry("a number beyond a float", onForm, `{"title":"t","count":1e1000001}`, "/values/count"),
		Entry("a number for a boolean", onForm, `{"title":"t","urgent":1}`, "/values/urgent"),
		Entry("an unknown choice", onForm, `{"title":"t","team":"secret"}`, "/values/team"),
	)

	It("must fit into an event, and come with a UUIDv7 and each member once", func() {
		form := card.Components[onForm]
		changesNothing(func() {
			Expect(submit(alex, form, schemas.NewID(), `{"title":"t","notes":"`+strings.Repeat("x", 65536)+`"}`)).To(BeInvalid("/values", "too_long"))
			Expect(submit(alex, form, Must(schemas.ParseID("3f1c2b1e-8a4d-4c6e-9b7a-0d2e5f6a7b8c")), `{"title":"t"}`)).
				To(BeInvalid("/client_interaction_id", "not_uuid_v7"))
			Expect(submit(alex, form, schemas.NewID(), `{"title":"a","title":"b"}`)).To(BeProblem(http.StatusBadRequest, schemas.CodeMalformedRequest))
		})
	})
})
