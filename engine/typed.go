package engine

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/engine/internal/cache"
	"example.com/assent/schemas"
)

// The entity types whose attributes come from [Facts].
const (
	anonymousType types.EntityType = "Anonymous"
	placeType     types.EntityType = "Place"
)

var factTypes = map[types.EntityType]reflect.Type{
	"User":        reflect.TypeFor[Principal](),
	"Agent":       reflect.TypeFor[Principal](),
	"App":         reflect.TypeFor[Principal](),
	anonymousType: reflect.TypeFor[Principal](),
	placeType:     reflect.TypeFor[Place](),
	"Thread":      reflect.TypeFor[Thread](),
}

// principalKinds holds each [Principal.Kind], at the index of its type in principalTypes.
var (
	principalKinds = [...]string{"user", "agent", "app", ""}
	principalTypes = [...]types.EntityType{"User", "Agent", "App", anonymousType}
)

// entityUID returns the name under which the rules know a stored entity.
func entityUID(t types.EntityType, id schemas.ID) types.EntityUID {
	switch {
	case !id.IsZero():
		return types.NewEntityUID(t, types.String(id.String()))
	case t == placeType:
		return types.NewEntityUID(t, "instance")
	}
	return types.NewEntityUID(t, "none")
}

// typedRules is the typed layer of some rules: how [Facts] fill their schema, and the cached results.
type typedRules struct {
	rules     *Rules
	err       error // why Facts cannot fill the schema's entities
	mapping   *cache.Mapping[Facts]
	actions   map[string]*action
	standing  action
	decisions cache.Cache[Facts, Decision]
	standings cache.Cache[Facts, Standing]
	calls     cache.Cache[Facts, *partial]
}

// action is a leaf action, or all the standing actions together.
type action struct {
	uid     types.EntityUID
	context cache.Context[Facts]
	// supplied are the attributes of the context that Facts do not have.
	supplied   resolved.RecordType
	foreign    bool // whether it has those, or a type of the site's
	askable    bool // whether it is one of the [Actions]
	tool       bool
	invocation bool // whether its context has a stage
	// queries has, at the index of each of principalKinds, nil if the action is not for it on a Place.
	queries [len(principalKinds)]*query
}

type query = cache.Query[Facts]

func newTypedRules(r *Rules) *typedRules {
	structs := map[types.EntityType]cache.Struct{}
	for entity, goType := range factTypes {
		structs[entity] = cache.Struct{Type: goType}
	}
	for i, entity := range principalTypes {
		structs[entity] = cache.Struct{Type: factTypes[entity], Kind: &principalKinds[i]}
	}
	t := &typedRules{rules: r, actions: map[string]*action{}}
	t.mapping, t.err = cache.NewMapping[Facts](cache.Schema{
		Schema: r.schema.Schema, Structs: structs, UID: entityUID, Values: r.schema.Values, Derived: IsStanding,
	})
	if t.err != nil {
		return t
	}
	for _, uid := range r.schema.Leaves {
		t.actions[ActionName(uid)] = t.newAction(uid)
	}
	if len(r.schema.Standing) > 0 {
		t.standing = *t.newAction(r.schema.Standing...)
	}
	return t
}

// newAction takes actions that share one context.
func (t *typedRules) newAction(uids ...types.EntityUID) *action {
	r, a := t.rules, &action{uid: uids[0]}
	applies := r.schema.Actions[a.uid].AppliesTo
	builtinPrincipal := func(entity types.EntityType) bool { return slices.Contains(principalTypes[:], entity) }
	siteOnly := !slices.ContainsFunc(applies.Principals, builtinPrincipal) && !slices.Contains(applies.Resources, placeType)
	var perCall []types.String
	if a.tool = r.schema.IsTool(a.uid); a.tool {
		perCall = callAttributes
	}
	filled := func(name types.String) bool {
		return name == "time" || !siteOnly && r.schema.isFact(name, applies.Context[name])
	}
	a.context, a.supplied = t.mapping.Context(applies.Context, filled, perCall...)
	a.askable, a.invocation = r.schema.askable(a.uid), a.context.Has("stage")
	a.foreign = len(a.supplied) > 0 ||
		slices.ContainsFunc(applies.Principals, func(entity types.EntityType) bool { return !builtinPrincipal(entity) }) ||
		slices.ContainsFunc(applies.Resources, func(entity types.EntityType) bool { return entity != placeType })
	for i, entity := range principalTypes {
		if slices.ContainsFunc(uids, func(uid types.EntityUID) bool { return r.schema.Applies(uid, entity, placeType) }) {
			a.queries[i] = t.mapping.Query(entity, placeType, a.context, func(p *cache.Planner) { t.planKey(p, uids) })
		}
	}
	return a
}

// planKey gives the planner every rule that a decision of these actions evaluates.
func (t *typedRules) planKey(p *cache.Planner, actions []types.EntityUID) {
	read := func(actions ...types.EntityUID) {
		for _, action := range actions {
			for _, rule := range t.rules.For(action) {
				p.Read(action, rule.Policy)
			}
		}
	}
	for _, action := range actions {
		p.Request()
		read(action, t.rules.wiring[action].Also)
		for _, attribute := range t.rules.wiring[action].Standing {
			p.Derive(attribute.Path, attribute.Of, attribute.At, attribute.With)
			read(t.rules.schema.Standing...)
		}
	}
}

var errNoPrincipal = errors.New("the facts do not fit the schema: Principal: is missing, or of no known kind")

// query checks the facts against the action, which may be nil. It returns neither a query nor an
// error if there is no such action for that principal.
func (t *typedRules) query(a *action, facts *Facts) (*query, error) {
	if t.err != nil {
		return nil, t.err
	}
	i := principalIndex(facts.Principal)
	if i < 0 {
		return nil, errNoPrincipal
	}
	if a == nil || a.queries[i] == nil {
		return nil, nil
	}
	if len(a.supplied) > 0 {
		return nil, fmt.Errorf("the context of %s has attributes that only a question can supply", a.uid)
	}
	if err := a.queries[i].Check(facts); err != nil {
		return nil, fmt.Errorf("the facts do not fit the schema: %w", err)
	}
	return a.queries[i], nil
}

func principalIndex(p *Principal) int {
	if p == nil {
		return -1
	}
	return slices.Index(principalKinds[:], p.Kind)
}

// request returns the Cedar request for one of the people acted for.
func (a *action) request(q *query, facts *Facts, person int) (Request, error) {
	request, entities, err := q.Request(facts, person)
	return Request{Principal: request.Principal, Action: a.uid, Resource: request.Resource, Context: request.Context, Entities: entities}, err
}
