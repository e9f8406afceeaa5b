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
	for i := range 20 {
		refund(`{"amount":900,"order":"` + strconv.Itoa(i) + strings.Repeat("x", 500_000) + `"}`)
	}
	first := Must(sam.ListCalls(ctx))
	Expect(first.Items).To(HaveLen(17))
	rest := Must(sam.ListCalls(ctx, client.Query("cursor", first.NextCursor)))
	Expect(rest.Items).To(HaveLen(3))
	Expect(rest.NextCursor).To(BeEmpty())
})
