package apitest

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/schemas"
)

// Must fails the spec on an error, and otherwise returns the value.
func Must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// Clock is an instance's time. It runs with the real one until it is stopped.
type Clock struct {
	mu      sync.Mutex
	ahead   time.Duration
	stopped time.Time
}

// Now reads the clock.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped.IsZero() {
		return time.Now().Add(c.ahead)
	}
	return c.stopped.Add(c.ahead)
}

// In returns the time d from now.
func (c *Clock) In(d time.Duration) schemas.Time { return schemas.At(c.Now().Add(d)) }

// Advance moves the clock on.
func (c *Clock) Advance(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ahead += d
}

// Stop has only Advance move the clock from now on.
func (c *Clock) Stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopped = time.Now().Truncate(time.Millisecond)
}

// Exec runs a statement on the instance's database.
func (s *Site) Exec(sql string, args ...any) {
	GinkgoHelper()
	Must(s.DB.Exec(context.Background(), sql, args...))
}

// Texts returns the one text column of a query.
func (s *Site) Texts(sql string, args ...any) []string {
	GinkgoHelper()
	return Must(pgx.CollectRows(Must(s.DB.Query(context.Background(), sql, args...)), pgx.RowTo[string]))
}

// Count returns the number of rows in "table" or "table WHERE ...".
func (s *Site) Count(from string, args ...any) (n int) {
	GinkgoHelper()
	Expect(s.DB.QueryRow(context.Background(), `SELECT count(*) FROM `+from, args...).Scan(&n)).To(Succeed())
	return n
}

// Together runs steps from behind one barrier, and waits for them all.
func Together(steps ...func()) {
	var running sync.WaitGroup
	start := make(chan struct{})
	for _, step := range steps {
		running.Go(func() {
			defer GinkgoRecover()
			<-start
			step()
		})
	}
	close(start)
	running.Wait()
}

// Overtake has request wait a minute for lock, whose holder then runs change and commits.
func (s *Site) Overtake(lock, change string, request func() error) (err error) {
	ctx := context.Background()
	holder := Must(s.DB.Begin(ctx))
	Must(holder.Exec(ctx, lock))
	Together(func() { err = request() }, func() {
		defer holder.Rollback(ctx)
		Eventually(func() int {
			return s.Count(`pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()`)
		}, time.Minute).Should(Equal(1))
		s.Clock.Advance(time.Minute)
		Must(holder.Exec(ctx, change))
		Expect(holder.Commit(ctx)).To(Succeed())
	})
	return err
}
