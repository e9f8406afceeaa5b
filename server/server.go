// Package server is the HTTP API. One request chain serves every operation of the OpenAPI document,
// and a handler reads top to bottom: lock and gather facts, decide, change state, answer.
package server

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/redis/go-redis/v9"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/server/auditapi"
	"example.com/assent/server/callsapi"
	"example.com/assent/server/decisionapi"
	"example.com/assent/server/directoryapi"
	"example.com/assent/server/instanceapi"
	"example.com/assent/server/noticesapi"
	"example.com/assent/server/scimapi"
	"example.com/assent/server/signinapi"
	"example.com/assent/server/threadsapi"
	"example.com/assent/store/backend"
)

// Server is one API node.
type Server struct {
	router *gin.Engine
	chain  *api.Chain
}

// New returns a node on st that counts rates in rdb. It fails unless every operation of the OpenAPI
// document has a handler and an action that the rules know.
func New(st *backend.Store, rdb redis.UniversalClient) (*Server, error) {
	routes := api.Routes{}
	for _, group := range []api.Routes{
		instanceapi.Routes(), signinapi.Routes(), directoryapi.Routes(), threadsapi.Routes(), callsapi.Routes(), noticesapi.Routes(),
		auditapi.Routes(), decisionapi.Routes(), scimapi.Routes(),
	} {
		maps.Copy(routes, group)
	}
	return newServer(st, rdb, slices.Concat(schemas.Operations(), scimapi.Operations()), routes)
}

func newServer(st *backend.Store, rdb redis.UniversalClient, operations []*schemas.Operation, unrouted api.Routes) (*Server, error) {
	gin.SetMode(gin.ReleaseMode)
	s := &Server{router: gin.New(), chain: api.NewChain(st, rdb)}
	s.router.HandleMethodNotAllowed = true
	s.router.RedirectTrailingSlash = false
	s.router.NoRoute(s.chain.Refuse(schemas.CodeNotFound))
	s.router.NoMethod(s.chain.Refuse(schemas.CodeMethodNotAllowed))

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
		path, serve := ginPath.Replace(op.Path), s.chain.Serve(op, h)
		s.router.Handle(op.Method, path, serve)
		// A poll of the inbox hands its events over, and HEAD would drop them.
		if op.Method == http.MethodGet && op.ID != "pollInbox" {
			s.router.HEAD(path, asGet, serve)
		}
	}
	if len(unrouted) > 0 {
		return nil, fmt.Errorf("handlers without an operation: %v", slices.Sorted(maps.Keys(unrouted)))
	}
	return s, nil
}

// asGet shows handlers a GET. The transport, which knows the request as it came, leaves the body out.
func asGet(g *gin.Context) {
	get := *g.Request
	get.Method, g.Request = http.MethodGet, &get
}

// ServeHTTP implements [http.Handler].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(w, r) }

// CountPublic is [api.Chain.CountPublic].
func (s *Server) CountPublic(r *http.Request) time.Duration {
	return s.chain.CountPublic(r)
}

// Drain has waiting polls answer now, and the node report that it is not ready. Call it at shutdown.
func (s *Server) Drain() { s.chain.Drain() }
