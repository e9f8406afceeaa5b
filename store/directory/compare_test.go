package directory

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/schemas"
)

func oneOf[T any](r *rand.Rand, values ...T) T { return values[r.IntN(len(values))] }

// someOf may repeat a value.
func someOf[T any](r *rand.Rand, values ...T) (some []T) {
	for range r.IntN(3) {
		some = append(some, oneOf(r, values...))
	}
	return some
}

// nth returns an ID that is the same in every random site, and mixes the channels of its spaces.
func nth(kind string, i int) schemas.ID {
	return schemas.ID{0: byte(i * 7), 1: kind[0], 2: kind[1], 15: byte(i)}
}

// randomSite has few names, which serve as handles, groups and labels alike, and people who differ in little.
func randomSite(r *rand.Rand) View {
	now := schemas.Time{}.Plus(1e18).Plus(1e18)
	draft, names := Empty().Draft(), []string{"a", "b", "c", "session"}
	put := func(kind Kind, id schemas.ID, row any) {
		image, err := json.Marshal(row, json.OmitZeroStructFields(true))
		Expect(err).NotTo(HaveOccurred())
		Expect(draft.Put(kind, id, image)).To(Succeed())
	}
	rarely := func() bool { return r.IntN(8) == 0 }
	expiry := func() schemas.Time { return oneOf(r, schemas.Time{}, schemas.Time{}, now.Plus(time.Hour), now) }
	counts := map[string]int{"user": 40, "agent": 5, "app": 3, "group": len(names), "space": 2, "channel": 6}
	pick := func(kinds ...string) schemas.ID {
		kind := oneOf(r, kinds...)
		return nth(kind, r.IntN(counts[kind]))
	}
	for _, kind := range []string{"user", "agent", "app"} {
		for i := range counts[kind] {
			p := Principal{Status: schemas.StatusActive}
			p.ID, p.Kind, p.Handle = nth(kind, i), schemas.PrincipalKind(kind), fmt.Sprint(kind, i)
			if rarely() {
				p.Handle, p.Labels = oneOf(r, names...), someOf(r, names...)
			}
			if rarely() {
				p.Status = schemas.StatusDisabled
			}
			switch {
			case kind == "user" && rarely():
				p.OwnerSince = now
			case kind == "agent":
				p.BillingMode, p.ToolClass = schemas.BillingOrganization, oneOf(r, schemas.ToolChat, schemas.ToolChat, schemas.ToolHost)
				if r.IntN(2) == 0 {
					p.BillingMode, p.CredentialHolderID = schemas.BillingPersonal, pick("user")
				}
			case kind == "app":
				p.Scopes = someOf(r, "messages:read", "messages:write", "unheard:of")
			}
			put(KindPrincipal, p.ID, p)
		}
	}
	for i, name := range names {
		put(KindGroup, nth("group", i), schemas.Group{ID: nth("group", i), Name: name})
	}
	for i := range 50 {
		id := nth("membership", i)
		put(KindMembership, id, schemas.Membership{ID: id, GroupID: pick("group"), UserID: pick("user"), ExpiresAt: expiry()})
	}
	for i := range counts["space"] {
		id := nth("space", i)
		put(KindSpace, id, schemas.Space{ID: id, Labels: someOf(r, names...), Operator: schemas.Operator{AgentID: pick("agent")}})
	}
	for i := range counts["channel"] {
		channel := schemas.Channel{
			ID: nth("channel", i), SpaceID: pick("space"), Kind: schemas.ChannelText, Labels: someOf(r, names...), ReadOnly: rarely(),
			Operator: oneOf(r, schemas.Operator{Mode: schemas.OperatorInherit}, schemas.Operator{AgentID: pick("agent")}, schemas.Operator{}),
		}
		put(KindChannel, channel.ID, Channel{Channel: channel})
	}
	for i := range 30 {
		grant := Grant{
			ID: nth("grant", i), SubjectID: pick("user", "group", "group", "agent", "app"), TargetID: pick("space", "channel", "channel"), ExpiresAt: expiry(),
			Level: oneOf(r, schemas.LevelRead, schemas.LevelWrite, schemas.LevelTrigger), Capabilities: someOf(r, "upload", "manage"),
		}
		if r.IntN(20) == 0 {
			grant.TargetID = Instance
		}
		put(KindGrant, grant.ID, grant)
	}
	return View{Snapshot: draft.Snapshot(), Now: now, StepUpMaxAge: time.Minute}
}

func describeChange(action string, channel, principal schemas.ID, before, after engine.Decision) string {
	return fmt.Sprint(action, channel, before.Allowed, before.Audit, before.Reason, before.Outcome,
		after.Allowed, after.Audit, after.Reason, after.Outcome, " for ", principal)
}

func under(v View, rules *engine.Rules) View {
	other := *v.Snapshot
	other.Rules, v.Snapshot = rules, &other
	return v
}

// compareEveryPair is what [View.CompareRules] must come to.
func compareEveryPair(v View, before, after *engine.Rules, actions []string) (lines []string, asked int) {
	actions = slices.DeleteFunc(slices.Clone(actions), func(action string) bool { return engine.Comparison{Before: before, After: after}.DecidesAlike(action) })
	bound := before.BoundByGrants() && after.BoundByGrants() && !slices.Contains(actions, "report.print")
	old, next := under(v, before), under(v, after)
	for _, channel := range slices.DeleteFunc(v.Below(Instance), func(id schemas.ID) bool { return v.Channel(id) == nil }) {
		audience := old.Audience(channel)
		for _, principal := range v.Everyone() {
			for _, action := range actions {
				if !bound || slices.Contains(audience, principal) {
					asked++
					q := Question{Caller: v.BestCaller(principal), Action: action, Place: channel, Mentioned: true}
					if was, is := old.Decide(q), next.Decide(q); !was.Equal(is) {
						lines = append(lines, describeChange(action, channel, principal, was, is))
					}
				}
			}
		}
	}
	return lines, asked
}

var _ = Describe("Comparing rules on a site", func() {
	actions := []string{"agent.invoke", "channel.update", "message.create", "message.read"}
	load := func(rule, schema string) *engine.Rules {
		rules, err := engine.Load(engine.Folder{engine.ManifestFile: "extends: builtin\n", "site.cedar": rule, "site.cedarschema": schema})
		Expect(err).NotTo(HaveOccurred())
		Expect(rules.Servable()).To(Succeed())
		return rules
	}
	// check returns the number of changes.
	check := func(v View, before, after *engine.Rules, actions []string) int {
		var (
			lines    []string
			channels []schemas.ID
			asked    int
		)
		for change := range v.CompareRules(context.Background(), before, after, actions, &asked) {
			principals := slices.Collect(change.Principals)
			Expect(principals).To(HaveLen(change.Count))
			Expect(slices.IsSortedFunc(principals, schemas.ID.Compare)).To(BeTrue())
			channels = append(channels, change.Channel.ID)
			for _, principal := range principals {
				lines = append(lines, describeChange(change.Action, change.Channel.ID, principal, change.Before, change.After))
			}
		}
		Expect(slices.IsSortedFunc(channels, schemas.ID.Compare)).To(BeTrue())
		expected, expectedAsked := compareEveryPair(v, before, after, actions)
		Expect(slices.Sorted(slices.Values(lines))).To(Equal(slices.Sorted(slices.Values(expected))))
		Expect(asked).To(Equal(expectedAsked))
		return len(lines)
	}

	DescribeTable("finds what asking about every principal in every channel finds", func(condition string) {
		rule := func(head string) string { return head + " when { " + condition + " };" }
		forbidding := load(rule(`@id("a") @reason("a") forbid (principal, action in [Action::"agent.invoke", Action::"message.read"], resource)`), "")
		permitting := load(rule(`@id("a") permit (principal, action in Standing::Action::"any", resource)`), "")
		r, changes := rand.New(rand.NewPCG(3, 3)), 0
		for range 3 {
			v := randomSite(r)
			changes += check(v, engine.Builtin(), forbidding, actions) + check(v, permitting, engine.Builtin(), actions)
		}
		Expect(changes).To(BeNumerically(">", 0))
	},
		EntryDescription("%s"),
		Entry(nil, `true`),
		Entry(nil, `principal.groups.containsAny(["a", "b"]) && resource.labels.contains("c")`),
		Entry(nil, `principal.labels.contains("a") || principal.handle like "*1"`),
		Entry(nil, fmt.Sprintf(`principal == User::"%s"`, nth("user", 3))),
		Entry(nil, `principal.groups.containsAny(resource.labels)`),
		Entry(nil, `principal.groups.containsAll(resource.labels)`),
		Entry(nil, `resource.labels.containsAll(principal.groups)`),
		Entry(nil, `resource.labels.containsAny(principal.groups) && !resource.labels.containsAny(principal.labels)`),
		Entry(nil, `resource.labels.contains(principal.handle)`),
		Entry(nil, `principal.groups.contains(context.via)`),
		Entry(nil, `principal.groups == resource.labels`),
		Entry(nil, `principal.groups.containsAny(principal.labels)`),
		Entry(nil, `principal.grants.read.contains(resource) || principal.grants.upload.containsAll(principal.grants.write)`),
		Entry(nil, `principal is Agent && principal has holder && resource in principal.holder.grants.write`),
		Entry(nil, `resource has operator && resource.operator has holder && resource.operator.holder.groups.containsAny(principal.groups)`),
		Entry(nil, `context has thread && context.thread has operator && principal.handle == context.thread.operator.handle`),
		Entry(nil, `(if resource.read_only then principal else principal).groups.contains("a")`),
	)

	DescribeTable("finds for a tool what calling it for every principal in every channel finds", func(condition string, dependsOnArguments bool) {
		pinning := func(rule string) *engine.Rules {
			rules, err := engine.Load(engine.Folder{
				engine.ManifestFile: "extends: builtin\n", "site.cedar": rule + `
					@id("small") permit (principal, action == Action::"shop/refund", resource) when { context.input.amount < 2 && principal.labels.contains("a") };`,
				"tools/shop.json": `{"tools": [{"name": "refund", "inputSchema": {"type": "object", "properties": {"amount": {"type": "integer"}}, "required": ["amount"]}}]}`,
			})
			Expect(err).NotTo(HaveOccurred())
			return rules
		}
		before, after := pinning(""), pinning(`@id("a") @reason("a") forbid (principal, action == Action::"shop/refund", resource) when { `+condition+` };`)
		r, changed, unknown := rand.New(rand.NewPCG(6, 6)), 0, 0
		for range 10 {
			v, reported := randomSite(r), map[[2]schemas.ID]*RuleChange{}
			for change := range v.CompareRules(context.Background(), before, after, []string{"shop/refund"}, new(int)) {
				for principal := range change.Principals {
					reported[[2]schemas.ID{change.Channel.ID, principal}] = change
				}
			}
			for _, channel := range slices.DeleteFunc(v.Below(Instance), func(id schemas.ID) bool { return v.Channel(id) == nil }) {
				for _, principal := range v.Everyone() {
					invocation := v.Facts(Question{Caller: v.BestCaller(principal), Action: "agent.invoke", Place: channel, Mentioned: true})
					facts, calls := v.asCall(*invocation, principal, v.Channel(channel))
					change, differs := reported[[2]schemas.ID{channel, principal}], false
					for _, arguments := range []string{`{"amount": 1}`, `{"amount": 9}`} {
						decide := func(rules *engine.Rules) engine.Decision {
							return rules.ParseCall("shop/refund", []byte(arguments), engine.CallLimits{MaxBytes: 99, MaxDepth: 9}).Decide(&facts, nil)
						}
						differs = differs || calls && decide(before).Denied() != decide(after).Denied()
					}
					if change != nil && change.Unknown {
						unknown++
					} else if Expect(change != nil).To(Equal(differs)); differs {
						changed++
					}
				}
			}
		}
		Expect([]bool{changed > 0, unknown > 0}).To(Equal([]bool{!dependsOnArguments, dependsOnArguments}))
	},
		Entry(nil, `!principal.groups.containsAny(resource.labels)`, false),
		Entry(nil, `context.input.amount > 5 && !principal.groups.contains("b")`, true),
	)

	It("asks everyone about a site's own action", func() {
		schema := `action "report.print" appliesTo { principal: [User, App], resource: Place, context: Context };`
		site := load(`@id("a") permit (principal, action == Action::"report.print", resource) when { principal.groups.containsAny(resource.labels) };`, schema)
		Expect(check(randomSite(rand.New(rand.NewPCG(4, 4))), engine.Builtin(), site, append(actions, "report.print"))).To(BeNumerically(">", 0))
	})

	It("tells people apart only by what the rules read", func() {
		site := load(`@id("a") @reason("a") forbid (principal, action, resource) unless { principal.groups.containsAny(resource.labels) };`, "")
		v := randomSite(rand.New(rand.NewPCG(5, 5)))
		cohorts := func(v View) int {
			return len(v.newCohortIndex(engine.NewEquivalence(actions, site), false).cohorts(v.Channel(nth("channel", 0))))
		}
		draft := v.Draft()
		for i := range 200 {
			newcomer := Principal{Status: schemas.StatusActive, Labels: []string{strings.Repeat("x", i)}}
			newcomer.ID, newcomer.Kind, newcomer.Handle = nth("newcomer", i), schemas.PrincipalUser, fmt.Sprint("newcomer", i)
			draft.putPrincipal(newcomer.ID, &newcomer)
		}
		Expect(cohorts(View{Snapshot: draft.Snapshot(), Now: v.Now})).To(BeNumerically("<=", cohorts(v)+1))
	})
})
