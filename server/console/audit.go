package console

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

type auditPage struct {
	Form       form
	Rows       []auditRow
	NextCursor string
}

// auditRow is an entry in words.
type auditRow struct {
	schemas.AuditEntry
	Who, What thing
	Did       string
	// Context are the details that belong into the sentence, and Facts are all of them.
	Context, Facts []fact
	Why            string
}

type fact struct {
	Name   string
	Things []thing
}

func loadAudit(v *pageView) (any, error) {
	filters, err := auditFilters(v)
	p := auditPage{Form: filterForm(v, err)}
	if err != nil {
		return p, nil //nolint:nilerr // the form shows it
	}
	entries, err := v.client.ListAudit(v.r.Context(), filters...)
	if err != nil {
		return nil, err
	}
	all, err := json.Marshal(entries.Items)
	if err != nil {
		return nil, err
	}
	var ids []schemas.ID
	for _, text := range anyID.FindAllString(string(all), -1) {
		ids = append(ids, idOf(text))
	}
	if err := lookUp(v, ids...); err != nil {
		return nil, err
	}
	for _, entry := range entries.Items {
		row, err := newAuditRow(v, entry)
		if err != nil {
			return nil, err
		}
		p.Rows = append(p.Rows, row)
	}
	p.NextCursor = entries.NextCursor
	return p, nil
}

var anyID = regexp.MustCompile(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

func auditFilters(v *pageView) ([]client.Option, error) {
	filters := append(given(v, "action", "decision", "cursor"), client.Query("limit", "50"))
	for name, kinds := range map[string]string{"actor": "user,agent,app", "channel": "channel"} {
		e, err := pickIfGiven(v, name, kinds)
		if err != nil {
			return nil, err
		}
		if !e.ID.IsZero() {
			filters = append(filters, client.Query(name+"_id", e.ID.String()))
		}
	}
	for _, name := range []string{"card", "call"} {
		if text := strings.TrimSpace(v.Param(name)); text != "" {
			// In a link to a thread, the card's ID comes last.
			ids := anyID.FindAllString(strings.ToLower(text), -1)
			if len(ids) == 0 {
				return nil, schemas.Invalid("/"+name, schemas.FindingInvalid, "must be its link or its ID")
			}
			filters = append(filters, client.Query(name+"_id", ids[len(ids)-1]))
		}
	}
	for _, name := range []string{"since", "until"} {
		at, err := timeIn(v, name)
		if err != nil {
			return nil, err
		}
		if !at.IsZero() {
			filters = append(filters, client.Query(name, at.String()))
		}
	}
	return filters, nil
}

func newAuditRow(v *pageView, entry schemas.AuditEntry) (auditRow, error) {
	row := auditRow{AuditEntry: entry, Who: thing{Text: "The server"}, What: thingOf(v, entry.Resource.Kind, entry.Resource.ID)}
	if card := entry.Details.MessageID; entry.Resource.Kind == "component" && !card.IsZero() {
		row.What = thingOf(v, "card", card)
	}
	if row.Did, row.What = phrase(entry.Action, row.What); entry.Details.Op == "begin_enrollment" {
		row.Did = "begin to enroll"
	}
	if entry.Decision == schemas.DecisionDeny {
		row.Who.Text, row.Did = "Someone", "was not allowed to "+row.Did
	} else {
		row.Did = past(row.Did)
	}
	if actor := v.names[entry.ActorID]; !entry.ActorID.IsZero() {
		row.Who = thingOf(v, "principal", entry.ActorID)
		if actor.Kind != "" && canBeExplained(entry) {
			row.Why = whyLink(actor.Value(), entry.Action, entry.Resource.Kind, entry.Resource.ID)
		}
	}
	text, err := json.Marshal(entry.Details)
	var details map[string]any
	if err = cmp.Or(err, json.Unmarshal(text, &details)); err != nil {
		return row, err
	}
	for _, name := range slices.Sorted(maps.Keys(details)) {
		row.Facts = append(row.Facts, newFact(v, name, details[name]))
	}
	if entry.Details.ChannelID == entry.Details.TargetID {
		delete(details, "channel_id") // the sentence names it once
	}
	for _, part := range sentenceParts {
		if value, has := details[part.detail]; has && value != entry.Resource.ID.String() && value != entry.ActorID.String() {
			row.Context = append(row.Context, fact{part.lead, newFact(v, part.detail, value).Things})
		}
	}
	return row, nil
}

var sentenceParts = []struct{ detail, lead string }{
	{"tool", "of"}, {"level", "of"}, {"choice", "with"}, {"subject_id", "for"}, {"user_id", "for"}, {"target_id", "on"}, {"channel_id", "in"},
}

func newFact(v *pageView, name string, value any) fact {
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	}
	kind, isID := strings.CutSuffix(strings.TrimSuffix(name, "s"), "_id")
	if kind == "message" { // the details name only those that are cards
		kind = "card"
	}
	if isID = isID && name != "external_id"; isID {
		name = kind
	}
	f := fact{Name: strings.ReplaceAll(name, "_", " ")}
	for _, value := range values {
		if text := fmt.Sprint(value); isID || name == "managed_by" {
			f.Things = append(f.Things, thingOf(v, kind, idOf(text)))
		} else {
			f.Things = append(f.Things, thing{Text: text})
		}
	}
	return f
}

// canBeExplained leaves out what no rule of the actor's decides, and calls that were refused without being kept.
func canBeExplained(entry schemas.AuditEntry) bool {
	return slices.Contains(suggestedActions(), entry.Action) && entry.Action != "auth.login" &&
		(entry.Resource.Kind == "instance" || !entry.Resource.ID.IsZero())
}

func verifyAudit(v *pageView) error {
	verification, err := v.client.VerifyAudit(v.r.Context())
	if err == nil {
		v.Result = verification
	}
	return err
}
