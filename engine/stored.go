package engine

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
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
	// Version differs between any two whose entities do.
	Version() uint64
}

// Entities are what some rules know of the entities of a site's own types: those that the folder lists,
// and how to read the stored ones.
type Entities struct {
	Listed types.EntityMap // in entities.json

	schema *Schema
	cache  func() *entityCache
}

// IDs returns, sorted, the IDs of one type in entities.json, or those of an enumerated type.
func (e *Entities) IDs(entity types.EntityType) (ids []string) {
	for _, uid := range slices.AppendSeq(slices.Clone(e.schema.Enums[entity].Values), maps.Keys(e.Listed)) {
		if uid.Type == entity {
			ids = append(ids, string(uid.ID))
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// CheckStorable returns why no entity of this UID can be stored under these rules, or nil.
func (e *Entities) CheckStorable(uid types.EntityUID) error {
	switch _, listed := e.Listed[uid]; {
	case factTypes[uid.Type] != nil:
		return fmt.Errorf("%s is one of Assent's own types; put yours into a namespace", uid.Type)
	case e.schema.Enums[uid.Type].Name != "":
		return fmt.Errorf("the schema lists every %s", uid.Type)
	case listed:
		return errors.New("the policy folder has this entity, and only applying another changes it")
	}
	return e.schema.checkDeclared(uid.Type)
}

// reads reports whether the rules would read a stored entity of this UID. It is [Entities.CheckStorable]
// without the cost of an explanation.
func (e *Entities) reads(uid types.EntityUID) bool {
	_, listed := e.Listed[uid]
	return !listed && e.Stores(uid.Type)
}

// Stores reports whether entities of a type can be stored.
func (e *Entities) Stores(t types.EntityType) bool {
	return factTypes[t] == nil && e.schema.Entities[t].Name != ""
}

// CheckStored returns why a body does not fit the schema, or nil. It quotes no value. An entity that
// the rules would not read fits.
func (e *Entities) CheckStored(uid types.EntityUID, body string) error {
	if !e.reads(uid) {
		return nil
	}
	entity, err := e.schema.parseEntity(uid, jsontext.Value(body))
	if err != nil {
		return err
	}
	for parent := range entity.Parents.All() {
		// The ancestors of a built-in entity would be missing, and a forbid on one would not match.
		if factTypes[parent.Type] != nil {
			return fmt.Errorf("parents: must be of your own types, and %s is Assent's", parent.Type)
		}
	}
	return e.schema.checkEntityReferences(entity)
}

// StoresAlike reports whether every entity of a type that fits these rules also fits the others.
func (e *Entities) StoresAlike(other *Entities, t types.EntityType) bool {
	hidden := func(id string) bool { return other.reads(types.NewEntityUID(t, types.String(id))) }
	return reflect.DeepEqual(e.schema.Entities[t], other.schema.Entities[t]) && reflect.DeepEqual(e.schema.Enums, other.schema.Enums) &&
		slices.Equal(e.schema.AncestorTypes(t), other.schema.AncestorTypes(t)) && !slices.ContainsFunc(e.IDs(t), hidden)
}

func (s *Schema) checkEntityReferences(entity types.Entity) error {
	for parent := range entity.Parents.All() {
		if err := s.checkReferences(parent); err != nil {
			return fmt.Errorf("parents: %w", err)
		}
	}
	return cmp.Or(within("attrs", s.checkReferences(entity.Attributes)), within("tags", s.checkReferences(entity.Tags)))
}

// checkReferences refuses a value that names an entity which cannot exist, and so would equal none.
func (s *Schema) checkReferences(value types.Value) error {
	switch value := value.(type) {
	case types.EntityUID:
		if factTypes[value.Type] != nil && !s.Served() {
			return nil // Another project's type of that name.
		}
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

// entityCache has stored entities that were read lately, one for each hash of a UID. An entry counts only
// while the body is the same, so none is ever stale.
type entityCache [1 << 16]struct {
	entry atomic.Pointer[parsedEntity]
	// missed is the hash of the last UID that was not found. Only one that comes again is cached, or the
	// many documents that are read once would push out the folders and people that they share.
	missed atomic.Uint64
}

type parsedEntity struct {
	types.Entity
	body    string
	version atomic.Uint64 // of the stored entities that were last seen to have this body
}

// maxParsedBytes is the longest body that is cached, which bounds the memory of the cache.
const maxParsedBytes = 2048

var entitySeed = maphash.MakeSeed()

// read returns a stored entity, or the zero entity if there is none.
func (e *Entities) read(stored StoredEntities, uid types.EntityUID) (none types.Entity, _ error) {
	if stored == nil || !e.reads(uid) {
		return none, nil
	}
	cache, hash := e.cache(), maphash.Comparable(entitySeed, uid)
	slot := &cache[hash%uint64(len(cache))]
	known, version := slot.entry.Load(), stored.Version()
	cached := known != nil && known.UID == uid
	if cached && known.version.Load() == version {
		return known.Entity, nil
	}
	body := stored.Body(uid)
	if body == "" {
		return none, nil
	}
	if cached && known.body == body {
		known.version.Store(version)
		return known.Entity, nil
	}
	entity, err := e.schema.parseEntity(uid, jsontext.Value(body))
	if err != nil {
		return none, fmt.Errorf("a stored %s does not fit the schema: %w", uid.Type, err)
	}
	if len(body) <= maxParsedBytes && slot.missed.Swap(hash) == hash {
		// Either string may be part of a larger one, which the cache must not keep alive.
		entity.UID.ID = types.String(strings.Clone(string(uid.ID)))
		known = &parsedEntity{Entity: entity, body: strings.Clone(body)}
		known.version.Store(version)
		slot.entry.Store(known)
	}
	return entity, nil
}
