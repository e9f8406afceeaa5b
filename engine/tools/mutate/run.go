package mutate

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
)

// Status is what became of a mutant.
type Status string

// The values of [Status].
const (
	Killed     Status = "killed"     // a case notices it
	Equivalent Status = "equivalent" // proven to decide every request alike
	Survived   Status = "survived"   // no case notices it
	Undecided  Status = "undecided"  // no case notices it, and the prover could not tell if any could
)

// Verdict is a mutant's status with its evidence.
type Verdict struct {
	Status     Status `json:"status"`
	KilledBy   string `json:"killed_by,omitzero"`  // the name of a case
	Suggestion string `json:"suggestion,omitzero"` // a case that would kill it, from [cases.Render]
	Note       string `json:"note,omitzero"`       // why it is undecided
}

// Result is a mutant with its verdict.
type Result struct {
	Mutant
	Verdict
}

// Options are the optional parts of a run.
type Options struct {
	// Prove is asked about each mutant that no case notices, from several goroutines at once.
	// Without it they all count as survivors.
	Prove func(ctx context.Context, mutant Mutant) Verdict
	// Progress is called after each mutant, from one goroutine at a time.
	Progress func(done, total int)
}

// Run tries the cases on every mutant. It fails if the cases do not pass on the rules as they are,
// since a failing case would kill anything.
func Run(ctx context.Context, rules *engine.Rules, list []cases.Case, options Options) ([]Result, error) {
	if err := cases.Run(rules, list).Err(); err != nil {
		return nil, err
	}
	r := newRunner(rules, list)
	mutants := slices.Collect(All(rules))
	results := make([]Result, len(mutants))
	var (
		workers  errgroup.Group
		progress sync.Mutex
		done     int
	)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, m := range mutants {
		workers.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			results[i] = Result{m, r.try(m)}
			if results[i].Status == Survived && options.Prove != nil {
				results[i].Verdict = options.Prove(ctx, m)
			}
			progress.Lock()
			defer progress.Unlock()
			if done++; options.Progress != nil {
				options.Progress(done, len(mutants))
			}
			return nil
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	return results, nil
}
