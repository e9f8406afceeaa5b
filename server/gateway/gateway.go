// Package gateway stands between MCP clients and servers, and lets a call through only when
// [calls.Make] allows it. It keeps nothing of a client between requests, so any node serves any request.
package gateway

import (
	"context"
	"net"
	"net/http"
	"sync"

	"github.com/redis/go-redis/v9"

	"example.com/assent/internal/batch"
	"example.com/assent/internal/settings"
	"example.com/assent/server/gateway/upstream"
	"example.com/assent/server/monitor"
	"example.com/assent/server/ratelimit"
	"example.com/assent/server/transport"
	"example.com/assent/server/upload"
	"example.com/assent/store/backend"
	"example.com/assent/store/calls"
)

// Options are what a gateway needs beside the store's settings.
type Options struct {
	Store   *backend.Store
	Redis   *redis.Client
	Servers []*upstream.Server
	// PublicURL is where people reach the console.
	PublicURL string
	Version   string
	// HoldsMany, if set, is told when the node begins and ends to hold several hundred calls.
	HoldsMany func(bool)
}

type gateway struct {
	Options
	settings *settings.Gateway
	// stopping ends when the node begins to stop.
	stopping context.Context

	servers       map[string]*server
	health        http.Handler
	limiter       *ratelimit.Limiter
	inFlight      *inFlight
	uploads       *upload.Budget
	cancellations *cancellations
	outcomes      *batch.Queue[calls.Outcome]
	held          heldCount
}

// server is an MCP server behind the gateway.
type server struct {
	name string
	pool *upstream.Pool
}

// Serve answers on listener until ctx ends. It then tells held calls to come again, gives the calls
// under way http.shutdown_grace, and ends the servers' processes and sessions.
func Serve(ctx context.Context, listener net.Listener, options Options) error {
	ctx, stop := context.WithCancel(ctx)
	st := options.Store
	g := &gateway{
		Options: options, settings: &st.Settings.Gateway, stopping: ctx, servers: map[string]*server{},
		health:        monitor.Handler(st, options.Redis, ctx.Done()),
		limiter:       ratelimit.New(options.Redis, &st.Settings.RateLimit, st.Log, st.Clock),
		inFlight:      newInFlight(&st.Settings.Gateway),
		uploads:       upload.NewBudget(&st.Settings.HTTP),
		cancellations: newCancellations(st.DB),
		outcomes:      calls.ReportInBatches(st.DB),
	}
	var background sync.WaitGroup
	defer background.Wait()
	for _, entry := range options.Servers {
		s := &server{entry.Name, upstream.NewPool(entry, upstream.Options{
			Version: options.Version, StartTimeout: g.settings.StartTimeout, MaxResultBytes: int64(g.settings.MaxResultBytes),
		}, g.settings.MaxSessions, g.settings.SessionIdle)}
		g.servers[s.name] = s
		background.Go(func() { g.watch(ctx, s) })
	}
	err := transport.ServeStreams(ctx, listener, g, st.Settings.HTTP, st.LimitedLog)
	stop()
	g.inFlight.wait()
	_ = g.outcomes.Wait(context.WithoutCancel(ctx)) // a failure is in the log
	for _, s := range g.servers {
		background.Go(s.pool.Close)
	}
	return err
}
