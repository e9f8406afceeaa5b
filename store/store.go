// Package store holds all of Assent's SQL: it keeps the directory in memory up to date, and makes
// each change of state in one transaction with its events, audit entries and jobs.
package store

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store/world"
)

// Options are what a store needs from its process. Only Settings is required.
type Options struct {
	Settings settings.Settings
	Log      *slog.Logger
	Clock    func() time.Time
	// Observers see each decision that is enforced or given as an answer, but not the filtering of lists.
	Observers []func(Observation)
}

// Store is one process's connection to the database.
type Store struct {
	Options

	pool *pgxpool.Pool
	// upkeep serves the work that requests wait for together, which must not queue behind them.
	upkeep *pgxpool.Pool
	keys   keyring
	// auditHead is the end of the audit chain when this process last added to it or looked.
	auditHead atomic.Pointer[chainLink]
	world     atomic.Pointer[world.World]

	refreshing, numbering, chaining, auditing *shared
	refusals                                  refusals
	topics                                    topics
	// stopListening ends the connection that waits for notifications, which is then made anew.
	stopListening atomic.Pointer[context.CancelFunc]

	decisionLog *os.File

	stop       context.CancelFunc
	background sync.WaitGroup
}

const upkeepConnections = 3

// Open is [Connect] for a process that decides: it also reads the directory, and opens the decision log.
func Open(ctx context.Context, opts Options) (*Store, error) {
	s, err := Connect(ctx, opts)
	if err != nil {
		return nil, err
	}
	if err := s.prepareToDecide(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Store) prepareToDecide(ctx context.Context) error {
	if err := s.openDecisionLog(); err != nil {
		return err
	}
	if err := s.refreshing.wait(ctx); err != nil {
		return err
	}
	return s.ensureSigningKey(ctx)
}

// Connect migrates the database and starts the background work. The directory stays empty until the first [Store.View].
func Connect(ctx context.Context, opts Options) (_ *Store, err error) {
	if opts.Log == nil {
		opts.Log = slog.Default()
	}
	if opts.Clock == nil {
		opts.Clock = time.Now
	}
	if err := Migrate(ctx, opts.Settings.Database.URL); err != nil {
		return nil, err
	}
	s := &Store{Options: opts}
	s.world.Store(world.Empty())
	if s.pool, err = newPool(ctx, opts.Settings.Database.URL, opts.Settings.Database.MaxConnections); err != nil {
		return nil, err
	}
	if s.upkeep, err = newPool(ctx, opts.Settings.Database.URL, upkeepConnections); err != nil {
		s.pool.Close()
		return nil, err
	}
	s.start(ctx)
	if err := s.unlock(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Store) start(ctx context.Context) {
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.refreshing = newShared(s.refresh, nil)
	s.numbering = newShared(s.numberEvents, numberingRest)
	s.chaining = newShared(s.chainAudit, chainingRest)
	s.auditing = newShared(s.writeRefusals, nil)
	for _, work := range []func(context.Context){s.refreshing.serve, s.numbering.serve, s.chaining.serve, s.auditing.serve, s.listen} {
		s.background.Go(func() { work(ctx) })
	}
}

// Close stops the background work and closes the connections. What it leaves unnumbered, the next
// reader or sweep picks up.
func (s *Store) Close() {
	s.stop()
	s.background.Wait()
	s.pool.Close()
	s.upkeep.Close()
	_ = s.decisionLog.Close() // it may be nil, and holds nothing back
}

// Connections returns how many connections the pools have open.
func (s *Store) Connections() int {
	return int(s.pool.Stat().TotalConns() + s.upkeep.Stat().TotalConns())
}

// Now reads the clock.
func (s *Store) Now() schemas.Time { return schemas.At(s.Clock()) }

// View returns the directory with every change that was committed before the call. Callers that
// arrive together share one read of the database; without that read there is no view.
func (s *Store) View(ctx context.Context) (world.View, error) {
	if err := s.refreshing.wait(ctx); err != nil {
		return world.View{}, err
	}
	view := s.lastView()
	if view.RulesErr != nil {
		return world.View{}, fmt.Errorf("%w: %w", ErrUnavailable, view.RulesErr)
	}
	return view, nil
}

func (s *Store) lastView() world.View {
	return world.View{World: s.world.Load(), Now: s.Now(), StepUpMaxAge: s.Settings.Auth.StepUpMaxAge}
}
