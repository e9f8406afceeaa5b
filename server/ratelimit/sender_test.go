package ratelimit_test

import (
	"net/http"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/server/ratelimit"
)

func TestRatelimit(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Rate limits")
}

var _ = DescribeTable("The sender of a request", func(peer, want string, forwarded ...string) {
	r := &http.Request{RemoteAddr: peer, Header: http.Header{"X-Forwarded-For": forwarded}}
	Expect(ratelimit.Sender(r, []string{"10.0.0.0/8", "::1"})).To(Equal(want))
},
	Entry("is the peer without the header", "10.0.0.1:1", "10.0.0.1"),
	Entry("is a peer that is no proxy", "192.0.2.9:1", "192.0.2.9", "192.0.2.1"),
	Entry("is a proxy's client", "[::1]:1", "192.0.2.1", "192.0.2.1"),
	Entry("may have a port", "10.0.0.1:1", "192.0.2.1", "192.0.2.1:51234"),
	Entry("may have brackets", "10.0.0.1:1", "2001:db8::/64", "[2001:db8::7]"),
	Entry("may have both", "10.0.0.1:1", "2001:db8::/64", "[2001:db8::7]:51234"),
	Entry("may be IPv4 written as IPv6", "[::ffff:10.0.0.1]:1", "192.0.2.1", "::ffff:192.0.2.1"),
	Entry("lies behind all proxies", "10.0.0.1:1", "192.0.2.1", "192.0.2.1:1, 10.0.0.2:2"),
	Entry("is not what the client claims", "10.0.0.1:1", "192.0.2.1", "198.51.100.1, 192.0.2.1:1"),
	Entry("nor what it claims on a line of its own", "10.0.0.1:1", "192.0.2.1", "198.51.100.1", "192.0.2.1"),
	Entry("is the proxy if that names nobody", "10.0.0.1:1", "10.0.0.1", "198.51.100.1, unknown"),
)
