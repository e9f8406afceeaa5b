package cache

import (
	"fmt"

	"github.com/cedar-policy/cedar-go/types"
)

// Builder turns facts into Cedar values, and gathers their entities.
type Builder struct {
	Entities types.EntityMap // so far; the caller may add to them
	Err      error           // set if the facts gave one entity twice, with different attributes

	element int
	built   map[types.EntityUID]address
}

// NewBuilder returns a builder without entities.
func NewBuilder() *Builder {
	return &Builder{Entities: types.EntityMap{}, built: map[types.EntityUID]address{}}
}

// Entity checks and builds the Principal or the Resource of the facts, which must not be nil.
func (m *Mapping[F]) Entity(b *Builder, facts *F, name string, t types.EntityType) (types.EntityUID, error) {
	f := m.party(name, t)
	at := f.in(address(facts), 0)
	if err := f.check(at, 0, 0); err != nil {
		return types.EntityUID{}, err
	}
	return b.entity(f, at), nil
}

// Attributes checks and builds the context of the facts.
func (c Context[F]) Attributes(b *Builder, facts *F) (types.RecordMap, error) {
	at := c.root.in(address(facts), 0)
	if err := c.root.check(at, 0, 0); err != nil {
		return nil, err
	}
	return b.attributes(c.root.layout, at), nil
}

func (b *Builder) attributes(l *layout, owner address) types.RecordMap {
	attributes := make(types.RecordMap, len(l.fields))
	for _, f := range l.fields {
		if at := f.in(owner, b.element); at != nil && f.kind != derivedKind {
			attributes[f.name] = b.value(f, at)
		}
	}
	return attributes
}

func (b *Builder) value(f *field, at address) types.Value {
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
		var members []types.Value
		for _, s := range f.strings(at) {
			members = append(members, types.String(s))
		}
		return types.NewSet(members...)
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

func (b *Builder) entity(f *field, at address) types.EntityUID {
	uid := f.uid(f.ids(at)[0])
	if b.built[uid] == at {
		return uid
	}
	entity := types.Entity{UID: uid, Attributes: types.NewRecord(b.attributes(f.layout, at))}
	if f.parent != nil {
		if parent := f.parent.in(at, b.element); parent != nil {
			entity.Parents = types.NewEntityUIDSet(b.entity(f.parent, parent))
		}
	}
	// The key would cover both copies and Cedar see only one, so a wrong result could be cached.
	if earlier, ok := b.Entities[uid]; ok && !earlier.Equal(entity) {
		b.Err = fmt.Errorf("the facts give one %s twice, with different attributes", uid.Type)
	}
	b.Entities[uid], b.built[uid] = entity, at
	return uid
}
