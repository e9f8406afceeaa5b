package directoryapi

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store"
	"example.com/assent/store/directory"
)

func createChannel(ctx context.Context, r *api.Request, in schemas.ChannelCreate) (none schemas.Channel, err error) {
	space, err := r.AuthorizeAt(schemas.TargetSpace)
	if err != nil {
		return none, err
	}
	if err := checkNotArchived(r, space); err != nil {
		return none, err
	}
	id := directory.CreateChannel(r.Change, space, in)
	if err := r.Change.Apply(ctx); err != nil {
		return none, err
	}
	r.AuditAs(api.KindChannel, id)
	return r.Dir.ChannelObject(id), nil
}

func listChannels(_ context.Context, r *api.Request) (none schemas.ChannelList, err error) {
	space, err := r.AuthorizeAt(schemas.TargetSpace)
	if err != nil {
		return none, err
	}
	return channels.list(r, "channel.read", r.Dir.ChannelsIn(space, r.Caller.ID))
}

func updateChannel(ctx context.Context, r *api.Request, in schemas.ChannelUpdate) (schemas.Channel, error) {
	return channels.rename(ctx, r, in.Name)
}

func setChannelReadOnly(ctx context.Context, r *api.Request, in schemas.ReadOnlyUpdate) (schemas.Channel, error) {
	return channels.change(ctx, r, func(channel schemas.ID) error {
		if err := r.CheckReason(in.Reason); err != nil {
			return err
		}
		r.Authz.Details().ReadOnly = &in.ReadOnly
		directory.SetReadOnly(r.Change, channel, in.ReadOnly)
		return nil
	})
}

func getChannelBehavior(_ context.Context, r *api.Request) (none schemas.ChannelBehavior, err error) {
	channel, err := r.AuthorizeAt(schemas.TargetChannel)
	if err != nil {
		return none, err
	}
	return r.Dir.Channel(channel).Behavior, nil
}

func putChannelBehavior(ctx context.Context, r *api.Request, in schemas.ChannelBehaviorUpdate) (none schemas.ChannelBehavior, err error) {
	current, err := getChannelBehavior(ctx, r)
	if err != nil {
		return none, err
	}
	if err := cmp.Or(checkNotArchived(r, current.ChannelID), r.IfMatch(current)); err != nil {
		return none, err
	}
	directory.SetBehavior(r.Change, current.ChannelID, in)
	err = r.Change.Apply(ctx)
	return r.Dir.Channel(current.ChannelID).Behavior, err
}

func createDM(ctx context.Context, r *api.Request, in schemas.DMCreate) (none schemas.Channel, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	for i, person := range in.UserIDs {
		if err := mustBe(r, schemas.PrincipalUser, fmt.Sprintf("/user_ids/%d", i), person); err != nil {
			return none, err
		}
	}
	id, created := directory.OpenDM(r.Change, append(in.UserIDs, r.Caller.ID))
	if created && !r.Store.NewDMs.Left(r.Caller.ID, r.Tx.Now.Time) {
		return none, store.Conflict.Refuse("too_many_dms", "you have opened as many DMs as one may in a day")
	}
	if err := r.Change.Apply(ctx); err != nil {
		return none, err
	}
	if created {
		r.Store.NewDMs.Take(r.Caller.ID, 1, r.Tx.Now.Time)
	} else {
		r.Status = http.StatusOK
	}
	r.AuditAs(api.KindChannel, id)
	return r.Dir.ChannelObject(id), nil
}

func listDMs(_ context.Context, r *api.Request) (schemas.ChannelList, error) {
	return channels.list(r, "channel.read", r.Dir.Reach(r.Caller.ID).DMs())
}
