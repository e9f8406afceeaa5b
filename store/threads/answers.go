package threads

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/store"
)

// FindCards returns the cards among some messages, deleted ones too, in the order of their IDs.
func FindCards(ctx context.Context, tx *store.Tx, ids []schemas.ID, span store.Span[schemas.ID]) ([]*Resource, error) {
	return findCards(ctx, tx, span.Budget, `
		SELECT thread_id, id, (SELECT run_id FROM components c WHERE c.message_id = m.id LIMIT 1), NULL::uuid FROM messages m
		WHERE id = ANY ($1) AND kind = 'card' AND ($2::uuid IS NULL OR id > $2) ORDER BY id LIMIT $3`, "ASC", ids, span.After, span.Limit)
}

// Answers returns by card, for each component, the click that used it or else a person's newest one.
func Answers(ctx context.Context, tx *store.Tx, cards []*Resource, person schemas.ID) (map[schemas.ID][]schemas.Interaction, error) {
	ids := make([]schemas.ID, len(cards))
	for i, card := range cards {
		ids[i] = card.Message.ID
	}
	answers := map[schemas.ID][]schemas.Interaction{}
	store.Each(tx, func(i schemas.Interaction) { answers[i.MessageID] = append(answers[i.MessageID], i) }, `
		SELECT to_json(i) FROM components c, LATERAL (
			SELECT * FROM interaction_objects
			WHERE component_id = c.id AND principal_id = coalesce(c.used_by, $2) ORDER BY id DESC LIMIT 1) i
		WHERE c.message_id = ANY ($1) ORDER BY i.id`, ids, person)
	return answers, tx.Flush(ctx)
}
