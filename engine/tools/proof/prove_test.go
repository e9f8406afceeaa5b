package proof_test

import (
	"maps"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/proof"
)

func broken(proofs []proof.Proof) map[string]proof.Example {
	GinkgoHelper()
	examples := map[string]proof.Example{}
	for _, p := range proofs {
		Expect(p.Undecided).NotTo(HaveOccurred())
		if !p.Holds() {
			examples[p.Property.ID] = *p.Counterexample
		}
	}
	return examples
}

// gives returns a site's rule that gives standing to whoever meets the condition.
func gives(right, condition string) string {
	return `@id("site") permit (principal is User, action == Standing::Action::"` + right + `", resource) when { ` + condition + ` };`
}

// A breach is an overlay that must be refused, with a fact that its counterexample has to show.
type breach struct {
	property, shows, rules string
	disabled               []string
}

var breaches = []breach{
	{"machines-never-trigger-or-approve", "who: agent-1", "", []string{"machines-only-write-and-upload"}},
	{"personal-agents-work-only-for-their-holder", "billing_mode: personal", "", []string{"personal-agent-holder-only"}},
	{"host-agents-work-only-for-owners", "tool_class: host", "", []string{"host-agent-owner-only"}},
	{"host-agents-work-only-for-owners", "groups: [Ops]", gives("owner", `principal.groups.contains("Ops")`), nil},
	{"inactive-components-are-never-operated", "component:", "", []string{"component-must-be-open"}},
	{"acting-for-never-widens", "acting_for:", `@id("site") @reason("site") forbid (principal, action in Action::"needs_write", resource)
		unless { context.holds.contains("write") || context has acting_for };`, []string{"needs-write"}},
	{"only-stepped-up-owners-bind-projects", "owner: true", "", []string{"needs-step-up"}},
	{"only-stepped-up-owners-bind-projects", "step_up_age:", gives("owner", `resource in principal.grants.manage`), nil},
	{"scim-changes-only-its-own", "directory:write", "", []string{"scim-knows-only-its-own"}},
	{"tokens-never-have-owner-rights", "via: token", gives("owner", "principal.owner"), nil},
	{"tokens-manage-only-by-grant", "via: token", gives("manage", "principal.owner"), nil},
	{"only-owners-have-owner-rights", "labels: [admin]", gives("owner", `principal.labels.contains("admin")`), nil},
	{"delegation-gives-only-what-is-held", "capabilities: [", "", []string{"delegate-own-capabilities"}},
	{"delegation-gives-only-what-is-held", "level: ", "", []string{"delegate-own-level"}},
	{"delegation-gives-only-what-is-held", "labels: [open]", gives("trigger", `resource.labels.contains("open")`), nil},
	{"nothing-is-written-in-a-frozen-channel", "read_only: true", "", []string{"read-only-is-frozen"}},
	{"only-participants-read-a-dm", "kind: dm", "", []string{"dm-is-private"}},
	{"disabled-principals-do-nothing", "active: false", "", []string{"principal-must-be-active"}},
	{"ended-credentials-never-pass", "revoked: true", "", []string{"token-revoked"}},
	{"approvals-need-approve-actions", "approve_actions", "", []string{"component-needs-capability"}},
	{"only-owners-allow-always", "always", "", []string{"always-is-for-owners"}},
	{"approvals-never-outlive-their-card", "use_by", "", []string{"approval-must-be-fresh"}},
	{"the-command-line-answers-nothing", "credential: cli_session", "", []string{"command-line-never-answers"}},
	{"only-owners-and-auditors-read-the-audit", "audit.read", "", []string{"scope-audit-read"}},
	{"machines-never-delete-answered-approvals", "answered: true", "", []string{"answered-approvals-stay"}},
	{"calls-need-the-right-to-invoke", "who: user-1", "", []string{"needs-trigger"}},
	{"agents-call-only-where-they-write", "who: agent-1", "", []string{"agent-alone-needs-write"}},
	{"unnamed-tools-need-an-approval", "action: tool.call", `@id("site") permit (principal, action in Action::"tools", resource);`, nil},
	{"only-people-in-a-session-answer-calls", "action: call.answer", "", []string{"answers-need-a-session"}},
	{"call-tokens-do-nothing-else", "credential: call_token", "", []string{"call-tokens-only-call"}},
	{"the-command-line-answers-nothing", "credential: cli_session", "", []string{"command-line-never-answers"}},
	{"only-owners-and-auditors-read-the-audit", "who: app-1", "", []string{"scope-audit-read"}},
}

var _ = Describe("The built-in properties", func() {
	It("hold, and every built-in rule decides something", func(ctx SpecContext) {
		Expect(broken(proof.ProveRequired(ctx, engine.Builtin()))).To(BeEmpty())
		Expect(proof.IdleRules(ctx, engine.Builtin())).To(BeEmpty())
	})

	It("each have an overlay below that breaks them", func() {
		Expect(engine.Builtin().Properties()).NotTo(BeEmpty())
		for _, property := range engine.Builtin().Properties() {
			Expect(breaches).To(ContainElement(WithTransform(func(b breach) string { return b.property }, Equal(property.ID))))
		}
	})

	for _, b := range breaches {
		It("refuse a breach of "+b.property+" that shows "+b.shows, func(ctx SpecContext) {
			rules := overlay(b.rules, b.disabled...)
			examples := broken(proof.ProveRequired(ctx, rules))
			Expect(examples).To(HaveKey(b.property))
			Expect(rules.Evaluate(examples[b.property].Request).Allowed).To(BeTrue())
			Expect(expectCase(rules, examples[b.property])).To(ContainSubstring(b.shows))
		})
	}

	It("let a site give standing that cannot be passed on", func(ctx SpecContext) {
		rules := overlay(gives("trigger", `resource.labels.contains("open") && !(resource in principal.grants.manage)`))
		Expect(broken(proof.ProveRequired(ctx, rules))).To(BeEmpty())
	})

	It("bind a folder that stands alone, even if it drops them and narrows the schema", func(ctx SpecContext) {
		folder := edited(engine.BuiltinFolder(), "chat scoped host", "chat scoped", `== "host"`, `== "scoped"`)
		maps.DeleteFunc(folder, func(name, _ string) bool { return strings.HasPrefix(name, "properties/") })
		rules := load(folder)
		Expect(proof.Prove(ctx, rules)).To(BeEmpty())
		Expect(broken(proof.ProveRequired(ctx, rules))).To(HaveKey("host-agents-work-only-for-owners"))
	})
})

var _ = Describe("A project's own properties", func() {
	It("say always allowed with a permit", func(ctx SpecContext) {
		rules := load(edited(library, `@id("children")`, `
@id("staff-read") permit (principal in Team::"staff", action == Action::"read", resource);
@id("adults-borrow") permit (principal, action == Action::"borrow", resource) when { principal.age >= 18 && !resource.rare };
@id("children")`))
		examples := broken(proof.Prove(ctx, rules))
		Expect(examples).To(HaveLen(1))
		Expect(examples["adults-borrow"].Decision.Reason).To(Equal("too_long"))
		Expect(expectCase(rules, examples["adults-borrow"])).To(ContainSubstring("days: 15"))
	})

	DescribeTable("are decided on paths", func(ctx SpecContext, condition, counterexample string) {
		rules := load(engine.Folder{
			"a.cedarschema": `entity User; action open appliesTo {principal: User, resource: User, context: {path: String, other: String}};`,
			"a.cedar": `permit (principal, action, resource) when { context.path like "/srv/*" };
				forbid (principal, action, resource) when { context.path like "*.env" && context.path != "/srv/example.env" };`,
			"properties/a.cedar": `@id("p") forbid (principal, action, resource) when { ` + condition + ` };`,
		})
		var found string
		if example, ok := broken(proof.Prove(ctx, rules))["p"]; ok {
			found = example.Request.Context.String()
		}
		Expect(found).To(Equal(counterexample))
	},
		Entry(nil, `context.path like "*/prod.env"`, ""),
		Entry(nil, `context.path like "/etc/*"`, ""),
		Entry(nil, `context.path == context.other && context.other like "*/.env"`, ""),
		Entry(nil, `context.path like "*.env"`, `{"other":"other-1", "path":"/srv/example.env"}`),
		Entry(nil, `context.path like "*/.env*"`, `{"other":"other-1", "path":"/srv/x/.envx"}`),
		Entry(nil, `context.path != context.other && context.other like "/srv/*"`, `{"other":"/srv/x", "path":"/srv/y"}`),
		Entry(nil, `!(context.path like "*x*")`, `{"other":"other-1", "path":"/srv/y"}`),
	)

	It("come with the rules that never decide anything", func(ctx SpecContext) {
		rules := load(edited(library, `@id("long")`, `
@id("shadowed") @reason("infant") forbid (principal, action == Action::"borrow", resource) when { principal.age < 3 };
@id("impossible") permit (principal, action == Action::"burn", resource) when { context.days > 2 && context.days < 3 };
@id("long")`))
		Expect(proof.IdleRules(ctx, rules)).To(HaveExactElements(HaveField("Rule.ID", "shadowed"), HaveField("Rule.ID", "impossible")))
	})
})

var _ = Describe("A plain project with a Standing namespace of its own", func() {
	It("is not taken to refuse missing entities, as Assent's rules do", func(ctx SpecContext) {
		rules := load(engine.Folder{
			"a.cedarschema": `entity User {admin: Bool}; action view appliesTo {principal: User, resource: User};
				namespace Standing { @standing action any; action read in [any] appliesTo {principal: User, resource: User}; }`,
			"a.cedar":            `permit (principal, action, resource) unless { User::"root" has admin };`,
			"properties/a.cedar": `@id("never") forbid (principal, action == Action::"view", resource);`,
		})
		Expect(broken(proof.Prove(ctx, rules))).To(HaveKey("never"))
	})
})
