package directory

import (
	"context"
	"slices"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/audit"
)

// Change is the right to write to the directory within one transaction. Every function that writes
// takes one, only [Lock] gives one, and each is checked before the commit. So no write can skip the
// lock, the invariants or a consequence.
type Change struct {
	Tx *store.Tx
	// Dir shows the writes up to the last [Change.Apply].
	Dir *View

	applied View
	failed  error // why an Apply failed, which the commit repeats in case a caller ignored it
}

// Follower brings something outside the directory in line with a change of it, in the same transaction.
type Follower func(context.Context, *Change, Delta) error

// ViolationError says that a change would break an invariant.
type ViolationError struct{ Decision engine.Decision }

func (e *ViolationError) Error() string {
	return "the change breaks an invariant: " + e.Decision.Reason
}

// Lock begins a change. Changes take turns, so that two which are each valid cannot together break
// an invariant. It comes before any thread's lock. A transaction on trial cannot commit, and needs none.
func Lock(ctx context.Context, tx *store.Tx, dir *View) (*Change, error) {
	if dir.change != nil {
		return dir.change, nil
	}
	if !tx.OnTrial() {
		tx.Pass(store.Exclusive)
		tx.Exec(`SELECT pg_advisory_xact_lock(rights_lock())`)
		if err := dir.Sync(ctx, tx); err != nil {
			return nil, err
		}
	}
	dir.change = &Change{Tx: tx, Dir: dir, applied: *dir}
	tx.BeforeCommit(dir.change.Apply)
	return dir.change, nil
}

// Hold keeps the directory from changing between the next [View.Sync] and the commit. It is for
// setting an agent to work, which a revocation must either prevent or see.
func Hold(tx *store.Tx) {
	tx.Pass(store.Shared)
	tx.Exec(`SELECT pg_advisory_xact_lock_shared(rights_lock())`)
}

// Apply checks the writes so far against the invariants, announces them, and tells the followers.
// The commit does this anyway; call it earlier to see the writes in Dir. It works from what the
// database's triggers recorded.
func (c *Change) Apply(ctx context.Context) error {
	if c.failed == nil {
		c.failed = c.apply(ctx)
	}
	return c.failed
}

func (c *Change) apply(ctx context.Context) error {
	delta := Delta{Before: c.applied}
	var err error
	if delta.Changed, err = c.reload(ctx); err != nil || c.Dir.Version == delta.Before.Version {
		return err
	}
	delta.After = *c.Dir
	if decision, broken := delta.violation(); broken {
		return &ViolationError{decision}
	}
	if err := c.resetReadiness(ctx, delta); err != nil {
		return err
	}
	announcePlaces(c, delta)
	announceAccess(c, delta)
	for _, follow := range c.Dir.source.followers {
		if err := follow(ctx, c, delta); err != nil {
			return err
		}
	}
	return nil
}

func (c *Change) reload(ctx context.Context) (changed map[Kind][]schemas.ID, err error) {
	next, changed, err := catchUp(ctx, c.Tx, c.applied.Snapshot)
	if err == nil {
		c.Dir.Snapshot = next
		c.applied = *c.Dir
	}
	return changed, err
}

// resetReadiness forgets what an agent reported about forums that it no longer operates.
func (c *Change) resetReadiness(ctx context.Context, delta Delta) error {
	moved := slices.DeleteFunc(delta.Places(), func(place schemas.ID) bool {
		return delta.Before.Channel(place) == nil || c.Dir.Archived(place) || delta.Before.OperatorOf(place) == delta.After.OperatorOf(place)
	})
	if len(moved) == 0 {
		return nil
	}
	c.Tx.Exec(`UPDATE project_bindings SET ready = false WHERE channel_id = ANY ($1)`, moved)
	_, err := c.reload(ctx)
	return err
}

// Audit records a change that the server or its operator made, which no rule decided.
func (c *Change) Audit(action string, resource schemas.AuditResource, details schemas.AuditDetails) {
	entry := audit.NewEntry(c.Tx, c.Dir.Rules, action, resource)
	entry.Details = details
	c.Dir.source.audit.Append(c.Tx, entry)
}
