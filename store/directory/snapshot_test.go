package directory

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/schemas"
)

func TestWorld(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Directory")
}

type rowKey struct {
	kind Kind
	id   schemas.ID
}

// database stands for the view facts.
type database map[rowKey][]byte

var kinds = []Kind{KindPrincipal, KindCredential, KindGroup, KindMembership, KindGrant, KindSpace, KindChannel, KindSigningKey}

// change writes or deletes a few rows, and returns the snapshot that catches up from w. IDs are few and
// share two shards, so that changes meet.
func (db database) change(r *rand.Rand, snap *Snapshot) *Snapshot {
	id := func(kind Kind) schemas.ID {
		return schemas.ID{0: byte(1 + slices.Index(kinds, kind)), 14: byte(r.IntN(3)), 15: byte(r.IntN(2))}
	}
	orNone := func(kind Kind) schemas.ID { return []schemas.ID{id(kind), {}}[r.IntN(2)] }
	draft := snap.Draft()
	for range 1 + r.IntN(6) {
		kind := kinds[r.IntN(len(kinds))]
		key, operator := rowKey{kind, id(kind)}, schemas.Operator{AgentID: orNone(KindPrincipal)}
		channel := schemas.Channel{ID: key.id, SpaceID: id(KindSpace), Operator: operator}
		if r.IntN(3) == 0 {
			channel = schemas.Channel{ID: key.id, ParticipantIDs: schemas.SortIDs([]schemas.ID{id(KindPrincipal), id(KindPrincipal)})}
		}
		principal := Principal{PrincipalRef: schemas.PrincipalRef{ID: key.id}}
		if r.IntN(2) == 0 {
			principal.OwnerSince = principal.OwnerSince.Plus(1e18)
		}
		image, err := json.Marshal(map[Kind]any{
			KindPrincipal:  principal,
			KindCredential: Credential{ID: key.id, PrincipalID: id(KindPrincipal)},
			KindGroup:      schemas.Group{ID: key.id, Name: fmt.Sprint(r.Int())},
			KindMembership: schemas.Membership{ID: key.id, GroupID: id(KindGroup), UserID: id(KindPrincipal), ExpiresAt: principal.OwnerSince},
			KindGrant:      Grant{ID: key.id, SubjectID: id([]Kind{KindPrincipal, KindGroup}[r.IntN(2)]), TargetID: orNone(KindSpace)},
			KindSpace:      schemas.Space{ID: key.id, Operator: operator},
			KindChannel:    Channel{Channel: channel},
			KindSigningKey: SigningKey{ID: key.id, PrivateKey: fmt.Sprint(r.Int())},
		}[kind], json.OmitZeroStructFields(true))
		Expect(err).NotTo(HaveOccurred())
		if db[key] = image; r.IntN(4) == 0 {
			delete(db, key)
		}
		Expect(draft.Put(kind, key.id, db[key])).To(Succeed())
	}
	return draft.Snapshot()
}

func (db database) readAfresh() *Snapshot {
	draft := Empty().Draft()
	for key, image := range db {
		Expect(draft.Put(key.kind, key.id, image)).To(Succeed())
	}
	return draft.Snapshot()
}

// contents lists all that a snapshot holds, whatever the order within its indexes.
func contents(snap *Snapshot) []string {
	return slices.Sorted(slices.Values(slices.Concat(
		subjects(snap), rows("credentials", &snap.credentials), rows("memberships", &snap.memberships),
		rows("grants", &snap.grants), rows("spaces", &snap.spaces), rows("channels", &snap.channels),
		entries("members", &snap.members),
		entries("grantsOn", &snap.grantsOn), entries("channelsIn", &snap.channelsIn), entries("attachedTo", &snap.attachedTo),
		[]string{fmt.Sprint(snap.owners, snap.signingKeys)},
	)))
}

func subjects(snap *Snapshot) (lines []string) {
	for id, s := range snap.subjects.all() {
		lines = append(lines, fmt.Sprint("subject", id, s.principal, s.group))
		for _, j := range s.joined {
			lines = append(lines, fmt.Sprint("joined", id, j))
		}
		for _, at := range s.grants {
			lines = append(lines, fmt.Sprint("granted", id, at.tail, at.grant))
		}
	}
	return lines
}

func rows[V any](name string, t *table[V]) (lines []string) {
	for id, row := range t.all() {
		lines = append(lines, fmt.Sprint(name, id, row))
	}
	return lines
}

func entries[V comparable](name string, x *index[V]) (lines []string) {
	for id, list := range x.all() {
		lines = append(lines, fmt.Sprint(name, id))
		for _, entry := range list {
			lines = append(lines, fmt.Sprint(name, id, entry))
		}
	}
	return lines
}

var _ = Describe("A snapshot", func() {
	It("that caught up step by step equals one read afresh", func() {
		r, db, snap := rand.New(rand.NewPCG(1, 1)), database{}, Empty()
		for range 300 {
			snap = db.change(r, snap)
			Expect(contents(snap)).To(Equal(contents(db.readAfresh())))
		}
	})

	It("stays as it is, whatever is drafted from it or beside it", func() {
		r := rand.New(rand.NewPCG(2, 2))
		worlds, databases := []*Snapshot{Empty()}, []database{{}}
		for range 500 {
			from := max(0, len(worlds)-1-r.IntN(4))
			db := maps.Clone(databases[from])
			worlds, databases = append(worlds, db.change(r, worlds[from])), append(databases, db)
			View{Snapshot: worlds[from]}.withGrant(&Grant{ID: schemas.NewID(), SubjectID: schemas.ID{0: 1}})
		}
		for i, snap := range worlds {
			Expect(contents(snap)).To(Equal(contents(databases[i].readAfresh())))
		}
	})
})
