package store

import (
	"slices"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store/world"
)

// Card is what only the server knows of a card.
type Card struct {
	// Approval says that one of its components requires approve_actions.
	Approval bool `json:"approval"`
	// Answered says that it has a click.
	Answered bool `json:"answered"`
	// Revised says that its text or a definition has changed since it was posted.
	Revised bool `json:"revised"`
}

func (c *Card) facts() *engine.Card {
	if c == nil {
		return nil
	}
	return &engine.Card{Approval: c.Approval, Answered: c.Answered}
}

// IsApproval reports whether the scene is about an approval card.
func (s *Scene) IsApproval() bool { return s.Card != nil && s.Card.Approval }

// AuditDetails says where the scene's message is and, of an approval card, what it shows.
func (s *Scene) AuditDetails() schemas.AuditDetails {
	m := s.Message
	details := schemas.AuditDetails{ChannelID: s.Thread.ChannelID, ThreadID: s.Thread.ID, MessageID: m.ID}
	if s.Card != nil {
		details.AgentID, details.RunID = m.Author.ID, m.Components[0].RunID
	}
	if s.IsApproval() {
		details.CardDigest = m.CardDigest()
	}
	if c := s.Component; c != nil {
		details.ComponentType, details.RequiredCapability, details.RestrictedTo = c.Type, c.RequiredCapability, c.RestrictedTo
		details.Choice = c.Choice()
	}
	return details
}

func errCardAnswered() error {
	return conflict("card_answered", "a component of this card was operated")
}

// repliesTo reports whether a person's message can take the place of a click on the scene's card.
// For an approval they must be allowed one of its open components or, if none is open, one as if it were.
func (tx *Tx) repliesTo(s *Scene, person world.Caller) bool {
	if !s.IsApproval() {
		return true
	}
	isOpen := func(c schemas.Component) bool { return c.StateAt(tx.Now) == schemas.ComponentActive }
	closed := !slices.ContainsFunc(s.Message.Components, isOpen)
	return slices.ContainsFunc(s.Message.Components, func(c schemas.Component) bool {
		if closed {
			c.State, c.ExpiresAt = schemas.ComponentActive, tx.Now.Plus(tx.Settings().Component.DefaultTTL)
		}
		click := *s
		click.Component = &c
		return tx.Allows(click.Question(person, "interaction.create"))
	})
}

// UseBy returns when the click behind a delivery stops counting as an approval. Its card must exist.
func (tx *Tx) UseBy(d *Delivery) schemas.Time {
	return d.Component.ExpiresAt.Plus(tx.Settings().Auth.ClockLeeway)
}

// OverdueApprovals returns the deliveries of the approvals on the scene's card that are still on offer
// although their time is up. The card's job comes again for those that have time left.
func (tx *Tx) OverdueApprovals(s *Scene) ([]*Delivery, error) {
	if !s.IsApproval() || !s.Card.Answered || s.ActiveRun == nil {
		return nil, nil
	}
	offered, err := all[*Delivery](tx,
		selectDeliveriesWhere+`d.run_id = $1 AND d.message_id = $2 AND d.due_at IS NOT NULL ORDER BY d.pos) found`, s.ActiveRun.ID, s.Message.ID)
	var overdue []*Delivery
	for _, d := range offered {
		switch {
		case d.Component == nil || d.Component.RequiredCapability != schemas.CapabilityApproveActions:
		case tx.UseBy(d).Reached(tx.Now):
			overdue = append(overdue, d)
		default:
			tx.schedule(ExpireCard, s.Message.ID, tx.UseBy(d))
		}
	}
	return overdue, err
}
