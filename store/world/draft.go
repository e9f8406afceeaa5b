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
		&next.subjects, &next.credentials, &next.memberships, &next.grants, &next.spaces, &next.channels,
		&next.members, &next.grantsOn, &next.channelsIn, &next.attachedTo,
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
		return read(image, func(row *Principal) { w.putPrincipal(id, row) })
	case KindCredential:
		return put(&w.credentials, id, image, func(_, _ *Credential) {})
	case KindGroup:
		return read(image, func(row *schemas.Group) { w.editSubject(id, func(s *subject) { s.group = row }) })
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

// read has use see the row in image, or nil.
func read[V any](image []byte, use func(*V)) error {
	var row *V
	if image != nil {
		if err := json.Unmarshal(image, &row); err != nil {
			return err
		}
	}
	use(row)
	return nil
}

// put replaces a row, and has reindex follow. Either of its arguments may be nil.
func put[V any](rows *table[*V], id schemas.ID, image []byte, reindex func(old, row *V)) error {
	return read(image, func(row *V) {
		reindex(rows.get(id), row)
		if row == nil {
			rows.delete(id)
		} else {
			rows.set(id, row)
		}
	})
}

func (w *World) putPrincipal(id schemas.ID, row *Principal) {
	if old := w.Principal(id); old != nil && !old.OwnerSince.IsZero() {
		w.owners = without(w.owners, id)
	}
	if row != nil && !row.OwnerSince.IsZero() {
		w.owners = schemas.SortIDs(append(slices.Clone(w.owners), id))
	}
	w.editSubject(id, func(s *subject) { s.principal = row })
}

func (w *World) indexMembership(old, row *schemas.Membership) {
	if old != nil {
		w.editSubject(old.UserID, func(s *subject) { s.joined = without(s.joined, joined{old.GroupID, old.ExpiresAt}) })
		w.members.remove(old.GroupID, old)
	}
	if row != nil {
		w.editSubject(row.UserID, func(s *subject) { s.joined = append(s.joined, joined{row.GroupID, row.ExpiresAt}) })
		w.members.add(row.GroupID, row)
	}
}

func (w *World) indexGrant(old, row *Grant) {
	if old != nil {
		w.editSubject(old.SubjectID, func(s *subject) { s.grants = without(s.grants, grantAt{tailOf(old.TargetID), old}) })
		w.grantsOn.remove(old.TargetID, old)
	}
	if row != nil {
		w.editSubject(row.SubjectID, func(s *subject) { s.grants = append(s.grants, grantAt{tailOf(row.TargetID), row}) })
		w.grantsOn.add(row.TargetID, row)
	}
}

func (w *World) indexSpace(old, row *schemas.Space) {
	if old != nil && !old.Operator.AgentID.IsZero() {
		w.attachedTo.remove(old.Operator.AgentID, old.ID)
	}
	if row != nil && !row.Operator.AgentID.IsZero() {
		w.attachedTo.add(row.Operator.AgentID, row.ID)
	}
}

func (w *World) indexChannel(old, row *Channel) {
	if old != nil {
		w.channelsIn.remove(old.SpaceID, old.ID)
		for _, principal := range old.attached() {
			w.attachedTo.remove(principal, old.ID)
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
