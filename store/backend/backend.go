// Package backend puts the store's features together for one process.
package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"example.com/assent/internal/linefile"
	"example.com/assent/internal/quota"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/audit"
	"example.com/assent/store/authz"
	"example.com/assent/store/calls"
	"example.com/assent/store/directory"
	"example.com/assent/store/feed"
	"example.com/assent/store/outbox"
	"example.com/assent/store/shadow"
	"example.com/assent/store/signing"
	"example.com/assent/store/threads"
)

// Options are what a store needs from its process. Only Settings is required.
type Options struct {
	Settings settings.Settings
	Log      *slog.Logger
	Clock    func() time.Time
	// Observers see each decision that is enforced or given as an answer, but not the filtering of lists.
	Observers []authz.Observer
}

// Store is the database with the parts that keep state or run in the background.
type Store struct {
	Options
	DB        *store.DB
	Directory *directory.Directory
	Audit     *audit.Log
	Events    *outbox.Sequencer
	Feed      *feed.Dispatcher
	// LimitedLog is for the lines that anyone can cause at will.
	LimitedLog *slog.Logger
	// StoredCalls and NewDMs bound what one person adds for good in a day.
	StoredCalls *calls.Quota
	NewDMs      *quota.Quota[schemas.ID]

	decisionLog *linefile.File
}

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

// Connect migrates the database and starts the background work. The directory stays empty until it is first viewed.
func Connect(ctx context.Context, opts Options) (s *Store, err error) {
	s = &Store{Options: opts}
	s.Log = cmp.Or(s.Log, slog.Default())
	if s.Clock == nil {
		s.Clock = time.Now
	}
	if s.DB, err = store.Open(ctx, store.Options{Settings: &s.Settings, Log: s.Log, Clock: s.Clock}); err != nil {
		return nil, err
	}
	s.Audit, s.Events = audit.NewLog(s.DB), outbox.NewSequencer(s.DB)
	s.Directory = directory.New(s.DB, s.Audit, threads.FollowDirectory, calls.FollowDirectory, shadow.FollowDirectory)
	s.Feed, s.LimitedLog = feed.NewDispatcher(s.DB, s.Directory), quota.Log(s.Log, s.Settings.Log.MaxRepeatsPerMinute)
	s.StoredCalls, s.NewDMs = calls.NewQuota(s.Settings.Calls), quota.New[schemas.ID](s.Settings.Message.MaxNewDMsPerDay, 24*time.Hour)
	threads.WatchWebhooks(s.DB, s.Directory)
	return s, nil
}

func (s *Store) prepareToDecide(ctx context.Context) (err error) {
	if path := s.Settings.DecisionLog.Path; path != "" {
		if s.decisionLog, err = linefile.Open(path); err != nil {
			return fmt.Errorf("decision_log.path: %w", err)
		}
		s.Observers = append(slices.Clip(s.Observers), authz.DecisionLog(s.decisionLog, s.Log))
	}
	s.Observers = append(slices.Clip(s.Observers), shadow.Observe(s.DB, s.Directory))
	if err := s.Directory.Refresh(ctx); err != nil {
		return err
	}
	err = s.Transact(ctx, store.Origin{}, func(u Unit) error { return signing.EnsureKey(ctx, u.Tx, u.Dir) })
	return errors.Join(err, s.Directory.Refresh(ctx))
}

// Close stops the background work and closes the connections. What it leaves unnumbered, the next
// reader or sweep picks up.
func (s *Store) Close() {
	s.DB.Close()
	if s.decisionLog != nil {
		_ = s.decisionLog.Close() // it holds nothing back
	}
}

// Unit is what a unit of work has at hand.
type Unit struct {
	Tx *store.Tx
	// Dir starts at least as new as any view that the directory has returned, and is renewed after each lock.
	Dir   *directory.View
	Authz *authz.Authorizer
}

// Transact runs work in a transaction, and again after a deadlock, so work must have no other
// effects. A denial that ends it is audited after the rollback.
func (s *Store) Transact(ctx context.Context, origin store.Origin, work func(Unit) error) error {
	var u Unit
	err := s.DB.Transact(ctx, origin, func(tx *store.Tx) error {
		u.Tx, u.Dir = tx, new(s.Directory.Latest(tx.Now))
		u.Authz = &authz.Authorizer{Tx: tx, Dir: u.Dir, Audit: s.Audit, Log: s.Log, Observers: s.Observers}
		return work(u)
	})
	if err == nil {
		return nil
	}
	if violation, ok := errors.AsType[*directory.ViolationError](err); ok {
		err = u.Authz.DenyChange(violation.Decision)
	}
	if denial, ok := errors.AsType[*authz.DeniedError](err); ok {
		return cmp.Or(s.Audit.RecordDenial(ctx, denial.Entry), err)
	}
	return err
}

// Change is [Store.Transact] for a change of the directory that no request makes.
func (s *Store) Change(ctx context.Context, work func(*directory.Change) error) error {
	return s.Transact(ctx, store.Origin{}, func(u Unit) error {
		change, err := directory.Lock(ctx, u.Tx, u.Dir)
		if err != nil {
			return err
		}
		return work(change)
	})
}
