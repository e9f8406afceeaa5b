package ops_test

import (
	"log/slog"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/signing"
)

var beUnavailable = And(BeProblem(http.StatusServiceUnavailable, schemas.CodeUnavailable), HaveField("Header", HaveKey("Retry-After")))

func guess(site *Site, handle string) Answer {
	GinkgoHelper()
	return site.With("").Do("POST", "auth/login", schemas.LoginRequest{Handle: handle, Password: "a wrong password", TOTPCode: "000000"})
}

func say(a *Actor, thread schemas.ID) Answer {
	GinkgoHelper()
	return a.Do("POST", "threads/"+thread.String()+"/messages", schemas.MessageCreate{ClientMsgID: schemas.NewID(), ContentMD: "Hello"})
}

func twoRequests(s *settings.Settings) {
	s.RateLimit.Enabled = true
	s.RateLimit.RL.Read, s.RateLimit.RL.PublicAuth = settings.Rate{PerMinute: 1, Burst: 2}, settings.Rate{PerMinute: 1, Burst: 2}
}

var _ = Describe("Starting", func() {
	It("is safe for many nodes at once on an empty database", func() {
		config := Settings(Servers.NewEmptyDatabase(GinkgoTB()))
		var keys [4]schemas.ID
		var starts []func()
		for i := range keys {
			starts = append(starts, func() {
				st := Must(backend.Open(ctx, backend.Options{Settings: config}))
				defer st.Close()
				// Each must be able to open the key, whichever of them sealed it.
				Expect(st.Transact(ctx, store.Origin{}, func(u backend.Unit) (err error) {
					keys[i], _, err = signing.CurrentKey(u.Tx, u.Dir)
					return err
				})).To(Succeed())
			}, func() { Expect(store.Migrate(ctx, config.Database.URL, slog.Default())).To(Succeed()) })
		}
		Together(starts...)
		Expect(keys[:]).To(HaveEach(keys[0]))
	})

	DescribeTable("says who holds the lock that it waits for, and goes on once that is free", func(lock string) {
		site := New()
		holder := Must(site.DB.Begin(ctx))
		Must(holder.Exec(ctx, lock))
		Together(func() { Expect(store.Migrate(ctx, site.Store.Settings.Database.URL, site.Store.Log)).To(Succeed()) }, func() {
			defer holder.Rollback(ctx)
			Eventually(site.Log).Should(gbytes.Say(`the migration waits for a lock.*pid %d `, holder.Conn().PgConn().PID()))
		})
	},
		Entry("of another migration", `SELECT pg_advisory_xact_lock(hashtextextended('assent.migrate', 0))`),
		Entry("of a table", `LOCK goose_db_version`),
	)

	It("refuses the schema of a later release", func() {
		site := New()
		site.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`)
		Expect(Failure(backend.Open(ctx, backend.Options{Settings: site.Store.Settings}))).To(MatchError(ContainSubstring("schema version 9999")))
	})
})

var _ = Describe("Rate limits", func() {
	It("hold across nodes, per caller, and say how long to wait", func() {
		site := New(twoRequests)
		other := site.OtherNode()
		Must(site.As("alex").GetMe(ctx))
		Must(other.As("alex").GetMe(ctx))
		for _, node := range []*Site{site, other} {
			refusal := node.As("alex").Do("GET", "me", nil)
			Expect(refusal).To(BeProblem(http.StatusTooManyRequests, schemas.CodeRateLimited))
			Expect(strconv.Atoi(refusal.Header.Get("Retry-After"))).To(And(BeNumerically(">", 1), BeNumerically("<=", 60)))
		}
		Must(other.As("owner").GetMe(ctx))
	})

	It("are exact for requests that arrive together", func() {
		site := New(twoRequests)
		var served [2]atomic.Int32
		var requests []func()
		for i, caller := range []*Actor{site.As("alex"), site.As("sam")} {
			requests = append(requests, slices.Repeat([]func(){func() {
				if caller.Do("GET", "me", nil).Status == http.StatusOK {
					served[i].Add(1)
				}
			}}, 20)...)
		}
		Together(requests...)
		Expect([]int32{served[0].Load(), served[1].Load()}).To(Equal([]int32{2, 2}))
	})

	DescribeTable("take a client's address from a proxy only if that is configured",
		func(proxies []string, prefix string, third int) {
			site := New(twoRequests, func(s *settings.Settings) { s.HTTP.TrustedProxies = proxies })
			var last Answer
			for i := range 3 {
				forwarded := prefix + strconv.Itoa(i+1)
				last = site.With("").Do("POST", "auth/login", "{}", "X-Forwarded-For", forwarded, "X-Real-IP", "198.51.100."+strconv.Itoa(i))
			}
			Expect(last.Status).To(Equal(third))
		},
		Entry("no proxy", nil, "192.0.2.", http.StatusTooManyRequests),
		Entry("this proxy", []string{"127.0.0.0/8"}, "192.0.2.", http.StatusBadRequest),
		Entry("one IPv6 network behind it", []string{"127.0.0.1"}, "2001:db8::", http.StatusTooManyRequests),
	)
})

var _ = Describe("Without Redis", func() {
	var (
		site  *Site
		redis *link
	)
	BeforeEach(func() {
		redis = &link{}
		site = New(twoRequests, allowLoopback, func(s *settings.Settings) { s.Redis.URL, s.Auth.MaxFailedAttempts = redis.through(s.Redis.URL), 3 })
		site.Clock.Stop()
	})

	DescribeTable("requests go on, only one of them waits for it, and guessing stays bounded",
		func(fault func(*link) (mend func())) {
			mend := fault(redis)
			alex := site.As("alex")
			Must(alex.GetMe(ctx))
			tries := redis.connections.Load()
			for range 10 {
				Must(alex.GetMe(ctx))
			}
			for range 3 {
				Expect(guess(site, "alex").Status).To(Equal(http.StatusUnauthorized))
			}
			Expect(guess(site, "alex")).To(BeProblem(http.StatusTooManyRequests, schemas.CodeRateLimited))
			Expect(redis.connections.Load()).To(Equal(tries))

			mend()
			Eventually(func() int {
				site.Clock.Advance(time.Second)
				return alex.Do("GET", "me", nil).Status
			}).Should(Equal(http.StatusTooManyRequests))
		},
		Entry("when it refuses", (*link).refuse),
		Entry("when it hangs", (*link).hang),
	)

	It("a worker starts, does not spin, and catches up once Redis is back", func() {
		site.Store.Settings.RateLimit.Enabled = false
		mend := redis.refuse()
		began := time.Now()
		site.StartWorker()
		r := receive(site, site.ID("pilot"))
		site.As("alex").Say(site.Thread("General"), Mention(site.ID("pilot")))
		waitFor(site, 1, "webhook_claims")
		const queues = 3
		Eventually(redis.connections.Load).Should(BeNumerically(">", 6*queues))
		// A slower machine only makes this easier.
		Expect(float64(redis.connections.Load())).To(BeNumerically("<", 7.5*queues+20*time.Since(began).Seconds()))

		mend()
		site.Clock.Advance(site.Store.Settings.Jobs.SweepInterval)
		r.next(schemas.EventAgentInvocation).answer(200)
		site.Clock.Advance(time.Hour)
		waitFor(site, 1, "runs WHERE state_reason = 'agent_unavailable'")
	})
})

var _ = Describe("Overload", func() {
	lockThreads := func(site *Site) pgx.Tx {
		lock := Must(site.DB.Begin(ctx))
		DeferCleanup(func() { _ = lock.Rollback(ctx) })
		Must(lock.Exec(ctx, `SELECT FROM threads FOR UPDATE`))
		return lock
	}

	It("is shed past http.max_in_flight, while the node stays healthy", func() {
		site := New(func(s *settings.Settings) { s.HTTP.MaxInFlight = 1 })
		alex, thread, lock := site.As("alex"), site.Thread("General"), lockThreads(site)
		Together(func() { Expect(say(alex, thread).Status).To(Equal(http.StatusCreated)) }, func() {
			defer lock.Rollback(ctx)
			waitFor(site, 1, "pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()")
			Expect(alex.Do("GET", "me", nil)).To(beUnavailable)
			Expect(alex.Do("GET", "/healthz", nil).Status).To(Equal(http.StatusOK))
		})
		Must(alex.GetMe(ctx))
	})

	It("ends the wait for a lock or a connection with 503, and stores nothing", func() {
		site := New(func(s *settings.Settings) { s.Database.MaxConnections = 1 })
		alex, thread, lock, before := site.As("alex"), site.Thread("General"), lockThreads(site), site.Count("messages")
		site.Store.Settings.Database.Timeout = 300 * time.Millisecond
		answers := make(chan Answer, 4)
		Together(slices.Repeat([]func(){func() { answers <- say(alex, thread) }}, cap(answers))...)
		for range cap(answers) {
			Expect(<-answers).To(beUnavailable)
		}
		Expect(lock.Rollback(ctx)).To(Succeed())
		Expect(site.Count("messages")).To(Equal(before))
		Eventually(func() int { return say(alex, thread).Status }).Should(Equal(http.StatusCreated))
	})

	It("sheds sign-ins that wait too long for a password hash", func() {
		site := New(func(s *settings.Settings) { s.Auth.PasswordMaxWait = time.Millisecond })
		statuses := make(chan int, 8*runtime.GOMAXPROCS(0))
		Together(slices.Repeat([]func(){func() { statuses <- guess(site, "x"+schemas.NewID().String()[24:]).Status }}, cap(statuses))...)
		close(statuses)
		var seen []int
		for status := range statuses {
			seen = append(seen, status)
		}
		Expect(seen).To(And(ContainElement(http.StatusServiceUnavailable), HaveEach(BeElementOf(http.StatusServiceUnavailable, http.StatusUnauthorized))))
	})
})

var _ = Describe("Without PostgreSQL", func() {
	It("requests get 503, also those under way, and nodes and workers recover by themselves", func() {
		site := New(allowLoopback)
		alex, thread := site.As("alex"), site.Thread("General")
		site.StartWorker()
		r := receive(site, site.ID("pilot"))

		var stopped atomic.Bool
		write := func() {
			for !stopped.Load() {
				Expect(say(alex, thread).Status).To(BeElementOf(http.StatusCreated, http.StatusServiceUnavailable))
			}
		}
		before := site.Count("messages")
		Together(write, write, write, func() {
			defer stopped.Store(true)
			Eventually(func() int { return site.Count("messages") }).Should(BeNumerically(">", before+5))
			Expect(Servers.StopPostgres()).To(Succeed())
		})
		away := []Answer{say(alex, thread), alex.Do("GET", "events", nil), alex.Do("GET", "/readyz", nil), guess(site, "alex")}
		health := alex.Do("GET", "/healthz", nil)
		Expect(Servers.StartPostgres(ctx)).To(Succeed())
		site.DB.Reset()
		Expect(away).To(HaveEach(beUnavailable))
		Expect(health.Status).To(Equal(http.StatusOK))

		Eventually(func() int { return say(alex, thread).Status }).Should(Equal(http.StatusCreated))
		alex.Say(thread, Mention(site.ID("pilot")))
		r.next(schemas.EventAgentInvocation).answer(200)
	})

	It("requests get 503 when it hangs", func() {
		postgres := &link{}
		site := New(func(s *settings.Settings) { s.Database.URL = postgres.through(s.Database.URL) })
		alex, thread := site.As("alex"), site.Thread("General")
		mend := postgres.hang()
		answer := say(alex, thread)
		mend()
		Expect(answer).To(beUnavailable)
		Eventually(func() int { return say(alex, thread).Status }).Should(Equal(http.StatusCreated))
	})
})
