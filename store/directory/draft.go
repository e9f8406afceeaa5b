package directory

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"example.com/assent/engine"
	"example.com/assent/schemas"
)

// Draft builds the next snapshot from a previous one, which it leaves as it is.
type Draft struct {
	next *Snapshot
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

// Draft starts the next snapshot.
func (snap *Snapshot) Draft() *Draft {
	next := *snap
	for _, t := range []interface{ fork() }{
		&next.subjects, &next.credentials, &next.memberships, &next.grants, &next.spaces, &next.channels,
		&next.members, &next.grantsOn, &next.channelsIn, &next.attachedTo, &next.named,
	} {
		t.fork()
	}
	return &Draft{next: &next, Changed: map[Kind][]schemas.ID{}}
}

// Snapshot returns the result. The draft must not be used afterwards.
func (d *Draft) Snapshot() *Snapshot { return d.next }

// Put records what a fact is now. A nil image means that it is gone.
func (d *Draft) Put(kind Kind, id schemas.ID, image []byte) error {
	d.Changed[kind] = append(d.Changed[kind], id)
	switch kind {
	case KindPrincipal:
		return read(image, func(row *Principal) { d.putPrincipal(id, row) })
	case KindCredential:
		return put(&d.next.credentials, id, image, func(_, _ *Credential) {})
	case KindGroup:
		return read(image, func(row *schemas.Group) { d.editSubject(id, func(s *subject) { s.group = row }) })
	case KindMembership:
		return put(&d.next.memberships, id, image, d.indexMembership)
	case KindGrant:
		return put(&d.next.grants, id, image, d.indexGrant)
	case KindSpace:
		return put(&d.next.spaces, id, image, d.indexSpace)
	case KindChannel:
		return put(&d.next.channels, id, image, d.indexChannel)
	case KindSigningKey:
		return d.putSigningKey(id, image)
	case KindRules:
		return d.putRules(id, image)
	case KindVersion:
		return json.Unmarshal(image, &d.next.Version)
	}
	return fmt.Errorf("unknown kind of fact %q", kind)
}

// read decodes a row's image and passes it to use. A nil image gives a nil row.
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

// put replaces or deletes a row, and calls reindex with the old and the new one. Either may be nil.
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

func (d *Draft) putPrincipal(id schemas.ID, row *Principal) {
	if before, after := d.next.Principal(id).nameKeys(), row.nameKeys(); !slices.Equal(before, after) {
		for _, key := range before {
			d.next.named.remove(key, id)
		}
		for _, key := range after {
			d.next.named.add(key, id)
		}
	}
	if old := d.next.Principal(id); old != nil && !old.OwnerSince.IsZero() {
		d.next.owners = without(d.next.owners, id)
	}
	if row != nil && !row.OwnerSince.IsZero() {
		d.next.owners = schemas.SortIDs(append(slices.Clone(d.next.owners), id))
	}
	d.editSubject(id, func(s *subject) { s.principal = row })
}

func (d *Draft) indexMembership(old, row *schemas.Membership) {
	if old != nil {
		d.editSubject(old.UserID, func(s *subject) { s.joined = without(s.joined, joined{old.GroupID, old.ExpiresAt}) })
		d.next.members.remove(old.GroupID, old)
	}
	if row != nil {
		d.editSubject(row.UserID, func(s *subject) { s.joined = append(s.joined, joined{row.GroupID, row.ExpiresAt}) })
		d.next.members.add(row.GroupID, row)
	}
}

func (d *Draft) indexGrant(old, row *Grant) {
	if old != nil {
		d.editSubject(old.SubjectID, func(s *subject) { s.grants = without(s.grants, grantAt{tailOf(old.TargetID), old}) })
		d.next.grantsOn.remove(old.TargetID, old)
	}
	if row != nil {
		d.editSubject(row.SubjectID, func(s *subject) { s.grants = append(s.grants, grantAt{tailOf(row.TargetID), row}) })
		d.next.grantsOn.add(row.TargetID, row)
	}
}

func (d *Draft) indexSpace(old, row *schemas.Space) {
	if old != nil && !old.Operator.AgentID.IsZero() {
		d.next.attachedTo.remove(old.Operator.AgentID, old.ID)
	}
	if row != nil && !row.Operator.AgentID.IsZero() {
		d.next.attachedTo.add(row.Operator.AgentID, row.ID)
	}
}

func (d *Draft) indexChannel(old, row *Channel) {
	if old != nil {
		d.next.channelsIn.remove(old.SpaceID, old.ID)
		for _, principal := range old.attached() {
			d.next.attachedTo.remove(principal, old.ID)
		}
	}
	if row != nil {
		if !row.SpaceID.IsZero() {
			d.next.channelsIn.add(row.SpaceID, row.ID)
		}
		for _, principal := range row.attached() {
			d.next.attachedTo.add(principal, row.ID)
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

func (d *Draft) putSigningKey(id schemas.ID, image []byte) error {
	d.next.signingKeys = slices.DeleteFunc(slices.Clone(d.next.signingKeys), func(key SigningKey) bool { return key.ID == id })
	return read(image, func(key *SigningKey) {
		if key != nil {
			d.next.signingKeys = append(d.next.signingKeys, *key)
			slices.SortFunc(d.next.signingKeys, func(a, b SigningKey) int { return a.ID.Compare(b.ID) })
		}
	})
}

func (d *Draft) putRules(id schemas.ID, image []byte) error {
	if image == nil {
		// The rules that replace the deleted ones may have been put already, and must stay.
		if id == d.next.rulesID {
			d.next.Rules, d.next.RulesErr, d.next.rulesID = engine.Builtin(), nil, schemas.ID{}
		}
		return nil
	}
	var folder engine.Folder
	if err := json.Unmarshal(image, &folder); err != nil {
		return err
	}
	rules, err := LoadRules(folder)
	if err != nil {
		// The snapshot must still load, or the rules could not be replaced.
		rules, err = engine.Builtin(), fmt.Errorf("the applied rules do not load; `assent policy apply` replaces them: %w", err)
	}
	d.next.Rules, d.next.RulesErr, d.next.rulesID = rules, err, id
	return nil
}
