package rights_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

var _ = Describe("The audit chain", func() {
	verify := func() schemas.AuditVerification { return Must(owner.VerifyAudit(ctx)) }
	brokenAt := func(seq int64) types.GomegaMatcher { return And(have("OK", false), have("FirstBadSeq", seq)) }
	// Each check is audited itself, so this makes at least eight entries.
	BeforeEach(func() {
		for range 8 {
			Expect(verify()).To(And(have("OK", true), have("FirstBadSeq", BeZero())))
		}
		Expect(site.Store.Audit.CatchUp(ctx)).To(Succeed())
		site.Exec(`CREATE TABLE intact AS TABLE audit_entries`)
	})
	restore := func() {
		Expect(site.Store.Audit.CatchUp(ctx)).To(Succeed())
		site.Exec(`DELETE FROM audit_entries; INSERT INTO audit_entries OVERRIDING SYSTEM VALUE TABLE intact`)
		Expect(site.Store.Audit.CatchUp(ctx)).To(Succeed())
	}
	const copyOfThird = `
		INSERT INTO audit_entries (occurred_at, actor_id, action, resource_kind, decision, deny_reason, count, policy_ids, policy_digest,
			correlation_id, details, after_seq, mac, nonce)
		SELECT occurred_at, actor_id, action, resource_kind, decision, deny_reason, count, policy_ids, policy_digest,
			correlation_id, details, after_seq, mac, %s FROM audit_entries WHERE seq = 3`

	It("names an entry of which any part was changed", func() {
		for _, change := range []string{
			`occurred_at = occurred_at + '1 ms'`, `actor_id = NULL`, `action = 'self.read'`, `resource_kind = 'user'`, `resource_id = gen_random_uuid()`,
			`decision = 'deny'`, `deny_reason = 'no_grant'`, `count = 2`, `policy_ids = '{}'`, `policy_digest = ''`, `correlation_id = ''`,
			`details = '{"reason":"x"}'`, `details = '{"op":1,"op":2}'`, `occurred_at = 'infinity'`,
			`nonce = gen_random_uuid()`, `after_seq = 7`, `mac = reverse(mac)`, `link = NULL`,
		} {
			site.Exec(`UPDATE audit_entries SET ` + change + ` WHERE seq IN (4, 6)`)
			Expect(verify()).To(brokenAt(4), change)
			restore()
		}
		Expect(verify().OK).To(BeTrue())
	})

	It("names the first entry that was removed, moved or added", func() {
		next := int64(site.Count("intact")) + 1
		for tampering, first := range map[string]int64{
			`DELETE FROM audit_entries WHERE seq = 1`: 1,
			`DELETE FROM audit_entries WHERE seq = 4`: 4,
			`DELETE FROM audit_entries WHERE seq = 4;
			UPDATE audit_entries SET seq = -seq WHERE seq > 4; UPDATE audit_entries SET seq = -seq - 1 WHERE seq < 0`: 4,
			`UPDATE audit_entries SET seq = -seq WHERE seq IN (4, 5); UPDATE audit_entries SET seq = 9 + seq WHERE seq < 0`: 4,
			// The server links these rows itself.
			`DELETE FROM audit_entries WHERE seq = 4; UPDATE audit_entries SET seq = NULL, link = NULL WHERE seq > 4`: 4,
			fmt.Sprintf(copyOfThird, "nonce"):             next,
			fmt.Sprintf(copyOfThird, "gen_random_uuid()"): next,
		} {
			site.Exec(tampering)
			Expect(verify()).To(brokenAt(first), tampering)
			restore()
		}
	})

	It("shows a cut-off tail by its head", func() {
		noted := verify()
		linkAt := func(seq int64) []string { return site.Texts(`SELECT link FROM audit_entries WHERE seq = $1`, seq) }
		Expect(linkAt(noted.Entries)).To(HaveExactElements(noted.Head))
		Expect(site.Store.Audit.CatchUp(ctx)).To(Succeed())
		site.Exec(`DELETE FROM audit_entries WHERE seq >= $1`, noted.Entries)
		Expect(verify()).To(And(have("Entries", noted.Entries-1), have("Head", Not(Equal(noted.Head)))))
		Expect(verify()).To(And(have("Entries", noted.Entries), have("Head", Not(Equal(noted.Head)))))
	})

	It("has no fork and no gap after writers on two nodes", func() {
		const writers, each = 8, 10
		before, nodes := verify().Entries+1, []*Site{site, site.OtherNode()}
		var steps []func()
		for i := range writers {
			steps = append(steps, func() {
				for range each / 2 {
					Must(on(nodes[i%2], owner).ListAudit(ctx, client.Query("limit", "1")))
					Expect(Failure(on(nodes[i%2], sam).GetChannel(ctx, schemas.NewID()))).To(beHidden())
				}
			})
		}
		Together(steps...)
		Expect(verify()).To(And(have("OK", true), have("Entries", before+writers*each)))
	})
})
