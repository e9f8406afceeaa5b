package engine_test

import (
	"slices"

	"github.com/cedar-policy/cedar-go"
	cedarast "github.com/cedar-policy/cedar-go/ast"
	"github.com/cedar-policy/cedar-go/types"
	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/schemas"
)

// plainProject returns a folder that knows nothing of Assent, with further rules.
func plainProject(rules string) engine.Folder {
	return engine.Folder{
		"a.cedarschema": `entity Person {banned?: Bool}; entity Doc; action all; action reads in [all];
			action view in [reads] appliesTo {principal: Person, resource: Doc};
			action purge appliesTo {principal: Person, resource: Doc};`,
		"a.cedar": `permit (principal, action in Action::"all", resource) when { action in Action::"all" };` + rules,
	}
}

func viewing(action types.String) engine.Request {
	return engine.Request{
		Principal: types.NewEntityUID("Person", "sam"), Action: types.NewEntityUID("Action", action), Resource: types.NewEntityUID("Doc", "a"),
	}
}

func requestOf(rules *engine.Rules, facts *engine.Facts) engine.Request {
	GinkgoHelper()
	requests, err := rules.Requests(facts)
	Expect(err).NotTo(HaveOccurred())
	Expect(requests).To(HaveLen(1))
	return requests[0]
}

func deniedFor(reason string) OmegaMatcher {
	return And(HaveField("Allowed", false), HaveField("Reason", reason))
}

func allowed() OmegaMatcher { return HaveField("Allowed", true) }

var _ = Describe("Evaluating", func() {
	It("supplies the action groups, and denies what nothing permits or knows", func() {
		rules := load(plainProject(""))
		Expect(rules.Evaluate(viewing("view"))).To(allowed())
		Expect(rules.Evaluate(viewing("purge"))).To(deniedFor(engine.ReasonNotPermitted))
		Expect(rules.Evaluate(viewing("reads"))).To(deniedFor(engine.ReasonUnknownAction))
		Expect(rules.Evaluate(viewing("other"))).To(deniedFor(engine.ReasonUnknownAction))
	})

	It("lets no request rearrange the action groups", func() {
		request := viewing("view")
		request.Entities = types.EntityMap{request.Action: {UID: request.Action}}
		Expect(load(plainProject("")).Evaluate(request)).To(allowed())
	})

	DescribeTable("denies when a forbid fails, and quotes no fact", func(scope string) {
		decision := load(overlay(forbidding(scope, "context.time.hour + 9223372036854775807 < 0"))).Decide(invocation())
		Expect(decision).To(And(deniedFor(engine.ReasonEvaluationError), HaveField("PolicyIDs", []string{"site"})))
		Expect(decision.Err).To(MatchError(`the rule "site" could not be evaluated`))
	},
		Entry("of the action", invoking), Entry("of the standing stage", `action == Standing::Action::"export"`),
	)

	It("denies when served rules ask about an entity that is missing", func() {
		facts := invocation()
		facts.Resource.Operator = &engine.Principal{Kind: "agent", ID: schemas.NewID(), BillingMode: "personal", ToolClass: "chat", Holder: facts.Principal}
		rules := load(overlay(forbidding(invoking, "resource has operator && resource.operator has holder")))
		request := requestOf(rules, facts)
		Expect(rules.Evaluate(request)).To(deniedFor("site"))
		delete(request.Entities, types.NewEntityUID("Agent", types.String(facts.Resource.Operator.ID.String())))
		Expect(rules.Evaluate(request)).To(deniedFor(engine.ReasonEvaluationError))
	})

	It("follows Cedar on missing entities in a plain project", func() {
		Expect(load(plainProject("forbid (principal, action, resource) when { principal has banned };")).Evaluate(viewing("view"))).To(allowed())
	})

	It("names the forbids in reading order, every time", func() {
		facts := invocation()
		facts.Resource.Archived, facts.Resource.ReadOnly, facts.Agent.ToolClass = true, true, "host"
		rules := load(overlay("", "00.cedar", forbidding(invoking, "true")))
		for range 50 {
			Expect(rules.Evaluate(requestOf(rules, facts))).To(Equal(engine.Decision{
				Reason: "channel_archived", Outcome: engine.ChannelReadOnly,
				PolicyIDs: []string{"archived-is-frozen", "read-only-is-frozen", "host-agent-owner-only", "site"},
			}))
		}
	})

	It("ignores a standing that the request brings along", func() {
		facts := invocation()
		facts.Principal.Grants = engine.Grants{}
		request := requestOf(engine.Builtin(), facts)
		context := request.Context.Map()
		context["holds"] = types.NewSet(types.String("read"), types.String("trigger"))
		request.Context = types.NewRecord(context)
		Expect(engine.Builtin().Evaluate(request)).To(deniedFor("no_grant"))
	})

	It("needs both actions of an @also, and puts the first one's denial first", func() {
		rules := load(overlay(forbidding(`action == Action::"interaction.create"`, `context.stage == "deliver"`) +
			`@id("log") @audit permit (principal, ` + invoking + ", resource);"))
		facts := invocation()
		facts.Action = "interaction.create"
		Expect(rules.Decide(facts)).To(Equal(engine.Decision{Allowed: true, Audit: true, PolicyIDs: []string{"catalogued-actions", "log"}}))
		facts.Agent.ToolClass = "host"
		Expect(rules.Decide(facts)).To(deniedFor("tool_class_owner_only"))
		facts.Stage = engine.StageDeliver
		Expect(rules.Decide(facts)).To(deniedFor("site"))
	})

	It("traces steps on which plain cedar-go agrees", func() {
		rules, facts := engine.Builtin(), invocation()
		facts.Action = "interaction.create"
		policies := cedar.NewPolicySet()
		for _, rule := range rules.All() {
			policies.Add(cedar.PolicyID(rule.ID), cedar.NewPolicyFromAST((*cedarast.Policy)(rule.Policy)))
		}
		trace := rules.Trace(requestOf(rules, facts))
		Expect(trace.Decision).To(allowed())
		Expect(trace.Steps).To(HaveLen(2*len(rules.Schema().Standing) + 2))
		for _, step := range trace.Steps {
			decision, diagnostic := cedar.Authorize(policies, trace.Entities, step.Request)
			Expect(bool(decision)).To(Equal(step.Decision.Allowed))
			Expect(diagnostic.Reasons).To(HaveLen(len(step.Decision.PolicyIDs)))
		}
	})

	It("derives variants, and leaves the original as it is", func() {
		rules, facts := engine.Builtin(), invocation()
		facts.Resource.Archived = true
		others := slices.DeleteFunc(slices.Clone(rules.All()), func(rule engine.Rule) bool { return rule.ID == "archived-is-frozen" })
		Expect(rules.WithRules(others).Decide(facts)).To(allowed())
		request := requestOf(rules, facts)
		Expect(rules.WithGroups(request.Action, []types.EntityUID{types.NewEntityUID("Action", "needs_read")}).Decide(facts)).To(allowed())
		Expect(rules.Decide(facts)).To(deniedFor("channel_archived"))
	})

	It("replays records from JSON, and yields those that change", func() {
		var records []engine.Record
		for _, handle := range []string{"alex", "sam"} {
			facts := invocation()
			facts.Principal.Handle = handle
			line, err := json.Marshal(engine.Record{Time: noon, Request: requestOf(engine.Builtin(), facts), Decision: engine.Builtin().Decide(facts)})
			Expect(err).NotTo(HaveOccurred())
			var record engine.Record
			Expect(json.Unmarshal(line, &record)).To(Succeed())
			records = append(records, record)
		}
		site := load(overlay(forbidding(invoking, `principal.handle == "sam"`)))
		changes := slices.Collect(engine.Compare(slices.Values(records),
			func(r engine.Record) engine.Decision { return r.Decision },
			func(r engine.Record) engine.Decision { return site.Evaluate(r.Request) }))
		Expect(changes).To(ConsistOf(And(HaveField("Question", records[1]), HaveField("Before", allowed()), HaveField("After", deniedFor("site")))))
	})
})

var _ = Describe("Deciding on facts", func() {
	DescribeTable("denies facts that do not fit, even where the answer is remembered", func(spoil func(*engine.Facts), message string) {
		facts := invocation()
		Expect(engine.Builtin().Decide(facts)).To(allowed())
		spoil(facts)
		decision := engine.Builtin().Decide(facts)
		Expect(decision).To(deniedFor(engine.ReasonEvaluationError))
		Expect(decision.Err).To(MatchError(HaveSuffix(message)))
	},
		Entry(nil, func(f *engine.Facts) { f.Credential = "secret" }, "context: credential: must be one of session, cli_session, token, call_token, none"),
		Entry(nil, func(f *engine.Facts) { f.Resource.Parent.Kind = "" }, "Parent: kind: must be one of instance, space, text, forum, dm, unknown"),
		Entry(nil, func(f *engine.Facts) { f.Thread = nil }, "thread: is missing"),
		Entry(nil, func(f *engine.Facts) { f.Time.Now = schemas.Time{} }, "now: is missing"),
		Entry(nil, func(f *engine.Facts) { f.Resource = nil }, "Resource: is missing"),
		Entry(nil, func(f *engine.Facts) { f.Principal = nil }, "of no known kind"),
		Entry(nil, func(f *engine.Facts) { f.Agent = f.Principal }, "agent: is another kind of principal"),
		Entry(nil, func(f *engine.Facts) { f.Resource.Parent.Parent = f.Resource }, "leads in a circle"),
	)

	It("never remembers facts that contradict themselves", func() {
		rules, facts := load(overlay("")), invocation()
		twin := *facts.Agent
		twin.Active, facts.Resource.Operator = false, &twin
		Expect(rules.Decide(facts).Err).To(MatchError(ContainSubstring("one Agent twice")))
		Expect(rules.Decide(invocation())).To(allowed())
	})

	It("knows no action for a principal that it does not apply to", func() {
		facts := invocation()
		facts.Principal = &engine.Principal{}
		Expect(engine.Builtin().Decide(facts)).To(deniedFor(engine.ReasonUnknownAction))
	})

	It("needs every person acted for to be allowed", func() {
		facts := invocation()
		alex, other := facts.Principal, &engine.Thread{ID: schemas.NewID()}
		facts.Action, facts.Principal = "message.create", facts.Agent
		facts.ActingFor = []engine.ActingFor{{Person: alex, Thread: other}}
		Expect(engine.Builtin().Decide(facts)).To(allowed())
		facts.ActingFor = append(facts.ActingFor, engine.ActingFor{Person: &engine.Principal{Kind: "user", ID: schemas.NewID()}, Thread: other})
		Expect(engine.Builtin().Decide(facts)).To(deniedFor("acting_for_insufficient"))
		Expect(engine.Builtin().Requests(facts)).To(HaveLen(2))
	})

	It("says what is held, and by which rules", func() {
		facts := invocation()
		facts.Principal.Grants.Export = []schemas.ID{{}}
		Expect(engine.Builtin().Standing(facts)).To(Equal(engine.Standing{
			Holds: []string{"export", "read", "trigger", "write"}, RuleIDs: []string{"granted-export", "granted-trigger"},
		}))
	})

	It("serves a site's action in a built-in group", func() {
		rules := load(overlay("", "a.cedarschema", `action "reaction.add" in [needs_write] appliesTo {principal: User, resource: Place, context: Context};`))
		Expect(rules.Servable()).To(Succeed())
		Expect(rules.Actions().Names()).To(And(ContainElement("reaction.add"), Not(ContainElement(BeElementOf("needs_write", "Standing::read", engine.CheckRun)))))
		Expect([]bool{rules.Actions().IsForeign("reaction.add"), rules.Actions().IsInvocation("reaction.add"), rules.Actions().IsInvocation("interaction.create")}).To(Equal([]bool{false, false, true}))
		facts := invocation()
		facts.Action = "reaction.add"
		Expect(rules.Decide(facts)).To(allowed())
		facts.Resource.ReadOnly = true
		Expect(rules.Decide(facts)).To(deniedFor("channel_read_only"))
	})
})
