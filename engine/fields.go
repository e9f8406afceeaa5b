package engine

import (
	"errors"
	"fmt"
	"slices"
	"time"
	"unsafe"

	"github.com/cedar-policy/cedar-go/types"

	"example.com/assent/schemas"
)

// address points at a fact, or is nil if the fact is absent. A remembered decision costs little more
// than reading its facts, so they are read by offset and not by reflection. Every conversion of an
// address must agree with the kind of the field that gave it.
type address = unsafe.Pointer

// in returns the address of the fact in a struct, as the decision for that person sees it.
func (f *field) in(owner address, person int) address {
	if owner == nil {
		return nil
	}
	at := unsafe.Add(owner, f.offset)
	switch {
	case f.pointer:
		return *(*address)(at)
	case f.perPerson:
		if people := *(*[]ActingFor)(at); person < len(people) {
			return address(&people[person])
		}
		return nil
	case f.optional && f.kind == stringKind && *(*string)(at) == "", f.kind == timeKind && (*schemas.Time)(at).IsZero():
		return nil
	case f.optional && f.kind != stringKind && f.isZero(at):
		return nil
	}
	return at
}

func (f *field) isZero(at address) bool {
	switch f.kind {
	case boolKind:
		return !*(*bool)(at)
	case longKind, durationKind:
		return f.number(at) == 0
	case stringsKind:
		return len(f.strings(at)) == 0
	case idsKind:
		return len(f.ids(at)) == 0
	}
	return false
}

// number returns a Long, or a duration or time in Cedar's milliseconds.
func (f *field) number(at address) int64 {
	switch f.kind {
	case durationKind:
		return (*time.Duration)(at).Milliseconds()
	case timeKind:
		return (*schemas.Time)(at).UnixMilli()
	}
	return int64(*(*int)(at))
}

// strings returns a set of strings, or one string as a set.
func (f *field) strings(at address) []string {
	if f.kind == stringsKind {
		return *(*[]string)(at)
	}
	return (*[1]string)(at)[:]
}

// ids returns a set of IDs, or the ID of an entity as a set.
func (f *field) ids(at address) []schemas.ID {
	if f.kind == idsKind {
		return *(*[]schemas.ID)(at)
	}
	return (*[1]schemas.ID)(unsafe.Add(at, f.idOffset))[:]
}

func (f *field) bool(at address) bool { return *(*bool)(at) }

// maxFactDepth is far more than any true facts need, and ends the walk of a cycle.
const maxFactDepth = 16

var (
	errMissing   = errors.New("is missing")
	errOtherKind = errors.New("is another kind of principal")
	errCycle     = errors.New("leads in a circle")
)

// check returns why the facts in a struct do not fit the schema.
func (l *layout) check(owner address, person, depth int) error {
	if l.principal != nil && (*Principal)(owner).Kind != *l.principal {
		return errOtherKind
	}
	if depth > maxFactDepth {
		return errCycle
	}
	for _, f := range l.fallible {
		var err error
		switch at := f.in(owner, person); {
		case at == nil:
			if !f.optional {
				err = errMissing
			}
		case f.values != nil:
			if !subset(f.strings(at), f.values) {
				err = errNotAmong(f.values)
			}
		case f.layout != nil:
			err = f.check(at, person, depth+1)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	return nil
}

func subset[T comparable](part, whole []T) bool {
	for _, element := range part {
		if !slices.Contains(whole, element) {
			return false
		}
	}
	return true
}

// uid returns the name under which the rules know the entity with this ID.
func (l *layout) uid(id schemas.ID) types.EntityUID {
	switch {
	case !id.IsZero():
		return types.NewEntityUID(l.entity, types.String(id.String()))
	case l.entity == placeType:
		return types.NewEntityUID(l.entity, "instance")
	}
	return types.NewEntityUID(l.entity, "none")
}

// builder turns checked facts into Cedar values, and gathers their entities.
type builder struct {
	person   int
	entities types.EntityMap
	built    map[types.EntityUID]address
	err      error
}

func newBuilder(person int) *builder {
	return &builder{person: person, entities: types.EntityMap{}, built: map[types.EntityUID]address{}}
}

func (b *builder) attributes(l *layout, owner address) types.RecordMap {
	attributes := make(types.RecordMap, len(l.fields))
	for _, f := range l.fields {
		if at := f.in(owner, b.person); at != nil && f.kind != derivedKind {
			attributes[f.name] = b.value(f, at)
		}
	}
	return attributes
}

func (b *builder) value(f *field, at address) types.Value {
	switch f.kind {
	case boolKind:
		return types.Boolean(f.bool(at))
	case stringKind:
		return types.String(f.strings(at)[0])
	case longKind:
		return types.Long(f.number(at))
	case durationKind:
		return types.NewDurationFromMillis(f.number(at))
	case timeKind:
		return types.NewDatetimeFromMillis(f.number(at))
	case stringsKind:
		return stringSet(f.strings(at))
	case idsKind:
		var uids []types.Value
		for _, id := range f.ids(at) {
			uids = append(uids, f.uid(id))
		}
		return types.NewSet(uids...)
	case entityKind:
		return b.entity(f, at)
	}
	return types.NewRecord(b.attributes(f.layout, at))
}

func (b *builder) entity(f *field, at address) types.EntityUID {
	uid := f.uid(f.ids(at)[0])
	if b.built[uid] == at {
		return uid
	}
	entity := types.Entity{UID: uid, Attributes: types.NewRecord(b.attributes(f.layout, at))}
	if f.parent != nil {
		if parent := f.parent.in(at, b.person); parent != nil {
			entity.Parents = types.NewEntityUIDSet(b.entity(f.parent, parent))
		}
	}
	// Cedar would see one copy and the memory's key both, so a difference could be remembered wrongly.
	if earlier, ok := b.entities[uid]; ok && !earlier.Equal(entity) {
		b.err = fmt.Errorf("the facts give one %s twice, with different attributes", uid.Type)
	}
	b.entities[uid], b.built[uid] = entity, at
	return uid
}
