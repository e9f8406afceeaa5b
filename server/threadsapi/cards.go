package threadsapi

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store"
	"example.com/assent/store/directory"
	"example.com/assent/store/threads"
)

func listCards(ctx context.Context, r *api.Request) (none schemas.CardList, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	params := r.Filters("ids")
	ids := params.IDs("ids")
	if ids == nil {
		params.Invalid("ids", "is required")
	}
	if err := params.Err(); err != nil {
		return none, err
	}
	var answers map[schemas.ID][]schemas.Interaction
	return api.List[schemas.ID, *threads.Resource, schemas.Card]{
		Fetch: func(span store.Span[schemas.ID]) ([]*threads.Resource, error) {
			cards, err := threads.FindCards(ctx, r.Tx, ids, span)
			if err == nil {
				answers, err = threads.Answers(ctx, r.Tx, cards, r.Caller.ID)
			}
			return cards, err
		},
		Key: func(res *threads.Resource) schemas.ID { return res.Message.ID },
		Show: func(res *threads.Resource) (schemas.Card, bool) {
			return showCard(r, res, answers[res.Message.ID]), true
		},
	}.PageAllowed(r, func(res *threads.Resource) directory.Question { return res.Question(r.Caller, "message.read") })
}

func showCard(r *api.Request, res *threads.Resource, clicks []schemas.Interaction) schemas.Card {
	card := schemas.Card{Message: *res.Message, ChannelID: res.Thread.ChannelID}
	for i, component := range card.Message.Components {
		card.Message.Components[i].State = component.StateAt(r.Tx.Now)
	}
	run := *res
	if run.Message, run.Card = nil, nil; run.Run != nil && r.Dir.Allows(run.Question(r.Caller, "run.read")) {
		card.Run, card.Starter = &res.Run.Run, &r.Dir.Principal(res.Run.TriggeredBy).PrincipalRef
	}
	for _, click := range clicks {
		answer := schemas.CardAnswer{
			ComponentID: click.ComponentID, Person: click.Principal, State: click.State, StateReason: click.StateReason, CreatedAt: click.CreatedAt,
		}
		about := *res
		if about.Interaction = &click; r.Dir.Allows(about.Question(r.Caller, "interaction.read")) {
			answer.Response = click.Response
		}
		card.Answers = append(card.Answers, answer)
	}
	return card
}
