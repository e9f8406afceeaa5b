package engine_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
)

var callLimits = engine.CallLimits{MaxBytes: 4096, MaxDepth: 8}

func parse(rules *engine.Rules, arguments string) *engine.ToolCall {
	return rules.ParseCall("s/t", []byte(arguments), callLimits)
}

// first decides a call as the first of its totals.
func first(call *engine.ToolCall, facts *engine.Facts) engine.Decision {
	return call.Decide(facts, make([]engine.Amount, len(call.Totals)))
}

func waiting(id, condition string) string {
	return fmt.Sprintf(`@id(%q) @reason(%[1]q) @outcome("approval_required") forbid (principal, %s, resource) when { %s };`, id, theTool, condition)
}

var _ = Describe("The arguments of a call", func() {
	const schema = `"properties": {
		"n": {"type": "integer"}, "x": {"type": "number", "maximum": 1e20}, "unread": {"type": "number"},
		"path": {"type": "string"}, "text": {"type": "string"}, "mail": {"type": "string", "pattern": "^(?!\\.)[a-z.]+$"},
		"options": {"type": "object", "properties": {"force": {"type": "boolean", "default": false}}},
		"open": {"type": "object", "properties": {"kind": {"type": "string"}}, "additionalProperties": true},
		"free": {"type": "object"},
		"rows": {"type": "array", "items": {"anyOf": [{"type": "object", "properties": {"id": true}}, {"type": "string"}]}}}`
	var rules *engine.Rules
	BeforeEach(func() {
		if rules == nil {
			rules = load(pinning(schema, permitting(`context.input has n && context.input.n == 100 ||
				context.input has x && context.input.x == decimal("0.25") || context.input has path && context.input.path like "/work/*"`)))
		}
	})

	DescribeTable("are refused with a pointer, and without their values", func(arguments, pointer, detail string) {
		call := parse(rules, arguments)
		Expect(call.Invalid).To(And(HaveField("Pointer", pointer), HaveField("Detail", And(ContainSubstring(detail), Not(ContainSubstring("secret"))))))
		Expect(first(call, invocation())).To(And(HaveField("Reason", engine.ReasonInvalidArguments), HaveField("Outcome", engine.Forbidden)))
	},
		EntryDescription("%.60q: %[3]s"),
		Entry(nil, `{"n": 1, "\u006e": 2}`, "/n", "given twice"),
		Entry(nil, `{"free": {"a": [{"b": 1, "b": 1}]}}`, "/free/a/0/b", "given twice"),
		Entry(nil, `{"text": "secret\u0000"}`, "/text", "NUL"),
		Entry(nil, `{"free": {"\u0000": 1}}`, "/free", "NUL"),
		Entry(nil, "{\"text\": \"secret\xff\"}", "/text", "UTF-8"),
		Entry(nil, `{"text": "\ud800"}`, "/text", "UTF-8"),
		Entry(nil, `{"n": 1} secret`, "", "not valid JSON"),
		Entry(nil, `{"n": 1,}`, "", "not valid JSON"),
		Entry(nil, `{1: 1}`, "", "not valid JSON"),
		Entry(nil, `["secret"]`, "", "must be an object"),
		Entry(nil, `{"free":`+strings.Repeat("[", 99), "/free/0/0/0/0/0/0/0", "more than 8 deep"),
		Entry(nil, `{"text": "`+strings.Repeat("a", 4096)+`"}`, "", "larger than 4096"),
		Entry(nil, `{"unread": 1e999999999999999999999}`, "/unread", "out of range"),

		Entry(nil, `{"n": "secret"}`, "/n", "must be of type integer"),
		Entry(nil, `{"n": null}`, "/n", "must be of type integer"),
		Entry(nil, `{"x": 1e21}`, "/x", "at most 100000000000000000000"),
		Entry(nil, `{"mail": ".secret"}`, "/mail", "must match"),
		Entry(nil, `{"path": {"__entity": {"type": "User", "id": "secret"}}}`, "/path", "must be of type string"),
		Entry(nil, `{"a/b": "secret"}`, "/a~1b", "not a known member"),
		Entry(nil, `{"a\nb": 1}`, "", "not a known member"),
		Entry(nil, `{"options": {"dry": true}}`, "/options/dry", "not a known member"),
		Entry(nil, `{"rows": ["a", {"id": 1, "b": 2}]}`, "/rows/1/b", "not a known member"),
		Entry(nil, `{"Path": "/etc"}`, "/Path", "letter case"),
		Entry(nil, `{"open": {"\u212Aind": "a"}}`, "/open/\u212Aind", "letter case"),

		Entry(nil, `{"n": 9223372036854775808}`, "/n", "64 bits"),
		Entry(nil, `{"x": 0.25001}`, "/x", "4 decimal places"),
		Entry(nil, `{"x": 1e15}`, "/x", "be under"),
	)

	DescribeTable("reach the rules", func(arguments string, allowed bool) {
		call := parse(rules, arguments)
		Expect(call.Invalid).To(BeNil())
		Expect(first(call, invocation()).Allowed).To(Equal(allowed))
	},
		Entry(nil, ``, false),
		Entry(nil, `null`, false),
		Entry(nil, `{"n": 1e2}`, true),
		Entry(nil, `{"n": 100.000000}`, true),
		Entry(nil, `{"x": 2500000e-7}`, true),
		Entry(nil, `{"x": -0.25}`, false),
		Entry(nil, `{"n": 100, "unread": 0.123456789, "text": "../a", "mail": "a.b"}`, true),
		Entry(nil, `{"open": {"other": 1}, "free": {"A": {"b": 1}}}`, false),
		Entry(nil, `{"path": "/work/a..b/.../..c"}`, true),
	)

	DescribeTable("are refused where a pattern could be led astray", func(path string) {
		call := parse(rules, `{"path": "`+path+`"}`)
		Expect(call.Invalid).To(HaveField("Pointer", "/path"))
		Expect(first(call, invocation()).Reason).To(Equal(engine.ReasonAmbiguousPath))
	},
		Entry(nil, `/work/../etc`), Entry(nil, `/work/..`), Entry(nil, `../work`), Entry(nil, `/work/a\\..\\..`),
		Entry(nil, `/work/\u002e\u002e/etc`), Entry(nil, `/work/%2E./etc`), Entry(nil, `/work/..%2fetc`), Entry(nil, `/work/.\t./etc`), Entry(nil, `/work/..?a`),
	)

	It("have one form and digest whatever their order, spacing and escapes, in which every digit counts", func() {
		call := parse(rules, "{ \"text\": \"\\u00e9<\\/\\n\",\n\"options\": {}, \"unread\": 9007199254740993.10 }")
		const want = `{"options":{},"text":"é</\n","unread":9007199254740993.10}`
		Expect(string(call.Arguments)).To(Equal(want))
		Expect(call.Digest).To(Equal(fmt.Sprintf("%x", sha256.Sum256([]byte(`{"arguments":`+want+`,"tool":"s/t"}`)))))
		Expect(parse(rules, strings.Replace(want, "993", "992", 1)).Digest).NotTo(Equal(call.Digest))
		Expect(string(call.WithDefaults())).To(HavePrefix(`{"options":{"force":false},`))
	})

	It("are denied for a tool that is not pinned, whose name stays out of the record", func() {
		call := rules.ParseCall("secret", []byte(`{}`), callLimits)
		Expect(first(call, invocation()).Reason).To(Equal(engine.ReasonUnknownTool))
		request, err := call.Request(invocation())
		Expect(err).NotTo(HaveOccurred())
		Expect(request.Action).To(Equal(engine.AnyTool))
		Expect(rules.Evaluate(request).Reason).To(Equal(engine.ReasonUnknownTool))
		record := engine.Record{Digest: rules.Digest(), Request: request}
		_, known := load(pinning(schema, "")).Replay(record, rules)
		Expect(known).To(BeTrue())
		_, known = load(shopFolder()).Replay(record, rules)
		Expect(known).To(BeFalse(), "it may be one of the new tools")
		Expect(first(rules.ParseCall("tool.call", nil, callLimits), invocation()).Reason).To(Equal(engine.ReasonUnknownTool))
	})
})

var _ = Describe("The decision of a call", func() {
	const schema = `"properties": {"n": {"type": "integer", "default": 0}, "to": {"type": "string", "default": ""}}`
	refund := func(rules *engine.Rules, amount string) *engine.ToolCall {
		return rules.ParseCall("shop/refund", []byte(`{"order": "secret", "amount": `+amount+`}`), callLimits)
	}

	It("waits for what the rules ask, and says what that is", func() {
		rules, facts := load(shopFolder()), invocation()
		Expect(first(refund(rules, "100"), facts)).To(And(HaveField("Allowed", true), HaveField("Audit", true)))

		small, large := refund(rules, "100.01"), refund(rules, "600")
		Expect(small.Needs(first(small, facts))).To(Equal([]engine.Need{{Rule: "approved-calls-run", Reason: "approval_required", Text: "One approval"}}))
		facts.Approvals = engine.Approvals{Count: 1, Others: 1, Groups: []string{"Support"}, Remembered: true}
		Expect(first(small, facts)).To(And(HaveField("Allowed", true), HaveField("Audit", false)))
		Expect(large.Needs(first(large, facts))).To(Equal([]engine.Need{{Rule: "finance-approves-large-refunds", Reason: "large_refund", Text: "Someone else from Finance"}}))
		facts.Approvals.Groups = []string{"Support", "Finance"}
		Expect(first(large, facts).Allowed).To(BeTrue())
	})

	DescribeTable("denies whatever would make it wait first", func(rule, reason string) {
		call := parse(load(pinning(schema, waiting("early", "true")+waiting("also", "context.input.n > 0")+rule)), `{"n": 2}`)
		decision := first(call, invocation())
		Expect(decision).To(And(HaveField("Reason", reason), HaveField("Outcome", engine.Forbidden), HaveField("PolicyIDs", []string{"site"})))
		Expect(call.Needs(decision)).To(BeEmpty())
	},
		Entry(nil, forbidding(theTool, "context.input.n > 1"), "site"),
		Entry(nil, forbidding(theTool, `principal.groups.contains("staff")`), "site"),
		Entry(nil, forbidding(invoking, `principal.groups.contains("staff")`), "site"),
		Entry(nil, forbidding(theTool, "context.input.n * 9223372036854775807 > 1"), engine.ReasonEvaluationError),
	)

	It("adds the call to its totals, and never takes from them", func() {
		folder := pinning(`"properties": {"n": {"type": "integer"}}`, permitting("context.totals.spent <= 10 && context.totals.reads == 2"), "totals:",
			"  spent: {tools: [s/t], sum: n, per: agent, window: 7d}", "  calls: {tools: [s/*], per: token, window: 1h}",
			"  reads: {tools: [vault/read], per: token, window: 1h}", "  other: {tools: [vault/read], per: channel, window: 1h}")
		folder["tools/vault.json"] = `{"tools": [{"name": "read", "inputSchema": {"type": "object"}}]}`
		rules := load(folder)
		call := parse(rules, `{"n": 4}`)
		Expect(call.Totals).To(HaveExactElements(
			engine.CallTotal{Total: rules.Totals()[0], Counted: true, Amount: 4 * engine.One},
			engine.CallTotal{Total: rules.Totals()[1], Counted: true, Amount: engine.One},
			engine.CallTotal{Total: rules.Totals()[2]},
		))
		allowed := func(call *engine.ToolCall, spent engine.Amount) bool {
			return call.Decide(invocation(), []engine.Amount{spent, 0, 2 * engine.One}).Allowed
		}
		Expect(allowed(call, 6*engine.One)).To(BeTrue())
		Expect(allowed(call, 6*engine.One+1)).To(BeFalse())
		Expect(allowed(call, math.MaxInt64)).To(BeFalse())
		Expect(allowed(parse(rules, `{"n": -5}`), 11*engine.One)).To(BeFalse())
		Expect(call.Decide(invocation(), nil).Reason).To(Equal(engine.ReasonEvaluationError))
		Expect(parse(rules, `{}`).Invalid).To(HaveField("Detail", "is required, since a total sums it"))
		Expect(parse(rules, `{"n": 9223372036854775807}`).Invalid).To(HaveField("Pointer", "/n"))
	})

	It("sees the programs of a shell command", func() {
		rules := load(pinning(schema, permitting(`context.shell.plain && ["git", "ls"].containsAll(context.shell.programs)`), "shell: {s/t: to}"))
		for command, allowed := range map[string]bool{"git status && ls": true, "git status; rm x": false, "ls > x": false, "": false} {
			Expect(first(parse(rules, `{"to": "`+command+`"}`), invocation()).Allowed).To(Equal(allowed), command)
		}
	})

	DescribeTable("refuses a tool only if no arguments could help", func(rule string, refused bool) {
		rules := load(pinning(schema, rule))
		Expect(rules.Refuses(rules.Tool("s/t"), invocation())).To(Equal(refused))
	},
		Entry(nil, waiting("w", "true"), false),
		Entry(nil, forbidding(theTool, "context.input.n == 0"), false),
		Entry(nil, forbidding(theTool, `principal.handle == "alex" && context.input.n == 0`), false),
		Entry(nil, forbidding(theTool, `context.input.n == 0 || principal.handle == "sam"`), false),
		Entry(nil, forbidding(theTool, `!(context.input.n == 0 && principal.handle == "sam")`), true),
		Entry(nil, forbidding(`action in Action::"s/*"`, `principal.groups.contains("staff")`), true),
		Entry(nil, permitting("context.input.n == 0")+forbidding(invoking, "true"), true),
	)

	It("is recorded without its arguments, and replayed as far as that allows", func() {
		rules, facts := load(shopFolder()), invocation()
		call := refund(rules, "777")
		request, err := call.Request(facts)
		Expect(err).NotTo(HaveOccurred())
		record := engine.Record{Digest: rules.Digest(), Request: request, Decision: first(call, facts)}
		Expect(json.Marshal(record.Request.Context)).NotTo(Or(ContainSubstring("secret"), ContainSubstring("777."), ContainSubstring("totals")))

		replay := func(from, to string, recorder *engine.Rules) string {
			folder := shopFolder()
			folder["rules.cedar"] = strings.Replace(folder["rules.cedar"], from, to, 1)
			if decision, known := load(folder).Replay(record, recorder); known {
				return decision.Reason
			}
			return "unknown"
		}
		Expect(replay("100.0", "900.0", rules)).To(Equal("large_refund"))
		Expect(replay("500.0", "900.0", rules)).To(Equal("unknown"))
		Expect(replay("", "", nil)).To(Equal("unknown"))
		Expect(replay("", forbidding(invoking, "true"), nil)).To(Equal("site"))
	})

	DescribeTable("agrees with evaluation, although facts with one key share what the rules read", func(condition string) {
		rules := load(pinning(schema, waiting("site", condition)+permitting(`context.input.n == 1 || resource.labels.contains("trial")`)))
		d, matched := &dice{random: rand.New(rand.NewPCG(3, 4))}, 0
		for step := range 900 {
			facts := d.facts([]string{"agent.invoke"})
			facts.Approvals = engine.Approvals{Count: d.roll(3), Groups: someOf(d, "staff", "oncall")}
			n, to := d.random.IntN(3), []string{"sam", "alex", "staff"}[d.random.IntN(3)]
			call := parse(rules, fmt.Sprintf(`{"n": %d, "to": %q}`, n, to))
			got, want := first(call, facts), engine.Decision{Reason: engine.ReasonEvaluationError, Outcome: engine.Forbidden}
			if request, err := call.Request(facts); err == nil {
				context := request.Context.Map()
				context["input"] = types.NewRecord(types.RecordMap{"n": types.Long(n), "to": types.String(to)})
				request.Context = types.NewRecord(context)
				trace := rules.Trace(request)
				want = trace.Decision
				if slices.ContainsFunc(trace.Steps, func(s engine.Step) bool { return slices.Contains(s.Decision.PolicyIDs, "site") }) {
					matched++
				}
			} else if got.Reason == engine.ReasonUnknownAction {
				want = got // An app calls no tools.
			}
			if !got.Equal(want) || !slices.Equal(got.PolicyIDs, want.PolicyIDs) {
				Fail(fmt.Sprintf("step %d: cached %+v, but evaluated %+v", step, got, want))
			}
			d.shake()
		}
		Expect(matched).To(And(BeNumerically(">", 5), BeNumerically("<", 800)))
	},
		Entry(nil, `context.input.to == principal.handle`),
		Entry(nil, `principal.groups.contains(context.input.to) && !context.approvals.groups.contains(context.input.to)`),
		Entry(nil, `context.input.n > context.approvals.count && context.holds.contains("trigger")`),
		Entry(nil, `context.input.n == 1 && resource in `+spaceUID+` && context.time.hour > 11`),
		Entry(nil, `context.input.n > 0 && context.agent has holder && context.agent.holder.groups.contains("staff")`),
		Entry(nil, `(if principal.active then context else context).input.n == context.approvals.count`),
		Entry(nil, `principal.groups.containsAny(context.approvals.groups)`),
	)
})
