package console

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// item is one entry of a thread or of the approvals. It is none of the three once the viewer may no longer see it.
type item struct {
	ID      schemas.ID
	Message *schemas.Message
	Card    *card
	Call    *toolCall
}

func (it item) open() bool { return it.Card != nil && it.Card.Open || it.Call != nil && it.Call.Open() }

func (it item) thread() schemas.ID {
	switch {
	case it.Card != nil:
		return it.Card.Message.ThreadID
	case it.Call != nil:
		return it.Call.ThreadID
	}
	return schemas.ID{}
}

// maxShown is the most cards and calls that a live page holds on to.
const maxShown = 50

// shownIDs returns the cards and calls that must be on the page: those that a live page has already,
// or the one that a link is for.
func shownIDs(v *pageView) []schemas.ID {
	var ids []schemas.ID
	for text := range strings.SplitSeq(v.Param("shown"), ",") {
		if id := idOf(text); !id.IsZero() && len(ids) < maxShown {
			ids = append(ids, id)
		}
	}
	return distinct(ids)
}

func distinct(ids []schemas.ID) (once []schemas.ID) {
	for _, id := range ids {
		if !slices.Contains(once, id) {
			once = append(once, id)
		}
	}
	return once
}

// loadItems returns the cards and calls with these IDs, in that order.
func loadItems(v *pageView, ids []schemas.ID) ([]item, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	items, texts := make([]item, len(ids)), make([]string, len(ids))
	for i, id := range ids {
		items[i].ID, texts[i] = id, id.String()
	}
	these := client.Query("ids", strings.Join(texts, ","))
	cards, err := client.Collect(v.r.Context(), v.client.ListCards, these, wholePages)
	if err != nil {
		return nil, err
	}
	denied, err := v.ask(clicks(cards)...)
	if err != nil {
		return nil, err
	}
	for _, c := range cards {
		if items[slices.Index(ids, c.Message.ID)].Card, err = newCard(v, c, denied); err != nil {
			return nil, err
		}
	}
	calls, err := client.Collect(v.r.Context(), v.client.ListCalls, these, wholePages)
	if err != nil {
		return nil, err
	}
	for _, c := range calls {
		if items[slices.Index(ids, c.ID)].Call, err = newCall(v, c); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// loadItem loads the page of one card or call.
func loadItem(v *pageView) (any, error) {
	if err := v.follow(""); err != nil {
		return nil, err
	}
	if !v.id().IsZero() {
		items, err := loadItems(v, []schemas.ID{v.id()})
		if err != nil {
			return nil, err
		}
		if it := items[0]; it.Card != nil || it.Call != nil {
			return it, nil
		}
	}
	return nil, schemas.NewProblem(schemas.CodeNotFound,
		"There is no such card or call, or it is not for you to see. Are you signed in as the person whom the link was meant for?")
}

// revision sums up what an item shows. A live page leaves the item alone until that changes.
func revision(shown ...any) (string, error) {
	text, err := json.Marshal(shown)
	return fmt.Sprintf("%.16x", sha256.Sum256(text)), err
}

func tooLate() error {
	return &schemas.Problem{Status: http.StatusConflict, Title: "Your answer came too late, and does not count"}
}

// Refusal returns the problem with the form of that key, if it was just sent. It is shown beside the form.
func (v *pageView) Refusal(key string) *schemas.Problem {
	if v.field("form") != key {
		return nil
	}
	return v.Problem
}

// channelName returns "" for a channel that the viewer may no longer read.
func channelName(v *pageView, id schemas.ID) (string, error) {
	if e, known := v.names[id]; known {
		return e.Name, nil
	}
	channel, err := v.client.GetChannel(v.r.Context(), id)
	if err != nil && !schemas.IsProblem(err, schemas.CodeNotFound) {
		return "", err
	}
	v.names.learn(id, channel.Name)
	return channel.Name, nil
}
