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
