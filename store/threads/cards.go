package threads

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/authz"
	"example.com/assent/store/outbox"
)

// checkCard has the rules judge a new card, and returns the run that it names, if any.
func checkCard(auth *authz.Authorizer, res *Resource, post NewMessage) (run *Run, err error) {
	// One answer for every case, so that it says nothing about other agents' runs.
	unknownRun := store.Invalid.Refuse("/run_id", "must be an active run of the author in this thread")
	q := res.Question(post.Author, engine.CheckCard)
	if !post.RunID.IsZero() {
		if run = res.ActiveRun; run == nil || run.ID != post.RunID || !run.goesOn() {
			return nil, unknownRun
		}
		q.Agent = run.AgentID
	}
	switch decision := auth.Dir.Decide(q); {
	case decision.Outcome == engine.NotFound:
		return nil, unknownRun
	case !decision.Allowed:
		return nil, auth.Deny(q.As("message.create"), decision)
	}
	return run, nil
}

func attachCard(auth *authz.Authorizer, res *Resource, m *schemas.Message, post NewMessage) error {
	tx, runID := auth.Tx, post.RunID
	for i := range m.Components {
		m.Components[i].MessageID, m.Components[i].RunID = m.ID, runID
	}
	if !fitsEvent(tx, *m) {
		return store.TooLong.Refuse("/components", "the card does not fit into an event")
	}
	run, err := checkCard(auth, res, post)
	if err != nil {
		return err
	}
	if run != nil {
		if m.IsApproval() {
			shorten(m, waitEnd(tx, run))
		}
		run.NewestCardID = m.ID
		touchRun(tx, run)
	}
	for _, c := range m.Components {
		tx.Exec(`
			INSERT INTO components (id, message_id, channel_id, run_id, position, custom_id, type, definition, single_use,
				required_capability, restricted_to, state, expires_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, nullif($10, ''), $11, $12, $13)`,
			c.ID, m.ID, res.Thread.ChannelID, runID, c.Position, c.CustomID, c.Type, []byte(c.Definition), c.SingleUse,
			c.RequiredCapability, c.RestrictedTo, c.State, c.ExpiresAt)
	}
	outbox.Schedule(tx, outbox.ExpireCard, m.ID, nextExpiry(m))
	return nil
}

// waitEnd returns when a run's wait times out: the current wait, or else one that starts now.
func waitEnd(tx *store.Tx, r *Run) schemas.Time {
	if r.State == schemas.RunWaitingInput {
		end, _, _ := timeout(tx, r)
		return end
	}
	return tx.Now.Plus(tx.Settings.Run.WaitingMaxAge)
}

// shorten moves the expiry of a card's components up to end, and returns those that it changed.
func shorten(card *schemas.Message, end schemas.Time) (shortened []*schemas.Component) {
	for i := range card.Components {
		if c := &card.Components[i]; c.ExpiresAt.After(end.Time) {
			c.ExpiresAt, shortened = end, append(shortened, c)
		}
	}
	return shortened
}

// shortenToWait makes the card that a run begins to wait on expire no later than the run's wait. An approval card is
// already shortened when it is posted, so the version that people have seen does not change.
func shortenToWait(ctx context.Context, tx *store.Tx, res *Resource) error {
	end := waitEnd(tx, res.ActiveRun)
	card, err := store.One[*schemas.Message](ctx, tx, `
		SELECT to_json(m) FROM message_objects m
		WHERE id = $1 AND EXISTS (SELECT FROM components WHERE message_id = $1 AND expires_at > $2)`, res.ActiveRun.WaitingOnMessageID, end)
	if card == nil || err != nil {
		return err
	}
	for _, c := range shorten(card, end) {
		c.Version++
		tx.Exec(`UPDATE components SET expires_at = $2, version = $3 WHERE id = $1`, c.ID, c.ExpiresAt, c.Version)
	}
	saveMessage(tx, res, card)
	outbox.Schedule(tx, outbox.ExpireCard, card.ID, end)
	return nil
}

// fitsEvent reports whether a card's events can be kept within their limit by cutting its text. It
// leaves room for what a click and an edit add later, when it is too late to refuse.
func fitsEvent(tx *store.Tx, card schemas.Message) bool {
	card.ContentMD = ""
	room := 192 + 8*len(card.Components)
	return len(store.JSON(schemas.MessagePayload{Message: card}))+room <= tx.Settings.Sync.EventPayloadMaxBytes
}

// nextExpiry returns when the first of a card's active components expires, or the zero time.
func nextExpiry(card *schemas.Message) schemas.Time {
	var first schemas.Time
	for _, c := range card.Components {
		if c.State == schemas.ComponentActive && (first.IsZero() || c.ExpiresAt.Reached(first)) {
			first = c.ExpiresAt
		}
	}
	return first
}

// closeComponents puts those of a card's active components that match into a state, and reports
// whether there were any.
func closeComponents(tx *store.Tx, card *schemas.Message, state schemas.ComponentState, match func(*schemas.Component) bool) bool {
	closed := markClosed(card, state, match)
	if closed != nil {
		tx.Exec(`UPDATE components SET state = $3, version = version + 1 WHERE message_id = $1 AND id = ANY ($2)`, card.ID, closed, state)
	}
	return closed != nil
}

// markClosed is closeComponents without the write. It returns their IDs.
func markClosed(card *schemas.Message, state schemas.ComponentState, match func(*schemas.Component) bool) (closed []schemas.ID) {
	for i := range card.Components {
		if c := &card.Components[i]; c.State == schemas.ComponentActive && match(c) {
			c.State = state
			c.Version++
			closed = append(closed, c.ID)
		}
	}
	return closed
}

// disableCards disables what is still open of the active run's cards.
func disableCards(ctx context.Context, tx *store.Tx, res *Resource) error {
	cards, err := store.All[*schemas.Message](ctx, tx, `
		SELECT to_json(m) FROM message_objects m
		WHERE id IN (SELECT message_id FROM components WHERE run_id = $1 AND state = 'active') ORDER BY thread_seq`, res.ActiveRun.ID)
	for _, card := range cards {
		disableCard(tx, res, card)
	}
	return err
}

func disableCard(tx *store.Tx, res *Resource, card *schemas.Message) {
	if closeComponents(tx, card, schemas.ComponentDisabled, func(*schemas.Component) bool { return true }) {
		saveMessage(tx, res, card)
	}
}

// UpdateComponent changes a component's state or its definition, which the caller has checked.
func UpdateComponent(tx *store.Tx, res *Resource, state *schemas.ComponentState, definition jsontext.Value) error {
	c, changed := res.Component, false
	if state != nil && *state != c.StateAt(tx.Now) {
		runEnded := res.Run != nil && !res.Run.goesOn()
		if !c.CanBecome(*state, res.Message.Components, tx.Now) || *state == schemas.ComponentActive && runEnded {
			return store.BadTransition.Refuse("", "the component cannot take this state")
		}
		c.State, changed = *state, true
		if r := res.Run; c.State == schemas.ComponentActive && r != nil && r.WaitingOnMessageID == c.MessageID {
			r.InputClosed = false // it can close, and be reported, once more
			saveRun(tx, r)
		}
	}
	if definition != nil && !schemas.SameValues(definition, c.Definition) {
		if res.IsApproval() && res.Card.Answered {
			return errCardAnswered()
		}
		shown := c.Definition
		c.Definition, changed = definition, true
		if !fitsEvent(tx, *res.Message) {
			c.Definition = shown // for the audit of the refusal
			return store.TooLong.Refuse("/definition", "the card would not fit into an event")
		}
		tx.Exec(`UPDATE messages SET revised = true WHERE id = $1`, c.MessageID)
	}
	if !changed {
		return nil
	}
	c.Version++
	tx.Exec(`UPDATE components SET state = $2, definition = $3, version = $4 WHERE id = $1`, c.ID, c.State, []byte(c.Definition), c.Version)
	saveMessage(tx, res, res.Message)
	outbox.Schedule(tx, outbox.ExpireCard, res.Message.ID, nextExpiry(res.Message))
	return nil
}

// expireComponents marks those components of a card as expired whose time has passed. The rules treat
// them so anyway; this tells the readers, and a run that waits for the card. res is the card, locked.
func expireComponents(ctx context.Context, tx *store.Tx, res *Resource, id schemas.ID) error {
	if res.Message == nil {
		outbox.Reschedule(tx, outbox.ExpireCard, id, schemas.Time{})
		return nil
	}
	expired := closeComponents(tx, res.Message, schemas.ComponentExpired, func(c *schemas.Component) bool { return c.ExpiresAt.Reached(tx.Now) })
	outbox.Reschedule(tx, outbox.ExpireCard, id, nextExpiry(res.Message))
	if !expired {
		return nil
	}
	saveMessage(tx, res, res.Message)
	return closeInputIfUnanswerable(ctx, tx, res, id, "card_expired")
}

// withdrawCard takes back the clicks on a deleted card that have not resumed a run yet.
func withdrawCard(ctx context.Context, tx *store.Tx, res *Resource) error {
	run := res.ActiveRun
	if run == nil {
		return nil
	}
	err := dropDeliveries(ctx, tx, res, `message_id = $2 AND type = 'interaction.created' AND state <> 'used'`, res.Message.ID)
	if err != nil {
		return err
	}
	return closeInputIfUnanswerable(ctx, tx, res, res.Message.ID, "card_deleted")
}
