package gateway_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
)

const (
	look       = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"look","arguments":{"text":"a"}}}`
	meta       = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	modernLook = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"look","arguments":{"region":"north"},` + meta + `}}`
)

// mirror returns the headers of modernLook, with some replaced.
func mirror(replaced ...string) []string {
	return append([]string{"Mcp-Protocol-Version", modern, "Mcp-Method", "tools/call", "Mcp-Name", "look", "Mcp-Param-Region", "north"}, replaced...)
}

func post(url, token, body string, headers ...string) Answer {
	GinkgoHelper()
	base, path, _ := strings.Cut(url, "/mcp/")
	return (&Site{URL: base}).With(token).Do(http.MethodPost, "/mcp/"+path, body, headers...)
}

func (s *stage) post(body string, headers ...string) Answer {
	GinkgoHelper()
	return post(s.url, s.token, body, headers...)
}

// verdict returns the status of an answer and the code of its error.
func verdict(answer Answer) string {
	GinkgoHelper()
	return fmt.Sprint(answer.Status, " ", Parse[struct {
		Error struct {
			Code int `json:"code"`
		} `json:"error"`
	}](answer.Body).Error.Code)
}

var _ = Describe("A request", Ordered, ContinueOnFailure, func() {
	var s *stage
	BeforeAll(func() {
		s = newStage(overStdio(), func(s *settings.Settings) { s.Gateway.AllowedOrigins = []string{"https://app.example.com"} })
	})
	with := func(old, changed string) string { return strings.Replace(look, old, changed, 1) }

	DescribeTable("that is bad gets a JSON-RPC error, and reaches no server", func(want, body string, headers ...[]string) {
		answer := s.post(body, slices.Concat(headers...)...)
		Expect(verdict(answer)).To(Equal(want), string(answer.Body))
		Expect(s.record.Entries()).To(BeEmpty())
	},
		Entry("a batch", "400 -32600", " ["+look+"]"),
		Entry("two in a row", "400 -32700", look+look),
		Entry("nothing", "400 -32700", ""),
		Entry("one cut short", "400 -32700", look[:len(look)-1]),
		Entry("null", "400 -32600", "null"),
		Entry("bytes that are no UTF-8", "400 -32700", with(`"a"`, "\"\xff\"")),
		Entry("a second name", "400 -32600", with(`"name":"look"`, `"name":"look","n\u0061me":"act"`)),
		Entry("a second argument", "400 -32600", with(`"text":"a"`, `"text":"a","text":"b"`)),
		Entry("a second method", "400 -32600", with(`"id":1`, `"id":1,"method":"ping"`)),
		Entry("a call without an id", "400 -32600", with(`"id":1,`, ``)),
		Entry("a null id", "400 -32600", with(`"id":1`, `"id":null`)),
		Entry("a response", "400 -32600", `{"jsonrpc":"2.0","id":1,"result":{}}`),
		Entry("a name that is no string", "400 -32602", with(`"look"`, `["look"]`)),
		Entry("a name in other letters", "400 -32602", with(`"name"`, `"Name"`)),
		Entry("arguments in a string", "400 -32602", with(`{"text":"a"}`, `"{}"`)),
		Entry("nesting without end", "400 -32700", with(`"a"`, strings.Repeat("[", 100_000))),
		Entry("too much", "413 -32600", with(`"a"`, `"`+strings.Repeat("a", 1<<20)+`"`)),
		Entry("a form", "415 -32600", look, []string{"Content-Type", "text/plain"}),
		Entry("a header that names another tool", "400 -32020", modernLook, mirror("Mcp-Name", "act")),
		Entry("the same from a legacy client", "400 -32020", look, []string{"Mcp-Name", "act"}),
		Entry("a header that names another method", "400 -32020", modernLook, mirror("Mcp-Method", "tools/list")),
		Entry("a header with another argument", "400 -32020", modernLook, mirror("Mcp-Param-Region", "south")),
		Entry("a header with another version", "400 -32020", modernLook, mirror("Mcp-Protocol-Version", legacy)),
		Entry("no headers", "400 -32020", modernLook),
		Entry("no _meta", "400 -32602", look, []string{"Mcp-Protocol-Version", modern}),
		Entry("an unknown version", "400 -32022", strings.Replace(modernLook, modern, "2099-01-01", 1), mirror("Mcp-Protocol-Version", "2099-01-01")),
		Entry("resources", "200 -32601", with("tools/call", "resources/read")),
		Entry("prompts", "404 -32601", strings.Replace(modernLook, "tools/call", "prompts/get", 1), mirror("Mcp-Method", "prompts/get")),
		Entry("a foreign Origin", "403 -32600", look, []string{"Origin", "https://elsewhere.example.com"}),
		Entry("an opaque Origin", "403 -32600", look, []string{"Origin", "null"}),
	)

	It("needs a live call token and a server", func() {
		revoked := s.newToken()
		Expect(s.As("alex").RevokeToken(ctx, revoked.ID)).To(Succeed())
		for _, body := range []string{look, with("tools/call", "tools/list"), with("tools/call", "initialize"), with(`"a"`, `"`+strings.Repeat("a", 20_000)+`"`)} {
			for _, token := range []string{"", "guess", revoked.Token} {
				answer := post(s.url, token, body)
				Expect(answer.Status).To(Equal(http.StatusUnauthorized))
				Expect(answer.Header.Get("WWW-Authenticate")).To(HavePrefix("Bearer"))
			}
			for _, other := range []string{"alex", "owner", "pilot"} {
				Expect(post(s.url, s.As(other).Bearer, body).Status).To(Equal(http.StatusForbidden))
			}
		}
		Expect(post(s.url+"s", s.token, look).Status).To(Equal(http.StatusNotFound))
		Expect(s.record.Entries()).To(BeEmpty())
		Expect(s.Audit("call.create")).To(ContainElement(HaveField("Decision", schemas.DecisionDeny)))
	})

	It("limits bad tokens by the address that a proxy names", func() {
		s := newStage(overHTTP(nil), func(s *settings.Settings) {
			s.RateLimit.Enabled, s.RateLimit.RL.BadCredential = true, settings.Rate{PerMinute: 1, Burst: 1}
			s.HTTP.TrustedProxies = []string{"127.0.0.1"}
		})
		from := func(address, token string) int { return post(s.url, token, look, "X-Forwarded-For", address).Status }
		Expect(from("[2001:db8::1]:1", "guess")).To(Equal(http.StatusUnauthorized))
		Expect(from("[2001:db8::1]:2", "guess")).To(Equal(http.StatusTooManyRequests))
		Expect(from("192.0.2.1:3", "guess")).To(Equal(http.StatusUnauthorized))
		Expect(from("[2001:db8::1]:4", s.token)).To(Equal(http.StatusOK))
	})

	It("finds nothing else on the gateway's listener but its health", func() {
		for path, status := range map[string]int{"/healthz": 200, "/readyz": 200, "/metrics": 404, "/console": 404, "/api/v1/me": 404, "/mcp/tool": 405} {
			response, err := http.Get(strings.TrimSuffix(s.url, "/mcp/tool") + path)
			Expect(err).NotTo(HaveOccurred())
			Expect(response.Body.Close()).To(Succeed())
			Expect(response.StatusCode).To(Equal(status), path)
		}
	})

	It("passes on the tool and its arguments, digit for digit, and nothing that the rules have not seen", func() {
		answer := s.post(`{"jsonrpc":"2.0","id":"x\"y","method":"tools/call","Params":{"name":"act"},"params":{"name":"look","Name":"act",
			"Arguments":{"text":"b"},"arguments":{"text":"a","number":9007199254740993},"_meta":{"admin":true}}}`, "Origin", "https://app.example.com")
		Expect(answer.Body).To(MatchJSON(`{"jsonrpc":"2.0","id":"x\"y","result":{"content":[{"type":"text","text":"a"}]}}`))
		Expect(answer.Header.Get("Access-Control-Allow-Origin")).To(Equal("https://app.example.com"))
		Expect(s.record.Entries()).To(HaveExactElements(And(HaveField("Tool", "look"), HaveField("Arguments", BeEquivalentTo(`{"number":9007199254740993,"text":"a"}`)))))
		Expect(s.post(modernLook, mirror()...).Body).To(ContainSubstring(`"resultType":"complete"`))
	})
})
