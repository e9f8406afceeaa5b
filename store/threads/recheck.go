package threads

import (
	"context"
	"slices"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
)

// FollowDirectory tells operators of their channels' new settings, and asks those started runs to
// cancel that the rules no longer let go on. Queued runs are decided again anyway, at their hand-over
// and at their start.
func FollowDirectory(ctx context.Context, c *directory.Change, delta directory.Delta) error {
	places, principals := delta.Places(), delta.Principals()
	for _, place := range places {
		if operator := c.Dir.OperatorOf(place); !operator.IsZero() && delta.HasNewSettings(place) {
			deliver(c.Tx, directory.SettingsEvent(c, schemas.EventAgentConfigChanged, place), Delivery{AgentID: operator})
		}
	}
	everywhere := delta.Changed[directory.KindRules] != nil
	if len(principals) == 0 && len(places) == 0 && !everywhere {
		return nil
	}
	// Mostly there are none, and the statement that reads them in full is slow to plan.
	runs, err := store.All[schemas.ID](ctx, c.Tx, `
		SELECT to_json(id) FROM runs
		WHERE ended_at IS NULL AND state <> 'queued' AND cancel_requested_at IS NULL
			AND (triggered_by = ANY ($1) OR agent_id = ANY ($1) OR channel_id = ANY ($2) OR $3)`,
		principals, places, everywhere)
	if len(runs) == 0 {
		return err
	}
	return cancelRuns(ctx, c.Tx, `id = ANY ($1)`, runs, func(res *Resource) string {
		if decision := c.Dir.Decide(res.Question(directory.ServerCheck(res.Run.TriggeredBy), engine.CheckRun)); !decision.Allowed {
			return decision.Reason
		}
		return ""
	})
}

// Reassign gives the threads at and below a place to its operator, and cancels the runs that their old
// operator has there. The change of operator must be applied, and before is the directory without it.
func Reassign(ctx context.Context, c *directory.Change, before *directory.Snapshot, place schemas.ID) error {
	channels := slices.DeleteFunc(c.Dir.Below(place), func(id schemas.ID) bool {
		channel := c.Dir.Channel(id)
		return channel == nil || c.Dir.Archived(id) || id != place && channel.Operator.Mode != schemas.OperatorInherit
	})
	operator := c.Dir.OperatorOf(place)
	err := cancelRuns(ctx, c.Tx, `channel_id = ANY ($1)`, channels, func(res *Resource) string {
		// A main thread may have changed hands earlier, and then only the rules can tell its old operator from a guest.
		q := res.Question(directory.ServerCheck(res.Run.TriggeredBy), engine.CheckReachable)
		q.Mentioned = true
		if q.Agent != operator && (q.Agent == before.ThreadOperator(res.Thread) || !c.Dir.Allows(q)) {
			return "operator_changed"
		}
		return ""
	})
	c.Tx.Exec(`UPDATE threads SET operator_id = $2 WHERE channel_id = ANY ($1) AND NOT main AND operator_id IS DISTINCT FROM $2`, channels, operator)
	return err
}

// cancelRuns cancels those of the active runs that meet a condition on ids for which why gives a reason.
func cancelRuns(ctx context.Context, tx *store.Tx, condition string, ids []schemas.ID, why func(*Resource) string) error {
	found, err := findAll(ctx, tx, `SELECT thread_id, NULL::uuid, id, NULL::uuid FROM runs WHERE ended_at IS NULL AND `+condition, ids)
	if err != nil {
		return err
	}
	slices.SortFunc(found, func(a, b *Resource) int { return a.Run.ID.Compare(b.Run.ID) })
	for _, unlocked := range found {
		reason := why(unlocked)
		if reason == "" {
			continue
		}
		res := queueLock(tx, KindRun, unlocked.Run.ID)
		err := tx.Flush(ctx)
		if err == nil && res.Run.EndedAt.IsZero() {
			err = CancelRun(ctx, tx, res, reason)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
