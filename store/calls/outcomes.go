package calls

import (
	"context"
	"time"

	"example.com/assent/internal/batch"
	"example.com/assent/schemas"
	"example.com/assent/store"
)

// Report records what came of an allowed call. That can be said once.
func Report(ctx context.Context, tx *store.Tx, id schemas.ID, outcome schemas.CallOutcome) error {
	reported, err := store.One[bool](ctx, tx, `
		UPDATE calls SET outcome = $2 WHERE id = $1 AND state = 'allowed' AND coalesce(outcome, 'unknown') IN ('unknown', $2)
		RETURNING to_json(true)`, id, outcome)
	if err == nil && !reported {
		return store.BadTransition.Refuse("", "the call was not allowed, or has another outcome")
	}
	return err
}

// Outcome is what came of a call that this process has forwarded.
type Outcome struct {
	Call    schemas.ID
	Outcome schemas.CallOutcome
}

// ReportInBatches is [Report] in the background, so that no result waits for it. An outcome that is
// lost stays unknown.
func ReportInBatches(db *store.DB) *batch.Queue[Outcome] {
	report := func(ctx context.Context, outcomes []Outcome) error {
		calls := map[schemas.CallOutcome][]schemas.ID{}
		for _, o := range outcomes {
			calls[o.Outcome] = append(calls[o.Outcome], o.Call)
		}
		err := db.Transact(ctx, store.Origin{}, func(tx *store.Tx) error {
			for outcome, ids := range calls {
				tx.Exec(`UPDATE calls SET outcome = $2 WHERE id = ANY ($1) AND outcome = 'unknown'`, ids, outcome)
			}
			return nil
		})
		if err != nil {
			db.Log.WarnContext(ctx, "the outcomes of some calls were not stored", "calls", calls, "error", err)
		}
		return err
	}
	queue := batch.NewQueue(report, func(time.Duration) time.Duration { return 20 * time.Millisecond })
	db.Go(queue.Serve)
	return queue
}
