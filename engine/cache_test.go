package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
)

// uncached decides without the cache.
func uncached(rules *engine.Rules, facts *engine.Facts) engine.Decision {
	requests, err := rules.Requests(facts)
	if err != nil {
		return engine.Decision{Reason: engine.ReasonEvaluationError, Outcome: engine.Forbidden}
	}
	all := engine.Decision{Allowed: true}
	for _, request := range requests {
		decision := rules.Evaluate(request)
		if !decision.Allowed {
			return decision
		}
		all.Audit = all.Audit || decision.Audit
		for _, id := range decision.PolicyIDs {
			if !slices.Contains(all.PolicyIDs, id) {
				all.PolicyIDs = append(all.PolicyIDs, id)
			}
		}
	}
	return all
}

// walk asks about facts that each differ from the last in a few draws, and returns how often each
// rule was named. A denial names every matching forbid, so no forbid hides behind another.
func walk(rules *engine.Rules, steps int, actions ...string) map[string]int {
	GinkgoHelper()
	d := &dice{random: rand.New(rand.NewPCG(uint64(steps), 1))}
	named := map[string]int{}
	for step := range steps {
		facts := d.facts(actions)
		got, want := rules.Decide(facts), uncached(rules, facts)
		if !got.Equal(want) || !slices.Equal(got.PolicyIDs, want.PolicyIDs) {
			Fail(fmt.Sprintf("step %d, %s: cached %+v, but uncached %+v", step, facts.Action, got, want))
		}
		for _, id := range got.PolicyIDs {
			named[id]++
		}
		d.shake()
	}
	return named
}

const (
	alexUID    = `User::"00000000-0000-0000-0000-000000000001"`
	spaceUID   = `Place::"00000000-0000-0000-0000-00000000000a"`
	channelUID = `Place::"00000000-0000-0000-0000-00000000000b"`
)

var _ = Describe("The cache", func() {
	It("agrees with evaluation on every built-in action", func() {
		actions := append(engine.Builtin().Actions().Names(),
			engine.CheckAccess, engine.CheckCredential, engine.CheckEnrollment, engine.CheckOwnership, engine.CheckRun, "no.such")
		Expect(len(walk(engine.Builtin(), 4000, actions...))).To(BeNumerically(">", 30))
	})

	DescribeTable("agrees with evaluation on a guard", func(action, rule string) {
		Expect(walk(engine.Builtin(), 2500, action)).To(HaveKey(rule))
	},
		Entry(nil, "interaction.create", "component-must-be-open"),
		Entry(nil, "grant.create", "delegation-ends-with-own-grant"),
		Entry(nil, "run.start", "token-must-be-fresh"),
		Entry(nil, "space.read", "place-hidden-from-person"),
	)

	// With no other rule, the key holds only what the condition reads, so nearly every step is a hit.
	DescribeTable("agrees with evaluation on a site's condition", func(condition string) {
		for scope, action := range map[string]string{`action == Action::"grant.create"`: "grant.create", `action == Standing::Action::"read"`: "space.read"} {
			rules, err := engine.Load(overlay(forbidding(scope, condition)))
			if err != nil && action == "space.read" {
				continue // The standing context has only some of the facts.
			}
			Expect(err).NotTo(HaveOccurred())
			if action == "space.read" {
				walk(rules, 200, action)
				continue
			}
			site := rules.All()[len(rules.All())-1:]
			Expect(walk(rules.WithRules(site), 700, action)["site"]).To(And(BeNumerically(">", 0), BeNumerically("<", 660)))
		}
	},
		Entry(nil, `principal.handle == "sam"`),
		Entry(nil, `principal.handle like "ext-*" || principal.handle like "*x"`),
		Entry(nil, `["sam", "robin"].contains(principal.handle)`),
		Entry(nil, `context has user && context.user.handle != principal.handle`),
		Entry(nil, `principal.groups.contains("contractors") && resource.labels.contains("production")`),
		Entry(nil, `principal.groups.containsAll(["staff", "oncall"]) || ["trial"].containsAll(resource.labels)`),
		Entry(nil, `principal.labels.containsAny(resource.labels) || principal.groups.isEmpty()`),
		Entry(nil, `principal.labels == resource.labels || principal.groups == ["staff"]`),
		Entry(nil, `context has group && principal.groups.contains(context.group)`),
		Entry(nil, `context.time.hour >= 12 && context.time.hour <= 18 && context.time.weekday != "sunday"`),
		Entry(nil, `[11, 19].contains(context.time.hour)`),
		Entry(nil, `context.time.now > datetime("2030-01-07T12:00:00Z")`),
		Entry(nil, `context.time.now == datetime("2030-01-07T12:00:00Z")`),
		Entry(nil, `context.time.now.toTime() < duration("12h")`),
		Entry(nil, `context has step_up_age && context.step_up_age > context.step_up_max_age`),
		Entry(nil, `context.time.hour * 2 - 1 > 22`),
		Entry(nil, `context.time.hour + 9223372036854775796 < 0`),
		Entry(nil, `principal == `+alexUID),
		Entry(nil, `resource in [`+spaceUID+`, Place::"nowhere"]`),
		Entry(nil, `resource == Place::"instance" || resource == Place::"00000000-0000-0000-0000-00000000000B"`),
		Entry(nil, `resource is Place in Place::"instance"`),
		Entry(nil, `resource.participants.contains(`+alexUID+`) || principal.grants.read.isEmpty()`),
		Entry(nil, `principal.grants.read.containsAll(principal.grants.write)`),
		Entry(nil, `context has through && context.through.place in resource`),
		Entry(nil, `context has through && resource in [context.through.place, `+spaceUID+`]`),
		Entry(nil, channelUID+` in resource`),
		Entry(nil, alexUID+`.owner`),
		Entry(nil, `resource has operator.holder && resource.operator.holder.groups.contains("staff")`),
		Entry(nil, `context has user && context has acting_for && [context.user, context.acting_for.person].contains(`+alexUID+`)`),
		Entry(nil, `context has through && (if principal.active then context.through.place else resource).labels.contains("trial")`),
		Entry(nil, `{a: principal.handle}.a == "sam"`),
		Entry(nil, `resource.behavior == {require_mention: false, thread_require_mention: false, free_response: false, allow_mentioned_agents: true}`),
		Entry(nil, `context has user && context.user.grants == principal.grants`),
		Entry(nil, `context has through && context.through has person_holds`),
	)

	It("gives the standing that an empty cache gives", func() {
		rules := load(overlay(`@id("oncall") permit (principal, action == Standing::Action::"manage", resource)
			when { principal.groups.contains("oncall") && context.time.hour > 11 };`))
		d := &dice{random: rand.New(rand.NewPCG(2, 2))}
		for range 1500 {
			facts := d.facts([]string{"Standing::manage"})
			standing := rules.Standing(facts)
			Expect(standing.Err).NotTo(HaveOccurred())
			var want []string
			for _, action := range rules.Schema().Standing {
				if facts.Action = engine.ActionName(action); uncached(rules, facts).Allowed {
					want = append(want, string(action.ID))
				}
			}
			Expect(standing.Holds).To(Equal(want))
			d.shake()
		}
	})

	It("answers other people, places and times from one entry, without allocating", func() {
		rules := load(overlay(forbidding(invoking, siteCondition)))
		var pairs []*engine.Facts
		for i := range 101 {
			facts := invocation()
			facts.Principal.Handle, facts.Resource.Labels = fmt.Sprint("person", i), []string{fmt.Sprint("label", i)}
			facts.Time = engine.Builtin().MomentAt(noon.Plus(time.Duration(i) * time.Minute))
			pairs = append(pairs, facts)
		}
		Expect(testing.AllocsPerRun(100, func() {
			if !rules.Decide(pairs[0]).Allowed || len(rules.Standing(pairs[0]).Holds) != 3 {
				Fail("denied")
			}
			pairs = pairs[1:]
		})).To(BeZero())
	})

	It("stays right when it overflows, with many asking at once", func() {
		site := load(overlay(forbidding(`action == Check::Action::"ownership"`, `context.active_owners * 1 > 20000`)))
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() {
				defer GinkgoRecover()
				facts := &engine.Facts{Action: engine.CheckOwnership, Principal: &engine.Principal{}, Resource: &engine.Place{Kind: "instance"}}
				facts.Time = engine.Builtin().MomentAt(noon)
				for facts.ActiveOwners = 1; facts.ActiveOwners < 40000; facts.ActiveOwners++ {
					if site.Decide(facts).Allowed != (facts.ActiveOwners <= 20000) {
						Fail(fmt.Sprint("wrong at ", facts.ActiveOwners))
					}
				}
			})
		}
		wg.Wait()
	})
})
