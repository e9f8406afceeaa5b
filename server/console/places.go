package console

import (
	"net/url"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

func loadChannels(v *pageView) (any, error) {
	channels, err := browse(v, "channel")
	if err != nil {
		return nil, err
	}
	var operators []schemas.ID
	for _, e := range channels.Items {
		operators = append(operators, e.Channel.EffectiveOperatorID)
	}
	return channels, lookUp(v, operators...)
}

func loadSpaces(v *pageView) (any, error) { return browse(v, "space") }

func createSpace(v *pageView) error {
	space, err := v.client.CreateSpace(v.r.Context(), schemas.SpaceCreate{Name: v.field("name")}, idempotent(v))
	v.next = home + "spaces?" + url.Values{"space": {space.Name}}.Encode()
	return err
}

func createChannel(v *pageView) error {
	space, err := pick(v, "space", "space")
	if err != nil {
		return err
	}
	channel, err := v.client.CreateChannel(v.r.Context(), space.ID, schemas.ChannelCreate{Name: v.field("name"), Kind: schemas.ChannelKind(v.field("kind"))}, idempotent(v))
	v.next = home + "channels/" + channel.ID.String() + "/settings"
	return err
}

// place is the head of every page about one channel.
type place struct {
	Channel schemas.Channel
	Space   schemas.Space
	Rights  verdicts
}

func loadPlace(v *pageView, channel schemas.ID) (p place, err error) {
	if p.Channel, err = v.client.GetChannel(v.r.Context(), channel); err != nil {
		return p, err
	}
	if !p.Channel.SpaceID.IsZero() {
		if p.Space, err = v.client.GetSpace(v.r.Context(), p.Channel.SpaceID); err != nil {
			return p, err
		}
	}
	v.names.learn(p.Channel.ID, p.Channel.Name)
	v.names.learn(p.Space.ID, p.Space.Name)
	var questions []question
	for _, action := range []string{"thread.create", "access.explain", "access.preview", "channel.behavior.read", "channel.project.bind", "channel.operator.set"} {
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
	if p.place, err = loadPlace(v, v.id()); err != nil {
		return nil, err
	}
	p.Threads, err = v.client.ListThreads(v.r.Context(), v.id(), client.Query("cursor", v.Param("cursor")))
	return p, err
}

func startThread(v *pageView) error {
	thread, err := v.client.CreateThread(v.r.Context(), v.id(), schemas.ThreadCreate{Title: v.field("title")}, idempotent(v))
	v.next = home + "threads/" + thread.ID.String()
	return err
}

func loadSettings(v *pageView) (any, error) { return loadPlace(v, v.id()) }

func setOperator(v *pageView) error {
	agent, err := pickIfGiven(v, "agent_id", "agent")
	if err != nil {
		return err
	}
	in := schemas.OperatorUpdate{Mode: schemas.OperatorFixed, AgentID: agent.ID, Reason: v.field("reason")}
	if agent.ID.IsZero() {
		in.Mode = schemas.OperatorNone
	}
	_, err = v.client.SetChannelOperator(v.r.Context(), v.id(), in)
	return err
}
