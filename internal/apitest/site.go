// Package apitest gives a spec an instance of its own, with the example world, on real PostgreSQL and
// Redis. Every answer and event that passes through it is checked against the contract. The suites
// in the folders below use it.
package apitest

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/redis/go-redis/v9"

	"example.com/assent/engine"
	"example.com/assent/internal/demo"
	"example.com/assent/internal/local/localtest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/server"
	"example.com/assent/server/transport"
	"example.com/assent/server/transport/transporttest"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
	"example.com/assent/store/outbox"
	"example.com/assent/store/signin"
	"example.com/assent/workers"
)

// Servers is the suite's PostgreSQL and Redis.
var Servers *localtest.Servers

var example demo.IDs

const secretKey = "a secret key that only the tests use"

// RunSuite starts the servers, prepares the example world, and runs the package's specs.
func RunSuite(t *testing.T, name string) {
	RegisterFailHandler(Fail)
	Servers = localtest.Start(t)
	Servers.Prepare(t, func(ctx context.Context, url string) error {
		st, err := backend.Open(ctx, backend.Options{Settings: Settings(url)})
		if err != nil {
			return err
		}
		defer st.Close()
		err = st.Transact(ctx, store.Origin{}, func(u backend.Unit) error {
			_, err := signin.Bootstrap(ctx, u.Tx, u.Dir, schemas.UserCreate{Handle: "owner", DisplayName: "Owner"})
			return err
		})
		if err == nil {
			example, err = demo.Load(ctx, st)
		}
		return err
	})
	RunSpecs(t, name)
}

// Settings returns the defaults for a database, without rate limits.
func Settings(databaseURL string) settings.Settings {
	s := settings.Default()
	s.Database.URL, s.SecretKey, s.RateLimit.Enabled = databaseURL, secretKey, false
	return s
}

// Site is one node of a spec's instance. All of it is cleaned up after the spec.
type Site struct {
	URL    string
	Store  *backend.Store
	Server *server.Server
	Redis  *redis.Client
	Clock  *Clock
	// DB reaches past the API, to see what is stored or to make a state that the API refuses.
	DB *pgxpool.Pool
	// Log is everything that the instance's nodes have logged, at level debug.
	Log *gbytes.Buffer

	bearers map[string]string
}

// New returns a fresh instance, whose settings the given functions may change.
func New(configure ...func(*settings.Settings)) *Site {
	GinkgoHelper()
	return NewWithClock(&Clock{}, configure...)
}

// NewWithClock is [New] for an instance that must start at another time than now.
func NewWithClock(clock *Clock, configure ...func(*settings.Settings)) *Site {
	GinkgoHelper()
	s := Settings(Servers.NewDatabase(GinkgoTB()))
	s.Redis.URL = Servers.NewRedis(GinkgoTB())
	for _, change := range configure {
		change(&s)
	}
	site := &Site{Clock: clock, DB: Must(pgxpool.New(context.Background(), s.Database.URL)), Log: gbytes.NewBuffer(), bearers: map[string]string{}}
	DeferCleanup(site.DB.Close)
	DeferCleanup(site.checkAftermath)
	return site.node(s)
}

// OverHTTPS has an instance serve with a certificate that its actors trust.
func OverHTTPS(s *settings.Settings) {
	file := filepath.Join(GinkgoT().TempDir(), "certificate.pem")
	connections.TLSClientConfig = Must(transporttest.WriteCertificate(file))
	s.HTTP.TLSCertFile, s.HTTP.TLSKeyFile = file, file
}

// OtherNode returns a second node of the same instance.
func (s *Site) OtherNode() *Site { return s.node(s.Store.Settings) }

func (s *Site) node(config settings.Settings) *Site {
	GinkgoHelper()
	node := *s
	log := slog.New(slog.NewJSONHandler(s.Log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	node.Store = Must(backend.Open(context.Background(), backend.Options{Settings: config, Log: log, Clock: s.Clock.Now}))
	DeferCleanup(node.Store.Close)
	node.Redis = Must(server.NewRedis(config.Redis.URL))
	DeferCleanup(node.Redis.Close)
	node.Server = Must(server.New(node.Store, node.Redis))
	node.URL = Listen(GinkgoTB(), node.Server, node.Store)
	DeferCleanup(node.Server.Drain)
	return &node
}

// Listen serves handler on loopback, as a node with st's settings would, until the test ends. It returns the URL.
func Listen(t testing.TB, handler http.Handler, st *backend.Store) string {
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error, 1)
	go func() { stopped <- transport.Serve(ctx, listener, handler, st.Settings.HTTP, st.Log) }()
	t.Cleanup(func() {
		stop()
		Expect(<-stopped).To(Succeed())
	})
	return st.Settings.HTTP.URL(listener.Addr().String())
}

// checkAftermath holds what no spec may leave behind.
func (s *Site) checkAftermath() {
	for line := range strings.Lines(string(s.Log.Contents())) {
		if strings.Contains(line, `"msg":"internal error"`) {
			Fail("the server failed: " + line)
		}
	}
	for _, event := range s.Texts(`
		SELECT (envelope::jsonb - 'payload' || jsonb_build_object('seq', coalesce(seq, 1), 'payload', payload))::text FROM events LIMIT 2000`) {
		Expect(schemas.CheckEvent([]byte(event))).To(Succeed(), event)
	}
}

// ID returns the ID of something in the example world: "alex", "pilot", "Readers", "Support", "General".
func (s *Site) ID(name string) schemas.ID {
	GinkgoHelper()
	Expect(example).To(HaveKey(name))
	return example[name]
}

// Thread returns the main thread of a text channel in the example world.
func (s *Site) Thread(channel string) schemas.ID {
	GinkgoHelper()
	return Must(s.Store.Directory.View(context.Background())).Channel(s.ID(channel)).MainThreadID
}

// RunJobs does every job that is due by the clock, as a worker would, and returns how many there were.
func (s *Site) RunJobs() int {
	GinkgoHelper()
	jobs := Must(outbox.ClaimJobs(context.Background(), s.Store.DB, 10_000))
	for _, job := range jobs {
		Expect(workers.Do(context.Background(), s.Store, job)).To(Succeed())
	}
	return len(jobs)
}

// StartWorker runs a real worker until the spec ends.
func (s *Site) StartWorker() {
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error, 1)
	go func() { stopped <- workers.Run(ctx, s.Store, s.Redis) }()
	DeferCleanup(func() error {
		stop()
		return <-stopped
	})
}

// Apply puts a policy folder in force, without running its cases or proofs. Nil is the built-in rules.
func (s *Site) Apply(folder engine.Folder) {
	GinkgoHelper()
	Expect(s.Store.Transact(context.Background(), store.Origin{}, func(u backend.Unit) error { return directory.ApplyRules(context.Background(), u.Tx, u.Dir, folder) })).To(Succeed())
}

// Overlay returns a folder that adds rules to the built-in ones.
func Overlay(rules string) engine.Folder {
	return engine.Folder{engine.ManifestFile: "extends: builtin\n", "site.cedar": rules}
}
