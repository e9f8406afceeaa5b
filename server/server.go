// Package server is the HTTP API. One request chain serves every operation of the OpenAPI document,
// and a handler reads top to bottom: lock and gather facts, decide, change state, answer.
package server

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gin-gonic/gin"
	"github.com/redis/go-redis/v9"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
)

// Server is one API node.
type Server struct {
	store    *store.Store
	router   *gin.Engine
	limiter  *limiter
	issuer   issuer
	inFlight atomic.Int64

	draining  chan struct{}
	drainOnce sync.Once
}

// New returns a node on st that counts rates in rdb. It fails unless every operation of the OpenAPI
// document has a handler and an action that the rules know.
func New(st *store.Store, rdb redis.UniversalClient) (*Server, error) {
	return newServer(st, rdb, schemas.Operations(), handlers())
}

func newServer(st *store.Store, rdb redis.UniversalClient, operations []*schemas.Operation, unrouted map[string]handler) (*Server, error) {
	gin.SetMode(gin.ReleaseMode)
	s := &Server{store: st, router: gin.New(), limiter: newLimiter(rdb), draining: make(chan struct{})}
	s.router.HandleMethodNotAllowed = true
	s.router.RedirectTrailingSlash = false
	s.router.RemoteIPHeaders = []string{"X-Forwarded-For"}
	if err := s.router.SetTrustedProxies(st.Settings.HTTP.TrustedProxies); err != nil {
		return nil, fmt.Errorf("http.trusted_proxies: %w", err)
	}
	s.router.NoRoute(s.refuse(schemas.CodeNotFound))
	s.router.NoMethod(s.refuse(schemas.CodeMethodNotAllowed))

	ginPath := strings.NewReplacer("{", ":", "}", "")
	for _, op := range operations {
		h, found := unrouted[op.ID]
		if !found {
			return nil, fmt.Errorf("operation %s has no handler", op.ID)
		}
		if !engine.IsBuiltin(op.Action) {
			return nil, fmt.Errorf("operation %s declares no action that the rules know", op.ID)
		}
		delete(unrouted, op.ID)
		s.router.Handle(op.Method, ginPath.Replace(op.Path), s.serve(op, h))
	}
	if len(unrouted) > 0 {
		return nil, fmt.Errorf("handlers without an operation: %v", slices.Sorted(maps.Keys(unrouted)))
	}
	return s, nil
}

// ServeHTTP implements [http.Handler].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(w, r) }

// Drain has waiting polls answer now, and the node report that it is not ready. Call it at shutdown.
func (s *Server) Drain() { s.drainOnce.Do(func() { close(s.draining) }) }
