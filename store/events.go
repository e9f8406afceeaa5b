package store

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/schemas"
	"example.com/assent/store/world"
)

// event is an event with the columns by which it is found, decided on and erased.
type event struct {
	schemas.Event
	feedKey, inboxOf schemas.ID
	messageID        schemas.ID
	aboutID, agentID schemas.ID
}

// placeEvent makes an event for everyone who may read about a space or channel.
func (tx *Tx) placeEvent(place schemas.ID, kind schemas.EventType, resource schemas.EventResource, payload jsontext.Value) event {
	e := event{feedKey: place, Event: schemas.Event{
		ID: schemas.NewID(), Type: kind, OccurredAt: tx.Now, Resource: resource, CorrelationID: tx.CorrelationID, Payload: payload,
	}}
	if channel := tx.Channel(place); channel != nil {
		e.Scope = schemas.EventScope{SpaceID: channel.SpaceID, ChannelID: place}
	} else if tx.Space(place) != nil {
		e.Scope.SpaceID = place
	}
	if actor := tx.Principal(tx.ActorID); actor != nil {
		e.Actor = &actor.PrincipalRef
	}
	return e
}

func (tx *Tx) threadEvent(thread *schemas.Thread, kind schemas.EventType, resource schemas.EventResource, payload jsontext.Value) event {
	e := tx.placeEvent(thread.ChannelID, kind, resource, payload)
	e.Scope.ThreadID = thread.ID
	return e
}

func (tx *Tx) publish(e event) {
	payload := e.Payload
	e.Payload = nil
	tx.exec(`
		INSERT INTO events (id, occurred_at, feed_key, inbox_of, message_id, about_id, agent_id, thread_id, envelope, payload)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		e.ID, e.OccurredAt, e.feedKey, e.inboxOf, e.messageID, e.aboutID, e.agentID, e.Scope.ThreadID, jsonOf(e.Event), []byte(payload))
	tx.hasEvents = true
}

func (tx *Tx) announceMessage(thread *schemas.Thread, kind schemas.EventType, message *schemas.Message) {
	payload := tx.messagePayload(*message)
	e := tx.threadEvent(thread, kind, schemas.EventResource{Kind: "message", ID: message.ID, Version: message.Version}, payload)
	e.messageID, e.aboutID = message.ID, message.Author.ID
	tx.publish(e)
}

// messagePayload cuts a message's text until its event fits sync.event_payload_max_bytes.
func (tx *Tx) messagePayload(message schemas.Message) jsontext.Value {
	payload := schemas.MessagePayload{Message: message}
	for text := &payload.Message.ContentMD; ; {
		encoded := jsonOf(&payload)
		excess := len(encoded) - tx.Settings().Sync.EventPayloadMaxBytes
		if excess <= 0 || *text == "" {
			return encoded
		}
		// Escapes make text longer in JSON, so each round cuts in proportion.
		written := len(jsonOf(*text))
		*text = strings.ToValidUTF8((*text)[:len(*text)*max(written-excess, 0)/written], "")
		payload.Message.ContentTruncated = true
	}
}

// announcePlaces tells readers what became of spaces and channels, and operators of new settings.
func (tx *Tx) announcePlaces(delta world.Delta) {
	for _, id := range delta.Places() {
		if space := tx.Space(id); space != nil {
			old := cmp.Or(delta.Before.Space(id), &schemas.Space{})
			tx.announcePlace("space", id, old.Version, space.Version, old.ArchivedAt != space.ArchivedAt, false, schemas.SpacePayload{Space: *space})
			continue
		}
		old, channel := cmp.Or(delta.Before.Channel(id), &world.Channel{}), tx.ChannelObject(id)
		tx.announcePlace("channel", id, old.Version, channel.Version, old.ArchivedAt != channel.ArchivedAt,
			delta.Before.OperatorOf(id) != channel.EffectiveOperatorID, schemas.ChannelPayload{Channel: channel})
		if old.Version != 0 && old.SettingsVersion != channel.SettingsVersion {
			tx.announceSettings(channel)
		}
	}
}

func (tx *Tx) announcePlace(kind string, id schemas.ID, oldVersion, version int64, archived, newOperator bool, payload any) {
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
	tx.publish(tx.placeEvent(id, schemas.EventType(kind+verb), schemas.EventResource{Kind: kind, ID: id, Version: version}, jsonOf(payload)))
}

// announceSettings names only the new version, because fewer may read the settings than the event.
func (tx *Tx) announceSettings(channel schemas.Channel) {
	resource := schemas.EventResource{Kind: "channel", ID: channel.ID}
	payload := jsonOf(schemas.SettingsPayload{ChannelID: channel.ID, SettingsVersion: channel.SettingsVersion})
	tx.publish(tx.placeEvent(channel.ID, schemas.EventChannelSettingsChanged, resource, payload))
	if operator := channel.EffectiveOperatorID; !operator.IsZero() {
		tx.deliver(tx.placeEvent(channel.ID, schemas.EventAgentConfigChanged, resource, payload), Delivery{AgentID: operator})
	}
}

func (tx *Tx) announceAccess(notice schemas.AccessChangedPayload) {
	resource := schemas.EventResource{Kind: string(tx.Principal(notice.PrincipalID).Kind), ID: notice.PrincipalID}
	e := tx.placeEvent(world.Instance, schemas.EventAccessChanged, resource, jsonOf(notice))
	e.feedKey = notice.PrincipalID
	tx.publish(e)
}

// numberingRest delays the agents that are already waiting. So it is next to nothing on a quiet
// database, and grows as that gets too busy to spend a commit on every few events.
func numberingRest(took time.Duration) time.Duration { return min(4*took, 20*time.Millisecond) }

func (s *Store) numberEvents(ctx context.Context) error {
	return s.transact(ctx, s.upkeep, Origin{}, func(tx *Tx) error {
		tx.queue(`SELECT number_events()`)
		return tx.flush()
	})
}

// CatchUpEvents numbers every event that was committed before the call.
func (s *Store) CatchUpEvents(ctx context.Context) error { return s.numbering.wait(ctx) }
