package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"example.com/assent/internal/setup"
)

// ErrChanges is what [Terminal.Plan] ends with if applying the file would change something.
var ErrChanges = errors.New("there are changes")

// Plan prints what applying a setup file would change.
func (t *Terminal) Plan(ctx context.Context, path string, opts setup.Options) error {
	_, plan, err := t.plan(ctx, path, opts)
	if err != nil {
		return err
	}
	if err := t.printPlan(plan, true, "Planned: "); err != nil || len(plan.Steps) == 0 {
		return err
	}
	return ErrChanges
}

// Apply makes the instance match a setup file.
func (t *Terminal) Apply(ctx context.Context, path string, opts setup.Options) error {
	s, plan, err := t.plan(ctx, path, opts)
	if err != nil {
		return err
	}
	reported := time.Now()
	err = plan.Apply(ctx, s.api, func(done int) {
		if time.Since(reported) >= time.Second {
			reported = time.Now()
			t.say("%d of %d changes made", done, len(plan.Steps))
		}
	})
	if err != nil {
		return err
	}
	const screenful = 100
	return t.printPlan(plan, len(plan.Steps) <= screenful, "Done: ")
}

func (t *Terminal) plan(ctx context.Context, path string, opts setup.Options) (s *Session, plan *setup.Plan, err error) {
	file, err := readSetup(path)
	if err != nil {
		return nil, nil, err
	}
	var state *setup.State
	if s, err = t.Open(); err == nil {
		state, err = setup.Read(ctx, s.api)
	}
	if err == nil {
		plan, err = file.Plan(state, opts)
	} else {
		err = errors.Join(err, file.Err())
	}
	if faults, ok := errors.AsType[*setup.FaultsError](err); ok && t.JSON {
		err = errors.Join(err, t.print(faults, nil))
	}
	return s, plan, err
}

func readSetup(path string) (*setup.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, setup.MaxFileBytes+1))
	if err != nil {
		return nil, err
	}
	return setup.Parse(path, text), nil
}

func (t *Terminal) printPlan(plan *setup.Plan, withSteps bool, lead string) error {
	return t.print(plan, func(w io.Writer) {
		for _, step := range plan.Steps {
			if withSteps {
				fmt.Fprintln(w, printable(step.Text))
			}
		}
		if len(plan.Steps) == 0 {
			fmt.Fprintln(w, "Nothing to change.")
		} else {
			fmt.Fprintln(w, lead+plan.Summary()+".")
		}
		for _, note := range plan.Notes {
			fmt.Fprintln(w, printable(note))
		}
	})
}

// ExportSetup prints what the instance has, as a setup file.
func (s *Session) ExportSetup(ctx context.Context) error {
	state, err := setup.Read(ctx, s.api)
	if err != nil {
		return err
	}
	return state.Export(s.Out)
}
