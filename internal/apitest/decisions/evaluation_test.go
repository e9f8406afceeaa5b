package decisions_test

import (
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine/tools/explain"
	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

const single, batch = "/access/v1/evaluation", "/access/v1/evaluations"

var _ = Describe("An evaluation", Ordered, ContinueOnFailure, func() {
	var site *Site
	var app *Actor
	var alex, general schemas.Entity
	BeforeAll(func() {
		site = New()
		app, alex, general = gateway(site), user(site.ID("alex")), channel(site.ID("General"))
	})

	It("is announced by discovery, without a credential", func() {
		Expect(Must(site.With("").GetAuthZENConfiguration(ctx))).To(Equal(schemas.AuthZENConfiguration{
			PolicyDecisionPoint: site.URL, AccessEvaluationEndpoint: site.URL + single, AccessEvaluationsEndpoint: site.URL + batch,
			SearchSubjectEndpoint:  site.URL + "/access/v1/search/subject",
			SearchResourceEndpoint: site.URL + "/access/v1/search/resource",
			SearchActionEndpoint:   site.URL + "/access/v1/search/action",
		}))
	})

	It("allows without more words, and denies with status 200, the reason and the rules", func() {
		Expect(post(app, single, question(alex, "agent.invoke", general))).To(MatchJSON(`{"decision": true}`))
		site.Grant(site.ID("alex"), site.ID("Tools"), schemas.LevelTrigger)
		answer := Must(app.Evaluate(ctx, question(alex, "agent.invoke", channel(site.ID("Tools")))))
		Expect(answer.Decision).To(BeFalse())
		Expect(answer.Context.Reason).To(Equal("tool_class_owner_only"))
		Expect(answer.Context.PolicyIDs).To(HaveLen(1))
	})

	It("takes every kind of subject and resource", func() {
		thread := site.Thread("General")
		run, card := AskApproval(site.As("alex"), site.As("pilot"), thread)
		reader := newApp(site, "reader", schemas.ScopeMessagesRead)
		site.Grant(reader.ID, site.ID("General"), schemas.LevelRead)
		pilot, sam := entity("agent", site.ID("pilot")), user(site.ID("sam"))
		for _, row := range []struct {
			action      string
			resource    schemas.Entity
			may, mayNot schemas.Entity
			whyNot      string
		}{
			{"space.create", instance, user(site.ID("owner")), alex, "owner_only"},
			{"space.read", entity("space", site.ID("Support")), sam, user(site.ID("robin")), "no_grant"},
			{"message.read", general, entity("app", reader.ID), entity("app", app.ID), "no_grant"},
			{"message.create", general, pilot, sam, "level_insufficient"},
			{"message.create", entity("thread", thread), alex, sam, "level_insufficient"},
			{"message.update", entity("message", card.ID), pilot, alex, "not_self"},
			{"run.cancel", entity("run", run.ID), alex, sam, "not_self"},
			{"interaction.create", entity("component", card.Components[2].ID), user(site.ID("owner")), alex, "component_restricted"},
		} {
			Expect(verdict(app, question(row.may, row.action, row.resource))).To(Equal(allowed), row.action)
			Expect(verdict(app, question(row.mayNot, row.action, row.resource))).To(Equal(row.whyNot), row.action)
		}
	})

	It("denies the edit of a deleted message, as the operation does", func() {
		author := site.As("alex")
		message := author.Say(site.Thread("General"), "A slip")
		Expect(author.DeleteMessage(ctx, message.ID)).To(Succeed())
		Expect(Failure(author.UpdateMessage(ctx, message.ID, schemas.MessageUpdate{ContentMD: "Again"}, client.IfMatch(message.Version+1)))).
			To(BeProblem(http.StatusNotFound, schemas.CodeNotFound))
		Expect(verdict(app, question(alex, "message.update", entity("message", message.ID)))).To(Equal("no_grant"))
		Expect(verdict(app, question(alex, "message.read", entity("message", message.ID)))).To(Equal(allowed))
	})

	It("asks about the operator, mentioned, unless the action's properties say otherwise", func() {
		invoke := func(properties string) schemas.EvaluationRequest {
			return question(alex, "agent.invoke", general, properties)
		}
		Expect(verdict(app, invoke(`{}`))).To(Equal(allowed))
		Expect(verdict(app, invoke(`{"mentioned": null}`))).To(Equal(allowed))
		Expect(verdict(app, invoke(`{"mentioned": false}`))).To(Equal("not_addressed"))
		Expect(verdict(app, invoke(fmt.Sprintf(`{"agent_id": %q}`, site.ID("pilot"))))).To(Equal(allowed))
		for _, other := range []string{site.ID("writer").String(), site.ID("sam").String(), schemas.NewID().String(), "pilot"} {
			Expect(verdict(app, invoke(fmt.Sprintf(`{"agent_id": %q}`, other)))).To(Equal("agent_not_reachable"))
		}
		Expect(Failure(app.Evaluate(ctx, invoke(`{"mentioned": "yes"}`)))).To(BeInvalid("/action/properties", schemas.FindingInvalid))
	})

	It("is false for an unknown subject, action or resource", func() {
		owner := user(site.ID("owner"))
		for _, subject := range []schemas.Entity{user(schemas.NewID()), entity("agent", site.ID("owner")), entity("group", site.ID("Readers")), {Type: "user", ID: "nobody"}} {
			Expect(verdict(app, question(subject, "channel.read", general))).To(Equal("unknown_subject"))
		}
		for _, action := range []string{"channel.explode", "space.create", "Standing::read", "Check::credential", "needs_read"} {
			Expect(verdict(app, question(owner, action, general))).To(Equal("unknown_action"))
		}
		for _, resource := range []schemas.Entity{
			channel(schemas.NewID()), channel(schemas.ID{}), channel(site.ID("Support")), entity("thread", schemas.NewID()), {Type: "channel", ID: "General"},
		} {
			Expect(verdict(app, question(owner, "message.read", resource))).To(Equal("no_grant"))
		}
		Expect(verdict(app, question(owner, "message.read", entity("planet", site.ID("General"))))).To(Equal("unknown_action"))
	})

	It("is about others only for an owner or an app with the scope", func() {
		q := question(alex, "channel.read", general)
		Expect(verdict(site.As("owner"), q)).To(Equal(allowed))
		Expect(verdict(site.As("alex"), q)).To(Equal(allowed))
		Expect(Failure(site.As("sam").Evaluate(ctx, q))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden))
		Expect(Failure(site.As("pilot").Evaluate(ctx, q))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden))
		Expect(Failure(newApp(site, "plain", schemas.ScopeUsersRead).Evaluate(ctx, q))).To(BeProblem(http.StatusForbidden, schemas.CodeScopeMissing))
		Expect(Failure(site.With("").Evaluate(ctx, q))).To(BeProblem(http.StatusUnauthorized, schemas.CodeUnauthenticated))
		q.Subject = user(schemas.NewID())
		Expect(Failure(site.As("sam").Evaluate(ctx, q))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden))
	})

	It("uses one's own credential about oneself, and none about others", func() {
		owner := site.As("owner")
		token := site.With(Must(owner.CreateToken(ctx, owner.ID, schemas.TokenCreate{Name: "Script"})).Token)
		q := question(user(owner.ID), "space.create", instance)
		Expect([]string{verdict(owner, q), verdict(token, q), verdict(app, q)}).To(Equal([]string{allowed, "owner_only", allowed}))
		q.Action.Name = "user.create"
		Expect([]string{verdict(owner, q), verdict(app, q)}).To(Equal([]string{allowed, "step_up_not_possible"}))
	})

	It("tells no more about oneself than the operation would", func() {
		sam := site.As("sam")
		for _, hidden := range []schemas.Entity{channel(site.ID("Tools")), channel(schemas.NewID()), entity("thread", site.Thread("Tools"))} {
			Expect(post(sam, single, question(user(sam.ID), "agent.invoke", hidden))).To(MatchJSON(`{"decision": false, "context": {"reason": "no_grant"}}`))
			Expect(sam.Do(http.MethodPost, single, question(user(sam.ID), "agent.invoke", hidden, `{"mentioned": 1}`)).Status).To(Equal(http.StatusBadRequest))
		}
		Expect(post(sam, single, question(user(sam.ID), "agent.invoke", general))).To(MatchJSON(`{"decision": false, "context": {"reason": "level_insufficient"}}`))
	})

	It("ignores unknown members, refuses missing ones, and echoes X-Request-ID", func() {
		subject := fmt.Sprintf(`"subject": {"type": "user", "id": %q, "more": 1}`, alex.ID)
		resource := fmt.Sprintf(`"resource": {"type": "channel", "id": %q, "properties": {"kind": "dm"}}`, general.ID)
		const action = `"action": {"name": "channel.read"}, "context": {"via": "token"}, "more": [{}]`
		for _, path := range []string{single, batch} {
			for pointer, parts := range map[string][]string{
				"":          {subject, action, resource},
				"/subject":  {action, resource},
				"/action":   {subject, resource},
				"/resource": {subject, action},
			} {
				answer := app.Do(http.MethodPost, path, "{"+strings.Join(parts, ",")+"}", "X-Request-ID", "request-7")
				Expect(answer.Header.Get("X-Request-ID")).To(Equal("request-7"))
				if pointer == "" {
					Expect(answer.Body).To(MatchJSON(`{"decision": true}`))
				} else {
					Expect(answer).To(BeInvalid(pointer, schemas.FindingRequired))
				}
			}
		}
		Expect(app.Do(http.MethodPost, single, `{"subject": {"type": "user"},`+action+","+resource+"}")).To(BeInvalid("/subject/id", schemas.FindingRequired))
		Expect(app.Do(http.MethodPost, single, "{"+subject+","+subject+","+action+","+resource+"}")).To(BeProblem(http.StatusBadRequest, schemas.CodeMalformedRequest))
	})

	It("takes null for a member that is absent", func() {
		parts := fmt.Sprintf(`"subject": {"type": "user", "id": %q, "properties": null}, "context": null,
			"action": {"name": "agent.invoke", "properties": null}, "resource": {"type": "channel", "properties": null, "id": `, alex.ID)
		whole := fmt.Sprintf(`%s%q}`, parts, general.ID)
		Expect(post(app, single, "{"+whole+"}")).To(MatchJSON(`{"decision": true}`))
		Expect(post(app, single, `{"escaped": "\n",`+whole+"}")).To(MatchJSON(`{"decision": true}`))
		Expect(post(app, batch, "{"+whole+`, "options": null, "evaluations": null}`)).To(MatchJSON(`{"decision": true}`))
		Expect(post(app, batch, "{"+whole+`, "options": {"evaluations_semantic": null}, "evaluations": [{"subject": null, "context": null}]}`)).
			To(MatchJSON(`{"evaluations": [{"decision": true}]}`))
		Expect(post(app, "/access/v1/search/resource", "{"+parts+`null}, "page": {"token": null, "limit": null}}`)).To(ContainSubstring(general.ID))
		Expect(post(site.As("owner"), "/api/v1/policy/explain", "{"+whole+"}")).To(ContainSubstring(`"allowed":true`))
		Expect(app.Do(http.MethodPost, single, "{"+parts+"null}}")).To(BeInvalid("/resource/id", schemas.FindingRequired))
	})

	Describe("in a batch", func() {
		of := func(options string, items ...string) string {
			return fmt.Sprintf(`{"subject": {"type": "user", "id": %q}, "action": {"name": "agent.invoke", "properties": {"mentioned": false}},
				"resource": {"type": "channel", "id": %q}, "options": {%s}, "evaluations": [%s]}`, alex.ID, general.ID, options, strings.Join(items, ","))
		}
		const yes, no = `{"action": {"name": "agent.invoke"}}`, `{}`

		It("replaces a default whole, and gives reasons only when asked", func() {
			Expect(post(app, batch, of("", no, yes))).To(MatchJSON(`{"evaluations": [{"decision": false}, {"decision": true}]}`))
			answer := Parse[schemas.BatchEvaluation]([]byte(post(app, batch, of(`"reasons": true`, no, yes))))
			Expect(answer.Evaluations).To(HaveExactElements(HaveField("Context.Reason", "not_addressed"), HaveField("Context", BeNil())))
		})

		It("stops as its semantic says", func() {
			for semantic, want := range map[string]int{"execute_all": 4, "deny_on_first_deny": 3, "permit_on_first_permit": 1} {
				answer := Parse[schemas.BatchEvaluation]([]byte(post(app, batch, of(`"evaluations_semantic": "`+semantic+`"`, yes, yes, no, yes))))
				Expect(answer.Evaluations).To(HaveLen(want), semantic)
			}
			Expect(app.Do(http.MethodPost, batch, of(`"evaluations_semantic": "some"`, yes))).To(BeInvalid("/options/evaluations_semantic", schemas.FindingInvalid))
		})

		It("denies a bad item with an error, and goes on", func() {
			for _, bad := range []string{
				`7`, `null`, `{"subject": {"type": "user"}}`, `{"action": "agent.invoke"}`, `{"context": []}`,
				`{"action": {"name": "agent.invoke", "properties": {"agent_id": 7}}}`,
			} {
				answer := Parse[schemas.BatchEvaluation]([]byte(post(app, batch, of("", bad, yes))))
				Expect(answer.Evaluations).To(HaveExactElements(
					And(HaveField("Decision", false), HaveField("Context.Error.Status", http.StatusBadRequest)), HaveField("Decision", true)), bad)
			}
		})

		It("decides the other items beside one that holds a NUL", func() {
			for _, odd := range []string{`{"subject": {"type": "user", "id": "\u0000"}}`, `{"action": {"name": "\u0000"}}`, `{"context": {"\u0000": "\u0000"}}`} {
				answer := Parse[schemas.BatchEvaluation]([]byte(post(app, batch, of("", odd, yes))))
				Expect(answer.Evaluations).To(HaveExactElements(HaveField("Decision", false), HaveField("Decision", true)), odd)
			}
		})

		It("is a single evaluation without items, and has at most 1,000", func() {
			Expect(Parse[schemas.Evaluation]([]byte(post(app, batch, of("")))).Context.Reason).To(Equal("not_addressed"))
			Expect(app.Do(http.MethodPost, batch, of("", strings.Repeat(no+",", 1000)+no))).To(BeInvalid("/evaluations", schemas.FindingLimitReached))
		})

		It("is refused whole if one item is about someone whom the caller may not ask about", func() {
			other := fmt.Sprintf(`{"subject": {"type": "user", "id": %q}}`, site.ID("sam"))
			Expect(site.As("alex").Do(http.MethodPost, batch, of("", yes, other))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden))
		})
	})

	It("is explained rule by rule, to owners only", func() {
		q := question(user(site.ID("sam")), "agent.invoke", general)
		explanation := Parse[explain.Explanation](Must(site.As("owner").ExplainPolicy(ctx, q)))
		Expect(explanation.Decision.Reason).To(Equal(verdict(app, q)))
		Expect(explanation.Cause.Reason).To(Equal("level_insufficient"))
		Expect(explanation.Standing).To(ContainElement(And(
			HaveField("Attribute", "context.holds"), HaveField("Holds", HaveExactElements(HaveField("Name", "read"))))))
		for _, other := range []*Actor{app, site.As("sam")} {
			Expect(Failure(other.ExplainPolicy(ctx, q))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden, "owner_only"))
		}
	})

	It("treats a DM and all in it as unknown, except for a participant who asks about themself", func() {
		person, owner := site.As("alex"), site.As("owner")
		dm := Must(person.CreateDM(ctx, schemas.DMCreate{UserIDs: []schemas.ID{site.ID("sam")}}))
		message := person.Say(dm.MainThreadID, "Between us")
		for _, inside := range []schemas.Entity{channel(dm.ID), entity("thread", dm.MainThreadID), entity("message", message.ID)} {
			unknown := entity(inside.Type, schemas.NewID())
			Expect(verdict(person, question(alex, "message.read", inside))).To(Equal(allowed))
			for _, subject := range []schemas.Entity{alex, user(owner.ID)} {
				for _, path := range []string{single, "policy/explain", "/access/v1/search/subject", "/access/v1/search/action"} {
					Expect(post(owner, path, question(subject, "message.read", inside))).To(Equal(post(owner, path, question(subject, "message.read", unknown))), path)
				}
			}
			search := question(alex, "message.read", schemas.Entity{Type: inside.Type})
			Expect(post(person, "/access/v1/search/resource", search)).To(ContainSubstring(inside.ID))
			Expect(post(owner, "/access/v1/search/resource", search)).NotTo(ContainSubstring(inside.ID))
		}
	})
})
