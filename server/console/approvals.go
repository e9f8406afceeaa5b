package console

import (
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

func loadApprovals(v *pageView) (any, error) {
	if err := v.follow(""); err != nil {
		return nil, err
	}
	// Each card costs a call for its run, and the page is read again at every change.
	open, err := v.client.ListApprovals(v.ctx, client.Query("limit", "10"), client.Query("cursor", v.Param("cursor")))
	if err != nil {
		return nil, err
	}
	var messages []schemas.Message
	for _, approval := range open.Items {
		messages = append(messages, approval.Message)
	}
	denied, err := v.ask(clicks(messages)...)
	if err != nil {
		return nil, err
	}
	cards := schemas.Page[post]{NextCursor: open.NextCursor}
	for _, approval := range open.Items {
		card, err := v.approvalCard(approval, denied)
		if err != nil {
			return nil, err
		}
		cards.Items = append(cards.Items, card)
	}
	return cards, nil
}

func (v *pageView) approvalCard(approval schemas.Approval, denied verdicts) (none post, err error) {
	var run schemas.Run
	if id := approval.Message.Components[0].RunID; !id.IsZero() {
		if run, err = v.client.GetRun(v.ctx, id); err != nil {
			return none, err
		}
	}
	if v.names.byID[approval.ChannelID] == "" {
		channel, err := v.client.GetChannel(v.ctx, approval.ChannelID)
		if err != nil {
			return none, err
		}
		v.names.learn(channel.ID, channel.Name)
	}
	card, err := v.newCard(approval.Message, run, denied)
	card.Place = v.names.byID[approval.ChannelID]
	return card, err
}
