package shadow

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"example.com/assent/engine"
	"example.com/assent/internal/keyring"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/authz"
	"example.com/assent/store/directory"
)

const (
	// Past these limits a decision is counted as skipped, so that no request waits.
	maxQueued      = 8192
	maxQueuedBytes = 8 << 20

	saveInterval = time.Second
	maxExamples  = 3
)

// runner compares one process's decisions, on one goroutine.
type runner struct {
	db          *store.DB
	dir         *directory.Directory
	queue       chan *authz.Rerun
	queuedBytes atomic.Int64
	skipped     atomic.Int64

	id     schemas.ID
	rules  *engine.Rules // nil until they are loaded
	failed bool          // whether loading has failed since the last save
	counts map[Result]*Count
}

// Observe returns the observer that feeds the shadow, whenever there is one.
func Observe(db *store.DB, dir *directory.Directory) authz.Observer {
	r := &runner{db: db, dir: dir, queue: make(chan *authz.Rerun, maxQueued), counts: map[Result]*Count{}}
	db.Go(r.run)
	return func(o authz.Observation) {
		if !o.Shadow().IsZero() {
			r.enqueue(o.Detach())
		}
	}
}

func (r *runner) enqueue(rerun *authz.Rerun) {
	if rerun == nil {
		return
	}
	size := int64(rerun.Size())
	if r.queuedBytes.Add(size) <= maxQueuedBytes {
		select {
		case r.queue <- rerun:
			return
		default:
		}
	}
	r.queuedBytes.Add(-size)
	r.skipped.Add(1)
}

func (r *runner) run(ctx context.Context) {
	var due <-chan time.Time
	for {
		select {
		case rerun := <-r.queue:
			r.queuedBytes.Add(-int64(rerun.Size()))
			if r.count(ctx, rerun); due == nil {
				due = time.After(saveInterval)
			}
		case <-due:
			if due = nil; !r.save(ctx) {
				due = time.After(saveInterval)
			}
		case <-ctx.Done():
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveInterval)
			defer cancel()
			r.skipped.Add(int64(len(r.queue)))
			r.save(ctx)
			return
		}
	}
}

func (r *runner) count(ctx context.Context, rerun *authz.Rerun) {
	if id := rerun.Shadow(); id != r.id {
		// Around a change, decisions under the old shadow and the new one arrive in any order.
		if id != r.dir.Latest(rerun.Time).Version.Shadow {
			return
		}
		r.id, r.rules, r.failed = id, nil, false
		clear(r.counts)
	}
	if r.rules == nil && !r.failed {
		if err := r.load(ctx); err != nil {
			r.failed = true
			r.db.Log.Warn("the shadow rules cannot be loaded", "error", err)
		}
	}
	result := r.compare(rerun)
	count := r.countOf(result)
	if count.Count++; result.Action != "" {
		example := Example{Time: rerun.Time, CorrelationID: rerun.CorrelationID, Parties: rerun.Parties()}
		count.Examples = slices.Insert(count.Examples[:min(len(count.Examples), maxExamples-1)], 0, example)
	}
}

func (r *runner) countOf(result Result) *Count {
	if r.counts[result] == nil {
		r.counts[result] = &Count{Result: result}
	}
	return r.counts[result]
}

func (r *runner) load(ctx context.Context) error {
	return r.db.Transact(ctx, store.Origin{}, func(tx *store.Tx) error {
		folders, err := store.All[engine.Folder](ctx, tx, `SELECT folder FROM shadows WHERE id = $1`, r.id)
		if err != nil || folders == nil { // It may have ended.
			r.failed = true
			return err
		}
		r.rules, err = directory.LoadRules(folders[0])
		return err
	})
}

func (r *runner) compare(rerun *authz.Rerun) (result Result) {
	result.Kind = Skipped
	if r.rules == nil {
		return result
	}
	// Rules that are only being tried must not be able to stop a node.
	defer func() {
		if recovered := recover(); recovered != nil {
			r.db.Log.Error("the shadow rules failed", "action", rerun.Action, "error", fmt.Sprintf("panic of type %T", recovered))
		}
	}()
	limits := engine.CallLimits{MaxBytes: r.db.Settings.Calls.MaxArgumentBytes, MaxDepth: r.db.Settings.HTTP.MaxJSONDepth}
	action, decision, known := rerun.Decide(r.rules, limits)
	switch enforced := rerun.Decision; {
	case !known:
		return Result{Kind: Unknown, Action: action}
	case decision.Allowed == enforced.Allowed && decision.Reason == enforced.Reason && decision.Outcome == enforced.Outcome:
		return Result{Kind: Same}
	default:
		return Result{Kind: Different, Action: action, Enforced: verdictOf(enforced), Shadow: verdictOf(decision)}
	}
}

func verdictOf(d engine.Decision) Verdict {
	v := Verdict{State: "denied", Reason: d.Reason, Outcome: d.Outcome}
	if d.Allowed {
		v.State = "allowed"
	} else if d.Waiting() {
		v.State = "waiting"
	}
	if !d.Allowed && len(d.PolicyIDs) > 0 {
		v.Rule = d.PolicyIDs[0]
	}
	return v
}

// save adds the counts to those of the other nodes, and reports whether it could.
func (r *runner) save(ctx context.Context) bool {
	if skipped := r.skipped.Swap(0); skipped > 0 {
		r.countOf(Result{Kind: Skipped}).Count += skipped
	}
	byKey := map[string]*Count{}
	for result, count := range r.counts {
		byKey[keyring.Digest(string(store.JSON(result)))] = count
	}
	err := r.db.Transact(ctx, store.Origin{}, func(tx *store.Tx) error {
		for _, key := range slices.Sorted(maps.Keys(byKey)) { // the order in which every node locks the rows
			count := byKey[key]
			tx.Exec(`
				INSERT INTO shadow_counts AS c SELECT id, $2, $3, $4, $5 FROM shadows WHERE id = $1 FOR KEY SHARE
				ON CONFLICT (shadow_id, key) DO UPDATE SET count = c.count + excluded.count,
					examples = jsonb_path_query_array(excluded.examples || c.examples, '$[0 to $n - 1]', jsonb_build_object('n', $6::int))`,
				r.id, key, store.JSON(count.Result), count.Count, store.JSON(count.Examples), maxExamples)
		}
		return nil
	})
	if r.failed = false; err != nil {
		r.db.Log.Warn("the shadow's counts cannot be saved yet", "error", err)
	}
	if errors.Is(err, store.ErrUnavailable) {
		return false
	}
	clear(r.counts)
	return true
}
