package threads

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/outbox"
)

func newEvent(tx *store.Tx, res *Resource, kind schemas.EventType, resource schemas.EventResource, payload jsontext.Value) outbox.Event {
	scope := schemas.EventScope{SpaceID: res.SpaceID, ChannelID: res.Thread.ChannelID, ThreadID: res.Thread.ID}
	return outbox.NewEvent(tx, scope, kind, resource, payload)
}

func announceMessage(tx *store.Tx, res *Resource, kind schemas.EventType, message *schemas.Message) {
	payload := messagePayload(tx, *message)
	e := newEvent(tx, res, kind, schemas.EventResource{Kind: "message", ID: message.ID, Version: message.Version}, payload)
	e.MessageID, e.AboutID = message.ID, message.Author.ID
	outbox.Publish(tx, e)
}

// messagePayload cuts a message's text until its event fits sync.event_payload_max_bytes.
func messagePayload(tx *store.Tx, message schemas.Message) jsontext.Value {
	payload := schemas.MessagePayload{Message: message}
	for text := &payload.Message.ContentMD; ; {
		encoded := store.JSON(&payload)
		excess := len(encoded) - tx.Settings.Sync.EventPayloadMaxBytes
		if excess <= 0 || *text == "" {
			return encoded
		}
		// Escapes make text longer in JSON, so each pass cuts in proportion.
		written := len(store.JSON(*text))
		*text = strings.ToValidUTF8((*text)[:len(*text)*max(written-excess, 0)/written], "")
		payload.Message.ContentTruncated = true
	}
}
