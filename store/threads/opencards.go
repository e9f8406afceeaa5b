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
	if !dir.WorthNarrowing(caller) {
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
	anywhere := slices.Compact(slices.Sorted(slices.Values(f.holds)))
	store.PlanWithValues(tx)
	return findCards(ctx, tx, span.Budget, locateOpenCards, "DESC",
		f.channels, cmp.Or(span.After, directory.Nowhere), tx.Now, span.Limit, f.heldIn, f.holds, anywhere, f.person)
}

const (
	needed   = `coalesce(required_capability, 'trigger')`
	held     = `(SELECT * FROM unnest($5::uuid[], $6::text[]))`
	ownedRun = `run_id = ANY (array(SELECT id FROM runs WHERE triggered_by = $8 AND ended_at IS NULL))`

	// Of each pair of conditions, the first only lets PostgreSQL use an index. $7 is what is held anywhere.
	locateOpenCards = `
		SELECT m.thread_id, m.id, c.run_id, NULL::uuid FROM (
			SELECT DISTINCT message_id, run_id FROM components
			WHERE state = 'active' AND channel_id = ANY ($1) AND message_id < $2 AND expires_at > $3 AND ($6::text[] IS NULL OR
				` + needed + ` = ANY ($7::text[]) AND (channel_id, ` + needed + `) IN ` + held + `
				AND (restricted_to = 'any' OR 'owner' = ANY ($7) OR ` + ownedRun + `)
				AND (restricted_to = 'any' OR (channel_id, 'owner') IN ` + held + ` OR restricted_to = 'run_starter' AND ` + ownedRun + `))
			ORDER BY message_id DESC LIMIT $4) c
		JOIN messages m ON m.id = c.message_id`
)
