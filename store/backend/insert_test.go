package backend_test

import (
	"context"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/store"
)

var _ = Describe("Transactions that only insert", func() {
	const transactions, faulty = 100, 7
	var (
		site          *Site
		orders, lines = store.NewTable("orders", "id, note"), store.NewTable("lines", "amount")
	)
	BeforeEach(func(ctx context.Context) {
		site = New()
		Expect(site.Store.DB.Transact(ctx, store.Origin{}, func(tx *store.Tx) error {
			tx.Exec(`CREATE TABLE orders (id integer PRIMARY KEY, note text)`)
			tx.Exec(`CREATE TABLE lines (amount integer CHECK (amount >= 0))`)
			return nil
		})).To(Succeed())
	})
	insertAll := func(ctx context.Context, amount func(i int) any) []error {
		errs := make([]error, transactions)
		var all sync.WaitGroup
		for i := range errs {
			all.Go(func() {
				errs[i] = site.Store.DB.Transact(ctx, store.Origin{}, func(tx *store.Tx) error {
					tx.Insert(orders, i, "note")
					tx.Insert(lines, amount(i))
					return nil
				})
			})
		}
		all.Wait()
		return errs
	}

	It("share their commits", func(ctx context.Context) {
		Expect(insertAll(ctx, func(i int) any { return i })).To(HaveEach(Succeed()))
		Expect(site.Count(`orders JOIN lines ON amount = id AND orders.xmin = lines.xmin`)).To(Equal(transactions))
		Expect(site.Count(`(SELECT DISTINCT xmin::text FROM orders) commits`)).To(BeNumerically("<", transactions))
	})

	It("keep their rows in order, however many, also among other statements", func(ctx context.Context) {
		Expect(site.Store.DB.Transact(ctx, store.Origin{}, func(tx *store.Tx) error {
			for i := range transactions {
				if tx.Insert(lines, i); i == faulty {
					tx.Exec(`DELETE FROM lines WHERE amount = $1`, i)
				}
			}
			return nil
		})).To(Succeed())
		Expect(site.Count(`(SELECT amount > lag(amount, 1, -1) OVER (ORDER BY ctid) AS rises FROM lines) l WHERE rises`)).To(Equal(transactions - 1))
	})

	DescribeTable("fail alone, and whole", func(ctx context.Context, bad any) {
		errs := insertAll(ctx, func(i int) any {
			if i == faulty {
				return bad
			}
			return i
		})
		for i, err := range errs {
			Expect(err != nil).To(Equal(i == faulty), "transaction %d: %v", i, err)
		}
		Expect(site.Count(`orders`)).To(Equal(transactions - 1))
		Expect(site.Count(`lines`)).To(Equal(transactions - 1))
	}, Entry("on a value that PostgreSQL refuses", -1), Entry("on one that cannot be sent", struct{}{}))
})
