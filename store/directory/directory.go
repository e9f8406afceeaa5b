// Package directory holds principals, credentials, groups, grants, places and the rules in force.
// Every process keeps them in memory as a [Snapshot], which turns a [Question] into the engine's facts.
// They are written through a [Change]. The package holds no rights logic.
package directory

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/assent/internal/batch"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/audit"
)

// Directory keeps one process's snapshot up to date.
type Directory struct {
	db        *store.DB
	audit     *audit.Log
	followers []Follower
	latest    atomic.Pointer[Snapshot]
	refreshes *batch.Runner
}

// New returns a directory that is empty until it is first viewed.
func New(db *store.DB, log *audit.Log, followers ...Follower) *Directory {
	d := &Directory{db: db, audit: log, followers: followers}
	d.latest.Store(Empty())
	d.refreshes = batch.New(d.refresh, nil)
	db.Go(d.refreshes.Serve)
	return d
}

// Read reads the directory once, without its entities. It writes nothing and needs no secret_key, so a read-only
// role or a replica serves.
func Read(ctx context.Context, config settings.Settings) (View, error) {
	db, err := store.OpenReadOnly(ctx, store.Options{Settings: &config, Clock: time.Now})
	if err != nil {
		return View{}, err
	}
	defer db.Close()
	view := View{Now: db.Now(), StepUpMaxAge: config.Auth.StepUpMaxAge}
	err = db.Upkeep(ctx, func(tx *store.Tx) (err error) {
		draft := Empty().Draft()
		err = readFacts(ctx, tx, draft, selectAllFacts)
		view.Snapshot = draft.Snapshot()
		return err
	})
	return view, err
}

// Refresh reads every change that was committed before the call. Callers that arrive together share one read.
func (d *Directory) Refresh(ctx context.Context) error { return d.refreshes.Wait(ctx) }

// View refreshes the directory and returns it. Without that read there is no view, so none is stale.
func (d *Directory) View(ctx context.Context) (View, error) {
	if err := d.Refresh(ctx); err != nil {
		return View{}, err
	}
	view := d.Latest(d.db.Now())
	if view.RulesErr != nil {
		return View{}, fmt.Errorf("%w: %w", store.ErrUnavailable, view.RulesErr)
	}
	return view, nil
}

// Latest returns the directory as of the last refresh.
func (d *Directory) Latest(now schemas.Time) View {
	return View{Snapshot: d.latest.Load(), Now: now, StepUpMaxAge: d.db.Settings.Auth.StepUpMaxAge, source: d}
}

// headTimeout is how long requests wait for a database that does not answer.
const headTimeout = 3 * time.Second

const (
	selectHead = `
		SELECT version, changed_at::text, current_setting('transaction_read_only')::boolean
		FROM fact_changes ORDER BY version DESC LIMIT 1`

	// Facts and their version are read by one statement, and so from one snapshot.
	selectVersion = `
		SELECT 'version', NULL::uuid, json_build_object('version', version, 'stamp', changed_at::text, 'permissions', (
			SELECT max((SELECT max(version) FROM fact_changes WHERE kind = k))
			FROM unnest('{principal,grant,membership,rules}'::text[]) k),
			'entities', (SELECT max(version) FROM fact_changes WHERE kind = 'entity'), 'shadow', (SELECT id FROM shadows))
		FROM (SELECT * FROM fact_changes ORDER BY version DESC LIMIT 1) head`
	selectAllFacts = `SELECT kind, id, image FROM facts UNION ALL ` + selectVersion
	// It gives no version if the reader's own version is no longer in the log. Planning it takes ten
	// times as long as running it. So the subqueries hide $1, which has PostgreSQL keep one plan, and
	// the upper bound has that plan expect few rows.
	selectChangedFacts = `
		SELECT kind, id, (SELECT image FROM facts f WHERE f.kind = c.kind AND f.id = c.id)
		FROM (SELECT DISTINCT kind, unnest(ids) AS id FROM fact_changes
			WHERE version > (SELECT $1::bigint) AND version <= (SELECT max(version) FROM fact_changes)) c
		UNION ALL ` + selectVersion + `
		WHERE EXISTS (SELECT FROM fact_changes WHERE version = (SELECT $1) AND changed_at::text = $2)`
)

// head is the end of the log of changes, as one server has it.
type head struct {
	version Version
	// readOnly is set on a standby and on a demoted primary. Either may lack the latest changes.
	readOnly bool
}

func (h *head) scan(row pgx.Row) error {
	return row.Scan(&h.version.Number, &h.version.Stamp, &h.readOnly)
}

func (h *head) is(v Version) bool {
	return h.version.Number == v.Number && h.version.Stamp == v.Stamp
}

// refresh is the only one to publish a snapshot, so what a transaction has not committed is never seen outside it.
func (d *Directory) refresh(ctx context.Context) error {
	current := d.latest.Load()
	var head head
	quick, cancel := context.WithTimeout(ctx, headTimeout)
	defer cancel()
	if err := d.db.UpkeepRow(quick, selectHead, head.scan); err != nil {
		return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
	}
	if head.readOnly {
		d.db.Reconnect()
		return store.ErrReadOnly
	}
	if head.is(current.Version) {
		return nil
	}
	var next *Snapshot
	err := d.db.Upkeep(ctx, func(tx *store.Tx) (err error) {
		var changed map[Kind][]schemas.ID
		next, changed, err = catchUp(ctx, tx, current)
		// A new root key comes with a new signing key.
		if err == nil && changed[KindSigningKey] != nil {
			err = d.db.ReadKeys(ctx, tx)
		}
		if err == nil && (next.Rules != current.Rules || current.Version.Number == 0) {
			keepRules(tx, next)
		}
		return err
	})
	if err == nil {
		d.latest.Store(next)
	}
	return err
}

// Sync sends the transaction's queued locks and reads. The wait for a lock may have been long, so it
// then takes the time and the snapshot anew.
func (v *View) Sync(ctx context.Context, tx *store.Tx) error {
	var head head
	tx.Queue(selectHead).QueryRow(head.scan)
	if err := tx.Flush(ctx); err != nil {
		return err
	}
	if head.readOnly {
		return store.ErrReadOnly
	}
	tx.Now = v.source.db.Now()
	v.Snapshot, v.Now = v.source.latest.Load(), tx.Now
	if !head.is(v.Version) {
		next, _, err := catchUp(ctx, tx, v.Snapshot)
		if err != nil {
			return err
		}
		v.Snapshot = next
	}
	if recheck, ok := ctx.Value(recheckKey{}).(Recheck); ok {
		return recheck(tx, v)
	}
	return nil
}

// Recheck makes sure that what a request was let in on, such as its credential, did not end while it waited for a lock.
type Recheck func(*store.Tx, *View) error

type recheckKey struct{}

// WithRecheck returns a context under which every [View.Sync], in any transaction, ends with recheck.
func WithRecheck(ctx context.Context, recheck Recheck) context.Context {
	return context.WithValue(ctx, recheckKey{}, recheck)
}

// catchUp returns the directory as the transaction sees it now, with its own writes, and what differs from before.
func catchUp(ctx context.Context, tx *store.Tx, before *Snapshot) (*Snapshot, map[Kind][]schemas.ID, error) {
	if from := before.Version; from.Number != 0 {
		draft := before.Draft()
		if err := readFacts(ctx, tx, draft, selectChangedFacts, from.Number, from.Stamp); err != nil {
			return nil, nil, err
		}
		if draft.Changed[KindVersion] != nil {
			next := draft.Snapshot()
			return next, draft.Changed, next.Entities.update(ctx, tx, from, next.Version)
		}
	}
	draft := Empty().Draft()
	err := readFacts(ctx, tx, draft, selectAllFacts)
	if err == nil {
		err = draft.next.Entities.load(ctx, tx, draft.next.Version)
	}
	return draft.Snapshot(), draft.Changed, err
}

func readFacts(ctx context.Context, tx *store.Tx, draft *Draft, sql string, args ...any) error {
	tx.Queue(sql, args...).Query(func(rows pgx.Rows) error {
		var kind Kind
		var id schemas.ID
		_, err := pgx.ForEachRow(rows, []any{&kind, &id, nil}, func() error { return draft.Put(kind, id, rows.RawValues()[2]) })
		return err
	})
	return tx.Flush(ctx)
}
