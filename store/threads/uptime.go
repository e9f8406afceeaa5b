package threads

import (
	"context"
	"time"

	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store"
)

// uptimeInterval is how often an API node records that it is up. Three intervals without a record
// are an outage, so one that goes unnoticed is shorter than half of run.orphan_timeout.
func uptimeInterval(limits *settings.Settings) time.Duration {
	return min(5*time.Second, limits.Run.OrphanTimeout/6)
}

// TrackUptime records that this node serves the API, until ctx ends.
func TrackUptime(ctx context.Context, db *store.DB) {
	for ctx.Err() == nil {
		if err := RecordUptime(ctx, db); err != nil {
			db.Log.DebugContext(ctx, "uptime was not recorded", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(uptimeInterval(db.Settings)):
		}
	}
}

// RecordUptime records that an agent could reach the API now.
func RecordUptime(ctx context.Context, db *store.DB) error {
	return db.Transact(ctx, store.Origin{}, func(tx *store.Tx) error {
		tx.Exec(`
			INSERT INTO api_uptime AS u VALUES (true, $1, $1) ON CONFLICT (singleton) DO UPDATE
			SET up_since = CASE WHEN u.seen_at < $2 THEN $1 ELSE u.up_since END, seen_at = greatest(u.seen_at, $1)`,
			tx.Now, tx.Now.Plus(-3*uptimeInterval(db.Settings)))
		return nil
	})
}

// allowForOutage puts off the time at which a silent run is stale. An agent cannot report while no
// node answers, so the API must have been up for all of run.orphan_timeout.
func allowForOutage(ctx context.Context, tx *store.Tx, staleAt schemas.Time) (schemas.Time, error) {
	type uptime struct {
		Since  schemas.Time `json:"up_since"`
		SeenAt schemas.Time `json:"seen_at"`
	}
	up, err := store.One[*uptime](ctx, tx, `SELECT to_json(u) FROM api_uptime u`)
	if up == nil {
		return staleAt, err
	}
	if earliest := up.Since.Plus(tx.Settings.Run.OrphanTimeout); staleAt.Reached(earliest) {
		staleAt = earliest
	}
	if staleAt.Reached(tx.Now) && !staleAt.Reached(up.SeenAt) {
		return tx.Now.Plus(uptimeInterval(tx.Settings)), nil
	}
	return staleAt, nil
}
