package store

import (
	"slices"

	"example.com/assent/schemas"
	"example.com/assent/store/world"
)

// CreateSpace adds a space without an operator.
func (tx *Tx) CreateSpace(name string) (schemas.ID, error) {
	id := schemas.NewID()
	tx.exec(`INSERT INTO spaces (id, name, created_at) VALUES ($1, $2, $3)`, id, name, tx.Now)
	return id, tx.settle()
}

// CreateChannel adds a channel that inherits its space's operator.
func (tx *Tx) CreateChannel(space schemas.ID, in schemas.ChannelCreate) (schemas.ID, error) {
	return tx.addChannel(schemas.Channel{SpaceID: space, Kind: in.Kind, Name: in.Name, Operator: schemas.Operator{Mode: schemas.OperatorInherit}})
}

// OpenDM returns the DM of exactly these people, and reports whether it had to be made.
func (tx *Tx) OpenDM(people []schemas.ID) (id schemas.ID, created bool, err error) {
	people = schemas.SortIDs(slices.Clone(people))
	for _, dm := range tx.Reach(people[0]).DMs() {
		if slices.Equal(tx.Channel(dm).ParticipantIDs, people) {
			return dm, false, nil
		}
	}
	id, err = tx.addChannel(schemas.Channel{Kind: schemas.ChannelDM, ParticipantIDs: people, Operator: schemas.Operator{Mode: schemas.OperatorNone}})
	return id, true, err
}

func (tx *Tx) addChannel(c schemas.Channel) (schemas.ID, error) {
	c.ID = schemas.NewID()
	if c.Kind != schemas.ChannelForum {
		c.MainThreadID = schemas.NewID()
	}
	tx.exec(`
		INSERT INTO channels (id, space_id, kind, name, operator_mode, main_thread_id, participant_ids, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`, c.ID, c.SpaceID, c.Kind, c.Name, c.Operator.Mode, c.MainThreadID, c.ParticipantIDs, tx.Now)
	tx.exec(`INSERT INTO channel_settings (channel_id) VALUES ($1)`, c.ID)
	if !c.MainThreadID.IsZero() {
		tx.insertThread(schemas.Thread{ID: c.MainThreadID, ChannelID: c.ID, Main: true, CreatedAt: tx.Now})
	}
	return c.ID, tx.settle()
}

// updatePlace sets columns that spaces and channels have in common.
func (tx *Tx) updatePlace(place schemas.ID, assignments string, args ...any) {
	table := "channels"
	if tx.Space(place) != nil {
		table = "spaces"
	}
	tx.exec(`UPDATE `+table+` SET `+assignments+` WHERE id = $1`, append([]any{place}, args...)...)
}

// Rename gives a space or channel a new name.
func (tx *Tx) Rename(place schemas.ID, name string) error {
	tx.updatePlace(place, `name = $2`, name)
	return tx.settle()
}

// Archive freezes a channel, or a space with its channels, for good.
func (tx *Tx) Archive(place schemas.ID) error {
	tx.updatePlace(place, `archived_at = coalesce(archived_at, $2)`, tx.Now)
	tx.exec(`UPDATE channels SET archived_at = $2 WHERE space_id = $1 AND archived_at IS NULL`, place, tx.Now)
	return tx.settle()
}

// SetReadOnly closes a channel to writing, or opens it again.
func (tx *Tx) SetReadOnly(channel schemas.ID, readOnly bool) error {
	tx.updatePlace(channel, `read_only = $2`, readOnly)
	return tx.settle()
}

// SetOperator changes who operates a space or channel. Threads keep their operator, unless they are
// reassigned, which also cancels the runs that their old operator has there.
func (tx *Tx) SetOperator(place schemas.ID, in schemas.OperatorUpdate) error {
	before := tx.World
	tx.updatePlace(place, `operator_mode = $2, operator_id = $3`, in.Mode, in.AgentID)
	if err := tx.settle(); err != nil || !in.ReassignThreads {
		return err
	}
	channels := slices.DeleteFunc(tx.Below(place), func(id schemas.ID) bool {
		channel := tx.Channel(id)
		return channel == nil || tx.Archived(id) || id != place && channel.Operator.Mode != schemas.OperatorInherit
	})
	operator := tx.OperatorOf(place)
	scenes, err := tx.scenes(`SELECT thread_id, NULL::uuid, id, NULL::uuid FROM runs WHERE ended_at IS NULL AND channel_id = ANY ($1)`, channels)
	if err != nil {
		return err
	}
	reasons := map[schemas.ID]string{}
	for _, scene := range scenes {
		// A main thread may have changed hands earlier, and then only the rules can tell its old operator from a guest.
		q := scene.Question(world.ServerCheck(scene.Run.TriggeredBy), "agent.invoke")
		q.Mentioned = true
		if q.Agent != operator && (q.Agent == before.ThreadOperator(scene.Thread) || tx.Decide(q).Reason == "agent_not_reachable") {
			reasons[scene.Run.ID] = "operator_changed"
		}
	}
	tx.exec(`UPDATE threads SET operator_id = $2 WHERE channel_id = ANY ($1) AND NOT main AND operator_id IS DISTINCT FROM $2`, channels, operator)
	return tx.cancelRuns(reasons)
}

// SetBehavior replaces a channel's behavior. Absent members take their defaults.
func (tx *Tx) SetBehavior(channel schemas.ID, in schemas.ChannelBehaviorUpdate) error {
	tx.exec(`
		UPDATE channel_settings SET prompt = $2, require_mention = coalesce($3, true), thread_require_mention = coalesce($4, false),
			free_response = coalesce($5, false), allow_mentioned_agents = coalesce($6, false)
		WHERE channel_id = $1`,
		channel, in.Prompt, in.RequireMention, in.ThreadRequireMention, in.FreeResponse, in.AllowMentionedAgents)
	return tx.settle()
}
