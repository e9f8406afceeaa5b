// Package localtest gives a test process one real PostgreSQL and Redis, and each test a database
// of its own in both. All is cleaned up with the [testing.TB] that asked for it. With Ginkgo:
//
//	var servers *localtest.Servers
//
//	var _ = BeforeSuite(func() {
//		servers = localtest.Start(GinkgoTB())
//		servers.Prepare(GinkgoTB(), migrate) // optional
//	})
//
//	var _ = It("works", func() {
//		databaseURL, redisURL := servers.NewDatabase(GinkgoTB()), servers.NewRedis(GinkgoTB())
//	})
package localtest

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"

	"example.com/assent/internal/local"
)

const template = "prepared"

// Servers is the pair that a test process shares. Tests of faults can stop and start either.
type Servers struct {
	*local.Services

	prepared  atomic.Bool
	databases atomic.Int64
	freeRedis chan int
}

// Start runs the servers in a temporary directory, and installs them first if they are missing.
func Start(tb testing.TB) *Servers {
	tb.Helper()
	services, err := local.Start(context.Background(), local.Options{Dir: tb.TempDir(), Install: true, Log: os.Stderr, Volatile: true})
	must(tb, err)
	tb.Cleanup(func() { must(tb, services.Stop()) })

	s := &Servers{Services: services, freeRedis: make(chan int, local.RedisDatabases)}
	for number := 1; number < local.RedisDatabases; number++ {
		s.freeRedis <- number
	}
	return s
}

// Prepare has fill, typically the migrations, set up the database that [Servers.NewDatabase]
// copies from then on. Call it at most once.
func (s *Servers) Prepare(tb testing.TB, fill func(ctx context.Context, databaseURL string) error) {
	tb.Helper()
	s.exec(tb, "CREATE DATABASE "+template)
	must(tb, fill(context.Background(), s.urlOf(template)))
	// A database with connections cannot be copied.
	s.exec(tb, "ALTER DATABASE "+template+" ALLOW_CONNECTIONS false")
	s.exec(tb, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '"+template+"'")
	s.prepared.Store(true)
}

// NewDatabase returns the URL of a copy of the prepared database, or of an empty one if
// [Servers.Prepare] was not called.
func (s *Servers) NewDatabase(tb testing.TB) string {
	tb.Helper()
	if s.prepared.Load() {
		return s.copyOf(tb, template)
	}
	return s.NewEmptyDatabase(tb)
}

// NewEmptyDatabase returns the URL of a database without tables.
func (s *Servers) NewEmptyDatabase(tb testing.TB) string {
	tb.Helper()
	return s.copyOf(tb, "template0")
}

// NewRedis returns the URL of an empty numbered database that no other running test has.
// Redis shares its publish and subscribe channels between all of them.
func (s *Servers) NewRedis(tb testing.TB) string {
	tb.Helper()
	var number int
	select {
	case number = <-s.freeRedis:
	default:
		tb.Fatal("localtest: all Redis databases are in use")
	}
	tb.Cleanup(func() { s.freeRedis <- number })

	url := strings.TrimSuffix(s.RedisURL, "0") + strconv.Itoa(number)
	options, err := redis.ParseURL(url)
	must(tb, err)
	client := redis.NewClient(options)
	defer client.Close()
	must(tb, client.FlushDB(context.Background()).Err())
	return url
}

func (s *Servers) copyOf(tb testing.TB, source string) string {
	tb.Helper()
	name := fmt.Sprintf("test_%d", s.databases.Add(1))
	s.exec(tb, "CREATE DATABASE "+name+" TEMPLATE "+source+" STRATEGY file_copy")
	tb.Cleanup(func() { s.exec(tb, "DROP DATABASE "+name+" WITH (FORCE)") })
	return s.urlOf(name)
}

func (s *Servers) urlOf(database string) string {
	return strings.Replace(s.DatabaseURL, "/postgres?", "/"+database+"?", 1)
}

// exec connects anew each time, as a test may have restarted PostgreSQL.
func (s *Servers) exec(tb testing.TB, sql string) {
	tb.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, s.DatabaseURL)
	must(tb, err)
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql)
	must(tb, err)
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatalf("localtest: %v", err)
	}
}
