package console

import (
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// branch is a space with the channels that the viewer may read.
type branch struct {
	schemas.Space
	Channels []schemas.Channel
}

// tree returns a page of spaces. It is a short one, as each space costs a call of the viewer's rate limit.
func (v *pageView) tree(cursor string) (tree schemas.Page[branch], err error) {
	spaces, err := v.client.ListSpaces(v.ctx, client.Query("limit", "25"), client.Query("cursor", cursor))
	if err != nil {
		return tree, err
	}
	for _, space := range spaces.Items {
		channels, err := collect(client.AllIn(v.ctx, v.client.ListChannels, space.ID, wholePages))
		if err != nil {
			return tree, err
		}
		v.names.learn(space.ID, space.Name)
		for _, channel := range channels {
			v.names.learn(channel.ID, channel.Name)
		}
		tree.Items = append(tree.Items, branch{space, channels})
	}
	tree.NextCursor = spaces.NextCursor
	return tree, nil
}

func loadChannels(v *pageView) (any, error) { return v.tree(v.Param("cursor")) }

// place is the head of every page about one channel.
type place struct {
	Channel schemas.Channel
	Space   schemas.Space
	Rights  verdicts
}

func (v *pageView) place(channel schemas.ID) (p place, err error) {
	if p.Channel, err = v.client.GetChannel(v.ctx, channel); err != nil {
		return p, err
	}
	if !p.Channel.SpaceID.IsZero() {
		if p.Space, err = v.client.GetSpace(v.ctx, p.Channel.SpaceID); err != nil {
			return p, err
		}
	}
	v.names.learn(p.Channel.ID, p.Channel.Name)
	v.names.learn(p.Space.ID, p.Space.Name)
	var questions []question
	for _, action := range []string{"thread.create", "access.explain", "access.preview", "channel.behavior.read", "channel.project.bind"} {
		questions = append(questions, question{action, "channel", channel})
	}
	p.Rights, err = v.ask(questions...)
	return p, err
}

type channelPage struct {
	place
	Threads schemas.ThreadList
}

func loadChannel(v *pageView) (_ any, err error) {
	var p channelPage
	if p.place, err = v.place(v.id()); err != nil {
		return nil, err
	}
	p.Threads, err = v.client.ListThreads(v.ctx, v.id(), client.Query("cursor", v.Param("cursor")))
	return p, err
}

func startThread(v *pageView) error {
	thread, err := v.client.CreateThread(v.ctx, v.id(), schemas.ThreadCreate{Title: v.field("title")}, client.IdempotencyKey(v.field("client_id")))
	v.next = home + "threads/" + thread.ID.String()
	return err
}
