package cases_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cedar-policy/cedar-go/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
)

func load(folder engine.Folder) *engine.Rules {
	GinkgoHelper()
	rules, err := engine.Load(folder)
	Expect(err).NotTo(HaveOccurred())
	return rules
}

func overlay(tests string) engine.Folder {
	return engine.Folder{"policy.yaml": "extends: builtin", "tests/a.yaml": tests}
}

func read(rules *engine.Rules) []cases.Case {
	GinkgoHelper()
	list, err := cases.Load(rules)
	Expect(err).NotTo(HaveOccurred())
	return list
}

const reading = "- name: x\n  who: alex\n  action: message.read\n  resource: general\n  expect: allowed\n"

var _ = Describe("The built-in cases", func() {
	It("pass", func() {
		Expect(cases.Run(engine.Builtin(), read(engine.Builtin())).Err()).To(Succeed())
	})

	It("ask every action", func() {
		asked := map[types.EntityUID]bool{}
		for _, c := range read(engine.Builtin()) {
			asked[c.Request.Action] = true
		}
		for _, action := range engine.Builtin().Schema().Leaves {
			Expect(asked).To(HaveKey(action))
		}
	})
})

var _ = Describe("Load", func() {
	It("writes lists out, and names each choice", func() {
		list := read(load(overlay(`
resource: general
cases:
  - name: reading
    action: [message.read, thread.read]
    cases:
      - {name: works, who: [alex, sam], expect: allowed}`)))
		Expect(list).To(HaveExactElements(
			HaveField("Name", "reading: works [alex, message.read]"), HaveField("Name", "reading: works [alex, thread.read]"),
			HaveField("Name", "reading: works [sam, message.read]"), HaveField("Name", "reading: works [sam, thread.read]")))
		Expect(list).To(HaveEach(And(HaveField("File", "tests/a.yaml"), HaveField("Line", 7))))
	})

	It("keeps the facts of one case from the next", func() {
		rules := load(overlay(`
who: alex
action: message.read
resource: general
cases:
  - {name: disabled, facts: {alex.active: false}, expect: unauthenticated}
  - {name: moved, facts: {general.in: marketing}, expect: not_found}
  - {name: as before, expect: allowed}`))
		Expect(cases.Run(rules, read(rules)).Err()).To(Succeed())
	})

	It("lays an overlay's world over the built-in one", func() {
		folder := overlay("- {name: x, who: kim, action: message.read, resource: general, expect: step_up_required}")
		folder["tests/world.yaml"] = "world: {User: {kim: {}}}\ndefaults: {context: {via: token}}\nfacts: {general.archived: true}"
		request := read(load(folder))[0].Request
		Expect(request.Context.Map()).To(HaveKeyWithValue(types.String("via"), types.String("token")))
		Expect(request.Entities[request.Resource].Attributes.Map()).To(HaveKeyWithValue(types.String("archived"), types.True))
	})

	DescribeTable("takes the hour and weekday from the time", func(zone, defaults, outer, facts string, hour int, weekday string) {
		folder := overlay("facts: {" + outer + "}\ncases:\n" + reading + "  facts: {" + facts + "}")
		folder["policy.yaml"] += "\ntimezone: " + zone
		folder["tests/world.yaml"] = "defaults: {context: {" + defaults + "}}"
		rules := load(folder)
		request := read(rules)[0].Request
		Expect(request.Context.Map()["time"].(types.Record).Map()).To(And(
			HaveKeyWithValue(types.String("hour"), types.Long(hour)), HaveKeyWithValue(types.String("weekday"), types.String(weekday))))

		var err error
		folder["tests/a.yaml"], err = cases.NewRenderer(rules).Render("x", request, rules.Evaluate(request))
		Expect(err).NotTo(HaveOccurred())
		Expect(read(load(folder))[0].Request.Context).To(Equal(request.Context))
	},
		Entry("on a Saturday night", "UTC", "", "", "context.time.now: 2030-01-05T23:00:00Z", 23, "saturday"),
		Entry("in winter", "Europe/Berlin", "", "", "context.time: {now: 2030-01-05T23:00:00Z}", 0, "sunday"),
		Entry("in summer", "Europe/Berlin", "", "", "context: {time.now: 2030-07-06T23:00:00Z}", 1, "sunday"),
		Entry("of the defaults", "UTC", "time.now: 2030-01-05T23:00:00Z", "", "", 23, "saturday"),
		Entry("over a group's hour", "UTC", "", "context.time.hour: 3", "context.time.now: 2030-01-05T23:00:00Z", 23, "saturday"),
		Entry("but for an hour beside it", "UTC", "", "", "context.time.hour: 12, context.time.now: 2030-01-05T23:00:00Z", 12, "saturday"),
		Entry("or within it", "UTC", "", "context.time.now: 2030-01-05T23:00:00Z", "context.time.hour: 3", 3, "saturday"),
	)

	It("tells absent from the text \"absent\"", func() {
		context := func(value string) types.RecordMap {
			return read(load(overlay(reading + "  facts: {context.group: " + value + "}")))[0].Request.Context.Map()
		}
		Expect(context(`absent`)).NotTo(HaveKey(types.String("group")))
		Expect(context(`"absent"`)).To(HaveKeyWithValue(types.String("group"), types.String("absent")))
	})

	It("reads a file with a byte order mark and CRLF alike", func() {
		Expect(read(load(overlay("\uFEFF" + strings.ReplaceAll(reading+"# Grüße\n", "\n", "\r\n"))))).To(Equal(read(load(overlay(reading)))))
	})

	DescribeTable("refuses a slip, with its place and the likely fix",
		func(from, to, want string) {
			text := strings.Replace(reading, from, to, 1)
			if from == "" {
				text = reading + "  " + to
			}
			_, err := cases.Load(load(overlay(text)))
			Expect(err).To(HaveLen(1))
			Expect(err).To(MatchError(HavePrefix("tests/a.yaml:" + want)))
		},
		EntryDescription("%[2]s"),
		Entry(nil, "expect:", "expcet:", `5:3: unknown key "expcet"; did you mean "expect"?`),
		Entry(nil, "allowed", "alowed", `5:11: unknown outcome "alowed"; did you mean "allowed"?`),
		Entry(nil, "message.read", "mesage.read", `3:11: unknown action "mesage.read"; did you mean "message.read"?`),
		Entry(nil, "alex", "alx", `2:8: nothing in the world is named "alx"; did you mean "alex"?`),
		Entry(nil, "alex", "general", `2:8: "general" has the type Place`),
		Entry(nil, "alex", "[]", `1:3: a case needs who and resource`),
		Entry(nil, "expect: allowed", "# no expectation", `1:3: a case needs an action and expect`),
		Entry(nil, "name: x", "facts: {}", `1:3: a case needs a name`),
		Entry(nil, "message.read", "agent.invoke\n  facts: {context.agent: pilot}", `1:3: context.thread is required`),
		Entry(nil, "allowed", "denied\n  audit: true", `6:10: audit is for what is allowed`),
		Entry(nil, "expect: allowed", "cases: []", `5:10: this group has no cases`),
		Entry(nil, "action: message.read\n  resource: general\n  expect: allowed", "resource: general\n  holds: [reed]", `4:11: nobody can hold "reed"; did you mean "read"?`),
		Entry(nil, "", "reason: no_grant", `6:11: reason is for denials`),
		Entry(nil, "", "who: sam", `6:3: "who" is given twice`),
		Entry(nil, "", "facts: {alex.activ: false}", `6:11: alex has no fact "activ"; did you mean "active"?`),
		Entry(nil, "", "facts: {alex.active: no}", `6:24: expected true or false`),
		Entry(nil, "", "facts: {alex.active: }", `6:24: expected true or false`),
		Entry(nil, "", "facts: {alex.active: absent}", `6:24: alex.active is required`),
		Entry(nil, "", "facts: {alex.active.x: true}", `6:11: alex.active has no parts`),
		Entry(nil, "", "facts: {alex.handle: 12}", `6:24: expected text; write "12"`),
		Entry(nil, "", "facts: {general.labels: production}", `6:27: expected a list`),
		Entry(nil, "", "facts: {general.operator.active: false}", `6:11: general.operator names an entity`),
		Entry(nil, "", "facts: {contxt.via: token}", `6:11: a fact starts with context, principal, resource or a name from the world, not "contxt"; did you mean "context"?`),
		Entry(nil, "", "facts: {via: token}", `6:11: nothing in the world is named "via"; did you mean "context.via"?`),
		Entry(nil, "", "facts: {context.via: tokn}", `6:24: this fact is never "tokn"; did you mean "token"?`),
		Entry(nil, "", "facts: {bridge.scopes: [messages]}", `6:27: this fact is never "messages"; expected one of access:evaluate,`),
		Entry(nil, "", "facts: {context.stage: deliver}", `6:11: context has no fact "stage"`),
		Entry(nil, "", "facts: {context.holds: [read]}", `6:11: context.holds is derived`),
		Entry(nil, "", "facts: {context.through: {place: general, holds: []}}", `6:45: context.through.holds is derived`),
		Entry(nil, "", "facts: {context.acting_for.person: sam}", `1:3: context.acting_for.thread is required`),
		Entry(nil, "", "facts: {context.time.hour: 1.5}", `6:30: expected a whole number`),
		Entry(nil, "", "facts: {context.time.now: 07.01.2030}", `6:29: expected a time`),
		Entry(nil, "", "facts: {context.step_up_age: 5}", `6:32: expected a duration`),
		Entry(nil, "", "facts: {alex.labels: &a [x], sam.labels: *a}", `6:44: aliases are not supported`),
		Entry(nil, "", "world: {Usr: {kim: {}}}", `6:11: unknown entity type "Usr"; did you mean "User"?`),
		Entry(nil, "", "world: {User: {alex: {}}}", `6:18: User::"alex" is already in the world`),
		Entry(nil, "", "world: {Agent: {alex: {}}}", `2:8: "alex" is ambiguous`),
		Entry(nil, "  resource", " resource", `4:2: not valid YAML`),
		Entry(nil, "", "\n---\n[]", `8:1: only one YAML document`),
		Entry(nil, "", "\n"+reading, `7:9: the case at tests/a.yaml:1 has the same name`),
	)

	DescribeTable("refuses a default that would do nothing",
		func(defaults, want string) {
			folder := overlay(reading)
			folder["tests/world.yaml"] = "defaults: " + defaults
			Expect(cases.Load(load(folder))).Error().To(MatchError(ContainSubstring(want)))
		},
		Entry(nil, "{context: {step_up_age: 1m}}", "never makes an optional fact present"),
		Entry(nil, "{context: {component.value: once}}", "never makes an optional fact present"),
		Entry(nil, "{Place: {operator: pilot}}", "never makes an optional fact present"),
		Entry(nil, "{context: {mentiond: true}}", `did you mean "mentioned"?`),
	)

	It("stops reading a file that is wrong throughout", func() {
		_, err := cases.Load(load(overlay(strings.Repeat("- {nam: x}\n", 5000))))
		Expect(err).To(HaveLen(500))
	})

	It("refuses lists that multiply past the limit", func() {
		many := func(name string) string { return "[" + strings.Repeat(name+",", 100) + "]" }
		text := fmt.Sprintf("- {name: x, who: %s, action: %s, resource: %s, expect: allowed}", many("alex"), many("self.read"), many("general"))
		Expect(cases.Load(load(overlay(text)))).Error().To(MatchError(ContainSubstring("more than 100000 cases")))
	})
})

var _ = Describe("Run", func() {
	It("does not pass without cases", func() {
		rules := load(overlay("# Nothing yet.\n"))
		Expect(cases.Run(rules, read(rules)).Err()).To(MatchError(cases.ErrNoCases))
	})

	It("says what was expected, what came, and which reason was meant", func() {
		rules := load(overlay("- {name: x, who: robin, action: message.read, resource: general, expect: not_found, reason: no_grnt}"))
		Expect(cases.Run(rules, read(rules)).Err()).To(MatchError(`1 of 1 cases fail:
tests/a.yaml:1: x
  expected: not_found (no_grnt), which no rule gives; did you mean "no_grant"?
  actual:   not_found (no_grant)`))
	})

	failed := engine.Decision{Outcome: engine.Forbidden, Reason: engine.ReasonEvaluationError, Err: fmt.Errorf("overflow")}
	hidden := engine.Decision{Outcome: engine.NotFound, Reason: "no_grant"}
	DescribeTable("an expectation",
		func(want cases.Expectation, got engine.Decision, met bool) { Expect(want.MetBy(got)).To(Equal(met)) },
		Entry("of any denial takes one", cases.Expectation{Outcome: cases.Denied}, hidden, true),
		Entry("of any denial takes no allow", cases.Expectation{Outcome: cases.Denied}, engine.Decision{Allowed: true}, false),
		Entry("of an allow takes no denial", cases.Expectation{Outcome: cases.Allowed}, hidden, false),
		Entry("holds to its outcome", cases.Expectation{Outcome: engine.Forbidden}, hidden, false),
		Entry("holds to its audit", cases.Expectation{Outcome: cases.Allowed, Audit: new(false)}, engine.Decision{Allowed: true, Audit: true}, false),
		Entry("takes no error by accident", cases.Expectation{Outcome: engine.Forbidden}, failed, false),
		Entry("can ask for an error", cases.Expectation{Outcome: engine.Forbidden, Reason: engine.ReasonEvaluationError}, failed, true),
	)
})

// FuzzLoad holds that no file panics the reader, and that whatever it accepts fits the schema.
func FuzzLoad(f *testing.F) {
	f.Add(reading + "  facts: {context: {grant.level: write, step_up_age: 1m}, general.in: [instance]}\n  world: {User: {kim: absent}}")
	f.Add("who: sam\nresource: [general]\ncases: [{name: g, cases: [{name: x, isolated: false, holds: [read]}]}]")
	f.Fuzz(func(t *testing.T, text string) {
		rules, err := engine.Load(overlay(text))
		if err != nil {
			return
		}
		list, _ := cases.Load(rules)
		for _, c := range list[:min(1, len(list))] {
			if _, err := cases.NewRenderer(rules).Render("x", c.Request, rules.Evaluate(c.Request)); err != nil {
				t.Fatal(err)
			}
		}
	})
}
