package schemas_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/schemas"
)

// refused reports whether err is a refusal, and fails unless it is a 400 that can be sent.
func refused(t *testing.T, err error) bool {
	t.Helper()
	if err == nil {
		return false
	}
	var problem *schemas.Problem
	if !errors.As(err, &problem) || problem.Status != 400 {
		t.Fatalf("not a 400: %v", err)
	}
	if err := operation("createMessage").CheckAnswer(400, []byte(marshal(problem))); err != nil {
		t.Fatal(err)
	}
	return true
}

func FuzzCheckCard(f *testing.F) {
	kinds := []schemas.Component{aButton, aSelect, aForm}
	for i, c := range kinds {
		f.Add(uint8(i), []byte(c.Definition))
	}
	f.Add(uint8(1), []byte(`{`+twoOptions+`,"min_values":0,"max_values":1e999}`))
	f.Fuzz(func(t *testing.T, kind uint8, raw []byte) {
		typ := kinds[int(kind)%len(kinds)].Type
		card, err := schemas.CheckMessage(schemas.MessageDraft{MessageCreate: schemas.MessageCreate{
			ClientMsgID: schemas.NewID(), ContentMD: "x", Kind: schemas.MessageCard,
			Components: []schemas.ComponentCreate{{CustomID: "a", Type: typ, Definition: raw}},
		}}, schemas.CardsAllowed, limits, now)
		if refused(t, err) {
			return
		}
		stored := card[0]
		stored.MessageID = schemas.NewID()
		if err := operation("updateComponent").CheckAnswer(200, []byte(marshal(stored))); err != nil {
			t.Fatal(err)
		}
		if again, err := schemas.CheckDefinition(typ, stored.Definition, "", limits); err != nil || !bytes.Equal(again, stored.Definition) {
			t.Fatalf("%s became %s: %v", stored.Definition, again, err)
		}
		if bytes.ContainsAny(stored.Definition, string(unsafeRunes())) {
			t.Fatalf("accepted %q", stored.Definition)
		}
		refused(t, stored.CheckValues(nil))
	})
}

func FuzzCheckValues(f *testing.F) {
	f.Add([]byte(`{}`))
	f.Add([]byte(`{"selected":["a"]}`))
	f.Add([]byte(`{"title":"t","notes":"a\nb","count":1e99,"sure":true,"env":"live"}`))
	f.Fuzz(func(t *testing.T, values []byte) {
		if !refused(t, aButton.CheckValues(values)) && !schemas.SameValues(values, nil) {
			t.Fatalf("a button accepted %s", values)
		}
		if !refused(t, aSelect.CheckValues(values)) &&
			!schemas.SameValues(values, []byte(`{"selected":["a"]}`)) && !schemas.SameValues(values, []byte(`{"selected":["b"]}`)) {
			t.Fatalf("a select accepted %s", values)
		}
		if refused(t, aForm.CheckValues(values)) {
			return
		}
		var form struct {
			Title string  `json:"title"`
			Notes string  `json:"notes"`
			Count float64 `json:"count"`
			Sure  bool    `json:"sure"`
			Env   string  `json:"env"`
		}
		err := json.Unmarshal(values, &form, json.RejectUnknownMembers(true))
		if err != nil || strings.TrimSpace(form.Title) == "" || len([]rune(form.Title)) > 8 || strings.ContainsAny(form.Title, "\r\n\x00") ||
			!slices.Contains([]string{"", "test", "live"}, form.Env) {
			t.Fatalf("a form accepted %s: %v", values, err)
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"client_msg_id":"` + someID + `",` + cardOf(`"custom_id":"a","expires_at":"2030-01-01T00:00:00Z",`+okButton) + `}`))
	f.Add([]byte(`{"subject":{"kind":"user","id":"` + someID + `"},"target":{"kind":"instance"},"level":"read","capabilities":["upload"],"reason":"r"}`))
	f.Add([]byte(`{"subject":{"type":"user","id":"a"},"resource":{"type":"b","id":"c"},"page":{"limit":1e1000001}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		for id, into := range map[string]any{
			"createMessage": new(schemas.MessageCreate), "createGrant": new(schemas.GrantCreate), "searchActions": new(schemas.SearchRequest),
		} {
			if refused(t, operation(id).Decode(body, maxDepth, into)) {
				continue
			}
			if err := operation(id).Decode([]byte(marshal(into)), maxDepth, new(jsontext.Value)); err != nil {
				t.Fatalf("%s refuses what it has read: %v", id, err)
			}
		}
	})
}
