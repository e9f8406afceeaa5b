package console

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

type approvalsPage struct {
	Items []item
	First bool
	// Older is the address of the next page, if there is one.
	Older string
}

// listEnd stands for the cursor of a list that has no more pages.
const listEnd = "end"

// waiting returns the part of a list that the page's parameter of that name leads to, and the next cursor.
func waiting[T any](v *pageView, name string, list func(context.Context, ...client.Option) (schemas.Page[T], error), filter ...client.Option) ([]T, string, error) {
	if v.Param(name) == listEnd {
		return nil, listEnd, nil
	}
	page, err := list(v.ctx, append(filter, client.Query("limit", "10"), client.Query("cursor", v.Param(name)))...)
	return page.Items, cmp.Or(page.NextCursor, listEnd), err
}

func loadApprovals(v *pageView) (any, error) {
	if err := v.follow(""); err != nil {
		return nil, err
	}
	cards, nextCards, err := waiting(v, "cards", v.client.ListApprovals)
	if err != nil {
		return nil, err
	}
	calls, nextCalls, err := waiting(v, "calls", v.client.ListCalls, client.Query("answerable", "true"))
	if err != nil {
		return nil, err
	}
	p := approvalsPage{First: v.Param("cards") == "" && v.Param("calls") == ""}
	if nextCards != listEnd || nextCalls != listEnd {
		p.Older = home + "?" + url.Values{"cards": {nextCards}, "calls": {nextCalls}}.Encode()
	}
	var messages []schemas.Message
	for _, approval := range cards {
		messages = append(messages, approval.Message)
	}
	denied, err := v.ask(clicks(messages)...)
	if err != nil {
		return nil, err
	}
	if p.Items, err = v.callItems(calls); err != nil {
		return nil, err
	}
	for _, approval := range cards {
		card, err := v.approvalCard(approval, denied)
		if err != nil {
			return nil, err
		}
		p.Items = append(p.Items, item{ID: card.ID, Post: &card})
	}
	slices.SortFunc(p.Items, func(a, b item) int { return byAge(b, a) })
	return p, nil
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
