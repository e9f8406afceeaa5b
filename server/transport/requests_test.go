package transport_test

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
)

const post = "POST / HTTP/1.1\nHost: example.com\n"

var _ = DescribeTableSubtree("A request", func(secure bool) {
	var n *node
	BeforeEach(func() { n = newNode(secure) })

	DescribeTable("reaches the handler as it was sent", func(request, seen string) {
		n.start(echo)
		l := n.dial()
		Expect(l.send(request).answer()).To(says(seen))
		Expect(l.send(get).answer()).To(says("GET example.com /next ? [] "), "nothing of it is left over")
	},
		Entry("with a body", post+"Content-Length: 2\n\n{}", "POST example.com / ? [] {}"),
		Entry("in chunks", post+"Transfer-Encoding: chunked\n\n1\n{\n1\n}\n0\n\n", "POST example.com / ? [] {}"),
		Entry("with a trailer, which is no header", post+"Transfer-Encoding: chunked\nTrailer: X-Note\n\n0\nX-Note: late\n\n", "POST example.com / ? [] "),
		Entry("with a repeated header in any case", post+"x-note: a\nX-NOTE:  b \n\n", `POST example.com / ? ["a" "b"] `),
		Entry("with a form that is not one", post+"Content-Type: multipart/form-data; boundary=x\nContent-Length: 2\n\n{}", "POST example.com / ? [] {}"),
		Entry("with dot segments and double slashes", "GET //a/../b%2Fc?d=%20 HTTP/1.1\nHost: example.com\n\n", "GET example.com //a/../b/c ?d=%20 [] "),
		Entry("with a whole URL", "GET http://example.org/a HTTP/1.1\nHost: example.com\n\n", "GET example.org /a ? [] "),
		Entry("with a body that a GET should not have", "GET / HTTP/1.1\nHost: example.com\nContent-Length: 2\n\n{}", "GET example.com / ? [] {}"),
		Entry("with an empty body", post+"Content-Length: 0\n\n", "POST example.com / ? [] "),
		Entry("in HTTP/1.0", "GET / HTTP/1.0\nConnection: keep-alive\n\n", "GET  / ? [] "),
		Entry("with headers near the limit", post+"Cookie: a="+strings.Repeat("b", 32000)+"\n\n", "POST example.com / ? [] "),
	)

	DescribeTable("is refused, and ends its connection", func(request string, status int) {
		n.start(echo)
		l := n.dial()
		Expect(l.send(request + get).answer()).To(HaveHTTPStatus(status))
		Expect(l.in.ReadByte()).Error().To(HaveOccurred(), "what follows it is not taken for a request")
		Expect(string(n.log.Contents())).NotTo(ContainSubstring("secret"))
	},
		Entry("when it is not HTTP", "secret\n\n", 400),
		Entry("without a host", "GET /secret HTTP/1.1\n\n", 400),
		Entry("with two hosts", post+"Host: example.org\n\n", 400),
		Entry("with a broken escape", "GET /secret%zz HTTP/1.1\nHost: example.com\n\n", 400),
		Entry("with two lengths", post+"Content-Length: 1\nContent-Length: 2\n\n{}", 400),
		Entry("with a length that is no number", post+"Content-Length: secret\n\n", 400),
		Entry("with a space before a colon", post+"Content-Length : 2\n\n{}", 400),
		Entry("with a control character in a header", post+"X-Note: secret\x00\n\n", 400),
		Entry("with a broken chunk", post+"Transfer-Encoding: chunked\n\nsecret\n", 400),
		Entry("with too many headers", post+strings.Repeat("X-Note: secret\n", 4000)+"\n", 431),
		Entry("with too long a body", post+"Content-Length: 2000000\n\n"+strings.Repeat("a", 2000), 413),
		Entry("with too many chunks", post+"Transfer-Encoding: chunked\n\n"+strings.Repeat("1\na\n", 2000), 413),
	)

	DescribeTable("whose body is cut short leaves the refusal to the handler", func(rest string) {
		n.start(echo)
		l := n.dial().send(post + rest)
		Expect(l.Conn.(interface{ CloseWrite() error }).CloseWrite()).To(Succeed())
		Expect(l.answer()).To(And(HaveHTTPStatus(400), HaveHTTPBody(HavePrefix("POST"))))
	},
		Entry("before its length", "Content-Length: 3\n\n{}"),
		Entry("in a chunk", "Transfer-Encoding: chunked\n\n3\n{}"),
		Entry("between chunks", "Transfer-Encoding: chunked\n\n2\n{}\n"),
	)

	It("is asked for its body if it waits for that", func() {
		n.start(echo)
		l := n.dial()
		Expect(l.send(post + "Expect: 100-continue\nContent-Length: 2\n\n").answer()).To(HaveHTTPStatus(100))
		Expect(l.send("{}").answer()).To(says(HaveSuffix("{}")))
	})

	It("keeps its text when the next one arrives", func() {
		var kept []string
		n.start(func(w http.ResponseWriter, r *http.Request) {
			kept = append(kept, r.Method, r.Host, r.URL.Path, r.URL.RawQuery, r.Header.Get("X-Note"))
			_, _ = fmt.Fprint(w, kept)
		})
		l := n.dial()
		Expect(l.send("PUT /a?b HTTP/1.1\nHost: c\nX-Note: d\n\n").answer()).To(HaveHTTPStatus(200))
		Expect(l.send("GET /e?f HTTP/1.1\nHost: g\nX-Note: h\n\n").answer()).To(says("[PUT c /a b d GET g /e f h]"))
	})

	It("says where it came from", func() {
		n.start(func(w http.ResponseWriter, r *http.Request) { _, _ = fmt.Fprint(w, r.RemoteAddr, " ", r.TLS != nil) })
		l := n.dial()
		Expect(l.send(get).answer()).To(says(fmt.Sprint(l.LocalAddr(), " ", secure)))
	})

	It("gets the handler's headers as text, and the next one none of them", func() {
		n.start(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				w.Header()["Set-Cookie"] = []string{"a=1", "b=2"}
				w.Header().Set("X-Note", "a\r\nX-Forged: b")
			}
		})
		l := n.dial()
		Expect(l.send(post + "\n").answer()).To(HaveField("Header", And(
			HaveKeyWithValue("Set-Cookie", []string{"a=1", "b=2"}), HaveKey("X-Note"), Not(HaveKey("X-Forged")), Not(HaveKey("Server")))))
		Expect(l.send(get).answer()).To(HaveField("Header", Not(Or(HaveKey("Set-Cookie"), HaveKey("X-Note")))))
	})

	It("does not end the server when its handler panics", func() {
		n.start(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				_, _ = io.WriteString(w, "half an answer")
				panic("secret")
			}
		})
		Expect(io.ReadAll(n.dial().send(post + "Connection: close\n\n"))).To(BeEmpty())
		Expect(n.dial().send(get).answer()).To(HaveHTTPStatus(200))
		Expect(string(n.log.Contents())).To(And(ContainSubstring("panic of type string"), Not(ContainSubstring("secret"))))
	})
}, Entry("over HTTP", false), Entry("over HTTPS", true))

var _ = It("tells a client that sends a large body whole before it reads that the body is too large", func() {
	n := newNode(false)
	n.start(echo)
	Expect(n.dial().send(post + "Content-Length: 20000000\n\n" + strings.Repeat("a", 20_000_000)).answer()).To(HaveHTTPStatus(413))
})

var _ = It("speaks HTTP/2 over TLS", func() {
	n := newNode(true)
	n.start(echo)
	client := http.Client{Transport: &http.Transport{TLSClientConfig: n.tls, ForceAttemptHTTP2: true}}
	defer client.CloseIdleConnections()
	response := Must(client.Get("https://" + n.listener.Addr().String()))
	defer response.Body.Close()
	Expect(response).To(And(HaveHTTPStatus(200), HaveField("ProtoMajor", 2)))
})

var _ = DescribeTable("tells the handler whether a request came over TLS", func(secure bool) {
	n := newNode(secure)
	n.start(func(w http.ResponseWriter, r *http.Request) { _, _ = fmt.Fprint(w, r.TLS != nil) })
	Expect(n.dial().send(get).answer()).To(says(strconv.FormatBool(secure)))
}, Entry("over HTTP", false), Entry("over HTTPS", true))

var _ = It("serves others while a handshake stalls, and tells a client that speaks plain HTTP to TLS", func() {
	n := newNode(true)
	n.start(echo)
	plain := &node{listener: n.listener}
	plain.dial()
	Expect(n.dial().send(get).answer()).To(HaveHTTPStatus(200))
	Expect(plain.dial().send(get).answer()).To(And(HaveHTTPStatus(400), HaveHTTPBody(ContainSubstring("HTTPS server"))))
})
