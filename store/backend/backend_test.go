package backend_test

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
)

func TestBackend(t *testing.T) { RunSuite(t, "Backend") }

var _ = DescribeTable("A change that leaves no owner does not commit",
	func(ctx context.Context, after func(context.Context, *directory.Change)) {
		site := New()
		err := site.Store.Transact(ctx, store.Origin{}, func(u backend.Unit) error {
			change := Must(directory.Lock(ctx, u.Tx, u.Dir))
			directory.SetOwner(change, site.ID("owner"), false)
			after(ctx, change)
			return nil
		})
		Expect(err).To(MatchError(ContainSubstring("last_owner")))
		Expect(site.Count(`principals WHERE owner_since IS NOT NULL`)).To(Equal(1))
		Expect(site.Audit("invariant.check")).To(HaveExactElements(HaveField("DenyReason", "last_owner")))
	},
	Entry("if its author never asks for the check", func(context.Context, *directory.Change) {}),
	Entry("if its author ignores the check's error", func(ctx context.Context, c *directory.Change) { _ = c.Apply(ctx) }),
	Entry("if the view was renewed since the write", func(ctx context.Context, c *directory.Change) { Expect(c.Dir.Sync(ctx, c.Tx)).To(Succeed()) }),
	Entry("if the lock was asked for again", func(ctx context.Context, c *directory.Change) { Must(directory.Lock(ctx, c.Tx, c.Dir)) }),
)
