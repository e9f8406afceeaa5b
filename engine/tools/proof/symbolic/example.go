package symbolic

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/engine/tools/proof/circuit"
	"example.com/assent/engine/tools/proof/pattern"
)

// Reader turns a model into plain Cedar values and entities.
type Reader struct {
	state *State
	model *circuit.Model
	names map[code]types.Value
	taken map[types.Value]bool
	likes []*likeGroup
	named []types.EntityUID // every entity that has been read, in order
}

type code struct {
	sort sort
	n    int64
}

// Read returns a reader of m.
func (st *State) Read(ctx context.Context, m *circuit.Model) *Reader {
	r := &Reader{state: st, model: m, likes: st.patterns.groups(m), names: map[code]types.Value{}, taken: map[types.Value]bool{}}
	for literal, a := range st.literals {
		r.names[codeOf(r.model, a)], r.taken[literal] = literal, true
	}
	for _, g := range r.likes {
		if r.names[g.code] == nil {
			solution, _ := pattern.Solve(ctx, g.constraints) // Without one, the example is not confirmed.
			g.template = solution.Template
		}
	}
	return r
}

func codeOf(m *circuit.Model, a *atom) code { return code{a.sort, m.Int(a.code)} }

// Value returns what v is in the model.
func (r *Reader) Value(v Value) types.Value {
	switch v := v.(type) {
	case boolean:
		return types.Boolean(r.model.Holds(Bit(v)))
	case number:
		return v.unit.of(r.model.Int(v.bits))
	case choice:
		i := slices.IndexFunc(v, func(o option) bool { return r.model.Holds(o.when) })
		return r.atom(v[max(i, 0)].atom)
	case Record:
		attributes := types.RecordMap{}
		for _, name := range sorted(v) {
			if r.model.Holds(v[name].Present) {
				attributes[name] = r.Value(v[name].Value)
			}
		}
		return types.NewRecord(attributes)
	case set:
		return r.set(v)
	}
	return nil
}

func (r *Reader) set(s set) types.Set {
	var members []types.Value
	for _, item := range s.items {
		if r.model.Holds(item.Present) {
			members = append(members, r.Value(item.Value))
		}
	}
	for _, p := range s.parts {
		for _, row := range p.members.rows {
			if r.model.Holds(p.present) && r.model.Holds(row.result.Present) {
				members = append(members, r.Value(row.args[0]))
			}
		}
	}
	return types.NewSet(members...)
}

func (r *Reader) atom(a *atom) types.Value {
	c := codeOf(r.model, a)
	if r.names[c] == nil {
		r.names[c] = r.inventMatching(c)
	}
	if r.names[c] == nil {
		r.names[c] = r.invent(a.sort)
	}
	return r.mention(r.names[c])
}

func (r *Reader) mention(v types.Value) types.Value {
	if uid, ok := v.(types.EntityUID); ok && !slices.Contains(r.named, uid) {
		r.named = append(r.named, uid)
	}
	return v
}

// invent returns a value that nothing else in the example has.
func (r *Reader) invent(s sort) (v types.Value) {
	for n := 1; v == nil || r.taken[v]; n++ {
		switch s {
		case text:
			v = types.String(fmt.Sprintf("other-%d", n))
		case address:
			v = types.IPAddr(netip.PrefixFrom(netip.AddrFrom4([4]byte{198, 51, 100 + byte(n>>8), byte(n)}), 32))
		default:
			noun := strings.ToLower(string(s[strings.LastIndex(string(s), ":")+1:]))
			uid := types.NewEntityUID(types.EntityType(s), types.String(fmt.Sprintf("%s-%d", noun, n)))
			r.taken[uid] = r.taken[uid] || slices.ContainsFunc(r.state.stores, func(s *Store) bool { return s.listed[uid].UID == uid })
			v = uid
		}
	}
	r.taken[v] = true
	return v
}

// is reports whether the entity v is uid in the model, without naming it.
func (r *Reader) is(v Value, uid types.EntityUID) bool {
	return r.names[codeOf(r.model, v.(choice)[0].atom)] == uid
}

// Entities returns what a request brings to rules with this store, for the values read so far.
func (r *Reader) Entities(store *Store) types.EntityMap {
	missing := map[types.Value]bool{}
	for _, a := range r.state.presence.absences {
		missing[a.entity.literal] = r.model.Holds(a.missing)
	}
	for _, entity := range r.state.presence.inspected {
		r.atom(entity)
	}
	entities := types.EntityMap{}
	bridges := map[types.EntityUID]types.EntityUID{}
	for read := 0; read < len(r.named); { // Reading an entity can name more.
		uid := r.named[read]
		read++
		declared, known := store.schema.Entities[uid.Type]
		listed, isListed := store.listed[uid]
		switch {
		case !known:
		case isListed:
			attributes := r.attributes(uid, declared.Shape, listed.Attributes)
			if !attributes.Equal(listed.Attributes) {
				listed.Attributes = attributes
				entities[uid] = listed
			}
		case !missing[uid]:
			entities[uid] = types.Entity{
				UID:        uid,
				Attributes: r.attributes(uid, declared.Shape, types.Record{}),
				Tags:       r.tags(uid, declared.Tags),
				Parents:    r.parents(uid, bridges),
			}
		}
	}
	return entities
}

func (r *Reader) attributes(uid types.EntityUID, shape resolved.RecordType, fixed types.Record) types.Record {
	attributes := types.RecordMap{}
	for _, name := range sorted(shape) {
		rows := tableFor(r.state.attributes, attribute{sort(uid.Type), name}).rows
		i := slices.IndexFunc(rows, func(row row) bool { return r.is(row.args[0], uid) })
		value, isFixed := fixed.Get(name)
		switch {
		case isFixed:
			attributes[name] = value
		case i >= 0 && r.model.Holds(rows[i].result.Present):
			attributes[name] = r.Value(Project(rows[i].result.Value, shape[name].Type))
		case i < 0 && !shape[name].Optional:
			preferred, _ := r.state.defaults[uid.Type].Get(name)
			attributes[name] = r.defaultValue(shape[name], preferred)
		}
	}
	return types.NewRecord(attributes)
}

// defaultValue returns a value for an attribute that no rule reads.
func (r *Reader) defaultValue(a resolved.Attribute, preferred types.Value) types.Value {
	switch t := a.Type.(type) {
	case resolved.EntityType:
		// Any entity of the type will do, and a new one each time would never end.
		if i := slices.IndexFunc(r.named, func(uid types.EntityUID) bool { return uid.Type == types.EntityType(t) }); i >= 0 {
			return r.named[i]
		}
	case resolved.RecordType:
		preferred, _ := preferred.(types.Record)
		attributes := types.RecordMap{}
		for _, name := range sorted(t) {
			if value, _ := preferred.Get(name); !t[name].Optional {
				attributes[name] = r.defaultValue(t[name], value)
			}
		}
		return types.NewRecord(attributes)
	case resolved.StringType:
		if values := valuesOf(a); len(values) > 0 {
			return values[max(slices.Index(values, preferred), 0)]
		}
		s, _ := preferred.(types.String)
		return s
	case resolved.BoolType:
		return types.Boolean(preferred == types.True)
	case resolved.SetType:
		return types.NewSet()
	case resolved.LongType:
		_, size := measure(preferred)
		return long.of(size)
	case resolved.ExtensionType:
		if t != "ipaddr" {
			_, size := measure(preferred)
			return unit(t).of(size)
		}
		return r.invent(address)
	}
	t := a.Type.(resolved.EntityType)
	if values := r.state.schema.Enums[types.EntityType(t)].Values; len(values) > 0 {
		return values[0]
	}
	return r.mention(r.invent(sort(t)))
}

func (r *Reader) tags(uid types.EntityUID, t resolved.IsType) types.Record {
	tags := types.RecordMap{}
	for _, row := range tableFor(r.state.tags, sort(uid.Type)).rows {
		if t != nil && r.is(row.args[0], uid) && r.model.Holds(row.result.Present) {
			tags[r.Value(row.args[1]).(types.String)] = r.Value(Project(row.result.Value, t))
		}
	}
	return types.NewRecord(tags)
}

// parents returns the nearest ancestors of uid. Where the schema does not let one be a parent, it
// invents entities between the two, and notes in bridges where each of those leads.
func (r *Reader) parents(uid types.EntityUID, bridges map[types.EntityUID]types.EntityUID) types.EntityUIDSet {
	ancestors := r.ancestors(uid)
	if far, ok := bridges[uid]; ok {
		ancestors = append(ancestors, far)
	}
	direct := r.state.schema.Entities[uid.Type].ParentTypes
	var parents, indirect []types.EntityUID
	for _, ancestor := range ancestors {
		indirect = append(indirect, r.ancestors(ancestor)...)
	}
	for _, ancestor := range ancestors {
		if slices.Contains(indirect, ancestor) {
			continue
		}
		if step := r.state.hierarchy.stepToward(direct, ancestor.Type); step != ancestor.Type {
			bridge := r.mention(r.invent(sort(step))).(types.EntityUID)
			bridges[bridge], ancestor = ancestor, bridge
		}
		parents = append(parents, ancestor)
	}
	return types.NewEntityUIDSet(parents...)
}

func (r *Reader) ancestors(uid types.EntityUID) (found []types.EntityUID) {
	for _, e := range r.state.hierarchy.edges {
		if r.model.Holds(e.holds) && r.is(e.child.value(), uid) {
			found = append(found, r.atom(e.ancestor).(types.EntityUID))
		}
	}
	return found
}
