package api

import (
	"context"

	"example.com/assent/store"
	"example.com/assent/store/authz"
)

// Change does for a part of a handler what [Changing] does for the whole.
func Change(ctx context.Context, r *Request, work func() error) error {
	if err := try(ctx, r, work); err != nil {
		return err
	}
	if err := r.LockDirectory(ctx); err != nil {
		return err
	}
	return work()
}

// try runs a change of the directory without the rights lock, and returns its refusal if it has one.
// It runs until it has been authorized and then needs the database, and nothing that it wrote is kept.
// So a request that will be refused holds nobody up, and any other is decided again under the lock.
func try(ctx context.Context, r *Request, work func() error) error {
	tx, dir, auth := r.Tx, r.Dir, r.Authz
	defer func() { r.Tx, r.Dir, r.Authz, r.Change = tx, dir, auth, nil }()
	var observed []authz.Observation
	refusal := tx.Trial(ctx, func() bool { return r.Authz.Authorized() }, func(trial *store.Tx) error {
		r.Tx, r.Dir, r.Authz = trial, new(*dir), auth.Another(auth.Resource)
		r.Authz.Tx, r.Authz.Dir = r.Tx, r.Dir
		r.Authz.Observers = []authz.Observer{func(o authz.Observation) { observed = append(observed, o) }}
		if err := r.LockDirectory(ctx); err != nil {
			return err
		}
		return work()
	})
	if refusal == nil {
		return nil
	}
	// Only now are these the request's decisions.
	auth.Resource = r.Authz.Resource
	for _, o := range observed {
		for _, observer := range auth.Observers {
			observer(o)
		}
	}
	return refusal
}
