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
	Suggestion string `json:"suggestion,omitzero"` // a case that would kill it, from [cases.Renderer]
	Note       string `json:"note,omitzero"`       // why it is undecided, or has no suggestion
}

// Result is a mutant with its verdict.
type Result struct {
	Mutant
	Verdict
}

// Prover gives the verdict on a mutant that no case notices. It sees the mutants of one batch in
// order, so it can reuse work and still answer the same in every run.
type Prover func(ctx context.Context, mutant Mutant) Verdict

const batchSize = 32

// Options are the optional parts of a run.
type Options struct {
	// NewProver is called for each batch of mutants, from several goroutines at once. Without it, all
	// that no case notices count as survivors.
	NewProver func() Prover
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
	var results []Result
	for m := range All(rules) {
		results = append(results, Result{Mutant: m})
	}
	var (
		workers  errgroup.Group
		progress sync.Mutex
		done     int
	)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for batch := range slices.Chunk(results, batchSize) {
		workers.Go(func() error {
			prove := func(context.Context, Mutant) Verdict { return Verdict{Status: Survived} }
			if options.NewProver != nil {
				prove = options.NewProver()
			}
			for i := 0; i < len(batch) && ctx.Err() == nil; i++ {
				result := &batch[i]
				if result.Verdict = r.try(result.Mutant); result.Status == Survived {
					result.Verdict = prove(ctx, result.Mutant)
				}
				progress.Lock()
				if done++; options.Progress != nil {
					options.Progress(done, len(results))
				}
				progress.Unlock()
			}
			return ctx.Err()
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	return results, nil
}
