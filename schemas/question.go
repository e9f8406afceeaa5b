package schemas

import (
	"bytes"
	"cmp"
	"maps"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Question returns what an item of a batch asks, where the members that it lacks are those of defaults.
// Any error is a [*Problem].
func (defaults BatchItem) Question(raw jsontext.Value) (q EvaluationRequest, err error) {
	var item BatchItem
	if raw.Kind() != jsontext.KindBeginObject || json.Unmarshal(raw, &item) != nil {
		return q, Invalid("", FindingInvalid, "must be an object with a subject, an action and a resource")
	}
	q.Subject = item.Subject.or(defaults.Subject)
	q.Action = *cmp.Or(item.Action, defaults.Action, &Action{})
	q.Resource = item.Resource.or(defaults.Resource)
	if q.Context = item.Context; unset(q.Context) {
		q.Context = defaults.Context
	}
	return q, q.check()
}

// or fills an item's entity from the batch's. It inherits a missing type, and never any properties. It inherits a
// missing ID only if it has properties of its own, so that an ID that is empty by mistake does not get the answer for
// another entity.
func (e *Entity) or(fallback *Entity) Entity {
	if e == nil || fallback == nil {
		return *cmp.Or(e, fallback, &Entity{})
	}
	merged := *e
	merged.Type = cmp.Or(e.Type, fallback.Type)
	if e.ID == "" && merged.Type == fallback.Type && !unset(e.Properties) {
		merged.ID = fallback.ID
	}
	return merged
}

// unset takes null for absent, since that is how the clients of many languages write what was not set.
func unset(v jsontext.Value) bool { return v == nil || v.Kind() == jsontext.KindNull }

// dropNulls has the schema of a question do the same.
func dropNulls(tree any) {
	isNull := func(_ string, value any) bool { return value == nil }
	question, _ := tree.(map[string]any)
	maps.DeleteFunc(question, isNull)
	for _, member := range question {
		part, _ := member.(map[string]any)
		maps.DeleteFunc(part, isNull)
	}
}

func (q *EvaluationRequest) check() error {
	var findings Findings
	incomplete, noObject := fault{FindingRequired, "is missing or incomplete"}, fault{FindingInvalid, "must be of type object"}
	object := func(v jsontext.Value) fault {
		return unless(unset(v) || v.Kind() == jsontext.KindBeginObject, noObject)
	}
	findings.report("/subject", unless(q.Subject.Type != "" && q.Subject.ID != "", incomplete))
	findings.report("/action", unless(q.Action.Name != "", incomplete))
	findings.report("/resource", unless(q.Resource.Type != "" && q.Resource.ID != "", incomplete))
	findings.report("/subject/properties", object(q.Subject.Properties))
	findings.report("/action/properties", object(q.Action.Properties))
	findings.report("/resource/properties", object(q.Resource.Properties))
	findings.report("/context", object(q.Context))
	return findings.Err()
}

// decodePlain reads a sound question in one pass, as the schema would cost more than the decision.
// It takes only a body that cannot be past a limit or hold an escaped NUL, and never words a refusal.
func (q *EvaluationRequest) decodePlain(body []byte, maxDepth int) bool {
	plain := len(body) <= maxTokens && bytes.IndexByte(body, '\\') < 0 &&
		bytes.Count(body, []byte("{"))+bytes.Count(body, []byte("[")) <= maxDepth
	if plain && json.Unmarshal(body, q) == nil && q.check() == nil {
		return true
	}
	*q = EvaluationRequest{}
	return false
}

// parseBatch is parse with null in place of each item, as [BatchItem.Question] judges those one by one.
func parseBatch(raw []byte) (any, error) {
	batch := struct {
		Items []skipped      `json:"evaluations"`
		Rest  map[string]any `json:",embed"`
	}{Rest: map[string]any{}}
	if json.Unmarshal(raw, &batch) != nil || batch.Items == nil {
		return parse(raw)
	}
	batch.Rest["evaluations"] = make([]any, len(batch.Items))
	return batch.Rest, nil
}

type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }
