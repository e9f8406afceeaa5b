package calls_test

import (
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/server/client"
)

var _ = It("ends a page of calls once their arguments are large, and loses none", func() {
	for i := range 8 {
		refund(`{"amount":900,"order":"` + strconv.Itoa(i) + strings.Repeat("x", 500_000) + `"}`)
	}
	Expect(Must(sam.ListCalls(ctx)).Items).To(HaveLen(5))
	Expect(client.Collect(ctx, sam.ListCalls)).To(HaveLen(8))
})

var _ = It("lists for an owner the calls that they may read, although a site's rule takes approve_actions from them", func() {
	call := refund(large)
	site.Apply(shopWith(`@id("owners-approve-nothing") @reason("not_an_approver") forbid (principal is User, action == Standing::Action::"approve_actions", resource) when { principal.owner };`))
	Expect(show(call).ID).To(Equal(call.ID))
	Expect(Must(owner.ListCalls(ctx)).Items).To(HaveExactElements(HaveField("ID", call.ID)))
	Expect(Must(owner.ListCalls(ctx, client.Query("answerable", "true"))).Items).To(BeEmpty())
})
