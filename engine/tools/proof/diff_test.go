package proof_test

import (
	"context"
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/proof"
)

// library is a Cedar project that has nothing to do with Assent.
var library = engine.Folder{
	"library.cedarschema": `
entity Team in [Team];
entity Reader in [Team] { age: Long, name: String, @values("basic gold") plan: String };
entity Book { rare: Bool, keeper: Reader, keepers: Set<Team> };
action use;
action read, borrow in [use] appliesTo { principal: Reader, resource: Book, context: { days: Long } };
action burn appliesTo { principal: Reader, resource: Book, context: { days: Long } };`,
	"rules.cedar": `
@id("anyone") permit (principal, action in Action::"use", resource);
@id("log") @audit permit (principal, action == Action::"borrow", resource);
@id("rare") @reason("hidden") @outcome("not_found") forbid (principal, action, resource)
when { resource.rare } unless { principal in Team::"staff" };
@id("young") @reason("too_young") forbid (principal, action == Action::"borrow", resource) when { principal.age < 12 };
@id("long") @reason("too_long") forbid (principal, action == Action::"borrow", resource) when { context.days > 14 && principal.plan != "gold" };`,
	"entities.json":      `[{"uid": {"type": "Team", "id": "porters"}, "attrs": {}, "parents": []}]`,
	"properties/p.cedar": `@id("children") forbid (principal, action == Action::"borrow", resource) when { principal.age < 6 };`,
}

// summary has a line for each change and each edit.
func summary(d *proof.Diff) (lines []string) {
	for _, c := range d.Changes {
		var ids []string
		for _, cause := range c.Rules {
			ids = append(ids, cause.Rule().ID)
		}
		lines = append(lines, fmt.Sprintf("%s %v: %s to %s by %v", c.Direction, c.Actions, c.Old, c.New, ids))
	}
	for _, e := range d.Edits {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %v %s", e.Direction, e.Part, e.Subjects, e.Aspect)))
	}
	return lines
}

var _ = Describe("A diff", func() {
	compare := func(ctx context.Context, oldAndNew ...string) *proof.Diff {
		GinkgoHelper()
		return proof.Compare(ctx, load(library), load(edited(library, oldAndNew...)))
	}

	DescribeTable("proves that nothing changes", func(ctx SpecContext, oldAndNew []string) {
		d := compare(ctx, oldAndNew...)
		Expect(summary(d)).To(BeEmpty())
		Expect(d.Undecided).To(BeEmpty())
	},
		Entry("with comments and other IDs", []string{`@id("young")`, "// Age.\n@id(\"age\")", `@id("children")`, `@id("infants")`, "action use;", `@doc("All.") action use;`}),
		Entry("with a comparison turned round", []string{"principal.age < 12", "!(11 < principal.age)"}),
		Entry("by the listed values", []string{`principal.plan != "gold"`, `principal.plan == "basic"`}),
		Entry("with a set for an entity", []string{`in Team::"staff"`, `in [Team::"staff"]`}),
		Entry("by aliasing", []string{"principal.age < 12", "if resource.keeper == principal then resource.keeper.age < 12 else principal.age < 12"}),
		Entry("by transitivity", []string{`principal in Team::"staff"`, `principal in Team::"staff" || principal in Team::"a" && Team::"a" in Team::"staff"`}),
		Entry("for want of cycles", []string{"resource.rare", `resource.rare || Team::"a" in Team::"b" && Team::"b" in Team::"a"`}),
		Entry("with a pattern inside another", []string{"resource.rare", `resource.rare || principal.name like "Ale*" && !(principal.name like "A*")`}),
		Entry("with patterns on equal strings", []string{"resource.rare", `resource.rare || principal.name like "A*" && resource.keeper.name like "S*" && principal.name == resource.keeper.name`}),
		Entry("with patterns that leave one string", []string{"resource.rare", `resource.rare || principal.name like "A*" && principal.name like "*A" && !(principal.name like "A*A") && principal.name != "A"`}),
		Entry("with a property rewritten", []string{"principal.age < 6", "principal.age <= 5"}),
	)

	DescribeTable("says what changes", func(ctx SpecContext, oldAndNew, want []string) {
		d := compare(ctx, oldAndNew...)
		Expect(summary(d)).To(Equal(want))
		Expect(d.Undecided).To(BeEmpty())
	},
		Entry("widenings first", []string{"age < 12", "age < 11", "days > 14", "days > 13"}, []string{
			"widens [borrow]: denied (too_young, forbidden) to allowed and audited by [young]",
			"narrows [borrow]: allowed and audited to denied (too_long, forbidden) by [long]",
			"changes the reason [borrow]: denied (too_young, forbidden) to denied (too_long, forbidden) by [young]",
		}),
		Entry("a lost audit", []string{"@audit ", ""}, []string{"widens [borrow]: allowed and audited to allowed by [log]"}),
		Entry("a lost not_found, for all actions alike", []string{`@outcome("not_found")`, ""}, []string{
			"widens [borrow burn read]: denied (hidden, not_found) to denied (hidden, forbidden) by [rare]",
		}),
		Entry("an overflow", []string{"principal.age < 12", "principal.age < 12 && principal.age + 1 < 13 || principal.age + 1 < 0 && false"}, []string{
			"widens [borrow]: denied (hidden, not_found) to denied (evaluation_error, forbidden) by [young]",
			"narrows [borrow]: allowed and audited to denied (evaluation_error, forbidden) by [young]",
			"changes the reason [borrow]: denied (too_long, forbidden) to denied (evaluation_error, forbidden) by [young]",
		}),
		Entry("each of two edits with the same effect", []string{`@id("log")`, `
@id("a") permit (principal, action == Action::"burn", resource) when { principal.name == "Alex" };
@id("b") permit (principal, action == Action::"burn", resource) when { principal.name like "S*m" };
@id("log")`}, []string{
			"widens [burn]: denied (not_permitted, forbidden) to allowed by [b]",
			"widens [burn]: denied (not_permitted, forbidden) to allowed by [a]",
		}),
		Entry("an action group", []string{"action burn", "action burn in [use]"}, []string{
			"widens [burn]: denied (not_permitted, forbidden) to allowed by [anyone]",
			"changes action [burn] groups",
		}),
		Entry("an entity's parents", []string{`"parents": []`, `"parents": [{"type": "Team", "id": "staff"}]`}, []string{
			"widens [read]: denied (hidden, not_found) to allowed by [rare]",
			"widens [borrow]: denied (hidden, not_found) to allowed and audited by [rare]",
			"widens [burn]: denied (hidden, not_found) to denied (not_permitted, forbidden) by [rare]",
			"widens [borrow]: denied (hidden, not_found) to denied (too_long, forbidden) by [rare long]",
			"widens [borrow]: denied (hidden, not_found) to denied (too_young, forbidden) by [rare young]",
			`changes entity [Team::"porters"] parents`,
		}),
		Entry("a new value, which a rewrite forgets", []string{"basic gold", "basic gold trial", `plan != "gold"`, `plan == "basic"`}, []string{
			"widens [borrow]: denied (too_long, forbidden) to allowed and audited by [long]",
			"changes entity type [Reader] attribute plan",
		}),
		Entry("a new fact", []string{"days: Long", "days: Long, note?: String"}, []string{"changes action [borrow burn read] context.note"}),
		Entry("a weaker property", []string{"age < 6", "age < 5"}, []string{"widens property [children]"}),
		Entry("a stronger property", []string{"age < 6", "age < 7"}, []string{"narrows property [children]"}),
	)

	It("sees a new order of rules", func(ctx SpecContext) {
		rules := load(library)
		all := rules.All()
		d := proof.Compare(ctx, rules, rules.WithRules([]engine.Rule{all[0], all[1], all[2], all[4], all[3]}))
		Expect(summary(d)).To(ConsistOf("changes the reason [borrow]: denied (too_young, forbidden) to denied (too_long, forbidden) by [young long]"))
	})

	It("follows a change through thousands of listed entities", func(ctx SpecContext) {
		var readers []string
		for i := range 2000 {
			readers = append(readers, fmt.Sprintf(`{"uid": {"type": "Reader", "id": "r%[1]d"}, "attrs": {"age": %[1]d, "name": "n%[1]d", "plan": "basic"}, "parents": []}`, i))
		}
		before := edited(library, `[{"uid"`, "["+strings.Join(readers, ",")+`, {"uid"`, "resource.rare", "resource.rare && resource.keeper.name != principal.name")
		d := proof.Compare(ctx, load(before), load(edited(before, `"age": 11,`, `"age": 12,`)))
		Expect(d.Undecided).To(BeEmpty())
		Expect(d.Changes[0].Direction).To(Equal(proof.Widens))
		Expect(d.Changes[0].Example.New.Request.Principal.ID).To(BeEquivalentTo("r11"))
	})

	It("shows the number nearest to the usual one", func(ctx SpecContext) {
		d := compare(ctx, "context.days > 14", "(context.days > 14 || context.days < -2)")
		Expect(d.Changes[0].Example.New.Request.Context.String()).To(Equal(`{"days":-3}`))
	})

	It("names the expression that it cannot decide on", func(ctx SpecContext) {
		d := compare(ctx, "resource.rare", `resource.rare || principal.age > 0 && principal.age < 9 && principal.age * principal.age == 2`)
		Expect(d.Changed()).To(BeFalse())
		Expect(d.Undecided).To(HaveExactElements(HaveField("Expressions", ConsistOf("principal.age * principal.age"))))
	})

	It("cannot decide when a fact changes its type", func(ctx SpecContext) {
		d := compare(ctx, "name: String", "name: Long")
		Expect(summary(d)).To(ConsistOf("changes entity type [Reader] attribute name"))
		Expect(d.Undecided).To(HaveExactElements(HaveField("Cause", ContainSubstring("Reader.name"))))
	})

	It("cannot decide once its time is up", func(ctx SpecContext) {
		late, cancel := context.WithDeadline(ctx, time.Time{})
		defer cancel()
		d := compare(late, "age < 12", "age <= 11")
		Expect(d.Changed()).To(BeFalse())
		Expect(d.Undecided).To(HaveExactElements(HaveField("Actions", ConsistOf("borrow"))))
	})
})

var _ = Describe("A distinguisher", func() {
	It("goes on after a variant for which the time ran out", func(ctx SpecContext) {
		rules := load(library)
		d, variant := proof.Distinguisher{Rules: rules}, rules.WithRules(rules.All()[1:])
		late, cancel := context.WithDeadline(ctx, time.Time{})
		defer cancel()
		Expect(d.Distinguish(late, variant)).Error().To(MatchError(ContainSubstring("could not decide")))
		Expect(d.Distinguish(ctx, variant)).To(HaveField("Old.Decision.Allowed", true))
	})
})

var _ = Describe("A diff of the built-in rules", func() {
	It("names each of many added rules once, with an example that only it decides", func(ctx SpecContext) {
		var rules strings.Builder
		for i := range 30 {
			fmt.Fprintf(&rules, `@id("r%[1]d") @reason("r") forbid (principal, action == Action::"message.create", resource)
				when { resource.labels.contains("a%[1]d") && principal.handle like "*-%[1]d-*" };`, i)
		}
		var last proof.Progress
		d := proof.Compare(proof.WithProgress(ctx, func(p proof.Progress) { last = p }), engine.Builtin(), overlay(rules.String()))
		Expect(d.Undecided).To(BeEmpty())
		Expect(d.Changes).To(HaveLen(30))
		for _, c := range d.Changes {
			Expect(c.Rules).To(HaveLen(1))
			Expect(c.Example.New.Decision.PolicyIDs).To(ConsistOf(c.Rules[0].New.ID))
		}
		Expect(last).To(And(HaveField("Done", last.Total-1), HaveField("Changes", 30)))
	})

	It("finds one group, one label and one hour, and shows no more than that", func(ctx SpecContext) {
		after := overlay(`@id("night-export") permit (principal is User, action == Standing::Action::"export", resource)
when { principal.groups.contains("Night shift") && resource.labels.contains("vault") && context.time.hour == 3 };`)
		d := proof.Compare(ctx, engine.Builtin(), after)
		Expect(d.Undecided).To(BeEmpty())
		Expect(summary(d)).To(ContainElements(
			"widens [Standing::export]: denied (not_permitted, forbidden) to allowed by [night-export]",
			"widens [agent.invoke interaction.create]: denied (capability_missing, forbidden) to allowed by [night-export]",
		))
		for _, c := range d.Changes {
			Expect(expectCase(after, c.Example.New)).To(And(ContainSubstring("groups: [Night shift]"), ContainSubstring("labels: [vault]"), ContainSubstring("hour: 3")))
			if c.Actions[0] == "Standing::export" {
				Expect(expectCase(after, c.Example.New)).To(MatchYAML(`
- {name: example, isolated: true, who: user-1, action: "Standing::export", resource: place-1, expect: allowed, audit: false,
   world: {Place: {place-1: {labels: [vault]}}, User: {user-1: {groups: [Night shift]}}}, facts: {context: {time: {hour: 3}}}}`))
			}
		}
	})

	It("proves a rewrite equal, through the standing stage", func(ctx SpecContext) {
		rewritten := edited(engine.BuiltinFolder(),
			`principal.owner && context.via != "token"`, `["session", "server"].contains(context.via) && principal.owner`,
			`!["upload"].containsAll(context.grant.capabilities)`, `context.grant.capabilities.containsAny(["approve_actions", "export", "manage"])`,
			`context.step_up_age <= context.step_up_max_age`, `!(context.step_up_max_age < context.step_up_age)`,
			`unless { context.holds.contains("trigger") }`, `unless { context.holds.containsAll(["read", "write", "trigger"]) }`,
		)
		d := proof.Compare(ctx, engine.Builtin(), load(rewritten))
		Expect(summary(d)).To(BeEmpty())
		Expect(d.Undecided).To(BeEmpty())
	})

	It("counts a waiver as a widening, and lists a disabled rule", func(ctx SpecContext) {
		after := load(engine.Folder{"policy.yaml": `
extends: builtin
disable: [{id: agents-read-no-users, reason: Agents hand work over.}]
waive: [{id: only-participants-read-a-dm, reason: None yet.}]`})
		Expect(summary(proof.Compare(ctx, engine.Builtin(), after))).To(Equal([]string{
			"widens [user.read]: denied (subject_kind_not_allowed, forbidden) to allowed by [agents-read-no-users]",
			"widens waived property [only-participants-read-a-dm]",
			"changes disabled rule [agents-read-no-users]",
		}))
	})

	It("counts an action that leaves a property's group as a lost guarantee", func(ctx SpecContext) {
		after := load(edited(engine.BuiltinFolder(), `"app.read" in [needs_owner]`, `"app.read" in [catalogued]`))
		Expect(summary(proof.Compare(ctx, engine.Builtin(), after))).To(ContainElement("widens property [only-owners-have-owner-rights]"))
	})

	It("knows that a set of people holds no agent", func(ctx SpecContext) {
		// Only a mutant can say this, as the validator refuses it.
		rule := engine.Rule{ID: "r", Policy: parse(`permit (principal is Agent, action, resource) when { resource.participants.contains(principal) };`)}
		after := engine.Builtin().WithRules(append([]engine.Rule{rule}, engine.Builtin().All()...))
		d := proof.Compare(ctx, engine.Builtin(), after)
		Expect(summary(d)).To(BeEmpty())
		Expect(d.Undecided).To(BeEmpty())
	})

	It("does not count a check that loses its outcome as a widening, since it still denies", func(ctx SpecContext) {
		after := overlay(`@id("soft") @reason("last_owner") forbid (principal, action == Check::Action::"ownership", resource) when { context.active_owners < 1 };`, "an-owner-remains")
		Expect(proof.Compare(ctx, engine.Builtin(), after).Changes).To(HaveExactElements(HaveField("Direction", proof.ChangesReason)))
	})

	It("sees that a rule fails on an entity which the request does not bring", func(ctx SpecContext) {
		after := overlay(`@id("r") @reason("r") forbid (principal, action == Action::"self.read", resource) when { Agent::"a" has holder && false };`)
		Expect(summary(proof.Compare(ctx, engine.Builtin(), after))).To(ContainElement("narrows [self.read]: allowed to denied (evaluation_error, forbidden) by [r]"))
	})
})
