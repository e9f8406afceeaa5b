package ops_test

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/demo"
	"example.com/assent/internal/local"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
	"example.com/assent/store/signin"
)

var _ = Describe("With two hosts in database.url, of which the first is out of date", func() {
	var (
		site      *Site
		stale     *local.Services
		staleDir  string
		staleOnly settings.Settings
		// revoked is a session that only the first host still knows.
		revoked string
	)
	administer := func(statements ...string) {
		conn := Must(pgx.Connect(ctx, stale.DatabaseURL))
		defer conn.Close(ctx)
		for _, statement := range statements {
			Must(conn.Exec(ctx, statement))
		}
	}
	BeforeEach(func() {
		site, staleDir = New(), GinkgoT().TempDir()
		stale = Must(local.Start(ctx, local.Options{Dir: staleDir, Log: GinkgoWriter, Volatile: true}))
		DeferCleanup(stale.Stop)

		// One URL has one role and one database for all its hosts.
		address := Must(url.Parse(site.Store.Settings.Database.URL))
		name, primaryHost := address.Path[1:], address.Host
		createRole := "CREATE ROLE " + name + " LOGIN SUPERUSER PASSWORD 'example'"
		site.Exec(createRole)
		administer(createRole, "CREATE DATABASE "+name)
		address.User, address.Host = url.UserPassword(name, "example"), Must(url.Parse(stale.DatabaseURL)).Host
		staleOnly = Settings(address.String())
		address.Host += "," + primaryHost
		site.Store.Settings.Database.URL = address.String()

		st := Must(backend.Open(ctx, backend.Options{Settings: staleOnly}))
		defer st.Close()
		Expect(st.Transact(ctx, store.Origin{}, func(u backend.Unit) error {
			return Failure(signin.Bootstrap(ctx, u.Tx, u.Dir, schemas.UserCreate{Handle: "owner", DisplayName: "Owner"}))
		})).To(Succeed())
		revoked = Must(demo.SignIn(ctx, st, Must(st.Directory.View(ctx)).Owners()[0]))
	})
	restartAsStandby := func() {
		Expect(stale.StopPostgres()).To(Succeed())
		Expect(os.WriteFile(filepath.Join(staleDir, "postgres", "data", "standby.signal"), nil, 0o644)).To(Succeed())
		Expect(stale.StartPostgres(ctx)).To(Succeed())
	}
	makeReadOnly := func() {
		administer("ALTER SYSTEM SET default_transaction_read_only = on", "SELECT pg_reload_conf()")
	}
	status := func(a *Actor) int { return a.Do("GET", "me", nil).Status }

	It("a node passes over a standby, which only a comparison of rules may read", func() {
		restartAsStandby()
		node := site.OtherNode()
		Expect(status(node.With(revoked))).To(Equal(http.StatusUnauthorized))
		Expect(say(node.As("alex"), site.Thread("General")).Status).To(Equal(http.StatusCreated))

		Expect(Failure(backend.Open(ctx, backend.Options{Settings: staleOnly}))).To(MatchError(ContainSubstring("read only")))
		Expect(Must(directory.Read(ctx, staleOnly)).Owners()).To(HaveLen(1))
	})

	DescribeTable("a node leaves a primary that is demoted", func(demote func()) {
		alex, node := site.As("alex"), site.OtherNode()
		Expect(status(node.With(revoked))).To(Equal(http.StatusOK))
		demote()
		Eventually(status, time.Minute).WithArguments(node.With(alex.Bearer)).Should(Equal(http.StatusOK))
		Eventually(status, time.Minute).WithArguments(node.With(revoked)).Should(Equal(http.StatusUnauthorized))
		Expect(say(node.With(alex.Bearer), site.Thread("General")).Status).To(Equal(http.StatusCreated))
		waitFor(site, 2, `pg_stat_activity WHERE query = 'LISTEN assent' AND datname = current_database()`)
	},
		Entry("by a restart", func() { restartAsStandby() }),
		Entry("while its connections stay open", func() { makeReadOnly() }),
	)

	It("a node is not ready while no host takes writes", func() {
		site.Store.Settings.Database.URL = staleOnly.Database.URL
		node := site.OtherNode()
		makeReadOnly()
		Eventually(func() Answer { return node.With("").Do("GET", "/readyz", nil) }, time.Minute).Should(HaveField("Status", http.StatusServiceUnavailable))
		Expect(node.With(revoked).Do("GET", "me", nil)).To(beUnavailable)
	})
})
