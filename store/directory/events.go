package directory

import (
	"cmp"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/outbox"
)

// Scope returns the scope of an event about a space or channel.
func (snap *Snapshot) Scope(place schemas.ID) schemas.EventScope {
	if channel := snap.Channel(place); channel != nil {
		return schemas.EventScope{SpaceID: channel.SpaceID, ChannelID: place}
	}
	return schemas.EventScope{SpaceID: place}
}

// announcePlaces tells readers what became of spaces and channels.
func announcePlaces(c *Change, delta Delta) {
	for _, id := range delta.Places() {
		if space := c.Dir.Space(id); space != nil {
			old := cmp.Or(delta.Before.Space(id), &schemas.Space{})
			announcePlace(c, "space", id, old.Version, space.Version, old.ArchivedAt != space.ArchivedAt, false, schemas.SpacePayload{Space: *space})
			continue
		}
		old, channel := cmp.Or(delta.Before.Channel(id), &Channel{}), c.Dir.ChannelObject(id)
		announcePlace(c, "channel", id, old.Version, channel.Version, old.ArchivedAt != channel.ArchivedAt,
			delta.Before.OperatorOf(id) != channel.EffectiveOperatorID, schemas.ChannelPayload{Channel: channel})
		if delta.HasNewSettings(id) {
			outbox.Publish(c.Tx, SettingsEvent(c, schemas.EventChannelSettingsChanged, id))
		}
	}
}

func announcePlace(c *Change, kind string, id schemas.ID, oldVersion, version int64, archived, newOperator bool, payload any) {
	var verb string
	switch {
	case oldVersion == 0:
		verb = ".created"
	case archived:
		verb = ".archived"
	case oldVersion != version || newOperator:
		verb = ".updated"
	default:
		return
	}
	resource := schemas.EventResource{Kind: kind, ID: id, Version: version}
	outbox.Publish(c.Tx, outbox.NewEvent(c.Tx, c.Dir.Scope(id), schemas.EventType(kind+verb), resource, store.JSON(payload)))
}

// SettingsEvent names only a channel's new settings_version, because fewer may read the settings than the event.
func SettingsEvent(c *Change, kind schemas.EventType, channel schemas.ID) outbox.Event {
	payload := store.JSON(schemas.SettingsPayload{ChannelID: channel, SettingsVersion: c.Dir.Channel(channel).SettingsVersion})
	return outbox.NewEvent(c.Tx, c.Dir.Scope(channel), kind, schemas.EventResource{Kind: "channel", ID: channel}, payload)
}

// announceAccess tells each principal whose rights changed.
func announceAccess(c *Change, delta Delta) {
	for _, notice := range delta.accessChanges() {
		resource := schemas.EventResource{Kind: string(c.Dir.Principal(notice.PrincipalID).Kind), ID: notice.PrincipalID}
		e := outbox.NewEvent(c.Tx, schemas.EventScope{}, schemas.EventAccessChanged, resource, store.JSON(notice))
		e.FeedKey = notice.PrincipalID
		outbox.Publish(c.Tx, e)
	}
}
