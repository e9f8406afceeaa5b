package setup

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// batchSize weighs speed against how long other changes of rights wait behind one batch.
const batchSize = 500

// Apply makes the changes, and tells progress how many are done after each batch. A batch is all or
// nothing, and a plan is made from what is there, so after a failure a new plan has just what is left.
func (p *Plan) Apply(ctx context.Context, api *client.Client, progress func(done int)) error {
	for done, size := 0, batchSize; done < len(p.Steps); {
		// Steps of one operation never refer to each other.
		end := done + 1
		for end < min(done+size, len(p.Steps)) && p.Steps[end].Operation == p.Steps[done].Operation {
			end++
		}
		batch := p.Steps[done:end]
		err := send(ctx, api, batch)
		if err == nil {
			done = end
			progress(done)
			continue
		}
		problem, refused := errors.AsType[*schemas.Problem](err)
		if !refused {
			return p.stopped(done, err)
		}
		var failed int
		switch {
		case len(problem.Errors) > 0:
			if _, err := fmt.Sscanf(problem.Errors[0].Pointer, "/changes/%d", &failed); err != nil || failed >= len(batch) {
				return p.stopped(done, problem)
			}
		case problem.Status != http.StatusConflict && problem.Status != http.StatusRequestEntityTooLarge:
			return p.stopped(done, problem)
		case len(batch) > 1:
			// The batch is too large or breaks an invariant as a whole. Halving finds the step, if one is to blame.
			size = len(batch) / 2
			continue
		}
		return p.stopped(done, p.blame(batch[failed], problem))
	}
	return nil
}

func (p *Plan) blame(step Step, problem *schemas.Problem) error {
	if len(problem.Errors) == 1 && problem.Errors[0].Code == string(problem.Code) {
		problem.Errors = nil // it only points to the step
	}
	if step.Line == 0 {
		return fmt.Errorf("%s: %w", step.Text, problem)
	}
	return fmt.Errorf("%s:%d: %s: %w", p.file, step.Line, step.Text, problem)
}

func (p *Plan) stopped(done int, cause error) error {
	return fmt.Errorf("%w\n%d of %d changes were made; applying the file again makes the rest", cause, done, len(p.Steps))
}

func send(ctx context.Context, api *client.Client, batch []Step) error {
	changes := make([]schemas.Change, len(batch))
	for i, step := range batch {
		body, err := json.Marshal(step.body())
		if err != nil {
			return err
		}
		changes[i] = schemas.Change{Operation: step.Operation, ID: step.on.pathID(), UserID: step.user.pathID(), Body: body}
	}
	answer, err := api.ApplyChanges(ctx, schemas.Changes{Changes: changes})
	if err != nil {
		return err
	}
	if len(answer.Results) != len(batch) {
		return fmt.Errorf("the server answered %d changes with %d results", len(batch), len(answer.Results))
	}
	for i, step := range batch {
		if step.creates == nil {
			continue
		}
		var created struct {
			ID schemas.ID `json:"id"`
		}
		if err := json.Unmarshal(answer.Results[i], &created); err != nil {
			return err
		}
		step.creates.id = created.ID
	}
	return nil
}

func (t *object) pathID() schemas.ID {
	if t == nil {
		return schemas.ID{}
	}
	return t.id
}
