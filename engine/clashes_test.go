package engine_test

import (
	"github.com/cedar-policy/cedar-go/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/schemas"
)

var _ = Describe("A folder that an earlier release applied", func() {
	It("loads with an action of its own under each name that was added since", func() {
		for uid, action := range engine.Builtin().Schema().Actions {
			if _, added := action.Annotations["optional"]; !added && action.AppliesTo != nil || uid.Type != "Action" {
				continue
			}
			name := string(uid.ID)
			rules := load(overlay(`@id("own") permit (principal, action == `+uid.String()+`, resource) when { resource.open };`,
				"own.cedarschema", `entity Line { open: Bool }; action "`+name+`" appliesTo { principal: Line, resource: Line };`))
			Expect(rules.Servable()).To(Succeed(), name)
			Expect(rules.Warnings()).To(MatchError(ContainSubstring("already declared by Assent")), name)

			names := engine.Names{Action: name, Subject: "line", Resource: "line"}
			Expect(rules.Actions().For(names)).To(ConsistOf(name))
			line := schemas.Entity{Type: "line", ID: "7", Properties: []byte(`{"open": true}`)}
			request, err := rules.Actions().Request(&engine.AccessRequest{Action: rules.Actions().Resolve(names), Subject: line, Resource: line})
			Expect(err).NotTo(HaveOccurred())
			Expect(rules.Evaluate(request).PolicyIDs).To(ConsistOf("own"), name)
			Expect(rules.For(uid)).NotTo(ContainElement(HaveField("ID", "own")), name)
		}
	})

	It("keeps the members of its own group apart from those of a built-in one", func() {
		rules := load(overlay(`@id("own") permit (principal, action in [Action :: "tools"], resource) when { "tools" != "" };`,
			"own.cedarschema", `entity Shed { tools: Long }; action tools; action saw in [tools] appliesTo { principal: User, resource: Shed };
			namespace Farm { action plough in [Action::"tools"] appliesTo { principal: User, resource: Shed }; }`))
		Expect(rules.For(types.NewEntityUID("Action", "saw"))).To(ContainElement(HaveField("ID", "own")))
		Expect(rules.For(types.NewEntityUID("Farm::Action", "plough"))).To(ContainElement(HaveField("ID", "own")))
		Expect(rules.For(engine.AnyTool)).NotTo(ContainElement(HaveField("ID", "own")))
	})

	It("keeps both rules of one ID, and its own keeps the ID", func() {
		rules := load(overlay(`@id("needs-write") @reason("own") forbid (principal, action == Action::"message.create", resource);`))
		Expect(rules.Warnings()).To(MatchError(ContainSubstring("also among the built-in ones")))
		Expect(rules.All()).To(ContainElements(
			And(HaveField("ID", "needs-write"), HaveField("Reason", "own")),
			And(HaveField("ID", "needs-write (built in)"), HaveField("Reason", "level_insufficient"))))
	})

	DescribeTable("decides an action of its own in a built-in group", func(attributes string, credential engine.Via, want OmegaMatcher) {
		rules := load(overlay("", "own.cedarschema", `action "reaction.add" in [needs_write] appliesTo {
			principal: User, resource: Place, context: { via: Via, time: Time, holds: Holds, `+attributes+` } };`))
		facts := invocation()
		facts.Action, facts.Credential = "reaction.add", credential
		Expect(rules.Decide(facts)).To(want)
	},
		Entry("whose context has no credential", "", engine.Via("session"), allowed()),
		Entry("whose context has one", "credential: Credential", engine.Via("session"), allowed()),
		Entry("and denies it to a call token", "credential: Credential", engine.Via("call_token"), deniedFor("call_token_not_accepted")),
	)

	It("keeps a star that a pattern gives by its code plain, while a new folder keeps its wildcard", func() {
		folder := overlay(forbidding(invoking, `"ab" like "a\u{2a}"`))
		applied := func(folder engine.Folder) engine.Decision {
			rules, err := engine.LoadApplied(folder)
			Expect(err).NotTo(HaveOccurred())
			return rules.Decide(invocation())
		}
		Expect(applied(folder)).To(allowed())
		Expect(applied(load(folder).Folder())).To(deniedFor("site"))
	})

	DescribeTable("loads a policy.yaml that only its parser took, and the tools refuse it", func(entry, reason string) {
		folder := engine.Folder{engine.ManifestFile: "extends: builtin\ndisable:\n" + entry}
		Expect(engine.Load(folder)).Error().To(MatchError(HavePrefix("policy.yaml:")))
		rules, err := engine.LoadApplied(folder)
		Expect(err).NotTo(HaveOccurred())
		Expect(rules.Manifest().Disabled).To(ConsistOf(engine.Waiver{ID: "needs-write", Reason: reason}))
	},
		Entry("a reason that begins with a percent sign", "  - id: needs-write\n    reason: %s said so\n", "%s said so"),
		Entry("a reason that begins with a comma", "  - id: needs-write\n    reason: , and so on\n", ", and so on"),
	)
})
