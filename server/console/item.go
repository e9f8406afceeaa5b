package console

import (
	"crypto/sha256"
	"fmt"
	"net/http"

	"example.com/assent/schemas"
)

// item is one entry of a thread or of the approvals: a message, a card or a call.
type item struct {
	ID   schemas.ID
	Post *post
	Call *toolCall
}

// byAge puts the oldest first, as an ID begins with its time.
func byAge(a, b item) int { return a.ID.Compare(b.ID) }

// revision sums up what an item shows. A live page leaves the item alone until that changes.
func revision(shown ...any) string {
	sum := sha256.Sum256(fmt.Append(nil, shown))
	return fmt.Sprintf("%x", sum[:16])
}

var tooLate = &schemas.Problem{Status: http.StatusConflict, Title: "Your answer came too late, and does not count"}

// Refusal returns the problem with the form of that key, if it was just sent. It is shown beside the form.
func (v *pageView) Refusal(key string) *schemas.Problem {
	if v.field("form") != key {
		return nil
	}
	return v.Problem
}

// channelName returns "" for a channel that the viewer may no longer read.
func (v *pageView) channelName(id schemas.ID) (string, error) {
	if name, known := v.names.byID[id]; known {
		return name, nil
	}
	channel, err := v.client.GetChannel(v.ctx, id)
	if err != nil && !schemas.IsProblem(err, schemas.CodeNotFound) {
		return "", err
	}
	v.names.learn(id, channel.Name)
	return channel.Name, nil
}
