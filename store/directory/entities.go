package directory

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/jackc/pgx/v5"

	"example.com/assent/engine"
	"example.com/assent/internal/sortedmap"
	"example.com/assent/store"
)

// Entities are the stored entities of a site's own types. They are kept as the JSON that was written,
// which takes far less memory than Cedar's values, and holds whatever the schema becomes.
type Entities struct{ bodies sortedmap.Map }

func entityKey(t types.EntityType, id string) string { return string(t) + " " + id }

// Body implements [engine.StoredEntities].
func (e *Entities) Body(uid types.EntityUID) string {
	return e.bodies.Get(entityKey(uid.Type, string(uid.ID)))
}

// Version implements [engine.StoredEntities].
func (e *Entities) Version() uint64 { return e.bodies.Version() }

// Of yields the ID and body of each entity of a type, in the order of the IDs, from the first after a given one.
func (e *Entities) Of(t types.EntityType, after string) iter.Seq2[string, string] {
	return func(yield func(id, body string) bool) {
		prefix := entityKey(t, "")
		for key, body := range e.bodies.From(entityKey(t, after) + "\x00") {
			if id, ofType := strings.CutPrefix(key, prefix); !ofType || !yield(id, body) {
				return
			}
		}
	}
}

// IDs returns a span of the IDs of a type.
func (e *Entities) IDs(t types.EntityType, span store.Span[string]) (ids []string) {
	for id := range e.Of(t, span.After) {
		if ids = append(ids, id); len(ids) == span.Limit {
			break
		}
	}
	return ids
}

// EntityWrite replaces an entity, or deletes it if there is no body.
type EntityWrite struct{ Type, ID, Body string }

// WriteEntities makes the writes, which must be of different entities.
func WriteEntities(c *Change, writes []EntityWrite) {
	var entityTypes, ids, bodies []string
	for _, w := range writes {
		entityTypes, ids, bodies = append(entityTypes, w.Type), append(ids, w.ID), append(bodies, w.Body)
	}
	const given = `unnest($1::text[], $2::text[], $3::text[]) w (type, id, body)`
	c.Tx.Exec(`DELETE FROM entities e USING `+given+` WHERE w.body = '' AND e.type = w.type AND e.id = w.id`, entityTypes, ids, bodies)
	c.Tx.Exec(`
		INSERT INTO entities AS e SELECT type, id, body::json FROM `+given+` WHERE body <> ''
		ON CONFLICT (type, id) DO UPDATE SET body = excluded.body WHERE e.body::text <> excluded.body::text`, entityTypes, ids, bodies)
}

// checkEntities refuses rules that stored entities do not fit, since each decision that read one would fail.
func (snap *Snapshot) checkEntities(next *engine.Rules) error {
	const shown = 5
	var faults strings.Builder
	unfit := 0
	for t := range next.Schema().Entities {
		if snap.Rules.Entities().StoresAlike(next.Entities(), t) {
			continue
		}
		for id, body := range snap.Entities.Of(t, "") {
			uid := types.NewEntityUID(t, types.String(id))
			if err := next.Entities().CheckStored(uid, body); err != nil {
				if unfit++; unfit <= shown {
					fmt.Fprintf(&faults, "\n  %s: %v", uid, err)
				}
			}
		}
	}
	if unfit == 0 {
		return nil
	}
	return store.Conflict.Refuse("entities_do_not_fit", fmt.Sprintf("this schema does not fit %d of the stored entities:%s\n"+
		"First apply one in which the attribute is optional, then write those entities anew or delete them.", unfit, faults.String()))
}

// entityRows is the most entities that one statement reads, so that none comes near database.timeout.
const entityRows = 50_000

const (
	// The row without a key says that the log still has every change after the reader's version.
	selectChangedEntities = `
		SELECT key, (SELECT body FROM entities WHERE type = split_part(key, ' ', 1) AND id = substr(key, strpos(key, ' ') + 1))
		FROM (SELECT unnest(entity_keys) AS key FROM fact_changes WHERE kind = 'entity' AND version > $1 LIMIT $3) c
		UNION ALL SELECT NULL, NULL FROM fact_changes WHERE version = $1 AND changed_at::text = $2`
	selectEntities = `SELECT type || ' ' || id, body FROM entities WHERE (type, id) > ($1, $2) ORDER BY type, id LIMIT $3`
)

// update brings the entities from one version to another, or to a later one.
func (e *Entities) update(ctx context.Context, tx *store.Tx, from, to Version) error {
	if from.Entities == to.Entities {
		return nil
	}
	if ok, err := e.catchUp(ctx, tx, from); ok || err != nil {
		return err
	}
	return e.load(ctx, tx, to)
}

// catchUp takes in the changes after a version. It reports false if they are too many, or no longer known.
// They are read by one statement, so no batch is seen in part.
func (e *Entities) catchUp(ctx context.Context, tx *store.Tx, from Version) (bool, error) {
	rows, err := readEntities(ctx, tx, selectChangedEntities, from.Number, from.Stamp, entityRows)
	bodies := make(map[string]string, len(rows))
	for _, row := range rows {
		bodies[row.Key] = row.Value
	}
	if _, whole := bodies[""]; err != nil || !whole || len(rows) > entityRows {
		return false, err
	}
	delete(bodies, "")
	rows = rows[:0]
	for key, body := range bodies {
		rows = append(rows, sortedmap.Entry{Key: key, Value: body})
	}
	e.bodies = e.bodies.With(rows)
	return true, nil
}

// load reads all entities, at a version or later.
func (e *Entities) load(ctx context.Context, tx *store.Tx, at Version) error {
	e.bodies = sortedmap.Map{}
	var lastType, lastID string
	for {
		rows, err := readEntities(ctx, tx, selectEntities, lastType, lastID, entityRows)
		if err != nil {
			return err
		}
		full := len(rows) == entityRows
		if full { // before With sorts them
			lastType, lastID, _ = strings.Cut(rows[len(rows)-1].Key, " ")
		}
		if e.bodies = e.bodies.With(rows); !full {
			break
		}
	}
	if lastType == "" {
		return nil // one statement read them all
	}
	// A batch that was committed between two of the statements is there in part.
	if ok, err := e.catchUp(ctx, tx, at); !ok {
		return cmp.Or(err, fmt.Errorf("%w: the entities change faster than they can be read", store.ErrUnavailable))
	}
	return nil
}

func readEntities(ctx context.Context, tx *store.Tx, sql string, args ...any) (entries []sortedmap.Entry, err error) {
	tx.Queue(sql, args...).Query(func(rows pgx.Rows) error {
		for rows.Next() {
			row := rows.RawValues()
			entries = append(entries, sortedmap.Entry{Key: string(row[0]), Value: string(row[1])})
		}
		return rows.Err()
	})
	err = tx.Flush(ctx)
	return entries, err
}
