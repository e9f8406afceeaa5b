package cli

import (
	"context"
	"slices"
	"strings"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// waiting is a card or a call that needs an answer.
type waiting struct {
	Kind      string       `json:"kind"`
	ID        schemas.ID   `json:"id"`
	Agent     string       `json:"agent"`
	Requester string       `json:"requester,omitzero"`
	Channel   string       `json:"channel"`
	What      string       `json:"what"` // the tool, or the start of the card
	CreatedAt schemas.Time `json:"created_at"`
	ExpiresAt schemas.Time `json:"expires_at,omitzero"`
	URL       string       `json:"url"`
}

// ListWaiting prints the open cards that the caller could answer in the console, and the waiting calls that they may see.
func (s *Session) ListWaiting(ctx context.Context) error {
	var all []waiting
	channel := s.channelNames(ctx)
	for card, err := range client.All(ctx, s.api.ListApprovals, largePages) {
		if err != nil {
			return err
		}
		m := card.Message
		w := waiting{
			Kind: "card", ID: m.ID, Agent: m.Author.Handle, Channel: channel(card.ChannelID), What: firstWords(m.ContentMD),
			CreatedAt: m.CreatedAt, URL: s.url + "/console/threads/" + m.ThreadID.String(),
		}
		for _, c := range m.Components {
			if slices.Contains(card.ComponentIDs, c.ID) && c.ExpiresAt.After(w.ExpiresAt.Time) {
				w.ExpiresAt = c.ExpiresAt
			}
		}
		all = append(all, w)
	}
	for call, err := range client.All(ctx, s.api.ListCalls, largePages, client.Query("state", string(schemas.CallWaiting))) {
		if err != nil {
			return err
		}
		w := waiting{
			Kind: "call", ID: call.ID, Agent: call.Agent.Handle, Channel: channel(call.ChannelID), What: call.Tool,
			CreatedAt: call.CreatedAt, ExpiresAt: call.ExpiresAt, URL: call.URL,
		}
		if call.Requester != nil {
			w.Requester = call.Requester.Handle
		}
		all = append(all, w)
	}
	slices.SortStableFunc(all, func(a, b waiting) int { return a.CreatedAt.Compare(b.CreatedAt.Time) })
	return table(s.Terminal, all, "KIND AGENT FOR CHANNEL WHAT EXPIRES LINK", func(w waiting) []string {
		return []string{w.Kind, w.Agent, w.Requester, w.Channel, w.What, expiry(w.ExpiresAt), w.URL}
	})
}

func firstWords(text string) string {
	const most = 60
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > most {
		return string(runes[:most]) + "..."
	}
	return string(runes)
}
