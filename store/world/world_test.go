package world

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
	RunSpecs(t, "World")
}

type rowKey struct {
	kind Kind
	id   schemas.ID
}

// database stands for the view facts.
type database map[rowKey][]byte

var kinds = []Kind{KindPrincipal, KindCredential, KindGroup, KindMembership, KindGrant, KindSpace, KindChannel, KindSigningKey}

// change writes or deletes a few rows, and returns the world that catches up from w. IDs are few and
// share two shards, so that changes meet.
func (db database) change(r *rand.Rand, w *World) *World {
	id := func(kind Kind) schemas.ID {
		return schemas.ID{0: byte(1 + slices.Index(kinds, kind)), 14: byte(r.IntN(3)), 15: byte(r.IntN(2))}
	}
	orNone := func(kind Kind) schemas.ID { return []schemas.ID{id(kind), {}}[r.IntN(2)] }
	draft := w.Draft()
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
	return draft.World()
}

func (db database) readAfresh() *World {
	draft := Empty().Draft()
	for key, image := range db {
		Expect(draft.Put(key.kind, key.id, image)).To(Succeed())
	}
	return draft.World()
}

// contents lists all that a world holds, whatever the order within its indexes.
func contents(w *World) []string {
	return slices.Sorted(slices.Values(slices.Concat(
		subjects(w), rows("credentials", &w.credentials), rows("memberships", &w.memberships),
		rows("grants", &w.grants), rows("spaces", &w.spaces), rows("channels", &w.channels),
		entries("members", &w.members),
		entries("grantsOn", &w.grantsOn), entries("channelsIn", &w.channelsIn), entries("attachedTo", &w.attachedTo),
		[]string{fmt.Sprint(w.owners, w.signingKeys)},
	)))
}

func subjects(w *World) (lines []string) {
	for id, s := range w.subjects.all() {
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

var _ = Describe("A world", func() {
	It("that caught up step by step equals one read afresh", func() {
		r, db, w := rand.New(rand.NewPCG(1, 1)), database{}, Empty()
		for range 300 {
			w = db.change(r, w)
			Expect(contents(w)).To(Equal(contents(db.readAfresh())))
		}
	})

	It("stays as it is, whatever is drafted from it or beside it", func() {
		r := rand.New(rand.NewPCG(2, 2))
		worlds, databases := []*World{Empty()}, []database{{}}
		for range 500 {
			from := max(0, len(worlds)-1-r.IntN(4))
			db := maps.Clone(databases[from])
			worlds, databases = append(worlds, db.change(r, worlds[from])), append(databases, db)
			View{World: worlds[from]}.WithGrant(&Grant{ID: schemas.NewID(), SubjectID: schemas.ID{0: 1}})
		}
		for i, w := range worlds {
			Expect(contents(w)).To(Equal(contents(databases[i].readAfresh())))
		}
	})
})
