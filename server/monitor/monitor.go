// Package monitor serves what operators watch: health, readiness and Prometheus metrics. No label
// holds an ID or anything that a caller sent.
package monitor

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/redis/go-redis/v9"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/outbox"
)

// probeTimeout is how long a probe or a scrape waits for PostgreSQL, and for Redis.
const probeTimeout = 2 * time.Second

// Handler serves /healthz, /readyz and /metrics. The node is not ready once stopping is closed, nor
// while one of its further needs is not met.
func Handler(st *backend.Store, rdb *redis.Client, stopping <-chan struct{}, needs ...Need) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(state{st, rdb}, prometheus.NewGaugeFunc(
		prometheus.GaugeOpts{Name: "assent_database_connections", Help: "Connections to PostgreSQL in this node's pools."},
		func() float64 { return float64(st.DB.Connections()) },
	))

	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(prometheus.Gatherers{prometheus.DefaultGatherer, registry}, promhttp.HandlerOpts{
		ErrorLog: slog.NewLogLogger(st.Log.Handler(), slog.LevelWarn), MaxRequestsInFlight: 4,
	}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "ok", http.StatusOK) })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), probeTimeout)
		defer cancel()
		digest, err := ready(ctx, st, needs)
		select {
		case <-stopping:
			http.Error(w, "stopping", http.StatusServiceUnavailable)
		default:
			if err != nil {
				http.Error(w, err.Error(), http.StatusServiceUnavailable)
				return
			}
			w.Header().Set("Content-Type", "application/json")
			_ = json.MarshalWrite(w, schemas.Readiness{Status: "ok", PolicyDigest: digest}) // it fails if the prober has gone
		}
	})
	return mux
}

// Need says, in words that anyone may read, why a node cannot work.
type Need func(context.Context) error

// Redis needs one that takes writes. A full or read-only one still answers PING.
func Redis(rdb *redis.Client) Need {
	return func(ctx context.Context) error {
		if rdb.Set(ctx, "assent:probe", 1, time.Minute).Err() != nil {
			return errors.New("there is no Redis that takes writes")
		}
		return nil
	}
}

// ready returns the digest of the rules in force, or why the node is not ready.
func ready(ctx context.Context, st *backend.Store, needs []Need) (string, error) {
	view, err := st.Directory.View(ctx)
	if err != nil {
		return "", errors.New("the database or the rules in it cannot be read")
	}
	if st.DB.CheckWritable(ctx) != nil {
		return "", errors.New("the database takes no writes")
	}
	for _, need := range needs {
		err = errors.Join(err, need(ctx))
	}
	return view.Rules.Digest(), err
}

var (
	up     = prometheus.NewDesc("assent_up", "Whether this node can use a service that it depends on.", []string{"service"}, nil)
	policy = prometheus.NewDesc("assent_policy_info", "The rules in force.", []string{"digest"}, nil)
	depth  = prometheus.NewDesc("assent_queue_depth", "Jobs that are due, or events not yet acknowledged, in the whole instance.", []string{"queue"}, nil)
	age    = prometheus.NewDesc("assent_queue_age_seconds", "How long the oldest of them has waited.", []string{"queue"}, nil)
)

// state collects what is read at each scrape. What cannot be read is left out, and assent_up says so.
type state struct {
	store *backend.Store
	redis *redis.Client
}

func (state) Describe(descriptions chan<- *prometheus.Desc) {
	for _, description := range []*prometheus.Desc{up, policy, depth, age} {
		descriptions <- description
	}
}

func (s state) Collect(metrics chan<- prometheus.Metric) {
	gauge := func(description *prometheus.Desc, value float64, label string) {
		metrics <- prometheus.MustNewConstMetric(description, prometheus.GaugeValue, value, label)
	}
	probe := func(service string, use func(context.Context) error) {
		ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
		defer cancel()
		var works float64
		if use(ctx) == nil {
			works = 1
		}
		gauge(up, works, service)
	}
	probe("redis", Redis(s.redis))
	probe("postgresql", func(ctx context.Context) error {
		view, err := s.store.Directory.View(ctx)
		if err != nil {
			return err
		}
		gauge(policy, 1, view.Rules.Digest())
		var backlogs []outbox.Backlog
		err = s.store.Transact(ctx, store.Origin{}, func(u backend.Unit) (err error) {
			backlogs, err = outbox.Backlogs(ctx, u.Tx)
			return err
		})
		for _, backlog := range backlogs {
			var waited time.Duration
			if backlog.Depth > 0 {
				waited = max(view.Now.Sub(backlog.Since.Time), 0)
			}
			gauge(depth, float64(backlog.Depth), backlog.Queue)
			gauge(age, waited.Seconds(), backlog.Queue)
		}
		return errors.Join(err, s.store.DB.CheckWritable(ctx))
	})
}
