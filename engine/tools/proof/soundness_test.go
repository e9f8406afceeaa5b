package proof_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/proof"
)

var (
	pairs     = flag.Uint64("pairs", 500, "how many random pairs of policy sets to check against brute force")
	firstSeed = flag.Uint64("first-seed", 0, "the seed of the first pair")
)

// variant puts policies in force without validating them, so that they can fail at run time.
func variant(base *engine.Rules, drafts []draft) *engine.Rules {
	rules := make([]engine.Rule, len(drafts))
	for i, d := range drafts {
		rule := engine.Rule{ID: fmt.Sprint("rule-", i), Text: d.String(), Policy: parse(d.String())}
		if rule.Policy.Effect == ast.EffectForbid {
			rule.Outcome = engine.Forbidden
		}
		for _, a := range rule.Policy.Annotations {
			switch a.Key {
			case "reason":
				rule.Reason = string(a.Value)
			case "outcome":
				rule.Outcome = engine.Outcome(a.Value)
			case "audit":
				rule.Audit = true
			}
		}
		rules[i] = rule
	}
	return base.WithRules(rules)
}

type transition struct {
	action        string
	before, after proof.Result
}

var _ = Describe("Soundness", func() {
	var (
		all   dials
		bases map[bool][]*engine.Rules // by whether the schema is wired
	)
	BeforeEach(func() {
		all, bases = newDials(), map[bool][]*engine.Rules{}
		for wired, schema := range map[bool]string{false: plainSchema, true: wiredSchema} {
			for _, entities := range smallEntities {
				bases[wired] = append(bases[wired], load(engine.Folder{"s.cedarschema": schema, "entities.json": entities, "all.cedar": `@id("all") permit (principal, action, resource);`}))
			}
		}
	})

	// Most changes show on many requests, and would be found even if the encoding left some out.
	It("finds a permit that was written to fit one request", func(ctx SpecContext) {
		for seed := *firstSeed; seed < *firstSeed+*pairs; seed++ {
			g := newGenerator(seed, all)
			base, chosen := oneOf(g, bases[false]), dials{}
			for _, name := range slices.Sorted(maps.Keys(all)) {
				chosen[name] = []types.Value{oneOf(g, all[name])}
			}
			request := slices.Collect(chosen.requests(nil, base.Entities().Listed))[0]
			request.Action = types.NewEntityUID("Action", "read")
			permit := draft{head: `permit (principal, action == Action::"read", resource)`}
			for range 24 {
				longer := draft{permit.head, append(slices.Clip(permit.conditions), g.condition())}
				if variant(base, []draft{longer}).Evaluate(request).Allowed {
					permit = longer
				}
			}
			limited, cancel := context.WithTimeout(ctx, time.Second)
			diff := proof.Compare(limited, base.WithRules(nil), variant(base, []draft{permit}))
			cancel()
			Expect(diff.Widens() || isUndecided(diff, "read")).To(BeTrue(), "seed %d: %s\nallows %v", seed, permit, request)
		}
	})

	It("never contradicts brute force through cedar-go", func(ctx SpecContext) {
		var equal, different, undecided, proven, requests int
		for seed := *firstSeed; seed < *firstSeed+*pairs; seed++ {
			g := newGenerator(seed, all)
			oldDrafts, newDrafts := g.pair()
			oldBase := oneOf(g, bases[g.wired])
			newBase := oldBase
			if roll := g.IntN(10); roll == 0 {
				newBase = oneOf(g, bases[g.wired])
			} else if roll == 1 {
				newBase = oldBase.WithGroups(types.NewEntityUID("Action", "write"), []types.EntityUID{types.NewEntityUID("Action", "some")})
			}
			before, after := variant(oldBase, oldDrafts), variant(newBase, newDrafts)
			limited, cancel := context.WithTimeout(ctx, 2*time.Second)
			diff := proof.Compare(limited, before, after)
			property := variant(newBase, []draft{g.property()}).All()[0]
			claim := proof.ProveThese(limited, []engine.Rule{property}, after)[0]
			cancel()
			story := fmt.Sprintf("seed %d\n%s\nbecomes\n%s\nwith the property %s\n%v", seed, lines(oldDrafts), lines(newDrafts), property.Text, diff.Undecided)
			if claim.Holds() {
				proven++
			} else if claim.Counterexample != nil {
				Expect(breaks(after, property, claim.Counterexample.Request)).To(BeTrue(), story)
			}

			reported := map[transition]bool{}
			for _, c := range diff.Changes {
				Expect(proof.ResultOf(before.Evaluate(c.Example.Old.Request))).To(Equal(c.Old), story)
				Expect(proof.ResultOf(after.Evaluate(c.Example.New.Request))).To(Equal(c.New), story)
				for _, action := range c.Actions {
					reported[transition{action, c.Old, c.New}] = true
				}
			}
			listed := after.Entities().Listed
			if len(listed) == 0 {
				listed = before.Entities().Listed
			}
			for request := range all.requests(g.turned, listed) {
				for _, request.Action = range before.Schema().Leaves {
					if slices.Contains(before.Schema().Standing, request.Action) { // These come last.
						facts := request.Context.Map()
						request.Context = types.NewRecord(types.RecordMap{"mode": facts["mode"], "n": facts["n"]})
					}
					s := transition{engine.ActionName(request.Action), proof.ResultOf(before.Evaluate(request)), proof.ResultOf(after.Evaluate(request))}
					if requests++; s.before != s.after && !reported[s] && !isUndecided(diff, s.action) {
						Fail(fmt.Sprintf("%s\nmissed %v on %v", story, s, request))
					}
					if claim.Holds() && breaks(after, property, request) {
						Fail(fmt.Sprintf("%s\nthe property is proven, but broken by %v", story, request))
					}
				}
			}

			switch {
			case len(diff.Undecided) > 0:
				undecided++
				if g.theme != inexact {
					Expect(diff.Undecided).To(HaveEach(HaveField("Cause", context.DeadlineExceeded.Error())), story)
					AddReportEntry("out of time", story)
				}
			case len(diff.Changes) > 0:
				different++
			default:
				equal++
			}
		}
		AddReportEntry("pairs", fmt.Sprintf("%d proven equal, %d different, %d undecided; %d properties proven; %d requests tried", equal, different, undecided, proven, requests))
		Expect(min(equal, different, proven)).To(BeNumerically(">=", *pairs/5), "each verdict must be common")
		Expect(undecided).To(BeNumerically("<=", *pairs/10))
	})
})

func breaks(rules *engine.Rules, property engine.Rule, request engine.Request) bool {
	if !rules.Schema().Covers(property.Policy, request.Action) || rules.Evaluate(request).Allowed == (property.Policy.Effect == ast.EffectPermit) {
		return false
	}
	env := eval.Env{Principal: request.Principal, Action: request.Action, Resource: request.Resource, Context: request.Context, Entities: rules.Trace(request).Entities}
	matches, err := eval.Eval(eval.PolicyToNode(property.Policy).AsIsNode(), env)
	return err != nil || matches == types.True
}

func isUndecided(diff *proof.Diff, action string) bool {
	return slices.ContainsFunc(diff.Undecided, func(u *proof.Undecided) bool { return slices.Contains(u.Actions, action) })
}

func lines(drafts []draft) string {
	texts := make([]string, len(drafts))
	for i, d := range drafts {
		texts[i] = d.String()
	}
	return strings.Join(texts, "\n")
}
