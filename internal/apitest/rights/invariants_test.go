package rights_test

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

func violate() types.GomegaMatcher { return BeProblem(http.StatusConflict, schemas.CodeI1Violation) }

func leaveNoOwner() types.GomegaMatcher { return BeProblem(http.StatusConflict, schemas.CodeLastOwner) }

var _ = Describe("An active owner remains", func() {
	It("whether ownership or the person is taken away, and a disabled owner does not count", func() {
		Must(owner.DisableUser(ctx, sam.ID, why))
		Must(owner.AddOwner(ctx, asOwner(sam)))
		Expect(Failure(owner.RevokeOwner(ctx, owner.ID, why))).To(leaveNoOwner())
		Expect(Failure(owner.DisableUser(ctx, owner.ID, why))).To(leaveNoOwner())
		Expect(owner.GetMe(ctx)).To(have("Owner", true))
		Expect(site.Audit("owner.remove")).To(HaveExactElements(And(have("DenyReason", "last_owner"), have("ActorID", owner.ID))))
	})

	It("when two step down at once on two nodes", func() {
		Must(owner.DisableAgent(ctx, id("assistant"), why))
		both, remaining := []*Actor{owner, on(site.OtherNode(), sam)}, 0
		for range 5 {
			Must(both[remaining].AddOwner(ctx, asOwner(both[1-remaining])))
			errs := make([]error, 2)
			stepDown := func(i int) func() { return func() { _, errs[i] = both[i].RevokeOwner(ctx, both[i].ID, why) } }
			Together(stepDown(0), stepDown(1))
			Expect(errs).To(ConsistOf(BeNil(), leaveNoOwner()))
			if remaining = 0; errs[0] == nil {
				remaining = 1
			}
		}
	})
})

// Assistant is the owner's personal agent, and operates Research with its channel Notes.
var _ = Describe("Only its holder may trigger where a personal agent operates", func() {
	var notes, research, assistant schemas.ID
	BeforeEach(func() { notes, research, assistant = id("Notes"), id("Research"), id("assistant") })
	grant := func(subject, place schemas.ID, level schemas.Level) error {
		return Failure(owner.CreateGrant(ctx, site.GrantBody(subject, place, level)))
	}

	It("whatever is granted, and the refusal changes nothing", func() {
		events, grants := site.Count("events"), site.Count("grants")
		for _, place := range []schemas.ID{notes, research, {}} {
			Expect(grant(alex.ID, place, trigger)).To(violate())
			Expect(grant(id("Readers"), place, trigger)).To(violate())
		}
		Expect([]int{site.Count("events"), site.Count("grants")}).To(HaveExactElements(events, grants))
		Expect(Failure(alex.GetChannel(ctx, notes))).To(beHidden())
		Expect(site.Audit("grant.create")).To(HaveEach(have("DenyReason", "i1_violation")))
		Expect(grant(alex.ID, notes, write)).To(Succeed())
		Expect(grant(owner.ID, notes, trigger)).To(Succeed())
	})

	It("whoever joins a group, becomes an owner or is enabled", func() {
		group := Must(owner.CreateGroup(ctx, schemas.GroupCreate{Name: "Empty"})).ID
		Expect(grant(group, notes, trigger)).To(Succeed())
		Must(owner.AddGroupMember(ctx, group, member(owner)))
		Expect(Failure(owner.AddGroupMember(ctx, group, member(alex)))).To(violate())
		Expect(Failure(owner.AddOwner(ctx, asOwner(alex)))).To(violate())

		Must(owner.DisableUser(ctx, alex.ID, why))
		Must(owner.AddGroupMember(ctx, group, member(alex)))
		Expect(Failure(owner.EnableUser(ctx, alex.ID, why))).To(violate())
		Must(owner.ArchiveChannel(ctx, notes, why))
		Must(owner.EnableUser(ctx, alex.ID, why))
	})

	It("wherever it is made the operator", func() {
		Expect(Failure(owner.SetChannelOperator(ctx, id("General"), fixed("assistant")))).To(violate())
		Expect(Failure(owner.SetSpaceOperator(ctx, id("Engineering"), fixed("assistant")))).To(violate(), "Robin has a forum that inherits")
		Must(owner.SetChannelOperator(ctx, id("Project-A"), fixed("runner")))
		Must(owner.SetSpaceOperator(ctx, id("Engineering"), fixed("assistant")))
		Expect(Failure(owner.SetChannelOperator(ctx, id("Project-A"), mode(schemas.OperatorInherit)))).To(violate())
	})

	It("however an agent is changed", func() {
		Expect(Failure(owner.UpdateAgent(ctx, id("pilot"), schemas.AgentUpdate{BillingMode: new(schemas.BillingPersonal), CredentialHolderID: &owner.ID}))).To(violate())
		Expect(Failure(owner.UpdateAgent(ctx, assistant, schemas.AgentUpdate{CredentialHolderID: &alex.ID}))).To(violate(), "owners count")
		Must(owner.DisableAgent(ctx, assistant, why))
		Expect(grant(alex.ID, notes, trigger)).To(Succeed())
		Expect(Failure(owner.EnableAgent(ctx, assistant, why))).To(violate())
	})

	It("when two changes that are each valid meet on two nodes", func() {
		elsewhere := on(site.OtherNode(), owner)
		for range 5 {
			channel := newChannel(id("Engineering"), schemas.ChannelText).ID
			var granted, assigned error
			Together(
				func() { granted = grant(alex.ID, channel, trigger) },
				func() { _, assigned = elsewhere.SetChannelOperator(ctx, channel, fixed("assistant")) })
			Expect([]error{granted, assigned}).To(ConsistOf(BeNil(), violate()))
		}
	})

	It("and where that is broken already, the guard holds and every revocation passes", func() {
		Must(owner.DisableAgent(ctx, assistant, why))
		first, group := site.Grant(alex.ID, notes, trigger), Must(owner.CreateGroup(ctx, schemas.GroupCreate{Name: "Late"})).ID
		site.Grant(alex.ID, research, trigger)
		site.Grant(group, notes, trigger)
		Must(owner.AddGroupMember(ctx, group, member(alex)))
		Must(owner.AddOwner(ctx, asOwner(sam)))
		site.Exec(`UPDATE principals SET status = 'active' WHERE id = $1`, assistant)

		Expect(invoke(alex, "assistant", site.Thread("Notes"))).To(Equal("billing_mode_personal_not_holder"))
		Expect(invoke(sam, "assistant", site.Thread("Notes"))).To(Equal("billing_mode_personal_not_holder"))
		Expect(grant(robin.ID, notes, trigger)).To(violate())
		Must(owner.RevokeGrant(ctx, first.ID, why))
		Expect(owner.RemoveGroupMember(ctx, group, alex.ID)).To(Succeed())
		Expect(owner.DeleteGroup(ctx, group)).To(Succeed())
		Must(owner.RevokeOwner(ctx, sam.ID, why))
		Must(owner.DisableUser(ctx, alex.ID, why))
	})
})
