package calls

import (
	"cmp"
	"context"
	"slices"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
)

// Filter selects calls. Zero members select all.
type Filter struct {
	IDs                                       []schemas.ID
	State                                     schemas.CallState
	Tool                                      string
	RequesterID, AgentID, ChannelID, ThreadID schemas.ID
	Since, Until                              schemas.Time
}

// List lists the calls that reader might see, newest first.
func List(ctx context.Context, tx *store.Tx, dir *directory.View, reader directory.Caller, filter Filter, span store.Span[schemas.ID]) ([]*Call, error) {
	var where store.Where
	where.Add(true, `id < `, cmp.Or(span.After, directory.Nowhere))
	open := filter.State == schemas.CallWaiting || filter.State == schemas.CallApproved
	where.Add(open, `ended_at IS NULL AND expires_at > `, tx.Now)
	where.Add(filter.IDs != nil, `id = ANY `, filter.IDs)
	where.Add(filter.State != "", `state = `, filter.State)
	where.Add(filter.Tool != "", `tool = `, filter.Tool)
	where.Add(!filter.RequesterID.IsZero(), `requester_id = `, filter.RequesterID)
	where.Add(!filter.AgentID.IsZero(), `agent_id = `, filter.AgentID)
	where.Add(!filter.ChannelID.IsZero(), `channel_id = `, filter.ChannelID)
	where.Add(!filter.ThreadID.IsZero(), `thread_id = `, filter.ThreadID)
	where.Add(!filter.Since.IsZero(), `created_at >= `, filter.Since)
	where.Add(!filter.Until.IsZero(), `created_at < `, filter.Until)
	narrow(&where, dir, reader)
	return store.ListWithin[*Call](ctx, tx, span.Budget, selectCalls, where, `id DESC`, span.Limit)
}

// narrow leaves out rows that are not worth asking the rules about, so that a list costs what its
// result costs. It leaves out none where the rules in force could allow more than the built-in ones.
func narrow(where *store.Where, dir *directory.View, reader directory.Caller) {
	if !dir.Rules.BoundByGrants() {
		return
	}
	if credential := dir.Credential(reader.CredentialID); credential != nil && credential.CallScope != nil {
		where.Add(true, `channel_id = `, credential.CallScope.ChannelID)
		where.Add(true, `token_id = `, credential.ID)
		return
	}
	channels := dir.Reach(reader.ID).Channels()
	if dir.WorthNarrowing(reader) {
		channels = slices.DeleteFunc(channels, func(channel schemas.ID) bool {
			return !slices.Contains(dir.MostHeld(reader, channel), string(schemas.CapabilityApproveActions))
		})
	}
	where.AddEither(`requester_id = `, reader.ID, `channel_id = ANY `, channels)
}
