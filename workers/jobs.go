package workers

import (
	"context"
	"fmt"

	"example.com/assent/schemas"
	"example.com/assent/store"
)

var handlers = map[store.JobKind]func(*store.Tx, schemas.ID) error{
	store.ExpireCard:       expireCard,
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

// expireCard also fails the approvals on the card that were not used in time. A hand-over would do
// that too, but an agent that is away asks for none.
func expireCard(tx *store.Tx, id schemas.ID) error {
	scene, err := tx.Lock(store.InMessage, id)
	if err != nil {
		return err
	}
	if err := tx.ExpireCard(scene, id); err != nil {
		return err
	}
	overdue, err := tx.OverdueApprovals(scene)
	for _, d := range overdue {
		if err != nil || scene.ActiveRun == nil {
			break
		}
		_, err = failIfDenied(tx, scene, d)
	}
	return err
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
