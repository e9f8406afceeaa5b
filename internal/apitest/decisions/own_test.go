package decisions_test

import (
	"net/http"
	"os"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/explain"
	"example.com/assent/engine/tools/proof"
	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

const ownSchema = `
action "reaction.add" in [writes_messages]
appliesTo { principal: [User, Agent, App], resource: Place, context: Context };

action "topic.suggest"
appliesTo { principal: User, resource: Place, context: Context };

entity Report { author: String, public?: Bool };

action "report.open"
appliesTo { principal: User, resource: Report, context: { urgent?: Bool } };
`

const ownRules = `
@id("anyone-but-robin-suggests")
permit (principal, action == Action::"topic.suggest", resource) unless { principal.handle == "robin" };

@id("reports")
@audit
permit (principal, action == Action::"report.open", resource)
when { resource.author == principal.handle || resource has public && resource.public || context has urgent && context.urgent };
`

// builtinOnly shuts disabled principals out of the built-in groups, and of nothing else.
const builtinOnly = `
@id("active-in-groups") @reason("principal_inactive")
forbid (principal, action in Action::"catalogued", resource) unless { principal.active || principal is Anonymous };
`

var _ = Describe("A site's own", Ordered, ContinueOnFailure, func() {
	var site *Site
	var app *Actor
	var alex, sam, general schemas.Entity
	BeforeAll(func() {
		site = New()
		folder := Overlay(ownRules)
		folder["site.cedarschema"] = ownSchema
		folder["entities.json"] = `[{"uid": {"type": "Report", "id": "q1"}, "attrs": {"author": "alex"}, "parents": []}]`
		site.Apply(folder)
		app, alex, sam, general = gateway(site), user(site.ID("alex")), user(site.ID("sam")), channel(site.ID("General"))
	})

	It("action in a built-in group has that group's needs", func() {
		message := entity("message", site.As("alex").Say(site.Thread("General"), "Hello").ID)
		Expect(verdict(app, question(alex, "reaction.add", message))).To(Equal(allowed))
		Expect(verdict(app, question(sam, "reaction.add", message))).To(Equal("level_insufficient"))
		Expect(Must(app.SearchResources(ctx, search(sam, "reaction.add", anyOf("channel")))).Results).To(ConsistOf(channel(site.ID("Campaigns"))))
		Expect(Must(app.SearchActions(ctx, search(alex, "", general))).Results).To(ContainElement(schemas.Action{Name: "reaction.add"}))
	})

	It("action outside the groups needs no grant, but a resource that exists and is no one else's DM", func() {
		dm := Must(site.As("alex").CreateDM(ctx, schemas.DMCreate{UserIDs: []schemas.ID{site.ID("sam")}}))
		Expect(verdict(app, question(sam, "topic.suggest", channel(site.ID("Tools"))))).To(Equal(allowed))
		Expect(verdict(app, question(sam, "topic.suggest", channel(schemas.NewID())))).To(Equal("no_grant"))
		Expect(verdict(app, question(sam, "topic.suggest", channel(dm.ID)))).To(Equal("no_grant"))
		Expect(Must(app.SearchResources(ctx, search(sam, "topic.suggest", anyOf("channel")))).Results).To(HaveLen(7))
	})

	It("action does not tell a denied person which hidden places exist", func() {
		robin := site.As("robin")
		Expect(verdict(robin, question(user(robin.ID), "topic.suggest", channel(site.ID("Project-A"))))).To(Equal("not_permitted"))
		Expect(post(robin, single, question(user(robin.ID), "topic.suggest", general))).
			To(Equal(post(robin, single, question(user(robin.ID), "topic.suggest", channel(schemas.NewID())))))
	})

	It("type takes attributes from entities.json first, and then from properties", func() {
		report := func(id, properties string) schemas.Entity {
			return schemas.Entity{Type: "report", ID: id, Properties: []byte(properties)}
		}
		Expect(verdict(app, question(alex, "report.open", report("q1", `{}`)))).To(Equal(allowed))
		Expect(verdict(app, question(sam, "report.open", report("q1", `{"author": "sam"}`)))).To(Equal("not_permitted"))
		Expect(verdict(app, question(sam, "report.open", report("q1", `{"public": true}`)))).To(Equal(allowed))
		Expect(verdict(app, question(sam, "report.open", report("q1", `{}`), `{"urgent": true}`))).To(Equal(allowed))
		Expect(verdict(app, question(sam, "report.open", report("q2", `{"author": "sam"}`)))).To(Equal(allowed))
		Expect(verdict(app, question(sam, "report.open", report("q2", `{}`)))).To(Equal("unknown_entity"))
		Expect(Failure(app.Evaluate(ctx, question(sam, "report.open", report("q1", `{"public": "yes"}`))))).
			To(BeProblem(http.StatusBadRequest, schemas.CodeValidationFailed))

		impostor := sam
		impostor.Properties = []byte(`{"handle": "alex"}`)
		Expect(verdict(app, question(impostor, "report.open", report("q1", `{}`)))).To(Equal("not_permitted"))
	})

	It("type is searched and explained like a built-in one", func() {
		q1 := schemas.Entity{Type: "report", ID: "q1"}
		Expect(Must(app.SearchResources(ctx, search(alex, "report.open", anyOf("report")))).Results).To(ConsistOf(q1))
		Expect(Must(app.SearchSubjects(ctx, search(anyOf("user"), "report.open", q1))).Results).To(ConsistOf(alex))
		explanation := Parse[explain.Explanation](Must(site.As("owner").ExplainPolicy(ctx, question(alex, "report.open", q1))))
		Expect(explanation.Decision.PolicyIDs).To(ConsistOf("reports"))
	})
})

var _ = Describe("A site's own action", func() {
	var site *Site
	var app *Actor
	var alex, general schemas.Entity
	q1 := schemas.Entity{Type: "report", ID: "q1", Properties: []byte(`{"author": "alex"}`)}
	BeforeEach(func() {
		site = New()
		folder := Overlay(ownRules + `@id("audit-reactions") @audit permit (principal, action == Action::"reaction.add", resource);`)
		folder["site.cedarschema"] = ownSchema
		site.Apply(folder)
		app, alex, general = gateway(site), user(site.ID("alex")), channel(site.ID("General"))
	})

	It("is denied to a disabled person, in a group or not", func() {
		Must(site.As("owner").DisableUser(ctx, site.ID("alex"), because))
		for action, resource := range map[string]schemas.Entity{"reaction.add": general, "topic.suggest": general, "report.open": q1} {
			Expect(verdict(app, question(alex, action, resource))).To(Equal("principal_inactive"), action)
			Expect(Must(app.SearchSubjects(ctx, search(anyOf("user"), action, resource))).Results).NotTo(ContainElement(alex), action)
		}
	})

	It("breaks the property about disabled principals if no rule shuts them out", func() {
		broken := func(manifest string) (ids []string) {
			folder := engine.Folder{engine.ManifestFile: manifest, "site.cedar": ownRules + builtinOnly, "site.cedarschema": ownSchema}
			for _, p := range proof.Prove(ctx, Must(engine.Load(folder))) {
				if !p.Holds() {
					ids = append(ids, p.Property.ID)
				}
			}
			return ids
		}
		Expect(broken("extends: builtin\n")).To(BeEmpty())
		Expect(broken("extends: builtin\ndisable: [{id: principal-must-be-active, reason: For a test}]\n")).To(ConsistOf("disabled-principals-do-nothing"))
	})

	It("is audited when a permit with @audit allows it, alone or in a batch", func() {
		Expect(verdict(app, question(alex, "report.open", q1))).To(Equal(allowed))
		Expect(site.Audit("report.open")).To(HaveExactElements(And(
			HaveField("ActorID", app.ID), HaveField("Decision", schemas.DecisionAllow), HaveField("PolicyIDs", ConsistOf("reports")),
			HaveField("Details", schemas.AuditDetails{SubjectID: site.ID("alex"), SiteResource: `Report::"q1"`}))))

		react := question(alex, "reaction.add", general)
		post(app, batch, map[string]any{"evaluations": []schemas.EvaluationRequest{react, react}})
		Expect(site.Audit("reaction.add")).To(And(HaveLen(2), HaveEach(HaveField("Resource", schemas.AuditResource{Kind: "channel", ID: site.ID("General")}))))
	})

	It("is audited whatever the resource's ID holds", func() {
		odd := schemas.Entity{Type: "report", ID: "\n\"" + strings.Repeat("é", 1000), Properties: q1.Properties}
		Expect(verdict(app, question(alex, "report.open", odd))).To(Equal(allowed))
		Expect(site.Audit("report.open")).To(HaveExactElements(HaveField("Details.SiteResource", `Report::"\n\"`+strings.Repeat("é", 254)+`"`)))
		Expect(Must(site.As("owner").VerifyAudit(ctx))).To(HaveField("OK", true))
	})

	It("is not audited without @audit or in a search, and neither is a question about a built-in action", func() {
		Expect(verdict(app, question(alex, "topic.suggest", general))).To(Equal(allowed))
		Expect(Must(app.SearchSubjects(ctx, search(anyOf("user"), "report.open", q1))).Results).To(ConsistOf(alex))
		owner := site.As("owner")
		Expect(verdict(owner, question(user(owner.ID), "space.create", instance))).To(Equal(allowed))
		for _, action := range []string{"topic.suggest", "report.open", "space.create"} {
			Expect(site.Audit(action)).To(BeEmpty(), action)
		}
	})
})

var _ = Describe("The Todo example", Label("interop"), func() {
	var app *Actor
	BeforeEach(func() {
		site := New()
		site.Apply(Must(engine.ReadFolder(os.DirFS("../../../examples/authzen-todo"))))
		app = gateway(site)
	})

	It("reads the type user as the User of its own namespace", func() {
		rick := schemas.Entity{Type: "user", ID: "CiRmZDA2MTRkMy1jMzlhLTQ3ODEtYjdiZC04Yjk2ZjVhNTEwMGQSBWxvY2Fs"}
		todo := schemas.Entity{Type: "todo", ID: "1"}
		Expect(verdict(app, question(rick, "can_delete_todo", todo))).To(Equal(allowed))
		Expect(Must(app.SearchSubjects(ctx, search(anyOf("user"), "can_delete_todo", todo))).Results).To(ConsistOf(rick))
	})

	// The working group's file is not part of this project. `make interop` names it.
	if path := os.Getenv("AUTHZEN_DECISIONS"); path != "" {
		It("passes the cases of the AuthZEN interop suite", func() {
			type example struct {
				Request  jsontext.Value `json:"request"`
				Expected jsontext.Value `json:"expected"`
			}
			file := Parse[struct {
				Single []example `json:"evaluation"`
				Batch  []example `json:"evaluations"`
			}](Must(os.ReadFile(path)))
			Expect(file.Single).NotTo(BeEmpty())
			for member, examples := range map[string][]example{"decision": file.Single, "evaluations": file.Batch} {
				endpoint := map[string]string{"decision": single, "evaluations": batch}[member]
				for _, e := range examples {
					answer := Parse[map[string]jsontext.Value]([]byte(post(app, endpoint, string(e.Request))))
					Expect(string(answer[member])).To(MatchJSON(string(e.Expected)), string(e.Request))
				}
			}
			AddReportEntry("cases passed", len(file.Single)+len(file.Batch))
		})
	}
})
