package store

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/schemas"
	"example.com/assent/store/world"
)

func (tx *Tx) attachCard(s *Scene, m *schemas.Message, runID schemas.ID) error {
	for i := range m.Components {
		m.Components[i].MessageID, m.Components[i].RunID = m.ID, runID
	}
	if !tx.fitsEvent(*m) {
		return schemas.Invalid("/components", schemas.FindingTooLong, "the card does not fit into an event")
	}
	if !runID.IsZero() {
		// One answer for every case, so that it says nothing about other agents' runs.
		run := s.ActiveRun
		if run == nil || run.ID != runID || run.AgentID != m.Author.ID || !run.CancelRequestedAt.IsZero() {
			return schemas.Invalid("/run_id", schemas.FindingInvalid, "must be an active run of the author in this thread")
		}
		if m.IsApproval() {
			shorten(m, tx.waitEnd(run))
		}
		run.NewestCardID = m.ID
		tx.touchRun(run)
	}
	if !tx.Principal(m.Author.ID).OperatorConfig.SupportsComponents {
		return schemas.NewProblem(schemas.CodeFeatureDisabled, "an owner has switched off components for this agent")
	}
	for _, c := range m.Components {
		tx.exec(`
			INSERT INTO components (id, message_id, channel_id, run_id, position, custom_id, type, definition, single_use,
				required_capability, restricted_to, state, expires_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, nullif($10, ''), $11, $12, $13)`,
			c.ID, m.ID, s.Thread.ChannelID, runID, c.Position, c.CustomID, c.Type, []byte(c.Definition), c.SingleUse,
			c.RequiredCapability, c.RestrictedTo, c.State, c.ExpiresAt)
	}
	tx.schedule(ExpireCard, m.ID, nextExpiry(m))
	return nil
}

// waitEnd returns when a run times out if it waits from now on, or goes on waiting.
func (tx *Tx) waitEnd(r *Run) schemas.Time {
	if r.State == schemas.RunWaitingInput {
		end, _, _ := tx.timeout(r)
		return end
	}
	return tx.Now.Plus(tx.Settings().Run.WaitingMaxAge)
}

// shorten has a card's components expire by end, and returns those that would have lasted longer.
func shorten(card *schemas.Message, end schemas.Time) (shortened []*schemas.Component) {
	for i := range card.Components {
		if c := &card.Components[i]; c.ExpiresAt.After(end.Time) {
			c.ExpiresAt, shortened = end, append(shortened, c)
		}
	}
	return shortened
}

// shortenToWait keeps the card that a run begins to wait on from showing more time than the run has.
// An approval card was posted that way, so that its version stays the one that people have seen.
func (tx *Tx) shortenToWait(s *Scene) error {
	end := tx.waitEnd(s.ActiveRun)
	card, err := one[*schemas.Message](tx, `
		SELECT to_json(m) FROM message_objects m
		WHERE id = $1 AND EXISTS (SELECT FROM components WHERE message_id = $1 AND expires_at > $2)`, s.ActiveRun.WaitingOnMessageID, end)
	if card == nil || err != nil {
		return err
	}
	for _, c := range shorten(card, end) {
		c.Version++
		tx.exec(`UPDATE components SET expires_at = $2, version = $3 WHERE id = $1`, c.ID, c.ExpiresAt, c.Version)
	}
	tx.saveMessage(s.Thread, card)
	tx.schedule(ExpireCard, card.ID, end)
	return nil
}

// fitsEvent reports whether a card's events can be kept within their limit by cutting its text. It
// leaves room for what a click and an edit add later, when it is too late to refuse.
func (tx *Tx) fitsEvent(card schemas.Message) bool {
	card.ContentMD = ""
	room := 192 + 8*len(card.Components)
	return len(jsonOf(schemas.MessagePayload{Message: card}))+room <= tx.Settings().Sync.EventPayloadMaxBytes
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
func (tx *Tx) closeComponents(card *schemas.Message, state schemas.ComponentState, match func(*schemas.Component) bool) bool {
	var closed []schemas.ID
	for i := range card.Components {
		if c := &card.Components[i]; c.State == schemas.ComponentActive && match(c) {
			c.State = state
			c.Version++
			closed = append(closed, c.ID)
		}
	}
	if closed != nil {
		tx.exec(`UPDATE components SET state = $2, version = version + 1 WHERE id = ANY ($1)`, closed, state)
	}
	return closed != nil
}

// disableCards disables what is still open of the active run's cards.
func (tx *Tx) disableCards(s *Scene) error {
	cards, err := all[*schemas.Message](tx, `
		SELECT to_json(m) FROM message_objects m
		WHERE id IN (SELECT message_id FROM components WHERE run_id = $1 AND state = 'active') ORDER BY thread_seq`, s.ActiveRun.ID)
	for _, card := range cards {
		tx.disableCard(s.Thread, card)
	}
	return err
}

func (tx *Tx) disableCard(thread *schemas.Thread, card *schemas.Message) {
	if tx.closeComponents(card, schemas.ComponentDisabled, func(*schemas.Component) bool { return true }) {
		tx.saveMessage(thread, card)
	}
}

// UpdateComponent changes a component's state or its definition, which the caller has checked.
func (tx *Tx) UpdateComponent(s *Scene, state *schemas.ComponentState, definition jsontext.Value) error {
	c, changed := s.Component, false
	if state != nil && *state != c.StateAt(tx.Now) {
		runEnded := s.Run != nil && !s.Run.goesOn()
		if !c.CanBecome(*state, s.Message.Components, tx.Now) || *state == schemas.ComponentActive && runEnded {
			return badTransition("the component cannot take this state")
		}
		c.State, changed = *state, true
		if r := s.Run; c.State == schemas.ComponentActive && r != nil && r.WaitingOnMessageID == c.MessageID {
			r.InputClosed = false // it can close, and be reported, once more
			tx.saveRun(r)
		}
	}
	if definition != nil && !schemas.SameValues(definition, c.Definition) {
		if s.IsApproval() && s.Card.Answered {
			return errCardAnswered()
		}
		shown := c.Definition
		c.Definition, changed = definition, true
		if !tx.fitsEvent(*s.Message) {
			c.Definition = shown // for the audit of the refusal
			return schemas.Invalid("/definition", schemas.FindingTooLong, "the card would not fit into an event")
		}
		tx.exec(`UPDATE messages SET revised = true WHERE id = $1`, c.MessageID)
	}
	if !changed {
		return nil
	}
	c.Version++
	tx.exec(`UPDATE components SET state = $2, definition = $3, version = $4 WHERE id = $1`, c.ID, c.State, []byte(c.Definition), c.Version)
	tx.saveMessage(s.Thread, s.Message)
	tx.schedule(ExpireCard, s.Message.ID, nextExpiry(s.Message))
	return nil
}

// ExpireCard marks those components of a card as expired whose time has passed. The rules treat
// them so anyway; this tells the readers, and a run that waits for the card. s is the card's locked scene.
func (tx *Tx) ExpireCard(s *Scene, id schemas.ID) error {
	if s.Message == nil {
		tx.reschedule(ExpireCard, id, schemas.Time{})
		return nil
	}
	expired := tx.closeComponents(s.Message, schemas.ComponentExpired, func(c *schemas.Component) bool { return c.ExpiresAt.Reached(tx.Now) })
	tx.reschedule(ExpireCard, id, nextExpiry(s.Message))
	if !expired {
		return nil
	}
	tx.saveMessage(s.Thread, s.Message)
	return tx.closeInputIfUnanswerable(s, id, "card_expired")
}

// withdrawCard takes back the clicks on a deleted card that have not resumed a run yet.
func (tx *Tx) withdrawCard(s *Scene) error {
	run := s.ActiveRun
	if run == nil {
		return nil
	}
	err := tx.dropDeliveries(s, `message_id = $2 AND type = 'interaction.created' AND state <> 'used'`, s.Message.ID)
	if err != nil {
		return err
	}
	return tx.closeInputIfUnanswerable(s, s.Message.ID, "card_deleted")
}

// OpenCards returns the cards with an active component in the channels within reach, newest first.
func (tx *Tx) OpenCards(reach world.Reach, span Span[schemas.ID]) ([]*Scene, error) {
	before := world.Nowhere
	if !span.After.IsZero() {
		before = span.After
	}
	scenes, err := tx.scenes(`
		SELECT m.thread_id, m.id, c.run_id, NULL::uuid FROM (
			SELECT DISTINCT message_id, run_id FROM components
			WHERE state = 'active' AND channel_id = ANY ($1) AND message_id < $2 AND expires_at > $3
			ORDER BY message_id DESC LIMIT $4) c
		JOIN messages m ON m.id = c.message_id`, reach.Channels(), before, tx.Now, span.Limit)
	slices.SortFunc(scenes, func(a, b *Scene) int { return b.Message.ID.Compare(a.Message.ID) })
	return scenes, err
}
