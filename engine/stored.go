package engine

import (
	"errors"
	"fmt"
	"hash/maphash"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/go-json-experiment/json/jsontext"
)

// StoredEntities are the entities that a site's apps have written. Only a foreign action reads them,
// and its decisions are not cached, so no write has to invalidate anything.
type StoredEntities interface {
	// Body returns an entity as in entities.json but without its uid, or "" if there is none.
	Body(types.EntityUID) string
}

// CheckStorable returns why no entity of this UID can be stored under these rules, or nil.
func (r *Rules) CheckStorable(uid types.EntityUID) error {
	switch _, listed := r.entities[uid]; {
	case factTypes[uid.Type] != nil:
		return fmt.Errorf("%s is one of Assent's own types; put yours into a namespace", uid.Type)
	case r.schema.Enums[uid.Type].Name != "":
		return fmt.Errorf("the schema lists every %s", uid.Type)
	case listed:
		return errors.New("the policy folder has this entity, and only applying another changes it")
	}
	return r.schema.checkDeclared(uid.Type)
}

// reads reports whether the rules would read a stored entity of this UID. It is [Rules.CheckStorable]
// without the cost of an explanation.
func (r *Rules) reads(uid types.EntityUID) bool {
	_, listed := r.entities[uid]
	return !listed && r.Stores(uid.Type)
}

// Stores reports whether entities of a type can be stored.
func (r *Rules) Stores(t types.EntityType) bool {
	return factTypes[t] == nil && r.schema.Entities[t].Name != ""
}

// CheckStored returns why a body does not fit the schema, or nil. It quotes no value. An entity that
// the rules would not read fits.
func (r *Rules) CheckStored(uid types.EntityUID, body string) error {
	if !r.reads(uid) {
		return nil
	}
	entity, err := r.schema.parseStored(uid, body)
	if err != nil {
		return err
	}
	return r.schema.checkStoredReferences(entity)
}

// StoresAlike reports whether every entity of a type that fits these rules also fits the others.
func (r *Rules) StoresAlike(other *Rules, t types.EntityType) bool {
	hidden := func(id string) bool { return other.reads(types.NewEntityUID(t, types.String(id))) }
	return reflect.DeepEqual(r.schema.Entities[t], other.schema.Entities[t]) && reflect.DeepEqual(r.schema.Enums, other.schema.Enums) &&
		slices.Equal(r.schema.AncestorTypes(t), other.schema.AncestorTypes(t)) && !slices.ContainsFunc(r.EntityIDs(t), hidden)
}

func (s *Schema) parseStored(uid types.EntityUID, body string) (entity types.Entity, err error) {
	members, err := decodeAs[entityMembers](jsontext.Value(body), "an object")
	if err != nil {
		return entity, err
	}
	return s.parseMembers(uid, members)
}

func (s *Schema) checkStoredReferences(entity types.Entity) error {
	for parent := range entity.Parents.All() {
		// The ancestors of a built-in entity would be missing, and a forbid on one would not match.
		if factTypes[parent.Type] != nil {
			return fmt.Errorf("parents: must be of your own types, and %s is Assent's", parent.Type)
		}
		if err := s.checkReferences(parent); err != nil {
			return fmt.Errorf("parents: %w", err)
		}
	}
	if err := s.checkReferences(entity.Attributes); err != nil {
		return fmt.Errorf("attrs: %w", err)
	}
	if err := s.checkReferences(entity.Tags); err != nil {
		return fmt.Errorf("tags: %w", err)
	}
	return nil
}

// checkReferences refuses a value that names an entity which cannot exist, and so would equal none.
func (s *Schema) checkReferences(value types.Value) error {
	switch value := value.(type) {
	case types.EntityUID:
		if named, err := s.reference(value.Type, string(value.ID)); factTypes[value.Type] == nil {
			return err
		} else if err != nil || named != value {
			return fmt.Errorf("a %s is named by its ID, a UUID in lower case", value.Type)
		}
	case types.Set:
		for element := range value.All() {
			if err := s.checkReferences(element); err != nil {
				return err
			}
		}
	case types.Record:
		for name, member := range value.All() {
			if err := s.checkReferences(member); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

// parsedEntities caches stored entities that were read lately, one for each hash of a UID. An entry
// counts only while the body is the same, so none is ever stale.
type parsedEntities [1 << 16]atomic.Pointer[parsedEntity]

type parsedEntity struct {
	types.Entity
	body string
}

// maxParsedBytes is the longest body that is cached, which bounds the memory of the cache.
const maxParsedBytes = 2048

var entitySeed = maphash.MakeSeed()

// storedEntity returns the zero entity if there is none.
func (r *Rules) storedEntity(stored StoredEntities, uid types.EntityUID) (none types.Entity, _ error) {
	if stored == nil || !r.reads(uid) {
		return none, nil
	}
	body := stored.Body(uid)
	if body == "" {
		return none, nil
	}
	cache := r.parsed()
	slot := &cache[maphash.Comparable(entitySeed, uid)%uint64(len(cache))]
	if known := slot.Load(); known != nil && known.UID == uid && known.body == body {
		return known.Entity, nil
	}
	entity, err := r.schema.parseStored(uid, body)
	if err != nil {
		return none, fmt.Errorf("a stored %s does not fit the schema: %w", uid.Type, err)
	}
	if len(body) > maxParsedBytes {
		return entity, nil
	}
	// Either string may be part of a larger one, which the cache must not keep alive.
	entity.UID.ID = types.String(strings.Clone(string(uid.ID)))
	slot.Store(&parsedEntity{entity, strings.Clone(body)})
	return entity, nil
}
