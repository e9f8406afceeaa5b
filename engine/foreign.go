package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/engine/internal/cache"
	"example.com/assent/schemas"
)

// AccessRequest asks about a foreign action, in the terms of the AuthZEN API.
type AccessRequest struct {
	Subject, Resource schemas.Entity // One of a built-in type comes from Facts alone.
	Action            string
	// ActionProperties and Context are JSON objects, or empty. They supply, in that order, the
	// attributes of the action's context that are not the server's.
	ActionProperties, Context jsontext.Value
	// Facts has the Principal, and the Resource, if [Actions.SiteTypes] finds no site's type for it. Its
	// Context supplies the time, and for an action on any built-in type every attribute that it has.
	Facts Facts
	// Stored may be nil.
	Stored StoredEntities
}

// ErrUnknown says that an [AccessRequest] names an action, type or entity that the rules do not know. The
// answer to such a request is no.
var ErrUnknown = errors.New("unknown")

// Request builds the request for [Rules.Evaluate]. Properties are typed by the schema, which ignores
// those that it does not declare, and never replace a stored fact. An error that is not [ErrUnknown]
// names what does not fit, without its value.
func (as *Actions) Request(q *AccessRequest) (request Request, err error) {
	t := as.typed()
	a := t.actions[q.Action]
	if a == nil || a.tool {
		return Request{}, fmt.Errorf("%w action", ErrUnknown)
	}
	b := cache.NewBuilder()
	request = Request{Action: a.uid, Entities: b.Entities, stored: q.Stored}
	subjectType, resourceType := as.SiteTypes(q.Action, q.Subject.Type, q.Resource.Type)
	if subjectType != "" {
		request.Principal, err = as.entities.addTo(&request, subjectType, q.Subject)
	} else if i := principalIndex(q.Facts.Principal); i >= 0 {
		request.Principal, err = t.mapping.Entity(b, &q.Facts, "Principal", principalTypes[i])
	}
	if err != nil {
		return Request{}, fmt.Errorf("subject: %w", err)
	}
	if resourceType != "" {
		request.Resource, err = as.entities.addTo(&request, resourceType, q.Resource)
	} else if q.Facts.Resource != nil {
		request.Resource, err = t.mapping.Entity(b, &q.Facts, "Resource", placeType)
	}
	if err != nil {
		return Request{}, fmt.Errorf("resource: %w", err)
	}
	if !as.schema.Applies(a.uid, request.Principal.Type, request.Resource.Type) {
		return Request{}, fmt.Errorf("%w type of subject or resource for this action", ErrUnknown)
	}
	if request.Context, err = as.requestContext(b, a, q); err != nil {
		return Request{}, fmt.Errorf("context: %w", err)
	}
	return request, b.Err
}

// addTo adds a subject or resource to the request's entities, with what is stored of it and then its properties.
func (e *Entities) addTo(request *Request, t types.EntityType, given schemas.Entity) (types.EntityUID, error) {
	uid := types.NewEntityUID(t, types.String(given.ID))
	if enum, ok := e.schema.Enums[t]; ok && !slices.Contains(enum.Values, uid) {
		return uid, fmt.Errorf("%w %s", ErrUnknown, t)
	}
	entity, known := request.Entities[uid]
	if !known {
		entity, known = e.Listed[uid]
	}
	if !known {
		var err error
		if entity, err = e.read(request.stored, uid); err != nil {
			request.unfit = err
			return uid, nil //nolint:nilerr // The fault is not the caller's, and unfit denies the request.
		}
	}
	if entity.UID == uid && len(given.Properties) == 0 {
		request.Entities[uid] = entity
		return uid, nil
	}
	attributes := types.RecordMap{}
	maps.Insert(attributes, entity.Attributes.All())
	shape := e.schema.Entities[t].Shape
	if err := e.schema.addProperties(attributes, shape, given.Properties); err != nil {
		return uid, err
	}
	if err := complete(attributes, shape); err != nil {
		return uid, fmt.Errorf("%w %s: %w", ErrUnknown, t, err)
	}
	if _, isAttribute := shape[parentsProperty]; !isAttribute && entity.Parents.Len() == 0 {
		var err error
		if entity.Parents, err = e.schema.givenParents(t, given.Properties); err != nil {
			return uid, fmt.Errorf("%s: %w", parentsProperty, err)
		}
	}
	entity.UID, entity.Attributes = uid, types.NewRecord(attributes)
	request.Entities[uid] = entity
	return uid, nil
}

const parentsProperty = "parents"

// givenParents reads the entities that a request says one of type t is in, directly or not.
func (s *Schema) givenParents(t types.EntityType, properties jsontext.Value) (none types.EntityUIDSet, err error) {
	if len(properties) == 0 || len(s.Entities[t].ParentTypes) == 0 {
		return none, nil
	}
	members, err := decodeAs[jsonObject](properties, "an object")
	if err != nil || members[parentsProperty] == nil {
		return none, err
	}
	list, err := decodeAs[[]struct {
		Type string  `json:"type"`
		ID   *string `json:"id"`
	}](members[parentsProperty], `an array such as [{"type": "folder", "id": "7"}]`)
	if err != nil {
		return none, err
	}
	// A request cannot bring the ancestors of a built-in entity, and a forbid on one would not match.
	allowed := slices.DeleteFunc(s.AncestorTypes(t), func(t types.EntityType) bool { return factTypes[t] != nil })
	parents := make([]types.EntityUID, len(list))
	for i, parent := range list {
		parentType := typeNamed(parent.Type, allowed)
		if parentType == "" || parent.ID == nil {
			return none, fmt.Errorf("each needs an id, and one of the types %v", allowed)
		}
		if parents[i], err = s.reference(parentType, *parent.ID); err != nil {
			return none, err
		}
	}
	return types.NewEntityUIDSet(parents...), nil
}

func (as *Actions) requestContext(b *cache.Builder, a *action, q *AccessRequest) (types.Record, error) {
	if len(q.Facts.ActingFor) > 1 && a.context.Has("acting_for") {
		return types.Record{}, errors.New("acting_for: ask once for each person")
	}
	attributes, err := a.context.Attributes(b, &q.Facts)
	if err != nil {
		return types.Record{}, err
	}
	for _, properties := range []jsontext.Value{q.ActionProperties, q.Context} {
		if err := as.schema.addProperties(attributes, a.supplied, properties); err != nil {
			return types.Record{}, err
		}
	}
	return types.NewRecord(attributes), complete(attributes, a.supplied)
}
