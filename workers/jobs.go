package workers

import (
	"context"
	"fmt"

	"example.com/assent/schemas"
	"example.com/assent/store"
)

var handlers = map[store.JobKind]func(*store.Tx, schemas.ID) error{
	store.ExpireCard:       (*store.Tx).ExpireCard,
	store.TimeOutRun:       (*store.Tx).TimeOutRun,
	store.ExpireGrant:      withRightsLocked((*store.Tx).ExpireGrant),
	store.ExpireMembership: withRightsLocked((*store.Tx).ExpireMembership),
}

func withRightsLocked(handle func(*store.Tx, schemas.ID) error) func(*store.Tx, schemas.ID) error {
	return func(tx *store.Tx, subject schemas.ID) error {
		if err := tx.LockRights(); err != nil {
			return err
		}
		return handle(tx, subject)
	}
}

// Do runs a job once.
func Do(ctx context.Context, st *store.Store, job store.Job) error {
	handle, known := handlers[job.Kind]
	if !known {
		return fmt.Errorf("unknown kind of job %q", job.Kind)
	}
	if _, err := st.View(ctx); err != nil {
		return err
	}
	return st.Transact(ctx, store.Origin{}, func(tx *store.Tx) error { return handle(tx, job.SubjectID) })
}
