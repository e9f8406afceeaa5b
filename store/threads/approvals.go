package threads

import (
	"context"
	"slices"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/authz"
	"example.com/assent/store/directory"
	"example.com/assent/store/outbox"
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

// IsApproval reports whether the resource is an approval card.
func (res *Resource) IsApproval() bool { return res.Card != nil && res.Card.Approval }

// AuditDetails says where the message is and, of an approval card, what it shows.
func (res *Resource) AuditDetails() schemas.AuditDetails {
	m := res.Message
	details := schemas.AuditDetails{ChannelID: res.Thread.ChannelID, ThreadID: res.Thread.ID, MessageID: m.ID}
	if res.Card != nil {
		details.AgentID, details.RunID = m.Author.ID, m.Components[0].RunID
	}
	if res.IsApproval() {
		details.CardDigest = m.CardDigest()
	}
	if c := res.Component; c != nil {
		details.ComponentType, details.RequiredCapability, details.RestrictedTo = c.Type, c.RequiredCapability, c.RestrictedTo
		details.Choice = c.Choice()
	}
	return details
}

func errCardAnswered() error {
	return store.Conflict.Refuse("card_answered", "a component of this card was operated")
}

// repliesTo reports whether a person's message can take the place of a click on the card in res. For an approval card,
// they must be allowed to use one of its open components. If none is open, the closed ones are treated as open.
func repliesTo(tx *store.Tx, dir *directory.View, res *Resource, person directory.Caller) bool {
	if !res.IsApproval() {
		return true
	}
	isOpen := func(c schemas.Component) bool { return c.StateAt(tx.Now) == schemas.ComponentActive }
	closed := !slices.ContainsFunc(res.Message.Components, isOpen)
	return slices.ContainsFunc(res.Message.Components, func(c schemas.Component) bool {
		if closed {
			c.State, c.ExpiresAt = schemas.ComponentActive, tx.Now.Plus(tx.Settings.Component.DefaultTTL)
		}
		click := *res
		click.Component = &c
		return dir.Allows(click.Question(person, "interaction.create"))
	})
}

// useBy returns when the click behind a delivery stops counting as an approval. Its card must exist.
func useBy(tx *store.Tx, d *Delivery) schemas.Time {
	return d.Component.ExpiresAt.Plus(tx.Settings.Auth.ClockLeeway)
}

// overdueApprovals returns the deliveries of the approvals on the card in res that are still on offer
// although their time is up. The card's job comes again for those that have time left.
func overdueApprovals(ctx context.Context, tx *store.Tx, res *Resource) ([]*Delivery, error) {
	if !res.IsApproval() || !res.Card.Answered || res.ActiveRun == nil {
		return nil, nil
	}
	offered, err := store.All[*Delivery](ctx, tx,
		selectDeliveriesWhere+`d.run_id = $1 AND d.message_id = $2 AND d.due_at IS NOT NULL ORDER BY d.pos) found`, res.ActiveRun.ID, res.Message.ID)
	var overdue []*Delivery
	for _, d := range offered {
		switch {
		case d.Component == nil || d.Component.RequiredCapability != schemas.CapabilityApproveActions:
		case useBy(tx, d).Reached(tx.Now):
			overdue = append(overdue, d)
		default:
			outbox.Schedule(tx, outbox.ExpireCard, res.Message.ID, useBy(tx, d))
		}
	}
	return overdue, err
}

// ExpireCard also fails the approvals on the card that were not used in time. A hand-over would do
// that too, but an agent that is away asks for none.
func ExpireCard(ctx context.Context, auth *authz.Authorizer, id schemas.ID) error {
	tx, dir := auth.Tx, auth.Dir
	res, err := Lock(ctx, tx, dir, KindMessage, id)
	if err != nil {
		return err
	}
	if err := expireComponents(ctx, tx, res, id); err != nil {
		return err
	}
	overdue, err := overdueApprovals(ctx, tx, res)
	for _, d := range overdue {
		if err != nil || res.ActiveRun == nil {
			break
		}
		_, err = failIfDenied(ctx, auth, res, d)
	}
	return err
}
