package engine

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/go-json-experiment/json/jsontext"
)

func (l *loader) readEntities(s *Schema) *Entities {
	entities := &Entities{Listed: types.EntityMap{}, schema: s, cache: sync.OnceValue(func() *entityCache { return new(entityCache) })}
	for _, file := range l.folder.files(entitiesFile) {
		l.addEntities(entities.Listed, file, s)
	}
	return entities
}

func (l *loader) addEntities(entities types.EntityMap, file string, s *Schema) {
	l.eachElement(file, "entities", func(raw jsontext.Value, offset int) error {
		members, err := decodeAs[jsonObject](raw, `an object with "uid", "attrs" and "parents"`)
		if err != nil {
			return fmt.Errorf("an entity %w", err)
		}
		for name := range members {
			if meant := Nearest(name, slices.Values([]types.String{"attrs", "parents", "tags"})); meant != "" && meant != name {
				l.warn(file, offset, fmt.Sprintf("%q would not be read; did you mean %q?", string(name), string(meant)))
			}
		}
		entity, err := s.parseListed(members["uid"], raw)
		earlier, twice := entities[entity.UID]
		switch action, isAction := s.ActionEntities[entity.UID]; {
		case err != nil:
			return err
		case twice && !earlier.Equal(entity):
			return fmt.Errorf("%s is listed twice", entity.UID)
		case s.Served() && factTypes[entity.UID.Type] != nil:
			return fmt.Errorf("the facts of a %s are stored in the database, and cannot be given here", entity.UID.Type)
		case !isAction:
			entities[entity.UID] = entity
			if err := cmp.Or(within("uid", s.checkReferences(entity.UID)), s.checkEntityReferences(entity)); err != nil {
				l.warn(file, offset, fmt.Sprintf("%s: %v", entity.UID, err))
			}
		case slices.ContainsFunc(entity.Parents.Slice(), func(group types.EntityUID) bool { return !action.Parents.Contains(group) }):
			l.warn(file, offset, fmt.Sprintf("the parents of %s would not be read; put it into its groups in the schema", entity.UID))
		}
		return nil
	})
}

func (s *Schema) parseListed(uid, whole jsontext.Value) (entity types.Entity, err error) {
	if entity.UID, err = parseUID(uid); err != nil {
		return entity, fmt.Errorf("uid: %w", err)
	}
	if _, isAction := s.Actions[entity.UID]; !isAction {
		if err := s.checkDeclared(entity.UID.Type); err != nil {
			return entity, err
		}
	}
	if entity, err = s.parseEntity(entity.UID, whole); err != nil {
		return entity, fmt.Errorf("%s: %w", entity.UID, err)
	}
	return entity, nil
}
