package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/gin-gonic/gin"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/world"
)

// call is one request on its way through the chain. While its handler runs, it is also the transaction.
type call struct {
	*store.Tx
	server  *Server
	gin     *gin.Context
	ctx     context.Context
	op      *schemas.Operation
	began   time.Time
	origin  store.Origin
	caller  world.Caller
	session schemas.ID // the credential that was presented

	// surveyed spares a search or a batch a read for every question.
	surveyed map[store.Locator]map[schemas.ID]*store.Scene

	// A handler may set these.
	status   int
	replayed bool
	poll     poll
}

// serve is the request chain.
func (s *Server) serve(op *schemas.Operation, h handler) gin.HandlerFunc {
	return func(g *gin.Context) {
		c := s.newCall(g, op)
		defer func() {
			if recovered := recover(); recovered != nil {
				// The value of a panic could hold a user's text; its type and stack cannot.
				c.send(c.problem(fmt.Errorf("panic of type %T\n%s", recovered, debug.Stack())))
			}
		}()
		answer, err := c.process(h)
		if err != nil {
			answer = c.problem(err)
		}
		c.send(answer)
	}
}

func (s *Server) newCall(g *gin.Context, op *schemas.Operation) *call {
	return &call{
		server: s, gin: g, ctx: g.Request.Context(), op: op, began: time.Now(), caller: anonymous,
		origin: store.Origin{CorrelationID: schemas.NewID().String()},
	}
}

func (s *Server) refuse(code schemas.ProblemCode) gin.HandlerFunc {
	return func(g *gin.Context) {
		c := s.newCall(g, &schemas.Operation{ID: "unknown", Public: true})
		c.send(c.problem(schemas.NewProblem(code, "")))
	}
}

func (c *call) process(h handler) (answer, error) {
	s := c.server
	// The body comes first, so that a slow sender holds no slot and gains no time on a revocation.
	body, unreadable := c.readBody()
	defer s.inFlight.Add(-1)
	if s.inFlight.Add(1) > int64(s.store.Settings.HTTP.MaxInFlight) && !h.offline {
		return answer{}, schemas.NewProblem(schemas.CodeUnavailable, "this node is overloaded")
	}
	if !h.offline {
		if err := c.authenticate(); err != nil {
			return answer{}, err
		}
	}
	if err := c.limitRate(); err != nil {
		return answer{}, err
	}
	if unreadable != nil {
		return answer{}, unreadable
	}
	if c.op.RequiresIfMatch && cmp.Or(c.gin.GetHeader("If-Match"), "*") == "*" {
		return answer{}, schemas.NewProblem(schemas.CodePreconditionRequired, "")
	}
	in, err := h.decode(c, body)
	if err != nil {
		return answer{}, err
	}
	key, err := c.idempotencyKey(body)
	if err != nil {
		return answer{}, err
	}
	for {
		result, err := c.transact(h, in, key)
		if err != nil || !c.waitForNews() {
			return result, err
		}
		if err := c.authenticate(); err != nil {
			return answer{}, err
		}
	}
}

func (c *call) readBody() ([]byte, error) {
	request, limit := c.gin.Request, int64(c.server.store.Settings.HTTP.MaxJSONBodyBytes)
	if request.ContentLength == 0 && request.Body == http.NoBody || request.Body == nil {
		return nil, nil
	}
	tooLarge := func() error {
		return schemas.NewProblem(schemas.CodePayloadTooLarge, fmt.Sprintf("a body may have %d bytes", limit))
	}
	if request.ContentLength > limit {
		return nil, tooLarge()
	}
	body, err := io.ReadAll(http.MaxBytesReader(c.gin.Writer, request.Body, limit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge()
	}
	if err != nil {
		return nil, schemas.NewProblem(schemas.CodeMalformedRequest, "the body did not arrive whole")
	}
	if declared := request.Header.Get("Content-Type"); len(body) > 0 && declared != mimeJSON {
		if mediaType, _, _ := mime.ParseMediaType(declared); mediaType != mimeJSON {
			return nil, schemas.NewProblem(schemas.CodeUnsupportedMediaType, "")
		}
	}
	return body, nil
}

var errUndecided = errors.New("the handler answered without a decision")

// committed is a refusal whose consequences are kept, such as the failure of the run concerned.
type committed struct{ error }

// transact runs the handler in a transaction, which also keeps its answer if there is a key.
func (c *call) transact(h handler, in any, key *idempotencyKey) (result answer, err error) {
	var refusal error
	err = c.server.store.Transact(c.ctx, c.origin, func(tx *store.Tx) error {
		c.Tx, c.status, c.replayed, c.surveyed, c.poll.news, refusal = tx, c.op.SuccessStatus, false, nil, nil, nil
		c.Resource = schemas.AuditResource{Kind: kindInstance}
		if earlier, err := c.recall(key); earlier != nil || err != nil {
			if err == nil {
				result = *earlier
			}
			return err
		}
		if h.locksRights {
			if err := c.LockRights(); err != nil {
				return err
			}
		}
		value, err := h.run(c, in)
		if kept, ok := errors.AsType[committed](err); ok {
			refusal = kept.error
			return nil
		}
		if err != nil {
			return err
		}
		if !c.Decided() {
			return errUndecided
		}
		if result, err = c.encode(value); err != nil {
			return err
		}
		return c.remember(key, value)
	})
	if err == nil {
		err = refusal
	}
	if err != nil && key != nil {
		return c.rememberFailure(key, c.problem(err))
	}
	return result, err
}
