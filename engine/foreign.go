package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/engine/internal/cache"
)

// Question asks about a foreign action, in the terms of the AuthZEN API.
type Question struct {
	Subject, Resource Party
	Action            string
	// ActionProperties and Context are JSON objects, or empty. They supply, in that order, the
	// attributes of the action's context that are not the server's.
	ActionProperties, Context jsontext.Value
	// Facts has the Principal, and the Resource, if [Rules.SiteTypes] finds no site's type for it. Its
	// Context supplies the time, and for an action on any built-in type every attribute that it has.
	Facts Facts
}

// Party is the subject or resource of a [Question]. One of a built-in type comes from Facts alone.
type Party struct {
	Type, ID   string
	Properties jsontext.Value
}

// ErrUnknown says that a [Question] names an action, type or entity that the rules do not know. The
// answer to such a question is no.
var ErrUnknown = errors.New("unknown")

// IsForeign reports whether an action has a site's own types or context attributes, so that it is
// asked through [Rules.Request] and not [Rules.Decide].
func (r *Rules) IsForeign(name string) bool {
	a := r.typed().actions[name]
	return a != nil && a.foreign
}

// SiteTypes returns the site's entity types that a question's type names mean for an action. Each is
// "" if the name means none, and so a built-in type or nothing. A name means the type of that name,
// in any letter case and with or without its namespace. For an action on a site's types alone, a name
// that is none of the site's means the only type that the action has in that position.
func (r *Rules) SiteTypes(action, subject, resource string) (subjectType, resourceType types.EntityType) {
	a := r.typed().actions[action]
	if a == nil || !a.foreign {
		return "", ""
	}
	applies := r.schema.Actions[a.uid].AppliesTo
	meaning := func(name string, candidates []types.EntityType) types.EntityType {
		named := func(t types.EntityType) bool {
			base := string(t[strings.LastIndex(string(t), ":")+1:])
			return factTypes[t] == nil && (strings.EqualFold(name, string(t)) || strings.EqualFold(name, base))
		}
		if i := slices.IndexFunc(candidates, named); i >= 0 {
			return candidates[i]
		}
		if a.siteOnly && len(candidates) == 1 && !slices.ContainsFunc(slices.Collect(maps.Keys(r.schema.Entities)), named) {
			return candidates[0]
		}
		return ""
	}
	return meaning(subject, applies.Principals), meaning(resource, applies.Resources)
}

// EntityIDs returns, sorted, the IDs of one type in entities.json, or those of an enumerated type.
func (r *Rules) EntityIDs(entity types.EntityType) (ids []string) {
	for _, uid := range slices.AppendSeq(slices.Clone(r.schema.Enums[entity].Values), maps.Keys(r.entities)) {
		if uid.Type == entity {
			ids = append(ids, string(uid.ID))
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Request builds the request for [Rules.Evaluate]. Properties are typed by the schema, which ignores
// those that it does not declare, and never replace a stored fact. An error that is not [ErrUnknown]
// names what does not fit, without its value.
func (r *Rules) Request(q *Question) (request Request, err error) {
	t := r.typed()
	a := t.actions[q.Action]
	if a == nil || a.tool {
		return Request{}, fmt.Errorf("%w action", ErrUnknown)
	}
	b := cache.NewBuilder()
	request = Request{Action: a.uid, Entities: b.Entities()}
	subjectType, resourceType := r.SiteTypes(q.Action, q.Subject.Type, q.Resource.Type)
	if subjectType != "" {
		request.Principal, err = r.siteEntity(b.Entities(), subjectType, q.Subject)
	} else if i := principalIndex(q.Facts.Principal); i >= 0 {
		request.Principal, err = t.mapping.Entity(b, &q.Facts, "Principal", principalTypes[i])
	}
	if err != nil {
		return Request{}, fmt.Errorf("subject: %w", err)
	}
	if resourceType != "" {
		request.Resource, err = r.siteEntity(b.Entities(), resourceType, q.Resource)
	} else if q.Facts.Resource != nil {
		request.Resource, err = t.mapping.Entity(b, &q.Facts, "Resource", placeType)
	}
	if err != nil {
		return Request{}, fmt.Errorf("resource: %w", err)
	}
	if !r.schema.Applies(a.uid, request.Principal.Type, request.Resource.Type) {
		return Request{}, fmt.Errorf("%w type of subject or resource for this action", ErrUnknown)
	}
	if request.Context, err = r.questionContext(b, a, q); err != nil {
		return Request{}, fmt.Errorf("context: %w", err)
	}
	return request, b.Err()
}

// siteEntity adds the party to entities, with its stored attributes and then its properties.
func (r *Rules) siteEntity(entities types.EntityMap, t types.EntityType, party Party) (types.EntityUID, error) {
	uid := types.NewEntityUID(t, types.String(party.ID))
	if enum, ok := r.schema.Enums[t]; ok && !slices.Contains(enum.Values, uid) {
		return uid, fmt.Errorf("%w %s", ErrUnknown, t)
	}
	entity, known := entities[uid]
	if !known {
		entity = r.entities[uid]
	}
	attributes := types.RecordMap{}
	maps.Insert(attributes, entity.Attributes.All())
	shape := r.schema.Entities[t].Shape
	if err := r.schema.addProperties(attributes, shape, party.Properties); err != nil {
		return uid, err
	}
	if err := complete(attributes, shape); err != nil {
		return uid, fmt.Errorf("%w %s: %w", ErrUnknown, t, err)
	}
	entity.UID, entity.Attributes = uid, types.NewRecord(attributes)
	entities[uid] = entity
	return uid, nil
}

func (r *Rules) questionContext(b *cache.Builder, a *action, q *Question) (types.Record, error) {
	if len(q.Facts.ActingFor) > 1 && a.context.Has("acting_for") {
		return types.Record{}, errors.New("acting_for: ask once for each person")
	}
	attributes, err := a.context.Attributes(b, &q.Facts)
	if err != nil {
		return types.Record{}, err
	}
	for _, properties := range []jsontext.Value{q.ActionProperties, q.Context} {
		if err := r.schema.addProperties(attributes, a.supplied, properties); err != nil {
			return types.Record{}, err
		}
	}
	return types.NewRecord(attributes), complete(attributes, a.supplied)
}
