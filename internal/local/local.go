// Package local runs PostgreSQL and Redis as child processes, for `assent dev` and the tests.
//
// Both listen on loopback only and demand passwords that only the directory's user can read.
// PostgreSQL's data is never deleted. Redis keeps nothing on disk, as it holds nothing that
// PostgreSQL cannot give back.
package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Options says where and how the servers run.
type Options struct {
	// Dir holds the data, the secrets and the servers' logs. It is created if need be.
	Dir string
	// Install allows getting missing programs through micromamba or the system's package manager.
	Install bool
	// Log is told about slow steps, such as installing. Nil discards that.
	Log io.Writer
	// Volatile gives up safety against a crash of the machine for speed. It is for tests.
	Volatile bool
}

// Services is a running PostgreSQL and Redis. Its methods are safe for concurrent use.
type Services struct {
	// DatabaseURL and RedisURL include the passwords.
	DatabaseURL, RedisURL string
	// SecretKey is a value for the setting secret_key, made once for the directory.
	SecretKey string

	lock            *os.File
	postgres, redis *server
	died            chan error
}

// Start returns once both servers accept connections, after clearing up whatever a killed
// predecessor left. ctx bounds the start only: the servers run until [Services.Stop].
func Start(ctx context.Context, opts Options) (_ *Services, err error) {
	if opts.Dir == "" {
		return nil, errors.New("no data directory was given")
	}
	if opts.Log == nil {
		opts.Log = io.Discard
	}
	if opts.Dir, err = filepath.Abs(opts.Dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(opts.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the data directory: %w", err)
	}
	lock, err := tryLock(filepath.Join(opts.Dir, "local.lock"))
	if errors.Is(err, errLocked) {
		return nil, fmt.Errorf("%s is in use by another process: stop it, or choose another directory", opts.Dir)
	} else if err != nil {
		return nil, err
	}

	died := make(chan error, 1)
	s := &Services{
		lock:     lock,
		died:     died,
		postgres: &server{name: "PostgreSQL", files: filepath.Join(opts.Dir, "postgres"), died: died},
		redis:    &server{name: "Redis", files: filepath.Join(opts.Dir, "redis"), died: died},
	}
	if err := s.start(ctx, opts); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

func (s *Services) start(ctx context.Context, opts Options) error {
	cluster, err := openCluster(opts)
	if err != nil {
		return err
	}
	state, err := loadState(opts.Dir, cluster.major != 0)
	if err != nil {
		return err
	}
	// Look for both before failing, so that one error gives every command to run.
	postgresPath, postgresErr := cluster.program().locate(ctx, opts)
	redisPath, redisErr := redisProgram.locate(ctx, opts)
	if err := errors.Join(postgresErr, redisErr); err != nil {
		return err
	}

	if err := cluster.configure(ctx, s.postgres, postgresPath, &state.Postgres); err != nil {
		return err
	}
	configureRedis(s.redis, redisPath, &state.Redis)
	if err := s.postgres.startOnFreePort(ctx, &state.Postgres.Port); err != nil {
		return err
	}
	if err := s.redis.startOnFreePort(ctx, &state.Redis.Port); err != nil {
		return err
	}
	s.DatabaseURL, s.RedisURL, s.SecretKey = postgresURL(state.Postgres), redisURL(state.Redis), state.SecretKey
	return state.save(opts.Dir)
}

// Died receives an error, with the end of the server's log, when a server exits without being
// asked to.
func (s *Services) Died() <-chan error { return s.died }

// Stop shuts both servers down cleanly and releases the directory. Further calls do nothing.
func (s *Services) Stop() error {
	defer s.lock.Close()
	return errors.Join(s.redis.stop(), s.postgres.stop())
}

// StopPostgres shuts PostgreSQL down and breaks its connections, for tests of faults.
func (s *Services) StopPostgres() error { return s.postgres.stop() }

// StartPostgres brings a stopped or dead PostgreSQL back at the same URL, with its data.
func (s *Services) StartPostgres(ctx context.Context) error { return s.postgres.start(ctx) }

// StopRedis shuts Redis down, for tests of faults.
func (s *Services) StopRedis() error { return s.redis.stop() }

// StartRedis brings a stopped or dead Redis back at the same URL, empty.
func (s *Services) StartRedis(ctx context.Context) error { return s.redis.start(ctx) }
