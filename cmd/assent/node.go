package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/spf13/cobra"

	"example.com/assent/schemas/settings"
	"example.com/assent/server"
	"example.com/assent/store"
	"example.com/assent/workers"
)

// loadSettings reads the file, the environment and the command's --listen flag, in rising priority.
func loadSettings(cmd *cobra.Command) (settings.Settings, error) {
	environ := os.Environ()
	if listen := cmd.Flags().Lookup("listen"); listen != nil && listen.Changed {
		environ = append(environ, "ASSENT_LISTEN="+listen.Value.String())
	}
	return settings.Load(cmd.Flag("config").Value.String(), environ)
}

// node is what the API and the workers of one process share.
type node struct {
	store *store.Store
	redis *redis.Client
}

func openNode(ctx context.Context, s settings.Settings) (*node, error) {
	if err := s.CheckRequired(); err != nil {
		return nil, err
	}
	log := slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: s.Log.Level}))
	options, err := redis.ParseURL(s.Redis.URL)
	if err != nil {
		return nil, errors.New("redis.url is not a Redis URL")
	}
	// Whatever Redis fails to do is done again or done without, so waiting for it gains nothing.
	options.ContextTimeoutEnabled, options.MaxRetries, options.DialerRetries = true, -1, 1
	redis.SetLogger(redisLog{log})

	st, err := store.Open(ctx, store.Options{Settings: s, Log: log})
	if err != nil {
		return nil, err
	}
	return &node{store: st, redis: redis.NewClient(options)}, nil
}

func (n *node) close() {
	_ = n.redis.Close() // nothing in Redis needs saving
	n.store.Close()
}

// serve answers on listener until ctx ends, and then lets the requests under way finish.
func (n *node) serve(ctx context.Context, listener net.Listener) error {
	api, err := server.New(n.store, n.redis)
	if err != nil {
		return err
	}
	limits := n.store.Settings.HTTP
	srv := &http.Server{
		Handler:           api,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       limits.MaxWait + 30*time.Second,
		WriteTimeout:      limits.MaxWait + 60*time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(n.store.Log.Handler(), slog.LevelWarn),
	}
	stopped := make(chan error, 1)
	go func() {
		if limits.TLSCertFile != "" {
			stopped <- srv.ServeTLS(listener, limits.TLSCertFile, limits.TLSKeyFile)
		} else {
			stopped <- srv.Serve(listener)
		}
	}()
	n.store.Log.InfoContext(ctx, "serving", "address", listener.Addr().String(), "version", version)
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
	}
	api.Drain()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), limits.ShutdownGrace)
	defer cancel()
	if srv.Shutdown(grace) != nil {
		return srv.Close()
	}
	return nil
}

func (n *node) work(ctx context.Context) error {
	n.store.Log.InfoContext(ctx, "working", "version", version)
	return workers.Run(ctx, n.store, n.redis)
}

// redisLog passes go-redis's messages on to slog.
type redisLog struct{ log *slog.Logger }

func (l redisLog) Printf(ctx context.Context, format string, args ...any) {
	l.log.DebugContext(ctx, fmt.Sprintf(format, args...))
}
