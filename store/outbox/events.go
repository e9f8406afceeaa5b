// Package outbox holds what a transaction leaves for later: events and jobs. They are rows of the
// transaction that causes them, so none is lost and none comes without its cause.
package outbox

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/schemas"
	"example.com/assent/store"
)

// Event is an event with the columns by which it is found, decided on and erased.
type Event struct {
	schemas.Event
	FeedKey, InboxOf schemas.ID
	MessageID        schemas.ID
	AboutID, AgentID schemas.ID
}

// NewEvent makes an event of the transaction's actor, for the feed of the channel or space in scope.
func NewEvent(tx *store.Tx, scope schemas.EventScope, kind schemas.EventType, resource schemas.EventResource, payload jsontext.Value) Event {
	e := Event{FeedKey: cmp.Or(scope.ChannelID, scope.SpaceID), Event: schemas.Event{
		ID: schemas.NewID(), Type: kind, OccurredAt: tx.Now, Scope: scope, Resource: resource, CorrelationID: tx.CorrelationID, Payload: payload,
	}}
	if !tx.Actor.ID.IsZero() {
		e.Actor = new(tx.Actor)
	}
	return e
}

var events = store.NewTable("events", "id, occurred_at, feed_key, inbox_of, message_id, about_id, agent_id, thread_id, envelope, payload")

// Publish stores an event. It gets its seq just after the commit.
func Publish(tx *store.Tx, e Event) {
	payload := e.Payload
	e.Payload = nil
	tx.Insert(events, e.ID, e.OccurredAt, e.FeedKey, e.InboxOf, e.MessageID, e.AboutID, e.AgentID, e.Scope.ThreadID, store.JSON(e.Event), []byte(payload))
	tx.SignalAfterCommit(unnumbered)
}

// EventColumns are the members of a [StoredEvent], from the table events as e.
const EventColumns = `'envelope', e.envelope, 'seq', e.seq, 'payload', e.payload`

// StoredEvent is an event as it is read back.
type StoredEvent struct {
	Envelope schemas.Event  `json:"envelope"`
	Seq      int64          `json:"seq"`
	Payload  jsontext.Value `json:"payload"`
}

// Event returns the event as readers get it.
func (e StoredEvent) Event() schemas.Event {
	e.Envelope.Seq, e.Envelope.Payload = e.Seq, e.Payload
	return e.Envelope
}
