package console

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"

	"example.com/assent/schemas"
)

// question asks whether the viewer may do an action on a resource.
type question struct {
	action, kind string
	id           schemas.ID
}

// verdicts hold the reason of each question that was denied. They only decide how a control looks:
// using it is decided by its operation.
type verdicts map[question]string

const maxBatch = 1000

// ask puts questions to the decision API. What only lacks a step-up counts as allowed, since the
// console asks for the code when it is needed.
func (v *pageView) ask(questions ...question) (verdicts, error) {
	denied := verdicts{}
	for batch := range slices.Chunk(questions, maxBatch) {
		request := schemas.BatchRequest{
			Subject: &schemas.Entity{Type: string(v.Me.Kind), ID: v.Me.ID.String()}, Options: schemas.BatchOptions{Reasons: true},
		}
		for _, q := range batch {
			item, err := json.Marshal(schemas.BatchItem{Action: &schemas.Action{Name: q.action}, Resource: &schemas.Entity{Type: q.kind, ID: q.id.String()}})
			if err != nil {
				return nil, err
			}
			request.Evaluations = append(request.Evaluations, item)
		}
		answer, err := v.client.EvaluateBatch(v.r.Context(), request)
		if err != nil {
			return nil, err
		}
		for i, evaluation := range answer.Evaluations {
			why := cmp.Or(evaluation.Context, &schemas.EvaluationContext{})
			if !evaluation.Decision && !why.StepUpRequired {
				denied[batch[i]] = cmp.Or(why.Reason, string(schemas.CodeForbidden))
			}
		}
	}
	return denied, nil
}

// denial is why a control is disabled, with the address that explains it.
type denial struct{ Text, Link string }

// Denial returns why the viewer may not do an action that was asked of one resource only, if that is so.
func (denied verdicts) Denial(action string) denial {
	for q, reason := range denied {
		if q.action == action {
			return denial{because(reason), whyLink("", action, q.kind, q.id)}
		}
	}
	return denial{}
}

// WhyNot returns the text of [verdicts.Denial].
func (denied verdicts) WhyNot(action string) string { return denied.Denial(action).Text }
