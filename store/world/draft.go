package world

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"example.com/assent/engine"
	"example.com/assent/schemas"
)

// Draft builds the next world from a previous one, which it leaves as it is.
type Draft struct {
	next *World
	// Changed lists the IDs that were put, by kind.
	Changed map[Kind][]schemas.ID
}

// Kind is a kind of row in the view facts.
type Kind string

// The kinds of facts. KindVersion comes last in every read, and names what was read.
const (
	KindPrincipal  Kind = "principal"
	KindCredential Kind = "credential"
	KindGroup      Kind = "group"
	KindMembership Kind = "membership"
	KindGrant      Kind = "grant"
	KindSpace      Kind = "space"
	KindChannel    Kind = "channel"
	KindSigningKey Kind = "signing_key"
	KindRules      Kind = "rules"
	KindVersion    Kind = "version"
)

// Draft starts the next world.
func (w *World) Draft() *Draft {
	next := *w
	for _, t := range []interface{ fork() }{
		&next.principals, &next.credentials, &next.groups, &next.memberships, &next.grants, &next.spaces, &next.channels,
		&next.membershipsOf, &next.grantsTo, &next.members, &next.grantsOn, &next.channelsIn, &next.attachedTo,
	} {
		t.fork()
	}
	return &Draft{next: &next, Changed: map[Kind][]schemas.ID{}}
}

// World returns the result. The draft must not be used afterwards.
func (d *Draft) World() *World { return d.next }

// Put records what a fact is now. A nil image means that it is gone.
func (d *Draft) Put(kind Kind, id schemas.ID, image []byte) error {
	d.Changed[kind] = append(d.Changed[kind], id)
	w := d.next
	switch kind {
	case KindPrincipal:
		return put(&w.principals, id, image, w.indexPrincipal)
	case KindCredential:
		return put(&w.credentials, id, image, func(_, _ *Credential) {})
	case KindGroup:
		return put(&w.groups, id, image, func(_, _ *schemas.Group) {})
	case KindMembership:
		return put(&w.memberships, id, image, w.indexMembership)
	case KindGrant:
		return put(&w.grants, id, image, w.indexGrant)
	case KindSpace:
		return put(&w.spaces, id, image, w.indexSpace)
	case KindChannel:
		return put(&w.channels, id, image, w.indexChannel)
	case KindSigningKey:
		return w.putSigningKey(id, image)
	case KindRules:
		return w.putRules(id, image)
	case KindVersion:
		return json.Unmarshal(image, &w.Version)
	}
	return fmt.Errorf("unknown kind of fact %q", kind)
}

// put replaces a row, and has reindex follow. Either of its arguments may be nil.
func put[V any](rows *table[*V], id schemas.ID, image []byte, reindex func(old, row *V)) error {
	old := rows.get(id)
	if image == nil {
		rows.delete(id)
		reindex(old, nil)
		return nil
	}
	row := new(V)
	if err := json.Unmarshal(image, row); err != nil {
		return err
	}
	rows.set(id, row)
	reindex(old, row)
	return nil
}

func (w *World) indexPrincipal(old, row *Principal) {
	if old != nil && !old.OwnerSince.IsZero() {
		w.owners = slices.DeleteFunc(slices.Clone(w.owners), is(old.ID))
	}
	if row != nil && !row.OwnerSince.IsZero() {
		w.owners = schemas.SortIDs(append(slices.Clone(w.owners), row.ID))
	}
}

func (w *World) indexMembership(old, row *schemas.Membership) {
	if old != nil {
		w.membershipsOf.remove(old.UserID, func(m schemas.Membership) bool { return m.ID == old.ID })
		w.members.remove(old.GroupID, func(m *schemas.Membership) bool { return m.ID == old.ID })
	}
	if row != nil {
		w.membershipsOf.add(row.UserID, *row)
		w.members.add(row.GroupID, row)
	}
}

func (w *World) indexGrant(old, row *Grant) {
	if old != nil {
		w.grantsTo.remove(old.SubjectID, func(at grantAt) bool { return at.grant.ID == old.ID })
		w.grantsOn.remove(old.TargetID, func(g *Grant) bool { return g.ID == old.ID })
	}
	if row != nil {
		w.grantsTo.add(row.SubjectID, grantAt{tailOf(row.TargetID), row})
		w.grantsOn.add(row.TargetID, row)
	}
}

func (w *World) indexSpace(old, row *schemas.Space) {
	if old != nil && !old.Operator.AgentID.IsZero() {
		w.attachedTo.remove(old.Operator.AgentID, is(old.ID))
	}
	if row != nil && !row.Operator.AgentID.IsZero() {
		w.attachedTo.add(row.Operator.AgentID, row.ID)
	}
}

func (w *World) indexChannel(old, row *Channel) {
	if old != nil {
		w.channelsIn.remove(old.SpaceID, is(old.ID))
		for _, principal := range old.attached() {
			w.attachedTo.remove(principal, is(old.ID))
		}
	}
	if row != nil {
		if !row.SpaceID.IsZero() {
			w.channelsIn.add(row.SpaceID, row.ID)
		}
		for _, principal := range row.attached() {
			w.attachedTo.add(principal, row.ID)
		}
	}
}

// attached returns the principals that a channel's own row names.
func (c *Channel) attached() []schemas.ID {
	if c.Operator.AgentID.IsZero() {
		return c.ParticipantIDs
	}
	return []schemas.ID{c.Operator.AgentID}
}

func (w *World) putSigningKey(id schemas.ID, image []byte) error {
	w.signingKeys = slices.DeleteFunc(slices.Clone(w.signingKeys), func(key SigningKey) bool { return key.ID == id })
	if image == nil {
		return nil
	}
	var key SigningKey
	if err := json.Unmarshal(image, &key); err != nil {
		return err
	}
	w.signingKeys = append(w.signingKeys, key)
	slices.SortFunc(w.signingKeys, func(a, b SigningKey) int { return a.ID.Compare(b.ID) })
	return nil
}

func (w *World) putRules(id schemas.ID, image []byte) error {
	if image == nil {
		// Its successor may have been put already.
		if id == w.rulesID {
			w.Rules, w.RulesErr, w.rulesID = engine.Builtin(), nil, schemas.ID{}
		}
		return nil
	}
	var folder engine.Folder
	if err := json.Unmarshal(image, &folder); err != nil {
		return err
	}
	rules, err := engine.Load(folder)
	if err == nil {
		err = rules.Servable()
	}
	if err != nil {
		// The world must still load, or the rules could not be replaced.
		rules, err = engine.Builtin(), fmt.Errorf("the applied rules do not load; `assent policy apply` replaces them: %w", err)
	}
	w.Rules, w.RulesErr, w.rulesID = rules, err, id
	return nil
}
