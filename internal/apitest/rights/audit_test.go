package rights_test

import (
	"net/http"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// entries returns the audit log, newest first. Filters come as names and values in turn.
func entries(filters ...string) []schemas.AuditEntry {
	GinkgoHelper()
	options := []client.Option{client.Query("limit", "1000")}
	for i := 0; i < len(filters); i += 2 {
		options = append(options, client.Query(filters[i], filters[i+1]))
	}
	return Must(owner.ListAudit(ctx, options...)).Items
}

func actionsOf(log []schemas.AuditEntry) []string {
	return pluck(log, func(e schemas.AuditEntry) string { return e.Action })
}

var _ = Describe("The audit log", func() {
	It("says who did what to whom, why, and under which rules", func() {
		answer := owner.Do(http.MethodPost, "grants", site.GrantBody(robin.ID, id("General"), write, upload))
		grant := Parse[schemas.Grant](answer.Body)
		logged := site.Audit("grant.create")[0]
		Expect(logged).To(Equal(schemas.AuditEntry{
			Seq: logged.Seq, OccurredAt: grant.CreatedAt, ActorID: owner.ID, ActorHandle: "owner", Action: "grant.create",
			Decision: schemas.DecisionAllow, Count: 1,
			Resource: schemas.AuditResource{Kind: "grant", ID: grant.ID}, CorrelationID: answer.Header.Get("Correlation-Id"),
			PolicyIDs: logged.PolicyIDs, PolicyDigest: Must(owner.GetReadiness(ctx)).PolicyDigest,
			Details: schemas.AuditDetails{
				GrantID: grant.ID, SubjectID: robin.ID, TargetID: id("General"), ChannelID: id("General"), Level: write,
				Capabilities: grant.Capabilities, Reason: reason,
			},
		}))
		Expect(logged.PolicyIDs).To(ContainElement("audit-administration"))
	})

	It("holds administration, approvals, moderation and denials, but no ordinary work and no text", func() {
		pilot, thread, before := site.As("pilot"), site.Thread("General"), len(entries())+1
		own, others := alex.Say(thread, "canary"), alex.Say(thread, "canary")
		Expect(alex.DeleteMessage(ctx, own.ID)).To(Succeed())
		_, denied := AskApproval(alex, pilot, site.Thread("Escalations"))
		_, approved := AskApproval(alex, pilot, thread)
		Must(alex.Click(denied.Components[3]))
		Must(sam.ListSpaces(ctx))
		Must(sam.ListAgents(ctx))
		Must(sam.ListEvents(ctx))
		Must(sam.CreateDM(ctx, schemas.DMCreate{UserIDs: []schemas.ID{alex.ID}}))
		Expect(Failure(owner.CreateGroup(ctx, schemas.GroupCreate{Name: "Readers"}))).To(beConflict(""))

		Must(alex.Click(approved.Components[0]))
		Expect(owner.DeleteMessage(ctx, others.ID)).To(Succeed())
		Must(alex.CancelRun(ctx, approved.Components[0].RunID))
		Must(owner.CreateSpace(ctx, schemas.SpaceCreate{Name: "canary"}))
		Expect(Failure(robin.GetThread(ctx, thread))).To(beHidden())
		token := Must(alex.CreateToken(ctx, alex.ID, schemas.TokenCreate{Name: "canary"})).Token

		log := entries()
		Expect(actionsOf(log[:len(log)-before])).To(HaveExactElements(
			"token.create", "thread.read", "space.create", "run.cancel", "message.delete", "interaction.create", "interaction.create"))
		Expect(site.Texts(`SELECT a::text FROM audit_entries a`)).NotTo(ContainElement(Or(ContainSubstring("canary"), ContainSubstring(token))))
	})

	It("is filtered and paged", func() {
		site.Clock.Stop()
		Must(owner.SetUserLabels(ctx, sam.ID, labels("one")))
		site.Clock.Advance(time.Second)
		since := site.Clock.In(0).String()
		Must(owner.DisableUser(ctx, robin.ID, why))
		Expect(Failure(alex.DisableUser(ctx, sam.ID, why))).To(beForbidden("owner_only"))

		Expect(actionsOf(entries("since", since))).To(HaveExactElements("user.disable", "user.disable"))
		Expect(actionsOf(entries("resource_id", sam.ID.String()))).To(HaveExactElements("user.disable", "labels.set"))
		Expect(entries("actor_id", alex.ID.String())).To(And(HaveLen(1), Equal(entries("decision", "deny"))))
		Expect(entries("action", "user.disable", "decision", "allow")).To(HaveExactElements(have("Resource.ID", robin.ID)))
		for _, filter := range []string{"decision", "actor_id", "resource_id", "since"} {
			Expect(owner.Do(http.MethodGet, "audit?"+filter+"=nonsense", nil)).To(BeInvalid("#query/"+filter, "invalid"))
		}

		// Each page that is read adds an entry, which must not disturb the later pages.
		next := entries()[0].Seq + 1
		for entry, err := range client.All(ctx, owner.ListAudit, client.Query("limit", "3")) {
			Expect(entry.Seq, err).To(Equal(next))
			next--
		}
		Expect(next).To(BeZero())
	})

	It("has the first of identical denials at once, and the repeats from all nodes as one count", func() {
		site.Clock.Stop()
		peek := func(actor *Actor, channel string) func() {
			return func() { Expect(Failure(actor.GetChannel(ctx, id(channel)))).To(beHidden()) }
		}
		counts := func(channel string) []int {
			return pluck(entries("resource_id", id(channel).String()), func(e schemas.AuditEntry) int { return e.Count })
		}
		here, there := peek(sam, "Notes"), peek(on(site.OtherNode(), sam), "Notes")
		Together(here, there, here, there, here, there, peek(sam, "Tools"), peek(alex, "Tools"))
		Expect(counts("Notes")).To(HaveExactElements(1))

		site.Clock.Advance(site.Store.Settings.Audit.DenyAggregateWindow)
		here()
		here()
		here()
		Expect(counts("Notes")).To(HaveExactElements(1, 5, 1))
		site.Clock.Advance(site.Store.Settings.Audit.DenyAggregateWindow)
		Expect(counts("Notes")).To(HaveExactElements(2, 1, 5, 1))
		Expect(counts("Tools")).To(HaveExactElements(1, 1))
		Expect(owner.VerifyAudit(ctx)).To(have("OK", true))
	})

	It("counts every one of a flood of bad credentials, which takes one connection while it waits", func() {
		site.Clock.Stop()
		stranger := site.With("assent_guess")
		guess := func() {
			Expect(Failure(stranger.GetMe(ctx))).To(BeProblem(http.StatusUnauthorized, schemas.CodeUnauthenticated))
		}
		guess()
		blocker := Must(pgx.Connect(ctx, site.Store.Settings.Database.URL))
		defer blocker.Close(ctx)
		Must(blocker.Exec(ctx, `BEGIN; SELECT FROM denial_windows FOR UPDATE`))
		Together(append(slices.Repeat([]func(){guess}, 60), func() {
			waiting := func() int {
				return site.Count(`pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`)
			}
			Eventually(waiting).Should(Equal(1))
			Consistently(waiting).Should(Equal(1))
			Must(blocker.Exec(ctx, `ROLLBACK`))
		})...)
		site.Clock.Advance(site.Store.Settings.Audit.DenyAggregateWindow)
		Expect(pluck(entries("decision", "deny"), func(e schemas.AuditEntry) int { return e.Count })).To(HaveExactElements(60, 1))
	})

	It("keeps a denial whose transaction was rolled back", func() {
		Expect(Failure(owner.AddOwner(ctx, asOwner(sam)))).To(violate())
		Expect(sam.GetMe(ctx)).To(have("Owner", false))
		Expect(site.Audit("owner.add")).To(HaveExactElements(And(have("DenyReason", "i1_violation"), have("Resource.ID", sam.ID))))
	})
})
