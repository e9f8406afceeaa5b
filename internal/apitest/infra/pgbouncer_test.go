//go:build infra

package infra_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
)

// pgbouncer returns the URL of a database through a PgBouncer that has its defaults, but for options.
func pgbouncer(url, options string) string {
	GinkgoHelper()
	db := Must(pgx.ParseConfig(url))
	if os.Geteuid() == 0 { // it refuses to run as root
		options += "\nuser = nobody"
	}
	pooler := start(fmt.Sprintf(`
[databases]
assent = host=%s port=%d dbname=%s user=%s password=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = PORT
unix_socket_dir =
auth_type = any
%s
`, db.Host, db.Port, db.Database, db.User, db.Password, options), "pgbouncer", "FILE")
	return "postgres://" + db.User + "@" + pooler.address + "/assent?sslmode=disable"
}

var _ = Describe("PgBouncer", func() {
	const ours = `database = (SELECT oid FROM pg_database WHERE datname = current_database())`

	It("in session mode takes a migration, and the settings of a session", func() {
		config := Settings(pgbouncer(Servers.NewEmptyDatabase(GinkgoTB()), ""))
		for range 2 {
			Expect(store.Migrate(ctx, config.Database.URL, slog.Default())).To(Succeed())
		}
		st := Must(backend.Open(ctx, backend.Options{Settings: config}))
		defer st.Close()
		Expect(st.DB.Transact(ctx, store.Origin{}, func(tx *store.Tx) error {
			Expect(store.All[string](ctx, tx, `
				SELECT to_json(current_setting(name)) FROM unnest('{timezone,jit,default_transaction_isolation,idle_in_transaction_session_timeout}'::text[]) name`,
			)).To(Equal([]string{"UTC", "off", "read committed", "1min"}))
			return nil
		})).To(Succeed())
		Must(directory.Read(ctx, config))
	})

	It("in session mode carries two nodes and a worker, which want more connections than it has", func() {
		var direct string
		site := New(func(s *settings.Settings) { direct, s.Database.URL = s.Database.URL, pgbouncer(s.Database.URL, "") })
		other := site.OtherNode()
		other.StartWorker()
		thread, nodes := site.Thread("General"), []*Actor{site.As("alex"), other.As("alex")}

		// While the thread is locked, each request holds a connection.
		holder := Must(pgx.Connect(ctx, direct))
		defer holder.Close(ctx)
		lock := Must(holder.Begin(ctx))
		Must(lock.Exec(ctx, `SELECT FROM threads FOR UPDATE`))
		requests := slices.Repeat([]func(){func() { nodes[0].Say(thread, "Hello") }, func() { nodes[1].Say(thread, "Hello") }}, 40)
		Together(append(requests, func() {
			defer lock.Rollback(ctx)
			Eventually(func() (sessions int, err error) {
				return sessions, lock.QueryRow(ctx, `SELECT numbackends FROM pg_stat_database, pg_stat_clear_snapshot() WHERE datname = current_database()`).Scan(&sessions)
			}).Should(BeNumerically(">", 20))
		})...)

		// Idle connections go back to it, so that one more process can start.
		third := site.OtherNode().As("alex")
		after := client.Query("after", strconv.FormatInt(Must(third.ListEvents(ctx, client.Query("after", "now"))).NextAfter, 10))
		Together(func() { Expect(Must(third.ListEvents(ctx, after, client.Query("wait", "50"))).Items).NotTo(BeEmpty()) },
			func() { nodes[0].Say(thread, "Wake up") })
		run, card := AskApproval(nodes[0], other.As("pilot"), thread)
		Must(nodes[1].Click(card.Components[0]))
		Must(site.As("pilot").ResumeRun(ctx, run.ID, Using(site.As("pilot").Take(schemas.EventInteractionCreated).InvocationToken)))
		Expect(third.Do("GET", "/readyz", nil).Status).To(Equal(http.StatusOK))
	})

	DescribeTable("is refused before anything is locked", func(options string) {
		site := New()
		config := Settings(pgbouncer(site.Store.Settings.Database.URL, options))
		for range 3 {
			_, reading := directory.Read(ctx, config)
			Expect([]error{store.Migrate(ctx, config.Database.URL, slog.Default()), Failure(backend.Open(ctx, backend.Options{Settings: config})), reading}).
				To(HaveEach(MatchError(ContainSubstring("pool_mode = session"))))
		}
		Expect(site.Count(`pg_locks WHERE locktype = 'advisory' AND ` + ours)).To(BeZero())
		Expect(store.Migrate(ctx, site.Store.Settings.Database.URL, slog.Default())).To(Succeed())
	},
		Entry("in transaction mode", "pool_mode = transaction"),
		Entry("in transaction mode with one session", "pool_mode = transaction\ndefault_pool_size = 1"),
		Entry("in transaction mode with sessions in turn", "pool_mode = transaction\nserver_round_robin = 1\nmin_pool_size = 2"),
		Entry("in statement mode", "pool_mode = statement"),
	)

	It("is named when it has too few connections", func() {
		url := pgbouncer(Servers.NewEmptyDatabase(GinkgoTB()), "default_pool_size = 1")
		Expect(store.Migrate(ctx, url, slog.Default())).To(MatchError(ContainSubstring("its pooler has no free connection")))
	})
})
