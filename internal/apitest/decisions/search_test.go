package decisions_test

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

func search(subject schemas.Entity, action string, resource schemas.Entity) schemas.SearchRequest {
	return schemas.SearchRequest{Subject: subject, Action: schemas.Action{Name: action}, Resource: resource}
}

func anyOf(kind string) schemas.Entity { return schemas.Entity{Type: kind} }

var _ = Describe("A search", Ordered, ContinueOnFailure, func() {
	var site *Site
	var app *Actor
	var owner, alex, sam, general schemas.Entity
	BeforeAll(func() {
		site = New()
		app, general = gateway(site), channel(site.ID("General"))
		owner, alex, sam = user(site.ID("owner")), user(site.ID("alex")), user(site.ID("sam"))
	})

	It("finds subjects of the type that it names", func() {
		Expect(Must(app.SearchSubjects(ctx, search(anyOf("user"), "channel.read", general))).Results).To(ConsistOf(owner, alex, sam))
		Expect(Must(app.SearchSubjects(ctx, search(sam, "agent.invoke", general))).Results).To(ConsistOf(owner, alex))
		Expect(Must(app.SearchSubjects(ctx, search(anyOf("agent"), "message.create", entity("thread", site.Thread("General"))))).Results).
			To(ConsistOf(entity("agent", site.ID("pilot"))))
		Expect(Failure(site.As("sam").SearchSubjects(ctx, search(sam, "channel.read", general)))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden))
	})

	It("finds resources", func() {
		Expect(Must(app.SearchResources(ctx, search(sam, "channel.read", anyOf("channel")))).Results).To(ConsistOf(general, channel(site.ID("Campaigns"))))
		Expect(Must(site.As("sam").SearchResources(ctx, search(sam, "agent.invoke", anyOf("thread")))).Results).To(ConsistOf(entity("thread", site.Thread("Campaigns"))))
		Expect(Must(app.SearchResources(ctx, search(owner, "space.create", anyOf("instance")))).Results).To(ConsistOf(instance))
		Expect(Failure(site.As("alex").SearchResources(ctx, search(sam, "channel.read", anyOf("channel"))))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden))
	})

	It("finds actions", func() {
		Expect(Must(app.SearchActions(ctx, schemas.SearchRequest{Subject: sam, Resource: general})).Results).To(HaveExactElements(
			HaveField("Name", "channel.read"), HaveField("Name", "message.read"), HaveField("Name", "run.read"), HaveField("Name", "thread.read")))
	})

	It("finds nothing for what is unknown, and refuses what is missing", func() {
		const nothing = `{"results": [], "page": {"next_token": ""}}`
		Expect(post(app, "/access/v1/search/subject", search(anyOf("robot"), "channel.read", general))).To(MatchJSON(nothing))
		Expect(post(app, "/access/v1/search/resource", search(user(schemas.NewID()), "thread.read", anyOf("thread")))).To(MatchJSON(nothing))
		Expect(post(app, "/access/v1/search/resource", search(owner, "channel.explode", anyOf("channel")))).To(MatchJSON(nothing))
		Expect(post(app, "/access/v1/search/action", search(owner, "channel.read", channel(schemas.NewID())))).To(MatchJSON(nothing))

		Expect(Failure(app.SearchSubjects(ctx, search(anyOf("user"), "channel.read", anyOf("channel"))))).To(BeInvalid("/resource/id", schemas.FindingRequired))
		Expect(Failure(app.SearchResources(ctx, search(anyOf("user"), "channel.read", anyOf("channel"))))).To(BeInvalid("/subject/id", schemas.FindingRequired))
		Expect(Failure(app.SearchResources(ctx, search(sam, "", anyOf("channel"))))).To(BeInvalid("/action", schemas.FindingRequired))
		Expect(Failure(app.SearchActions(ctx, search(sam, "", anyOf("channel"))))).To(BeInvalid("/resource/id", schemas.FindingRequired))
	})

	It("pages until the token is empty, and takes a token only for its own question", func() {
		request := search(owner, "channel.read", anyOf("channel"))
		whole := Must(app.SearchResources(ctx, request)).Results
		Expect(whole).To(HaveLen(7))

		var paged []schemas.Entity
		request.Page.Limit = 3
		for _, size := range []int{3, 3, 1} {
			page := Must(app.SearchResources(ctx, request))
			Expect(page.Results).To(HaveLen(size))
			if paged = append(paged, page.Results...); size == 3 {
				request.Page.Token = page.Page.NextToken
			} else {
				Expect(page.Page.NextToken).To(BeEmpty())
			}
		}
		Expect(paged).To(Equal(whole))
		request.Subject = alex
		Expect(Failure(app.SearchResources(ctx, request))).To(BeProblem(http.StatusBadRequest, schemas.CodeCursorInvalid))
	})
})
