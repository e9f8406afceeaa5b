package server

import "example.com/assent/schemas"

func putProjectBinding(c *call, in schemas.ProjectBindingUpdate) (*schemas.ProjectBinding, error) {
	forum, err := c.authorizeOnForum()
	if err != nil {
		return nil, err
	}
	if err := schemas.CheckProjectBinding(in, c.Settings().Project.BindingTextMaxChars, c.Settings().Audit.ReasonMaxChars); err != nil {
		return nil, err
	}
	if err := c.unarchived(forum); err != nil {
		return nil, err
	}
	old := c.Channel(forum).Behavior.ProjectBinding
	if old != nil {
		err = c.ifMatch(old)
	} else if c.gin.GetHeader("If-Match") != "" {
		err = schemas.NewProblem(schemas.CodeVersionConflict, "the forum has no binding")
	}
	if err != nil {
		return nil, err
	}
	if err := c.PutBinding(forum, in); err != nil {
		return nil, err
	}

	binding, op := c.Channel(forum).Behavior.ProjectBinding, "replaced"
	if old == nil {
		op = "created"
	} else if old.Version == binding.Version {
		op = "unchanged"
	}
	*c.Details() = schemas.AuditDetails{ChannelID: forum, Op: op, Version: binding.Version, ReadyReset: new(op == "replaced"), Reason: in.Reason}
	return binding, nil
}

func deleteProjectBinding(c *call) (nothing, error) {
	forum, err := c.authorizeOnForum()
	if err != nil {
		return nothing{}, err
	}
	if err := c.unarchived(forum); err != nil {
		return nothing{}, err
	}
	binding := c.Channel(forum).Behavior.ProjectBinding
	if binding == nil {
		return nothing{}, notFound()
	}
	if err := c.ifMatch(binding); err != nil {
		return nothing{}, err
	}
	*c.Details() = schemas.AuditDetails{ChannelID: forum, Op: "deleted"}
	return nothing{}, c.DeleteBinding(forum)
}

func (c *call) authorizeOnForum() (schemas.ID, error) {
	channel, err := channels.authorize(c)
	if err == nil && c.Channel(channel).Kind != schemas.ChannelForum {
		err = schemas.Invalid("#path/channel_id", "not_a_forum", "only a forum can be bound to a project")
	}
	return channel, err
}
