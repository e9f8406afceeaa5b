package localtest_test

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9"

	"example.com/assent/internal/local/localtest"
)

func TestLocaltest(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Localtest")
}

var servers *localtest.Servers

var _ = BeforeSuite(func() {
	servers = localtest.Start(GinkgoTB())
	// The connection stays open, as one of a careless pool would.
	servers.Prepare(GinkgoTB(), func(_ context.Context, url string) error {
		return run(url, "CREATE TABLE notes (id int PRIMARY KEY)")
	})
})

func run(url, sql string) error {
	conn, err := pgx.Connect(context.Background(), url)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { conn.Close(context.Background()) })
	_, err = conn.Exec(context.Background(), sql)
	return err
}

var _ = It("gives each test its own copy of the prepared database", func() {
	const insert = "INSERT INTO notes VALUES (1)"
	first, second := servers.NewDatabase(GinkgoTB()), servers.NewDatabase(GinkgoTB())
	Expect(run(first, insert)).To(Succeed())
	Expect(run(second, insert)).To(Succeed())
	Expect(run(first, insert)).To(MatchError(ContainSubstring("duplicate key")))
	Expect(run(servers.NewEmptyDatabase(GinkgoTB()), insert)).To(MatchError(ContainSubstring("does not exist")))
})

var _ = It("gives each test its own Redis database", func(ctx SpecContext) {
	for range 2 {
		options, err := redis.ParseURL(servers.NewRedis(GinkgoTB()))
		Expect(err).NotTo(HaveOccurred())
		client := redis.NewClient(options)
		DeferCleanup(client.Close)
		Expect(client.Incr(ctx, "visits").Result()).To(BeEquivalentTo(1))
	}
})

func BenchmarkNewDatabase(b *testing.B) {
	servers := localtest.Start(b)
	for b.Loop() {
		servers.NewDatabase(b)
	}
}
