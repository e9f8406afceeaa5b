package directory

import (
	"slices"

	"example.com/assent/schemas"
)

// CreateSpace adds a space without an operator.
func CreateSpace(c *Change, name string) schemas.ID {
	id := schemas.NewID()
	c.Tx.Exec(`INSERT INTO spaces (id, name, created_at) VALUES ($1, $2, $3)`, id, name, c.Tx.Now)
	return id
}

// CreateChannel adds a channel that inherits its space's operator.
func CreateChannel(c *Change, space schemas.ID, in schemas.ChannelCreate) schemas.ID {
	return addChannel(c, schemas.Channel{SpaceID: space, Kind: in.Kind, Name: in.Name, Operator: schemas.Operator{Mode: schemas.OperatorInherit}})
}

// OpenDM returns the DM of exactly these people, and reports whether it had to be made.
func OpenDM(c *Change, people []schemas.ID) (id schemas.ID, created bool) {
	people = schemas.SortIDs(slices.Clone(people))
	for _, dm := range c.Dir.Reach(people[0]).DMs() {
		if slices.Equal(c.Dir.Channel(dm).ParticipantIDs, people) {
			return dm, false
		}
	}
	return addChannel(c, schemas.Channel{Kind: schemas.ChannelDM, ParticipantIDs: people, Operator: schemas.Operator{Mode: schemas.OperatorNone}}), true
}

func addChannel(c *Change, ch schemas.Channel) schemas.ID {
	ch.ID = schemas.NewID()
	if ch.Kind != schemas.ChannelForum {
		ch.MainThreadID = schemas.NewID()
	}
	c.Tx.Exec(`
		INSERT INTO channels (id, space_id, kind, name, operator_mode, main_thread_id, participant_ids, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`, ch.ID, ch.SpaceID, ch.Kind, ch.Name, ch.Operator.Mode, ch.MainThreadID, ch.ParticipantIDs, c.Tx.Now)
	c.Tx.Exec(`INSERT INTO channel_settings (channel_id) VALUES ($1)`, ch.ID)
	if !ch.MainThreadID.IsZero() {
		c.Tx.Exec(`INSERT INTO threads (id, channel_id, title, main, created_at) VALUES ($1, $2, '', true, $3)`, ch.MainThreadID, ch.ID, c.Tx.Now)
	}
	return ch.ID
}

// updatePlace sets columns that spaces and channels have in common.
func updatePlace(c *Change, place schemas.ID, assignments string, args ...any) {
	for _, table := range []string{"spaces", "channels"} {
		c.Tx.Exec(`UPDATE `+table+` SET `+assignments+` WHERE id = $1`, append([]any{place}, args...)...)
	}
}

// Rename gives a space or channel a new name.
func Rename(c *Change, place schemas.ID, name string) {
	updatePlace(c, place, `name = $2`, name)
}

// Archive freezes a channel, or a space with its channels, for good.
func Archive(c *Change, place schemas.ID) {
	updatePlace(c, place, `archived_at = coalesce(archived_at, $2)`, c.Tx.Now)
	c.Tx.Exec(`UPDATE channels SET archived_at = $2 WHERE space_id = $1 AND archived_at IS NULL`, place, c.Tx.Now)
}

// SetReadOnly closes a channel to writing, or opens it again.
func SetReadOnly(c *Change, channel schemas.ID, readOnly bool) {
	c.Tx.Exec(`UPDATE channels SET read_only = $2 WHERE id = $1`, channel, readOnly)
}

// SetOperator changes who operates a space or channel. Its threads keep the operator that they have.
func SetOperator(c *Change, place schemas.ID, mode schemas.OperatorMode, agent schemas.ID) {
	updatePlace(c, place, `operator_mode = $2, operator_id = $3`, mode, agent)
}

// SetBehavior replaces a channel's behavior. Absent members take their defaults.
func SetBehavior(c *Change, channel schemas.ID, in schemas.ChannelBehaviorUpdate) {
	c.Tx.Exec(`
		UPDATE channel_settings SET prompt = $2, require_mention = coalesce($3, true), thread_require_mention = coalesce($4, false),
			free_response = coalesce($5, false), allow_mentioned_agents = coalesce($6, false)
		WHERE channel_id = $1`,
		channel, in.Prompt, in.RequireMention, in.ThreadRequireMention, in.FreeResponse, in.AllowMentionedAgents)
}
