package directoryapi

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/directory"
)

func putProjectBinding(ctx context.Context, r *api.Request, in schemas.ProjectBindingUpdate) (*schemas.ProjectBinding, error) {
	forum, err := authorizeOnForum(r)
	if err != nil {
		return nil, err
	}
	if err := schemas.CheckProjectBinding(in, r.Settings.Project.BindingTextMaxChars, r.Settings.Audit.ReasonMaxChars); err != nil {
		return nil, err
	}
	if err := checkNotArchived(r, forum); err != nil {
		return nil, err
	}
	old := r.Dir.Channel(forum).Behavior.ProjectBinding
	switch {
	case old != nil && r.Gin.GetHeader("If-None-Match") == "*":
		err = api.VersionConflict(old)
	case old != nil:
		err = r.IfMatch(old)
	case r.Gin.GetHeader("If-Match") != "":
		err = schemas.NewProblem(schemas.CodeVersionConflict, "the forum has no binding")
	}
	if err != nil {
		return nil, err
	}
	directory.PutBinding(r.Change, forum, in)
	if err := r.Change.Apply(ctx); err != nil {
		return nil, err
	}

	binding, op := r.Dir.Channel(forum).Behavior.ProjectBinding, "replaced"
	if old == nil {
		op = "created"
	} else if old.Version == binding.Version {
		op = "unchanged"
	}
	*r.Authz.Details() = schemas.AuditDetails{ChannelID: forum, Op: op, Version: binding.Version, ReadyReset: new(op == "replaced"), Reason: in.Reason}
	return binding, nil
}

func deleteProjectBinding(_ context.Context, r *api.Request) (api.Nothing, error) {
	forum, err := authorizeOnForum(r)
	if err != nil {
		return api.Nothing{}, err
	}
	if err := checkNotArchived(r, forum); err != nil {
		return api.Nothing{}, err
	}
	binding := r.Dir.Channel(forum).Behavior.ProjectBinding
	if binding == nil {
		return api.Nothing{}, api.NotFound()
	}
	if err := r.IfMatch(binding); err != nil {
		return api.Nothing{}, err
	}
	*r.Authz.Details() = schemas.AuditDetails{ChannelID: forum, Op: "deleted"}
	directory.DeleteBinding(r.Change, forum)
	return api.Nothing{}, nil
}

func authorizeOnForum(r *api.Request) (schemas.ID, error) {
	channel, err := r.AuthorizeAt(schemas.TargetChannel)
	if err == nil && r.Dir.Channel(channel).Kind != schemas.ChannelForum {
		err = schemas.Invalid("#path/channel_id", "not_a_forum", "only a forum can be bound to a project")
	}
	return channel, err
}
