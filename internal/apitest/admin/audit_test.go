package admin_test

import (
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

var _ = Describe("An app with audit:read", func() {
	var (
		site        *Site
		owner, siem *Actor
	)
	BeforeEach(func() {
		site = New()
		owner = site.As("owner")
		siem = site.SignIn(Must(owner.CreateApp(ctx, schemas.AppCreate{Handle: "siem", DisplayName: "SIEM", Scopes: []schemas.AppScope{schemas.ScopeAuditRead}})).ID)
	})
	read := func(query ...client.Option) (entries []schemas.AuditEntry) {
		for entry, err := range client.All(ctx, siem.ListAudit, query...) {
			entries = append(entries, Must(entry, err))
		}
		return entries
	}
	after := func(seq int64) client.Option { return client.Query("after", strconv.FormatInt(seq, 10)) }

	It("reads forwards without a gap, and nothing else", func() {
		for range 10 {
			site.Grant(site.ID("sam"), site.ID("General"), "read")
		}
		entries := read(after(1), client.Query("limit", "7"))
		Expect(len(entries)).To(BeNumerically(">", 10))
		for i, entry := range entries {
			Expect(entry.Seq).To(BeEquivalentTo(i + 2))
		}
		Expect(entries).To(ContainElement(And(HaveField("Action", "grant.create"), HaveField("ActorHandle", "owner"))))
		Expect(Failure(siem.VerifyAudit(ctx))).To(BeProblem(403, schemas.CodeForbidden))
		reader := Must(owner.CreateApp(ctx, schemas.AppCreate{Handle: "reader", DisplayName: "Reader", Scopes: []schemas.AppScope{schemas.ScopeUsersRead}}))
		Expect(Failure(site.SignIn(reader.ID).ListAudit(ctx))).To(BeProblem(403, schemas.CodeScopeMissing))
		Expect(Failure(siem.ListAudit(ctx, client.Query("wait", "1")))).To(BeInvalid("#query/wait", schemas.FindingInvalid))
	})

	It("waits for an entry from any node, but not for reads of the log, and is audited once", func() {
		head, other := read()[0].Seq, site.OtherNode().As("owner")
		reads := func() int { return site.Count(`audit_entries WHERE action = 'audit.read' AND seq IS NOT NULL`) }
		answered := make(chan []schemas.AuditEntry, 1)
		go func() {
			defer GinkgoRecover()
			answered <- read(after(head), client.Query("wait", "60"))
		}()
		Eventually(reads, time.Minute).Should(Equal(2))
		Must(other.ListAudit(ctx))
		Consistently(answered, 400*time.Millisecond).ShouldNot(Receive())
		Must(other.CreateSpace(ctx, schemas.SpaceCreate{Name: "Sales"}))
		Eventually(answered, 30*time.Second).Should(Receive(ContainElement(HaveField("Action", "space.create"))))
		Expect(site.Count(`audit_entries WHERE action = 'audit.read'`)).To(Equal(3))
	})

	It("finds the entries about a channel, a run or a card", func() {
		general := site.ID("General")
		run, card := AskApproval(site.As("alex"), site.As("pilot"), site.Thread("General"))
		Must(site.As("alex").Click(card.Components[0]))
		Must(site.As("alex").CancelRun(ctx, run.ID))
		grant := site.Grant(site.ID("sam"), general, "read")
		Must(owner.SetChannelLabels(ctx, general, schemas.LabelsUpdate{Labels: []string{"red"}, Reason: "A test"}))
		Expect(Failure(site.As("robin").GetMessage(ctx, card.ID))).To(HaveOccurred())

		actions := func(filter string, id schemas.ID) (found []string) {
			for _, entry := range read(client.Query(filter, id.String()), after(0)) {
				found = append(found, entry.Action)
			}
			return found
		}
		Expect(actions("card_id", card.ID)).To(Equal([]string{"interaction.create", "message.read"}))
		Expect(actions("run_id", run.ID)).To(ContainElements("interaction.create", "run.cancel"))
		Expect(actions("channel_id", general)).To(ContainElements("interaction.create", "run.cancel", "grant.create", "labels.set", "message.read"))
		Expect(actions("channel_id", general)).NotTo(ContainElement("app.create"))
		Expect(actions("call_id", grant.ID)).To(BeEmpty())
	})

	It("finds every entry of a span of time, also one that was chained much later", func() {
		head := read()[0].Seq + 100
		site.Exec(`
			INSERT INTO audit_entries (seq, occurred_at, action, resource_kind, decision, deny_reason, count, policy_ids, policy_digest,
				correlation_id, details, nonce, after_seq, mac, link)
			SELECT $1::bigint + n, '2020-01-01Z'::timestamptz + CASE n WHEN 9000 THEN 11 ELSE n END * interval '1 s', 'old', 'instance', 'allow', '',
				1, '{}', '', n, '{"reason": "a \u0000 and channel_id"}', gen_random_uuid(), 0, '', ''
			FROM generate_series(1, 9000) n`, head)
		span := read(client.Query("since", "2020-01-01T00:00:10Z"), client.Query("until", "2020-01-01T00:00:12Z"))
		Expect(span).To(HaveExactElements(HaveField("Seq", head+9000), HaveField("Seq", head+11), HaveField("Seq", head+10)))
		Expect(read(client.Query("until", "2020-01-01T00:00:01Z"))).To(BeEmpty())
		Expect(Must(siem.ListAudit(ctx, after(head), client.Query("limit", "5000"))).Items).To(HaveLen(5000))
	})

	It("fetches the rules that an entry names after they were replaced, with who applied them", func() {
		folder := Overlay(`@id("no-dms") @reason("no_dms") forbid (principal, action == Action::"dm.create", resource);`)
		first := read()[0].PolicyDigest
		site.Apply(folder)
		applied := site.Audit("policy.apply")[0]
		site.Apply(Overlay(""))

		kept := Must(siem.GetRuleSet(ctx, client.Query("digest", applied.PolicyDigest)))
		Expect(kept.AppliedBy).To(And(Equal(applied.Details.AppliedBy), MatchRegexp(`.@.`)))
		Expect(kept.BuiltinFiles).To(HaveKey("assent.cedarschema"))
		Expect(Must(engine.Load(kept.Files)).Digest()).To(Equal(applied.PolicyDigest))
		Expect(siem.GetRuleSet(ctx, client.Query("digest", first))).To(And(HaveField("Files", BeEmpty()), HaveField("BuiltinFiles", Not(BeEmpty()))))
		Expect(Failure(siem.GetRuleSet(ctx, client.Query("digest", "0")))).To(BeProblem(404, schemas.CodeNotFound))
	})
})
