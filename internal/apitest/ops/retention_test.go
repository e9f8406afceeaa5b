package ops_test

import (
	"net/http"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/store/retention"
)

var needResync = BeProblem(http.StatusGone, schemas.CodeResyncRequired)

// prune does what the workers' sweeps would, and returns the number of batches.
func prune(site *Site) (batches int) {
	GinkgoHelper()
	Expect(site.Store.Events.CatchUp(ctx)).To(Succeed())
	for more := true; more; batches++ {
		more = Must(retention.Prune(ctx, site.Store))
	}
	return batches
}

func after(seq int64) client.Option { return client.Query("after", strconv.FormatInt(seq, 10)) }

var _ = Describe("Retention", func() {
	It("moves the start of the feed, and keeps what an active run still needs", func() {
		site := New(func(s *settings.Settings) { s.Sync.EventRetention = time.Hour })
		alex, pilot, thread := site.As("alex"), site.As("pilot"), site.Thread("General")
		behind := Must(alex.ListEvents(ctx)).NextAfter
		run, card := AskApproval(alex, pilot, thread)
		Must(alex.Click(card.Components[0]))
		upToDate := Must(alex.ListEvents(ctx)).NextAfter
		site.Clock.Advance(2 * time.Hour)
		young := alex.Say(thread, "Hello")
		prune(site)

		Expect(Failure(alex.ListEvents(ctx, after(behind)))).To(needResync)
		onlyYoung := HaveField("Items", HaveExactElements(HaveField("Resource.ID", young.ID)))
		Expect(alex.ListEvents(ctx, after(upToDate))).To(onlyYoung)
		Expect(alex.ListEvents(ctx)).To(onlyYoung)

		Must(pilot.ResumeRun(ctx, run.ID, Using(pilot.Take(schemas.EventInteractionCreated).InvocationToken)))
		Must(pilot.FinishRun(ctx, run.ID, schemas.RunFinish{State: schemas.RunCompleted}))
		prune(site)
		Expect(site.Count("events WHERE seq <= $1", upToDate)).To(BeZero())
		Expect(site.Count("deliveries")).To(BeZero())
	})

	It("has a worker delete what has expired, in batches, and nothing else", func() {
		const countsPerLogin = 2 // of all attempts, and of those with a factor right
		site := New()
		owner := site.As("owner")
		fill := func(name string) {
			owner = site.SignIn(owner.ID)
			Must(owner.CreateUser(ctx, schemas.UserCreate{Handle: name, DisplayName: name}))
			Must(owner.CreateSpace(ctx, schemas.SpaceCreate{Name: name}, client.IdempotencyKey(schemas.NewID().String())))
			guess(site, name)
		}
		fill("early")
		Expect(site.SignIn(owner.ID).Logout(ctx)).To(Succeed())
		site.Exec(`INSERT INTO guesses SELECT n::text, 1, now() - interval '1 hour' FROM generate_series(1, 2500) n`)
		Expect(prune(site)).To(Equal(3))
		Expect(site.Count("guesses")).To(Equal(countsPerLogin))
		Expect(site.Count("credentials WHERE revoked_at IS NOT NULL")).To(Equal(1))

		tokens := site.Count("credentials WHERE kind = 'token'")
		site.Clock.Advance(32 * 24 * time.Hour)
		fill("late")
		site.StartWorker()
		for _, table := range []string{"idempotency_keys", "enrollment_codes", "credentials WHERE kind = 'session'"} {
			waitFor(site, 1, table)
		}
		waitFor(site, countsPerLogin, "guesses")
		Expect(site.Count("credentials WHERE kind = 'token'")).To(Equal(tokens))
		Must(owner.GetMe(ctx))
	})

	It("has a node that slept through the pruned changes read everything again", func() {
		site := New()
		alex, owner := site.As("alex"), site.As("owner")
		// This leaves the sleeper's place on a row that stays, as the newest of its kind.
		Must(owner.CreateGroup(ctx, schemas.GroupCreate{Name: "Latest"}))
		sleeper := site.OtherNode()
		Expect(alex.Logout(ctx)).To(Succeed())
		site.SignIn(owner.ID)
		version := Must(site.Store.Directory.View(ctx)).Version

		site.Clock.Advance(23 * time.Hour)
		site.Exec(`UPDATE fact_changes SET changed_at = changed_at - interval '2 hours' WHERE kind <> 'group' AND version < $1`, version.Number)
		prune(site)
		Expect(site.Texts(`SELECT kind FROM fact_changes GROUP BY kind HAVING count(*) > 1 AND kind <> 'group'`)).To(BeEmpty())
		Expect(sleeper.With(alex.Bearer).Do("GET", "me", nil).Status).To(Equal(http.StatusUnauthorized))
		Expect(Must(sleeper.Store.Directory.View(ctx)).Version).To(Equal(version))
	})
})
