package migrations_test

import (
	"context"
	"database/sql"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/pressly/goose/v3"

	"example.com/assent/internal/local/localtest"
	"example.com/assent/migrations"
)

var (
	ctx = context.Background()
	db  *sql.DB

	newDatabase func() *sql.DB
)

func TestMigrations(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Migrations")
}

var _ = BeforeSuite(func() {
	servers := localtest.Start(GinkgoTB())
	newDatabase = func() *sql.DB {
		empty, err := sql.Open("pgx", servers.NewEmptyDatabase(GinkgoTB()))
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(empty.Close)
		return empty
	}
	db = newDatabase()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations.Files)
	Expect(err).NotTo(HaveOccurred())
	Expect(provider.Up(ctx)).NotTo(BeEmpty())
})
