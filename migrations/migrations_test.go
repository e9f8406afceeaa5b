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
)

func TestMigrations(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Migrations")
}

var _ = BeforeSuite(func() {
	var err error
	db, err = sql.Open("pgx", localtest.Start(GinkgoTB()).NewEmptyDatabase(GinkgoTB()))
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(db.Close)
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations.Files)
	Expect(err).NotTo(HaveOccurred())
	Expect(provider.Up(ctx)).NotTo(BeEmpty())
})
