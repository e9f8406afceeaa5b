package ops_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
)

var _ = It("does not queue a burst of jobs again at every sweep, also once Redis was emptied", func() {
	site := New(func(s *settings.Settings) { s.Jobs.SweepInterval, s.Jobs.Concurrency = time.Millisecond, 2 })
	// While this lock is held, no expiry of a grant gets done.
	blocker := Must(site.DB.Begin(ctx))
	Must(blocker.Exec(ctx, `SELECT pg_advisory_xact_lock(rights_lock())`))
	site.Exec(`INSERT INTO jobs SELECT 'grant.expire', gen_random_uuid(), now(), now() FROM generate_series(1, 600)`)
	site.StartWorker()
	DeferCleanup(func() error { return blocker.Rollback(ctx) })

	waiting := func() (int64, error) { return site.Redis.LLen(ctx, "asynq:{jobs}:pending").Result() }
	for range 2 {
		Eventually(waiting, time.Minute).Should(BeNumerically(">=", 500))
		Consistently(waiting, time.Second).Should(BeNumerically("<=", 1000))
		Expect(site.Redis.FlushDB(ctx).Err()).To(Succeed())
	}
})
