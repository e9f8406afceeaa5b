package feed

import (
	"context"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"example.com/assent/internal/batch"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
	"example.com/assent/store/outbox"
	"example.com/assent/store/signin"
)

// Dispatcher reads each new event once for all readers who wait in this process, and wakes only those
// whom the rules allow to read it. They then read for themselves, so waking one too many leaks nothing.
type Dispatcher struct {
	db     *store.DB
	dir    *directory.Directory
	runner *batch.Runner

	mu      sync.Mutex
	waiting map[schemas.ID][]*Waiter // by principal
	joined  []*Waiter                // since the last run began
	through int64                    // the last event that a whole run has looked at
}

// Waiter is a reader who waits for an event.
type Waiter struct {
	// News is closed when there is something to read.
	News chan struct{}

	dispatcher *Dispatcher
	caller     directory.Caller
	after      int64
	state      waiterState
}

type waiterState int

const (
	joined     waiterState = iota // no run has looked on their behalf
	catchingUp                    // the run under way does
	caughtUp                      // there is nothing for them up to Dispatcher.through
	gone
)

// NewDispatcher starts the background work on db.
func NewDispatcher(db *store.DB, dir *directory.Directory) *Dispatcher {
	d := &Dispatcher{db: db, dir: dir, waiting: map[schemas.ID][]*Waiter{}}
	d.runner = batch.New(d.dispatch, func(took time.Duration) time.Duration { return min(took, 20*time.Millisecond) })
	db.Go(d.runner.Serve)
	db.Go(func(ctx context.Context) {
		for {
			news := db.Watch(outbox.Numbered)
			d.runner.Ask()
			select {
			case <-news:
			case <-ctx.Done():
				return
			}
		}
	})
	return d
}

// Wait has caller wait for an event after a seq. They must call [Waiter.Leave] in the end.
func (d *Dispatcher) Wait(caller directory.Caller, after int64) *Waiter {
	caller.ActingFor = nil // it only takes rights away, and its people may change during the wait
	w := &Waiter{News: make(chan struct{}), dispatcher: d, caller: caller, after: after}
	d.mu.Lock()
	d.joined = append(d.joined, w)
	d.mu.Unlock()
	d.runner.Ask()
	return w
}

// Leave ends the wait, and returns the seq up to which the feed has nothing for the reader.
func (w *Waiter) Leave() int64 {
	w.dispatcher.mu.Lock()
	defer w.dispatcher.mu.Unlock()
	w.dispatcher.remove(w)
	return w.after
}

// seen is the seq up to which the feed is known to have nothing for w.
func (d *Dispatcher) seen(w *Waiter) int64 {
	if w.state == caughtUp {
		return max(w.after, d.through)
	}
	return w.after
}

func (d *Dispatcher) remove(w *Waiter) {
	w.after, w.state = d.seen(w), gone
	id := w.caller.ID
	if d.waiting[id] = slices.DeleteFunc(d.waiting[id], func(other *Waiter) bool { return other == w }); len(d.waiting[id]) == 0 {
		delete(d.waiting, id)
	}
}

func (d *Dispatcher) wake(w *Waiter) {
	d.remove(w)
	close(w.News)
}

// dispatch offers the new events to the waiting readers. If it fails it wakes them all, and each gets
// the error from their own read.
func (d *Dispatcher) dispatch(ctx context.Context) error {
	newcomers, from := d.admit()
	if from == nobodyWaits {
		return nil
	}
	head, err := d.offerAfter(ctx, from)

	d.mu.Lock()
	defer d.mu.Unlock()
	if err != nil {
		for _, w := range slices.Concat(slices.Collect(maps.Values(d.waiting))...) {
			d.wake(w)
		}
		return err
	}
	d.through = head
	for _, w := range newcomers {
		if w.state == catchingUp {
			w.state = caughtUp
		}
	}
	return nil
}

const nobodyWaits = math.MaxInt64

// admit adds the readers who have joined to those who wait, and returns the seq after which dispatch must look.
func (d *Dispatcher) admit() (newcomers []*Waiter, from int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if from = d.through; len(d.waiting) == 0 {
		from = nobodyWaits
	}
	newcomers, d.joined = d.joined, nil
	for _, w := range newcomers {
		if w.state == joined {
			w.state, from = catchingUp, min(from, w.after)
			d.waiting[w.caller.ID] = append(d.waiting[w.caller.ID], w)
		}
	}
	return newcomers, from
}

const (
	dispatchBatch = 1000
	// selectFacts reads of each event what a decision on it needs. Only that on a call needs the payload.
	selectFacts = `
		SELECT json_build_object('envelope', json_build_object('type', envelope -> 'type'), 'seq', seq,
			'payload', CASE WHEN envelope ->> 'type' LIKE 'call.%' THEN payload END, ` + factColumns + `)
		FROM events e WHERE seq > $1 AND feed_key IS NOT NULL ORDER BY seq LIMIT $2`
)

// offerAfter offers the events after a seq, and returns the last seq.
func (d *Dispatcher) offerAfter(ctx context.Context, after int64) (int64, error) {
	for {
		var log eventLog
		var rows []feedRow
		// The head is read first, so no event up to it is missing from the rows.
		err := d.db.Transact(ctx, store.Origin{}, func(tx *store.Tx) (err error) {
			store.Each(tx, func(l eventLog) { log = l }, selectEventLog)
			rows, err = store.All[feedRow](ctx, tx, selectFacts, after, dispatchBatch)
			return err
		})
		switch {
		case err != nil:
			return 0, err
		case after < log.PrunedThrough || after > log.Head:
			return 0, resyncRequired()
		case len(rows) == 0:
			return log.Head, nil
		}
		view, err := d.dir.View(ctx) // which knows of every right that these events tell of
		if err != nil {
			return 0, err
		}
		audiences := map[schemas.ID][]schemas.ID{}
		for _, row := range rows {
			d.offer(&view, row, audiences)
		}
		if after = rows[len(rows)-1].Seq; len(rows) < dispatchBatch {
			return max(after, log.Head), nil
		}
	}
}

// offer wakes those who may read an event.
func (d *Dispatcher) offer(dir *directory.View, row feedRow, audiences map[schemas.ID][]schemas.ID) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var readers []*Waiter
	for _, principal := range d.candidates(dir, row, audiences) {
		for _, w := range d.waiting[principal] {
			if row.Seq > d.seen(w) && mayRead(dir, signin.AsOf(*dir, w.caller), row) {
				readers = append(readers, w)
			}
		}
	}
	for _, w := range readers {
		if w.state != gone { // a thread's operator may be a candidate twice
			w.after = row.Seq - 1
			d.wake(w)
		}
	}
}

// Up to fewReaders, it is quicker to ask about each waiting reader than to work out a place's audience.
const fewReaders = 32

// candidates returns the principals who are worth asking about. It keeps the audiences that it works out.
func (d *Dispatcher) candidates(dir *directory.View, row feedRow, audiences map[schemas.ID][]schemas.ID) []schemas.ID {
	place := dir.Channel(row.FeedKey)
	switch {
	case row.Envelope.Type == schemas.EventAccessChanged:
		return []schemas.ID{row.FeedKey}
	case place == nil, !dir.Rules.BoundByGrants(), len(d.waiting) <= fewReaders:
		return slices.Collect(maps.Keys(d.waiting))
	case dir.IsDM(place.ID):
		return place.ParticipantIDs
	}
	if audiences[place.ID] == nil {
		audiences[place.ID] = dir.Audience(place.ID)
	}
	if row.Thread != nil {
		return append(slices.Clip(audiences[place.ID]), row.Thread.OperatorID)
	}
	return audiences[place.ID]
}
