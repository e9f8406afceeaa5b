package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestBench(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Benchmark")
}

var _ = Describe("The oracle", func() {
	w := &dataset{groupsOf: [][]int{{7}}, channel: map[string]int{"a": 3, "b": 5}, grantsTo: map[ref][]grant{
		{false, 0}: {{target: ref{false, 3}, level: trigger}},
		{true, 7}:  {{target: ref{false, 5}, level: read}},
		{true, 8}:  {{target: ref{true, 0}, level: trigger}},
	}}

	It("adds up a person's grants and those of their groups", func() {
		Expect(w.reach(0, trigger)).To(Equal([]int{3}))
		Expect(w.reach(0, read)).To(Equal([]int{3, 5}))
	})

	It("notices a channel too few or too many", func() {
		a, b := []byte("a"), []byte("b")
		Expect(w.checkReadable(0, [][]byte{b, a})).To(Succeed())
		Expect(w.checkReadable(0, [][]byte{a, a})).NotTo(Succeed())
		Expect(w.checkReadable(0, [][]byte{a, b, []byte("c")})).NotTo(Succeed())
	})
})

var _ = DescribeTable("A load", func(status int, answer string, outcome OmegaMatcher) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, answer)
	}))
	defer server.Close()
	ask := posting(&process{address: server.Listener.Addr().String()}, always(head(http.MethodPost, "/", "")),
		func(body []byte, i int) []byte { return fmt.Append(body, i) },
		func(answer []byte, _ int) error {
			return checkVerdicts(answer, `"decision":`, []pair{{allowed: true}, {allowed: false}})
		})
	r, err := load{connections: 2, requests: 10, open: ask}.run(context.Background())
	Expect(fmt.Sprint(len(r.latencies), " ", err)).To(outcome)
},
	Entry("counts right answers", 200, `"decision":true,"decision":false`, Equal("10 <nil>")),
	Entry("reads chunked ones", 200, `"decision":true,`+strings.Repeat(" ", 10_000)+`"decision":false`, Equal("10 <nil>")),
	Entry("fails on a wrong one", 200, `"decision":true,"decision":true`, HavePrefix("0 wrong answer")),
	Entry("fails on a missing one", 200, `"decision":true`, HavePrefix("0 a verdict is missing")),
	Entry("fails on a refusal", 503, `"decision":true,"decision":false`, HavePrefix("0 refused")),
)
