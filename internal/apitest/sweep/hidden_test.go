package sweep_test

import (
	"maps"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

// essence leaves out what differs between any two answers.
func essence(a Answer) []any {
	body := strings.ReplaceAll(string(a.Body), a.Header.Get("Correlation-Id"), "")
	a.Header.Del("Correlation-Id")
	a.Header.Del("Date")
	return []any{a.Status, body, a.Header}
}

// about returns the request with another ID in place of one.
func (r request) about(old, other schemas.ID) request {
	r.path, r.body = strings.ReplaceAll(r.path, old.String(), other.String()), strings.ReplaceAll(r.body, old.String(), other.String())
	return r
}

var _ = Describe("To an outsider", Ordered, ContinueOnFailure, func() {
	var (
		s         *stage
		outsiders map[string]*Actor
		private   map[string]schemas.ID // a DM and its parts, by the path that takes each
	)
	BeforeAll(func() {
		o := newOutside()
		DeferCleanup(o.Close)
		s = newStage(New(o.configure), o)
		outsiders = map[string]*Actor{"person": s.As("robin"), "agent": s.As("writer"), "app": s.as(s.app())}
		dm := Must(s.alex.CreateDM(ctx, schemas.DMCreate{UserIDs: []schemas.ID{s.ID("sam")}}))
		private = map[string]schemas.ID{"/channels/{id}": dm.ID, "/threads/{id}": dm.MainThreadID, "/messages/{id}": s.alex.Say(dm.MainThreadID, text).ID}
	})

	It("there is a scenario for each operation, and no other", func() {
		var ids []string
		for _, op := range schemas.Operations() {
			ids = append(ids, op.ID)
		}
		Expect(slices.Collect(maps.Keys(s.scenarios()))).To(ConsistOf(ids))
	})

	for _, op := range schemas.Operations() {
		if op.Public {
			continue
		}
		It(op.ID+" wants a credential, and shows no difference between hidden and unknown", func() {
			r := s.valid(op)
			bearer := r.by.Bearer
			for _, wrong := range []string{"", bearer[:len(bearer)-4] + "AAAA"} {
				r.by = s.With(wrong)
				Expect(r.send()).To(BeProblem(401, schemas.CodeUnauthenticated))
			}
			alike := func(r request, id schemas.ID, who string) {
				hidden := r.send()
				Expect(hidden.Status).To(BeElementOf(403, 404), who)
				Expect(essence(hidden)).To(Equal(essence(r.about(id, schemas.NewID()).send())), who)
			}
			for _, id := range r.ids {
				for who, outsider := range outsiders {
					r.by = outsider
					alike(r, id, who)
				}
			}
			for part, id := range private {
				if r.by = s.owner; strings.Contains(op.Path, part) {
					alike(r.about(r.ids[0], id), id, "an owner, about a DM")
				}
			}
		})
	}

	It("the decision API shows no difference either", func() {
		for _, op := range schemas.Operations() {
			if !op.HasBody || op.Action != "access.evaluate" && op.Action != "policy.explain" {
				continue
			}
			general, r := s.world["General"], s.valid(op)
			dm := r.about(general, private["/channels/{id}"])
			Expect(essence(dm.send())).To(Equal(essence(r.about(general, schemas.NewID()).send())), op.ID)
			r = r.about(s.alex.ID, outsiders["person"].ID)
			r.by = outsiders["person"]
			Expect(essence(r.send())).To(Equal(essence(r.about(general, schemas.NewID()).send())), op.ID)
		}
	})
})
