package engine_test

import (
	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/schemas"
)

var _ = Describe("A site's namespace", Ordered, func() {
	var rules *engine.Rules
	BeforeAll(func() {
		rules = load(overlay(`
			@id("all") permit (principal, action, resource) when { principal is App::User || principal is Wiki::User };
			@id("locked") @reason("locked") forbid (principal, action == App::Action::"write", resource in App::Drive::"locked");
			@id("late") @reason("late") forbid (principal, action == App::Action::"write", resource)
			when { context has time && context.time > datetime("2030-01-01") || context has cost && context.cost.greaterThan(decimal("9.5")) };`,
			"a.cedarschema", `namespace App {
				entity User; entity Drive; entity Folder in [Drive]; entity Record, LineItem in [Folder]; entity Channel; entity Page;
				action read, write appliesTo {principal: User, resource: [Record, LineItem, Page], context: {time?: datetime, cost?: decimal}};
				action "message.read" appliesTo {principal: User, resource: [Record, Channel]};
			}
			namespace Wiki { entity User, Page, Article; action read appliesTo {principal: User, resource: [Page, Article]}; }`,
			"entities.json", `[{"uid": {"type": "App::Folder", "id": "old"}, "attrs": {}, "parents": [{"type": "App::Drive", "id": "locked"}]},
			{"uid": {"type": "App::Record", "id": "kept"}, "attrs": {}, "parents": [{"type": "App::Folder", "id": "old"}]}]`))
		Expect(rules.Servable()).To(Succeed())
	})

	DescribeTable("is reached by plain names where they are unambiguous", func(subject, action, resource, want string) {
		Expect(rules.Actions().Resolve(engine.Names{Action: action, Subject: subject, Resource: resource, AtPlace: resource == "channel"})).To(Equal(want))
	},
		Entry(nil, "user", "write", "record", "App::write"),
		Entry(nil, "user", "read", "line-item", "App::read"),
		Entry(nil, "user", "read", "article", "Wiki::read"),
		Entry(nil, "user", "read", "page", ""),
		Entry(nil, "user", "read", "Wiki::Page", "Wiki::read"),
		Entry(nil, "user", "App::read", "page", "App::read"),
		Entry(nil, "service", "write", "record", ""),
		Entry(nil, "user", "write", "invoice", ""),
		Entry(nil, "user", "message.read", "record", "App::message.read"),
		Entry(nil, "user", "message.read", "channel", "message.read"),
		Entry(nil, "user", "Standing::read", "channel", ""),
	)

	It("lists each action by the shortest name that reaches it", func() {
		Expect(rules.Actions().For(engine.Names{Subject: "user", Resource: "page"})).To(Equal([]string{"App::read", "Wiki::read", "write"}))
	})

	writing := func(id, properties, context string) (engine.Request, error) {
		return rules.Actions().Request(&engine.AccessRequest{
			Action: "App::write", Subject: schemas.Entity{Type: "user", ID: "alex"}, Context: jsontext.Value(context),
			Resource: schemas.Entity{Type: "record", ID: id, Properties: jsontext.Value(properties)},
		})
	}
	DescribeTable("takes parents, times and numbers from a request", func(id, properties, context, reason string) {
		request, err := writing(id, properties, context)
		Expect(err).NotTo(HaveOccurred())
		Expect(rules.Evaluate(request)).To(And(HaveField("Allowed", reason == ""), HaveField("Reason", reason)))
	},
		Entry(nil, "a", `{"parents": [{"type": "folder", "id": "new"}]}`, `{"time": "2030-01-01T00:30:00+01:00", "cost": 9.5}`, ""),
		Entry(nil, "a", `{"parents": [{"type": "folder", "id": "old"}]}`, "", "locked"),
		Entry(nil, "a", `{"parents": [{"type": "folder", "id": "new"}, {"type": "drive", "id": "locked"}]}`, "", "locked"),
		Entry(nil, "kept", `{"parents": [{"type": "folder", "id": "new"}]}`, "", "locked"),
		Entry(nil, "a", "", `{"time": "2029-12-31T23:30:00.123456-01:00"}`, "late"),
		Entry(nil, "a", "", `{"cost": 10}`, "late"),
	)

	DescribeTable("refuses parents that do not fit", func(parents string) {
		Expect(writing("a", `{"parents": `+parents+`}`, "")).Error().To(MatchError(HavePrefix("resource: parents: ")))
	}, Entry(nil, `"old"`), Entry(nil, `[{"type": "page", "id": "a"}]`), Entry(nil, `[{"type": "folder"}]`), Entry(nil, `[null]`))

	It("cannot be one of Assent's, to put its own User there", func() {
		Expect(findings(overlay("", "a.cedarschema", "namespace Standing { entity User; }"))).To(MatchError(ContainSubstring("already declared")))
	})
})
