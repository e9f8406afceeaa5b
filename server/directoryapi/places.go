package directoryapi

import (
	"cmp"
	"context"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store"
	"example.com/assent/store/directory"
	"example.com/assent/store/threads"
)

// places holds the handlers that spaces and channels have in common. T is the object that they answer with.
type places[T any] struct {
	kind   schemas.TargetKind
	object func(*directory.Snapshot, schemas.ID) T
}

var (
	spaces   = places[schemas.Space]{schemas.TargetSpace, func(snap *directory.Snapshot, id schemas.ID) schemas.Space { return *snap.Space(id) }}
	channels = places[schemas.Channel]{schemas.TargetChannel, (*directory.Snapshot).ChannelObject}
)

func (p places[T]) get(_ context.Context, r *api.Request) (none T, err error) {
	place, err := r.AuthorizeAt(p.kind)
	if err != nil {
		return none, err
	}
	return p.object(r.Dir.Snapshot, place), nil
}

// list shows those candidates on which the caller may do action.
func (p places[T]) list(r *api.Request, action string, candidates []schemas.ID) (schemas.Page[T], error) {
	list := api.ListOfIDs(candidates, func(id schemas.ID) (T, bool) { return p.object(r.Dir.Snapshot, id), true })
	return list.PageAllowed(r, func(id schemas.ID) directory.Question { return directory.Question{Action: action, Place: id} })
}

// change administers a place that is not archived, and answers with it.
func (p places[T]) change(ctx context.Context, r *api.Request, apply func(place schemas.ID) error) (none T, err error) {
	place, err := r.AuthorizeAt(p.kind)
	if err != nil {
		return none, err
	}
	if err := cmp.Or(checkNotArchived(r, place), r.IfMatch(p.object(r.Dir.Snapshot, place))); err != nil {
		return none, err
	}
	if err = apply(place); err == nil {
		err = r.Change.Apply(ctx)
	}
	return p.object(r.Dir.Snapshot, place), err
}

func (p places[T]) rename(ctx context.Context, r *api.Request, name *string) (T, error) {
	return p.change(ctx, r, func(place schemas.ID) error {
		if name != nil {
			directory.Rename(r.Change, place, *name)
		}
		return nil
	})
}

func (p places[T]) setLabels(ctx context.Context, r *api.Request, in schemas.LabelsUpdate) (T, error) {
	return p.change(ctx, r, func(place schemas.ID) error {
		if err := r.CheckReason(in.Reason); err != nil {
			return err
		}
		r.Authz.Details().Labels = in.Labels
		directory.SetLabels(r.Change, place, in.Labels)
		return nil
	})
}

func (p places[T]) setOperator(ctx context.Context, r *api.Request, in schemas.OperatorUpdate) (T, error) {
	return p.change(ctx, r, func(place schemas.ID) error {
		if in.Mode == schemas.OperatorFixed {
			if err := mustBe(r, schemas.PrincipalAgent, "/agent_id", in.AgentID); err != nil {
				return err
			}
		}
		if err := r.CheckReason(in.Reason); err != nil {
			return err
		}
		r.Authz.Details().Mode, r.Authz.Details().AgentID = string(in.Mode), in.AgentID
		before := r.Dir.Snapshot
		directory.SetOperator(r.Change, place, in.Mode, in.AgentID)
		if err := r.Change.Apply(ctx); err != nil || !in.ReassignThreads {
			return err
		}
		r.Authz.Details().Op = "reassign_threads"
		return threads.Reassign(ctx, r.Change, before, place)
	})
}

func (p places[T]) archive(ctx context.Context, r *api.Request, in schemas.ReasonBody) (none T, err error) {
	place, err := r.AuthorizeAt(p.kind)
	if err != nil {
		return none, err
	}
	if err := r.CheckReason(in.Reason); err != nil {
		return none, err
	}
	directory.Archive(r.Change, place)
	err = r.Change.Apply(ctx)
	return p.object(r.Dir.Snapshot, place), err
}

// checkNotArchived refuses a change of an archived place.
func checkNotArchived(r *api.Request, place schemas.ID) error {
	if r.Dir.Archived(place) {
		return store.Conflict.Refuse("archived", "an archived place cannot be changed")
	}
	return nil
}

func createSpace(ctx context.Context, r *api.Request, in schemas.SpaceCreate) (none schemas.Space, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	id := directory.CreateSpace(r.Change, in.Name)
	if err := r.Change.Apply(ctx); err != nil {
		return none, err
	}
	r.AuditAs(api.KindSpace, id)
	return *r.Dir.Space(id), nil
}

func listSpaces(_ context.Context, r *api.Request) (schemas.SpaceList, error) {
	return spaces.list(r, "space.read", r.Dir.Reach(r.Caller.ID).Spaces())
}

func updateSpace(ctx context.Context, r *api.Request, in schemas.SpaceUpdate) (schemas.Space, error) {
	return spaces.rename(ctx, r, in.Name)
}
