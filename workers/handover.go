package workers

import (
	"context"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/world"
)

// HandOver takes up to limit events from one of an agent's lanes, and holds them for the given
// time. Each that a person caused is decided again first, and goes out with a new token or not at all.
// A denial can end the run or change what is due, so it stops there and reports that more may follow.
func HandOver(ctx context.Context, st *store.Store, agent, lane schemas.ID, limit int, hold time.Duration) (events []schemas.Event, more bool, err error) {
	err = st.Transact(ctx, store.Origin{}, func(tx *store.Tx) error {
		events, more = nil, false
		scene, due, err := tx.LockLane(agent, lane, limit)
		if err != nil {
			return err
		}
		for _, d := range due {
			event, err := handOver(tx, scene, d, hold)
			if event == nil {
				more = true
				return err
			}
			events = append(events, *event)
		}
		return nil
	})
	if err != nil {
		return nil, false, err
	}
	if more {
		// What the denial left for the agent, such as run.input_closed, is offered once it has a number.
		err = st.CatchUpEvents(ctx)
	}
	return events, more && err == nil, err
}

// handOver is the one way out to an agent, by poll and by webhook. It returns nil if it failed the
// delivery instead.
func handOver(tx *store.Tx, scene *store.Scene, d *store.Delivery, hold time.Duration) (*schemas.Event, error) {
	if d.Opens {
		if ended, err := tx.EndIfOverdue(scene); ended {
			return nil, err
		}
	}
	// The agent may have lost the channel since.
	reads := world.Question{Caller: world.ServerCheck(d.AgentID), Action: "agent.config.read", Place: d.Event().Scope.ChannelID}
	if d.Type == schemas.EventAgentConfigChanged && !tx.Allows(reads) {
		return nil, tx.FailDelivery(scene, d, "")
	}
	var token Token
	if d.Request != nil {
		failed, err := failIfDenied(tx, scene, d)
		if failed || err != nil {
			return nil, err
		}
		if token, err = Sign(tx, scene, d); err != nil {
			return nil, err
		}
	}
	if err := tx.HandedOver(scene, d, hold, token.ID, token.ExpiresAt); err != nil {
		return nil, err
	}
	event := d.Event()
	event.InvocationToken = token.JWT
	return &event, nil
}

func failIfDenied(tx *store.Tx, scene *store.Scene, d *store.Delivery) (failed bool, err error) {
	denial, err := Recheck(tx, scene, d)
	if denial == nil || err != nil {
		return false, err
	}
	return true, tx.FailDelivery(scene, d, FailureReason(denial))
}

// Recheck decides again whether the person behind a delivery may set its agent to work. It returns
// the denial, which it has audited, or nil.
func Recheck(tx *store.Tx, s *store.Scene, d *store.Delivery) (*store.DeniedError, error) {
	if tx.RulesErr != nil {
		return nil, tx.RulesErr // a fault of the site must not use up a person's request
	}
	q := tx.DeliveryQuestion(s, d)
	decision := tx.Evaluate(q)
	if decision.Allowed {
		return nil, nil
	}
	denial := tx.Deny(q, decision)
	denial.Entry.Action, denial.Entry.Resource = "agent.invoke", schemas.AuditResource{Kind: "run", ID: d.RunID}
	denial.Entry.Details = schemas.AuditDetails{
		Stage: "delivery", AgentID: d.AgentID, ChannelID: s.Thread.ChannelID, ThreadID: s.Thread.ID, RunID: d.RunID,
		MessageID: d.MessageID, InteractionID: d.InteractionID, Choice: d.Request.Choice, CardDigest: d.Request.CardDigest,
	}
	return denial, tx.AuditDenial(denial)
}

// FailureReason is what a run, a click or a follow-up shows of the denial that failed it.
func FailureReason(denial *store.DeniedError) string {
	if denial.Reason == "no_grant" || denial.Reason == "level_insufficient" {
		return "access_revoked"
	}
	return denial.Reason
}
