package threads

import (
	"cmp"
	"context"
	"slices"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
)

// CardFilter says which open cards are worth asking the rules about for one person, so that their list
// costs what its result costs. It leaves out none where the rules in force could allow more than the built-in ones.
type CardFilter struct {
	person   schemas.ID
	channels []schemas.ID
	// holds[i] may be held in heldIn[i]. Both are nil if anything may be.
	heldIn []schemas.ID
	holds  []string
}

// CardsFor returns the filter for a caller.
func CardsFor(dir *directory.View, caller directory.Caller) CardFilter {
	f := CardFilter{person: caller.ID, channels: dir.Reach(caller.ID).Channels()}
	if !dir.Rules.BoundByGrants() {
		return f
	}
	f.channels = slices.DeleteFunc(f.channels, func(channel schemas.ID) bool {
		holds := dir.MostHeld(caller, channel)
		if !slices.Contains(holds, string(schemas.LevelTrigger)) {
			return true
		}
		for _, right := range holds {
			f.heldIn, f.holds = append(f.heldIn, channel), append(f.holds, right)
		}
		return false
	})
	return f
}

// OpenCards returns the cards with an active component that may be meant for a person, newest first.
func OpenCards(ctx context.Context, tx *store.Tx, f CardFilter, span store.Span[schemas.ID]) ([]*Resource, error) {
	if len(f.channels) == 0 {
		return nil, nil
	}
	const held = `(SELECT * FROM unnest($5::uuid[], $6::text[]))`
	return findCards(ctx, tx, span.Budget, `
		SELECT m.thread_id, m.id, c.run_id, NULL::uuid FROM (
			SELECT DISTINCT message_id, run_id FROM components
			WHERE state = 'active' AND channel_id = ANY ($1) AND message_id < $2 AND expires_at > $3 AND ($6::text[] IS NULL OR
				(required_capability IS NULL OR (channel_id, required_capability) IN `+held+`)
				AND (restricted_to = 'any' OR (channel_id, 'owner') IN `+held+`
					OR restricted_to = 'run_starter' AND run_id IN (SELECT id FROM runs WHERE triggered_by = $7 AND ended_at IS NULL)))
			ORDER BY message_id DESC LIMIT $4) c
		JOIN messages m ON m.id = c.message_id`, "DESC",
		f.channels, cmp.Or(span.After, directory.Nowhere), tx.Now, span.Limit, f.heldIn, f.holds, f.person)
}
