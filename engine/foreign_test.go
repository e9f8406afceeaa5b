package engine_test

import (
	"os"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/schemas"
)

var _ = Describe("A site's own types", Ordered, func() {
	var rules *engine.Rules
	BeforeAll(func() {
		rules = load(overlay(`
			@id("clerks") permit (principal, action == Action::"file", resource)
			when { principal.level >= 2 && context.group == "a" && context.time.hour == 12 };
			@id("owners") permit (principal, action == Action::"sign", resource)
			when { resource has owner && resource.owner == principal && context.via == "session" && context.amount < 100 };`,
			"a.cedarschema", `entity Clerk {level: Long};
			entity Report {owner?: User, due?: datetime, @values("a b") tags?: Set<String>, size?: {pages: Long}};
			action file appliesTo {principal: Clerk, resource: Report, context: {group: String, time: Time}};
			action sign appliesTo {principal: User, resource: Report, context: {via: Via, amount: Long}};`,
			"entities.json", `[{"uid": {"type": "Clerk", "id": "sam"}, "attrs": {"level": 1}, "parents": []},
			{"uid": {"type": "Clerk", "id": "alex"}, "attrs": {"level": 2}, "parents": []}]`))
	})
	filing := func(clerk, properties string) *engine.AccessRequest {
		return &engine.AccessRequest{
			Action: "file", Subject: schemas.Entity{Type: "clerk", ID: clerk, Properties: jsontext.Value(properties)},
			Resource: schemas.Entity{Type: "report", ID: "r"}, Context: jsontext.Value(`{"group": "a", "time": {"hour": 3}}`),
			Facts: engine.Facts{Context: engine.Context{Time: engine.Builtin().MomentAt(noon)}},
		}
	}
	signing := func(properties string) *engine.AccessRequest {
		facts := invocation()
		facts.Via = engine.ViaSession
		properties = strings.ReplaceAll(properties, "ID", strings.ToUpper(facts.Principal.ID.String()))
		return &engine.AccessRequest{
			Action: "sign", Subject: schemas.Entity{Type: "user"}, Facts: *facts, ActionProperties: jsontext.Value(`{"amount": 5, "via": "session"}`),
			Resource: schemas.Entity{Type: "Report", ID: "r", Properties: jsontext.Value(properties)},
		}
	}
	decide := func(question *engine.AccessRequest) engine.Decision {
		GinkgoHelper()
		request, err := rules.Actions().Request(question)
		Expect(err).NotTo(HaveOccurred())
		return rules.Evaluate(request)
	}

	It("are foreign, and are listed for searches", func() {
		Expect(rules.Servable()).To(Succeed())
		Expect([]bool{rules.Actions().IsForeign("file"), rules.Actions().IsForeign("sign"), rules.Actions().IsForeign("agent.invoke")}).To(Equal([]bool{true, true, false}))
		subject, _ := rules.Actions().SiteTypes("file", "clerk", "report")
		Expect(rules.Entities().IDs(subject)).To(Equal([]string{"alex", "sam"}))
	})

	It("take properties, but never in place of a stored fact", func() {
		Expect(decide(filing("alex", `{"level": 0, "other": 1}`))).To(allowed())
		Expect(decide(filing("sam", `{"level": 9}`))).To(deniedFor(engine.ReasonNotPermitted))
		Expect(decide(filing("robin", `{"level": 9}`))).To(allowed())
	})

	It("serve a built-in principal, with the server's own facts", func() {
		question := signing(`{"owner": "ID", "due": "2030-01-01", "tags": ["a"], "size": {"pages": 1}}`)
		Expect(decide(question)).To(allowed())
		question.Facts.Via = engine.ViaToken
		Expect(decide(question)).To(deniedFor(engine.ReasonNotPermitted))
		Expect(decide(signing(`{"owner": null}`))).To(deniedFor(engine.ReasonNotPermitted))
	})

	DescribeTable("refuse a property that does not fit, without quoting it", func(properties, message string) {
		_, err := rules.Actions().Request(signing(properties))
		Expect(err).To(MatchError("resource: " + message))
	},
		Entry(nil, `{"owner": {"__entity": {"type": "User", "id": "ID"}}}`, "owner: must be a string"),
		Entry(nil, `{"owner": "secret"}`, "owner: not a UUID"),
		Entry(nil, `{"due": "secret"}`, "due: must be a time, such as 2030-01-07 or 2030-01-07T12:00:00+01:00"),
		Entry(nil, `{"tags": ["secret"]}`, "tags: must be one of a, b"),
		Entry(nil, `{"tags": [null]}`, "tags: must not be null"),
		Entry(nil, `{"size": {"pages": 1.5}}`, "size: pages: must be a whole number"),
		Entry(nil, `{"size": {"__entity": {"type": "User", "id": "ID"}}}`, "size: pages: is missing"),
		Entry(nil, `[]`, "must be an object"),
	)

	DescribeTable("know what they do not know", func(change func(*engine.AccessRequest)) {
		question := filing("alex", "")
		change(question)
		_, err := rules.Actions().Request(question)
		Expect(err).To(MatchError(engine.ErrUnknown))
	},
		Entry("an action", func(q *engine.AccessRequest) { q.Action = "shred" }),
		Entry("an entity", func(q *engine.AccessRequest) { q.Subject.ID = "robin" }),
		Entry("a type of another position", func(q *engine.AccessRequest) { q.Resource.Type = "clerk" }),
		Entry("another type of subject", func(q *engine.AccessRequest) { q.Subject.Type = "service" }),
		Entry("another type of resource", func(q *engine.AccessRequest) { q.Resource.Type = "invoice" }),
		Entry("a built-in subject without facts", func(q *engine.AccessRequest) { q.Action = "sign" }),
	)

	It("serve the Todo example", func() {
		folder, err := engine.ReadFolder(os.DirFS("../examples/authzen-todo"))
		Expect(err).NotTo(HaveOccurred())
		todo := load(folder)
		Expect(todo.Servable()).To(Succeed())
		var mayDelete []bool
		for _, id := range todo.Entities().IDs("Todos::User") {
			request, err := todo.Actions().Request(&engine.AccessRequest{
				Action: "Todos::can_delete_todo", Subject: schemas.Entity{Type: "user", ID: id},
				Resource: schemas.Entity{Type: "todo", ID: "1", Properties: jsontext.Value(`{"ownerID": "morty@the-citadel.com"}`)},
			})
			Expect(err).NotTo(HaveOccurred())
			mayDelete = append(mayDelete, todo.Evaluate(request).Allowed)
		}
		Expect(mayDelete).To(Equal([]bool{true, true, false, false, false}))
	})
})
