package notices

import (
	"context"
	"slices"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store/authz"
	"example.com/assent/store/calls"
	"example.com/assent/store/directory"
	"example.com/assent/store/threads"
)

// subject is a card or a call.
type subject struct {
	ID     schemas.ID `json:"id"`
	IsCall bool       `json:"is_call"`
}

const stateWaiting = "waiting"

// subjectState is what a notice says of a subject. Only its State is set unless that is stateWaiting.
type subjectState struct {
	schemas.NoticeData
	answerers func(context.Context) ([]schemas.ID, error)
}

func ended(state string) subjectState {
	return subjectState{NoticeData: schemas.NoticeData{State: state}}
}

func (s subject) find(ctx context.Context, auth *authz.Authorizer) (subjectState, error) {
	if s.IsCall {
		return findCall(ctx, auth, s.ID)
	}
	return findCard(ctx, auth, s.ID)
}

func findCall(ctx context.Context, auth *authz.Authorizer, id schemas.ID) (subjectState, error) {
	call, err := calls.Find(ctx, auth.Tx, id)
	if err != nil {
		return subjectState{}, err
	}
	if state := call.StateAt(auth.Tx.Now); state != schemas.CallWaiting {
		return ended(string(state)), nil
	}
	data := describe(auth.Dir, id, call.ChannelID, call.AgentID, call.RequesterID)
	data.Kind, data.Tool, data.ExpiresAt, data.URL = calls.Kind, call.Tool, call.ExpiresAt, calls.URL(auth.Tx.Settings.BaseURL(), id)
	return subjectState{data, func(ctx context.Context) ([]schemas.ID, error) { return calls.Helpful(ctx, auth, call) }}, nil
}

func findCard(ctx context.Context, auth *authz.Authorizer, id schemas.ID) (subjectState, error) {
	tx, dir := auth.Tx, auth.Dir
	card, err := threads.Find(ctx, tx, threads.KindMessage, id)
	if err != nil || card.Card == nil {
		return ended("withdrawn"), err
	}
	open := slices.IndexFunc(card.Message.Components, func(c schemas.Component) bool { return c.StateAt(tx.Now) == schemas.ComponentActive })
	switch {
	case card.Card.Answered:
		return ended("answered"), nil
	case open < 0 && card.Message.Components[0].StateAt(tx.Now) == schemas.ComponentExpired:
		return ended("expired"), nil
	case open < 0:
		return ended("withdrawn"), nil
	}
	// The resource of a component has the card's run.
	component := card.Message.Components[open]
	if card, err = threads.Find(ctx, tx, threads.KindComponent, component.ID); err != nil || card.Card == nil {
		return ended("withdrawn"), err
	}
	var requester schemas.ID
	if card.Run != nil {
		requester = card.Run.TriggeredBy
	}
	data := describe(dir, id, card.Thread.ChannelID, card.Message.Author.ID, requester)
	data.Kind, data.ExpiresAt, data.URL = "card", component.ExpiresAt, tx.Settings.BaseURL()+"/console/cards/"+id.String()
	return subjectState{data, func(context.Context) ([]schemas.ID, error) {
		return slices.DeleteFunc(dir.Audience(data.ChannelID), func(person schemas.ID) bool { return !mayClick(dir, card, person) }), nil
	}}, nil
}

// mayClick reports whether a person could answer a card in a freshly confirmed session.
func mayClick(dir *directory.View, card *threads.Resource, person schemas.ID) bool {
	caller := directory.EarlierCaller(person, engine.ViaSession, new(int64))
	return slices.ContainsFunc(card.Message.Components, func(c schemas.Component) bool {
		return dir.Allows(card.WithComponent(c.ID).Question(caller, "interaction.create"))
	})
}

func describe(dir *directory.View, id, channel, agent, requester schemas.ID) schemas.NoticeData {
	place := dir.Channel(channel)
	data := schemas.NoticeData{ID: id, State: stateWaiting, ChannelID: channel, Channel: place.Name, Agent: dir.Principal(agent).PrincipalRef}
	if space := dir.Space(place.SpaceID); space != nil {
		data.Channel = space.Name + "/" + place.Name
	}
	if person := dir.Principal(requester); person != nil {
		data.Requester = &person.PrincipalRef
	}
	return data
}
