// Package api is the request chain, which serves every operation of the OpenAPI document, and what a
// handler needs from it. The handlers are in the packages beside it, grouped as the store is.
package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/redis/go-redis/v9"

	"example.com/assent/schemas"
	"example.com/assent/server/ratelimit"
	"example.com/assent/server/upload"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
	"example.com/assent/store/signin"
)

// Chain is what the requests of one node share.
type Chain struct {
	store   *backend.Store
	limiter *ratelimit.Limiter
	uploads *upload.Budget
	// A request counts in one of these.
	inFlight, polls atomic.Int64
	waiting         waiting

	// serving ends at [Chain.Drain].
	serving context.Context
	drain   context.CancelFunc
}

// NewChain returns a chain on st that counts rates in rdb.
func NewChain(st *backend.Store, rdb redis.UniversalClient) *Chain {
	serving, drain := context.WithCancel(context.Background())
	return &Chain{
		store: st, limiter: ratelimit.New(rdb, &st.Settings.RateLimit, st.Log, st.Clock), uploads: upload.NewBudget(&st.Settings.HTTP),
		waiting: waiting{of: map[schemas.ID]int{}}, serving: serving, drain: drain,
	}
}

// Drain has waiting polls answer now, and the node report that it is not ready.
func (c *Chain) Drain() { c.drain() }

// Serve serves an operation with its handler.
func (c *Chain) Serve(op *schemas.Operation, h Handler) gin.HandlerFunc {
	if h.polls {
		h.turns = c.newTurns()
	}
	return func(g *gin.Context) {
		ctx, r := g.Request.Context(), c.newRequest(g, op)
		r.protocol = h.protocol
		defer func() {
			if recovered := recover(); recovered != nil {
				// The value of a panic could hold a user's text; its type and stack cannot.
				r.send(ctx, r.problem(ctx, fmt.Errorf("panic of type %T\n%s", recovered, debug.Stack())))
			}
		}()
		answer, err := r.process(ctx, h)
		if err != nil {
			answer = r.problem(ctx, err)
		}
		r.send(ctx, answer)
	}
}

func (c *Chain) newRequest(g *gin.Context, op *schemas.Operation) *Request {
	return &Request{
		chain: c, Store: c.store, Settings: &c.store.Settings, Gin: g, Op: op, began: time.Now(), Caller: signin.Anonymous,
		origin: store.Origin{CorrelationID: schemas.NewID().String()},
	}
}

// Refuse answers every request with one problem.
func (c *Chain) Refuse(code schemas.ProblemCode) gin.HandlerFunc {
	return func(g *gin.Context) {
		ctx, r := g.Request.Context(), c.newRequest(g, &schemas.Operation{ID: "unknown", Public: true})
		r.send(ctx, r.problem(ctx, schemas.NewProblem(code, "")))
	}
}

func (r *Request) process(ctx context.Context, h Handler) (answer, error) {
	if h.polls && r.Gin.Query("wait") != "" {
		return poll(ctx, r, h)
	}
	// The body comes first, so that a slow sender holds no slot and gains no time on a revocation.
	body, err := readBody(ctx, r)
	defer body.Release()
	if err != nil {
		return answer{}, err
	}
	defer r.chain.inFlight.Add(-1)
	if r.chain.inFlight.Add(1) > int64(r.Settings.HTTP.MaxInFlight) && !h.offline {
		return answer{}, overloaded()
	}
	return r.run(ctx, h, body)
}

// run takes a request from its credential to its answer.
func (r *Request) run(ctx context.Context, h Handler, body body) (answer, error) {
	if !h.offline {
		if err := r.authenticate(ctx); err != nil {
			return answer{}, err
		}
	}
	if !r.Op.Public {
		ctx = directory.WithRecheck(ctx, r.recheckCredential)
	}
	if !h.countsRate && r.Poll.Wait == 0 { // a poll that has waited was counted
		if err := r.CountRate(ctx); err != nil {
			return answer{}, err
		}
	}
	if body.fault != nil {
		return answer{}, body.fault
	}
	if r.Op.RequiresIfMatch && cmp.Or(r.Gin.GetHeader("If-Match"), "*") == "*" {
		return answer{}, schemas.NewProblem(schemas.CodePreconditionRequired, "")
	}
	in, err := h.decode(r, body.Bytes)
	if err != nil {
		return answer{}, err
	}
	key, err := readIdempotencyKey(r, body.Bytes)
	if err != nil {
		return answer{}, err
	}
	return r.transact(ctx, h, in, key)
}

var errUndecided = errors.New("the handler answered without a decision")

// committedError is a refusal whose consequences are kept, such as the failure of the run concerned.
type committedError struct{ error }

// CommitAndRefuse answers with refusal and commits all the same, unless err says that the change failed.
func CommitAndRefuse(err, refusal error) error { return cmp.Or[error](err, committedError{refusal}) }

// transact runs the handler in a transaction, which also keeps its answer if there is a key.
func (r *Request) transact(ctx context.Context, h Handler, in any, key *idempotencyKey) (result answer, err error) {
	var refusal error
	err = r.Store.Transact(ctx, r.origin, func(u backend.Unit) error {
		r.Tx, r.Dir, r.Authz, r.Change = u.Tx, u.Dir, u.Authz, nil
		r.Authz.Resource, refusal = schemas.AuditResource{Kind: KindInstance}, nil
		var trialRefusal error
		if h.locksDirectory {
			trialRefusal = try(ctx, r, func() error {
				_, err := h.run(ctx, r, in)
				return err
			})
			if trialRefusal == nil {
				r.Tx.Pass(store.Exclusive) // before the key's lock takes a connection
			}
		}
		r.Status, r.Replayed, r.filtered, r.prefetched, r.Poll.News = r.Op.SuccessStatus, false, false, nil, nil
		if earlier, err := key.findAnswer(ctx, r); earlier != nil || err != nil {
			if err == nil {
				result = *earlier
			}
			return err
		}
		if trialRefusal != nil { // only now, since a repeat gets its earlier answer
			return trialRefusal
		}
		if h.locksDirectory {
			if err := r.LockDirectory(ctx); err != nil {
				return err
			}
		}
		value, err := h.run(ctx, r, in)
		if kept, ok := errors.AsType[committedError](err); ok {
			refusal = kept.error
			return nil
		}
		if err != nil {
			return err
		}
		if !r.Authz.Authorized() && !r.filtered {
			return errUndecided
		}
		if result, err = r.encode(value); err != nil {
			return err
		}
		return key.saveAnswer(r, value)
	})
	if err == nil {
		err = refusal
	}
	if err != nil && key != nil {
		return key.saveFailure(ctx, r, r.problem(ctx, err))
	}
	return result, err
}
