package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/assent/internal/settings"
	"example.com/assent/server"
	"example.com/assent/server/console"
	"example.com/assent/server/monitor"
	"example.com/assent/server/transport"
	"example.com/assent/store/backend"
	"example.com/assent/store/threads"
	"example.com/assent/workers"
)

// loadSettings returns a command's settings. They name the database of a dev instance if --data says so,
// or if they would name none and there is a data folder here.
func loadSettings(cmd *cobra.Command) (settings.Settings, error) {
	data := cmd.Flag("data")
	if !data.Changed {
		s, err := loadSettingsWith(cmd, nil)
		// A node that lacks its settings must not come up on a leftover folder.
		isNode := cmd.Name() == "serve" || cmd.Name() == "work" || cmd.Name() == "gateway"
		if _, missing := os.Stat(filepath.Join(defaultDataDir, devInfoFile)); err != nil || s.Database.URL != "" || missing != nil || isNode {
			return s, err
		}
	}
	joining, err := devEnvironment(data.Value.String())
	if err != nil {
		return settings.Settings{}, err
	}
	return loadSettingsWith(cmd, joining)
}

// loadSettingsWith reads the file, the environment, more variables and the command's flags, in rising priority.
func loadSettingsWith(cmd *cobra.Command, more []string) (settings.Settings, error) {
	environ := append(os.Environ(), more...)
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		for _, key := range flag.Annotations[settingKey] {
			environ = append(environ, "ASSENT_"+strings.ToUpper(strings.ReplaceAll(key, ".", "_"))+"="+flag.Value.String())
		}
	})
	return settings.Load(cmd.Flag("config").Value.String(), environ)
}

func newLog(s settings.Settings) *slog.Logger {
	return slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: s.Log.Level}))
}

// node is what the API and the workers of one process share.
type node struct {
	store *backend.Store
	redis *redis.Client
	// consoleDemo is nil except in `dev --demo`.
	consoleDemo *console.Demo
}

func openNode(ctx context.Context, s settings.Settings, log *slog.Logger) (*node, error) {
	if err := s.CheckRequired(); err != nil {
		return nil, err
	}
	slog.SetDefault(log) // for the console
	redis.SetLogger(redisLog{log})
	rdb, err := server.NewRedis(s.Redis.URL)
	if err != nil {
		return nil, err
	}
	options := backend.Options{Settings: s, Log: log}
	if s.Ops.Listen != "" {
		options.Observers = append(options.Observers, monitor.CountDecisions())
	}
	st, err := backend.Open(ctx, options)
	if err != nil {
		return nil, errors.Join(err, rdb.Close())
	}
	return &node{store: st, redis: rdb}, nil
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
	tuneScheduler()
	defer context.AfterFunc(ctx, api.Drain)()
	go threads.TrackUptime(ctx, n.store.DB)
	n.store.Log.InfoContext(ctx, "serving", "address", listener.Addr().String(), "version", version)
	return transport.Serve(ctx, listener, console.Mount(api, &n.store.Settings, n.consoleDemo), n.store.Settings.HTTP, n.store.LimitedLog)
}

func (n *node) work(ctx context.Context) error {
	n.store.Log.InfoContext(ctx, "working", "version", version)
	return workers.Run(ctx, n.store, n.redis)
}

// monitored runs a node's main task with the listener of ops.listen beside it, if that is set. The
// listener outlives ctx, so that a node can be watched while it stops.
func (n *node) monitored(ctx context.Context, task func(context.Context) error, needs ...monitor.Need) error {
	address := n.store.Settings.Ops.Listen
	if address == "" {
		return task(ctx)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("ops.listen: %w", err)
	}
	srv := &http.Server{
		Handler:     monitor.Handler(n.store, n.redis, ctx.Done(), needs...),
		ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(n.store.Log.Handler(), slog.LevelWarn),
	}
	defer srv.Close()
	n.store.Log.InfoContext(ctx, "serving metrics", "address", listener.Addr().String())
	go func() {
		if err := srv.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			n.store.Log.ErrorContext(ctx, "metrics are no longer served", "error", err)
		}
	}()
	return task(ctx)
}

// redisLog passes go-redis's messages on to slog.
type redisLog struct{ log *slog.Logger }

func (l redisLog) Printf(ctx context.Context, format string, args ...any) {
	l.log.DebugContext(ctx, fmt.Sprintf(format, args...))
}
