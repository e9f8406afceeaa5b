package proof

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
	"example.com/assent/engine/tools/proof/circuit"
	"example.com/assent/engine/tools/proof/symbolic"
)

// A space is all the requests that can be put to any of some sets of rules.
type space struct {
	all          []*engine.Rules
	interrupted  func() error // why the current question must stop, if it must
	schema       *resolved.Schema
	schemas      []*engine.Schema
	stores       map[*engine.Rules]*symbolic.Store
	ordered      []*symbolic.Store
	requestTypes []requestType
	requests     []*unknownRequest
	requestOf    map[requestType]*unknownRequest

	// An example keeps to the defaults of the cases where it can, so that written as a case it shows
	// only what matters. They never affect a proof.
	defaults       symbolic.Defaults
	defaultContext map[types.EntityUID]types.Record
}

// A requestType is an action with the types of its principal and resource.
type requestType struct {
	action              types.EntityUID
	principal, resource types.EntityType
}

// An unknownRequest stands for all requests of a type. Types that differ only in the action share one,
// and so share its gates and what the solver has learned.
type unknownRequest struct {
	c                   *circuit.Circuit
	state               *symbolic.State
	space               *space
	first               requestType
	principal, resource symbolic.Value
	context             symbolic.Value
	encoders            map[*engine.Rules]*encoder
	matches             matchCache
}

// newSpace returns the space of one or two sets of rules.
func newSpace(all ...*engine.Rules) (*space, error) {
	s := &space{
		all:       all,
		stores:    map[*engine.Rules]*symbolic.Store{},
		requestOf: map[requestType]*unknownRequest{},
	}
	a, b := all[0], all[len(all)-1]
	var err error
	if s.schema, err = symbolic.MergeSchemas(sharedSchema(a, b), sharedSchema(b, a)); err != nil {
		return nil, err
	}
	for _, rules := range all {
		schema := rules.Schema()
		if !slices.Contains(s.schemas, schema) {
			s.schemas = append(s.schemas, schema)
		}
		s.stores[rules] = symbolic.NewStore(schema.Schema, schema.Served(), rules.Entities().Listed, schema.ActionEntities)
		s.ordered = append(s.ordered, s.stores[rules])
	}
	byName := func(a, b types.EntityUID) int { return compareActions(engine.ActionName(a), engine.ActionName(b)) }
	for _, action := range slices.SortedFunc(maps.Keys(s.schema.Actions), byName) {
		applies := cmp.Or(s.schema.Actions[action].AppliesTo, &resolved.AppliesTo{})
		for _, principal := range applies.Principals {
			for _, resource := range applies.Resources {
				s.requestTypes = append(s.requestTypes, requestType{action, principal, resource})
			}
		}
	}
	return s, nil
}

// interruptBy has encoding stop once ctx ends. It must precede each question, as a space can outlast one.
func (s *space) interruptBy(ctx context.Context) {
	s.interrupted = func() error { return context.Cause(ctx) }
}

// preferDefaults makes examples keep to the defaults of the first folder. It must precede any question.
func (s *space) preferDefaults() { s.defaults, s.defaultContext = cases.Defaults(s.all[0]) }

// compareActions puts the actions without a namespace first, since they make the plainest examples.
func compareActions(a, b string) int {
	return cmp.Or(compareBools(strings.Contains(a, "::"), strings.Contains(b, "::")), cmp.Compare(a, b))
}

func (s *space) request(t requestType) *unknownRequest {
	if s.requestOf[t] != nil {
		return s.requestOf[t]
	}
	// What a proof assumes of a call depends on its tool.
	if !s.isTool(t.action) {
		for _, req := range s.requests {
			if req.first.principal == t.principal && req.first.resource == t.resource && !s.isTool(req.first.action) && s.sameContext(req.first.action, t.action) {
				s.requestOf[t] = req
				return req
			}
		}
	}
	c := circuit.New()
	st := symbolic.NewState(c, func() error { return s.interrupted() }, s.schema, s.defaults, s.ordered...)
	req := &unknownRequest{
		c:         c,
		state:     st,
		space:     s,
		first:     t,
		principal: st.Unknown(resolved.EntityType(t.principal), nil),
		resource:  st.Unknown(resolved.EntityType(t.resource), nil),
		context:   st.Unknown(s.schema.Actions[t.action].AppliesTo.Context, s.defaultContext[t.action]),
		encoders:  map[*engine.Rules]*encoder{},
		matches:   matchCache{},
	}
	s.requestOf[t], s.requests = req, append(s.requests, req)
	if s.isTool(t.action) {
		req.assumeCall()
		s.dropOldCalls()
	}
	return req
}

// dropOldCalls frees all but the latest encodings of tools. Each takes a megabyte or two, and the
// questions about one tool follow each other.
func (s *space) dropOldCalls() {
	const keep = 4
	calls := slices.DeleteFunc(slices.Clone(s.requests), func(req *unknownRequest) bool { return !s.isTool(req.first.action) })
	if len(calls) > keep {
		delete(s.requestOf, calls[0].first)
		s.requests = slices.DeleteFunc(s.requests, func(req *unknownRequest) bool { return req == calls[0] })
	}
}

// isTool reports whether an action is a tool for any of the rules.
func (s *space) isTool(action types.EntityUID) bool {
	return slices.ContainsFunc(s.schemas, func(schema *engine.Schema) bool { return schema.IsTool(action) })
}

// lacksTool reports whether an action is a tool that only the other rules know.
func (s *space) lacksTool(rules *engine.Rules, action types.EntityUID) bool {
	return s.isTool(action) && rules.Schema().Actions[action].AppliesTo == nil
}

func (s *space) sameContext(a, b types.EntityUID) bool {
	return !slices.ContainsFunc(s.schemas, func(schema *engine.Schema) bool {
		return !reflect.DeepEqual(contextOf(schema, a), contextOf(schema, b))
	})
}

func contextOf(schema *engine.Schema, action types.EntityUID) resolved.RecordType {
	if applies := schema.Actions[action].AppliesTo; applies != nil {
		return applies.Context
	}
	return nil
}

// withoutStanding returns a context's type without the attributes that the standing stage fills.
func withoutStanding(context resolved.RecordType) resolved.RecordType {
	given := resolved.RecordType{}
	for name, a := range context {
		if inner, ok := a.Type.(resolved.RecordType); ok {
			a.Type = withoutStanding(inner)
		}
		if !engine.IsStanding(a) {
			given[name] = a
		}
	}
	return given
}
