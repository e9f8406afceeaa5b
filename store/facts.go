package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/assent/schemas"
	"example.com/assent/store/world"
)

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
			FROM unnest('{principal,grant,membership,rules}'::text[]) k))
		FROM (SELECT * FROM fact_changes ORDER BY version DESC LIMIT 1) head`
	selectAllFacts = `SELECT kind, id, image FROM facts UNION ALL ` + selectVersion
	// It gives no version if the reader's own place is no longer in the log. Planning it takes ten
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
	version world.Version
	// readOnly is set on a standby and on a demoted primary. Either may lack the latest changes.
	readOnly bool
}

func (h *head) scan(row pgx.Row) error {
	return row.Scan(&h.version.Number, &h.version.Stamp, &h.readOnly)
}

func (h *head) is(v world.Version) bool {
	return h.version.Number == v.Number && h.version.Stamp == v.Stamp
}

// refresh brings the process's world up to date. Only it publishes one, so what a transaction
// has not committed is never seen outside it.
func (s *Store) refresh(ctx context.Context) error {
	var head head
	quick, cancel := context.WithTimeout(ctx, headTimeout)
	defer cancel()
	if err := head.scan(s.upkeep.QueryRow(quick, selectHead)); err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	if head.readOnly {
		s.reconnect()
		return errReadOnly
	}
	if head.is(s.world.Load().Version) {
		return nil
	}
	return s.transact(ctx, s.upkeep, Origin{}, func(tx *Tx) error {
		_, err := tx.catchUp()
		if err == nil {
			s.world.Store(tx.World)
		}
		return err
	})
}

// catchUp gives the transaction the world as it sees it now, with its own writes.
func (tx *Tx) catchUp() (map[world.Kind][]schemas.ID, error) {
	if from := tx.Version; from.Number != 0 {
		changed, complete, err := tx.readFacts(tx.Draft(), selectChangedFacts, from.Number, from.Stamp)
		if complete || err != nil {
			return changed, err
		}
	}
	changed, _, err := tx.readFacts(world.Empty().Draft(), selectAllFacts)
	return changed, err
}

func (tx *Tx) readFacts(draft *world.Draft, sql string, args ...any) (changed map[world.Kind][]schemas.ID, complete bool, err error) {
	tx.queue(sql, args...).Query(func(rows pgx.Rows) error {
		var kind world.Kind
		var id schemas.ID
		_, err := pgx.ForEachRow(rows, []any{&kind, &id, nil}, func() error { return draft.Put(kind, id, rows.RawValues()[2]) })
		return err
	})
	if err := tx.flush(); err != nil || draft.Changed[world.KindVersion] == nil {
		return nil, false, err
	}
	tx.World = draft.World()
	return draft.Changed, true, nil
}

type recheckKey struct{}

// WithRecheck returns a context whose transactions call recheck after every lock, with the world as
// it is by then. Its error is that of the lock. So what a request was let in on, such as its
// credential, cannot end unnoticed while it waits.
func WithRecheck(ctx context.Context, recheck func(*Tx) error) context.Context {
	return context.WithValue(ctx, recheckKey{}, recheck)
}

// acquire sends the queued locks and reads. The wait for a lock may have been long, so it then
// takes the time and the world anew.
func (tx *Tx) acquire() error {
	var head head
	tx.queue(selectHead).QueryRow(head.scan)
	if err := tx.flush(); err != nil {
		return err
	}
	if head.readOnly {
		return errReadOnly
	}
	if tx.View = tx.store.lastView(); !head.is(tx.Version) {
		if _, err := tx.catchUp(); err != nil {
			return err
		}
	}
	if recheck, ok := tx.ctx.Value(recheckKey{}).(func(*Tx) error); ok {
		return recheck(tx)
	}
	return nil
}
