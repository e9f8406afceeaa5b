package wire_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/server/gateway/wire"
)

func TestWire(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Wire")
}

func response(contentType string, body io.Reader) *http.Response {
	return &http.Response{Header: http.Header{"Content-Type": {contentType}}, Body: io.NopCloser(body)}
}

// forwarded returns the responses in a body as the client with the ID "c" would get them. How the body
// is cut into pieces must make no difference.
func forwarded(contentType, body string, modern bool) []string {
	lines := forward(contentType, strings.NewReader(body), modern)
	for size := 1; size <= 5; size++ {
		var pieces []io.Reader
		for piece := range slices.Chunk([]byte(body), size) {
			pieces = append(pieces, bytes.NewReader(piece))
		}
		Expect(forward(contentType, io.MultiReader(pieces...), modern)).To(Equal(lines), "in pieces of %d bytes", size)
	}
	return lines
}

func forward(contentType string, body io.Reader, modern bool) (lines []string) {
	answer := response(contentType, body)
	defer answer.Body.Close()
	for m, err := range wire.Body(answer, 1<<20) {
		var line bytes.Buffer
		if err != nil || m.Method != "" {
			continue
		}
		if n, err := m.Answering(jsontext.Value(`"c"`), modern).WriteTo(&line); err == nil && n == int64(line.Len()) {
			lines = append(lines, line.String())
		}
	}
	return lines
}

var _ = Describe("A server's message", func() {
	DescribeTable("is passed on with the client's ID, and otherwise as it came", func(message string, modern bool, want string) {
		Expect(forwarded(wire.JSON, message, modern)).To(HaveExactElements(`{"jsonrpc":"2.0","id":"c",` + want + `}`))
	},
		Entry("with the ID last", `{"result":{"id":1,"n":12345678901234567890.10},"jsonrpc":"2.0","id":7}`, false, `"result":{"id":1,"n":12345678901234567890.10}`),
		Entry("with brackets and quotes in strings", `{"id":7,"result":{"a":"}\\","b":"\"],{:"}}`, false, `"result":{"a":"}\\","b":"\"],{:"}`),
		Entry("with runs of backslashes", `{"id":7,"result":{"\\\"":"\\\\\"\\\\","":""}}`, false, `"result":{"\\\"":"\\\\\"\\\\","":""}`),
		Entry("with a type only in another member", `{"x":{"resultType":"complete"},"id":7,"result":{},"y":[1]}`, true, `"result":{"resultType":"complete"}`),
		Entry("on several lines", "{\r\n\t\"id\" : 7,\n\"result\" : {\n\"a\": [1,\n2]}\n}\n", false, `"result":{ "a": [1, 2]}`),
		Entry("as an error", `{"id":7,"result":null,"error":{"code":1,"message":"no"}}`, true, `"error":{"code":1,"message":"no"}`),
		Entry("for a modern client", `{"id":7,"error":null,"result":{"content":[]}}`, true, `"result":{"resultType":"complete","content":[]}`),
		Entry("that is empty", `{"id":7,"result":{ }}`, true, `"result":{"resultType":"complete" }`),
		Entry("that has its type", `{"id":7,"result":{"resultType":"complete"}}`, true, `"result":{"resultType":"complete"}`),
	)

	DescribeTable("is left out if it is none", func(message string) { Expect(forwarded(wire.JSON, message, true)).To(BeEmpty()) },
		Entry(nil, ""), Entry(nil, "Listening on stdio"), Entry(nil, `{"id":7,"result":{"a":"cut`), Entry(nil, `[{"id":7,"result":{}}]`),
		Entry(nil, `{"id":7,"result":5}`), Entry(nil, `{"id":7,"result":}`), Entry(nil, `{"id":7}`), Entry(nil, `{"id":7,"result":{}}{}`),
		Entry(nil, `{"id":7,"result":{}]`), Entry(nil, `{"id":7,"result":[]}`),
	)

	It("is read from events of any form", func() {
		events := ": keep-alive\r\n\r\nid: 1\ndata: \n\nevent: message\r\ndata:{\"id\":1,\r\ndata: \"result\":{}}\r\n\r\ndata: {\"id\":2,\"result\":{\"a\":1}}"
		Expect(forwarded(wire.EventStream+"; charset=utf-8", events, false)).To(HaveExactElements(HaveSuffix(`"result":{}}`), HaveSuffix(`"result":{"a":1}}`)))
	})

	It("says how the call went, and is not misled by the content", func() {
		var outcomes [][2]bool
		for m, err := range wire.Lines(strings.NewReader(`{"id":1,"result":{"structuredContent":{"isError":true}}}
			{"id":2,"result":{"isError" : true}}
			{"id":3,"result":{"resultType":"input_required"}}`), 100) {
			Expect(err).NotTo(HaveOccurred())
			outcomes = append(outcomes, [2]bool{m.Failed, m.Incomplete})
		}
		Expect(outcomes).To(Equal([][2]bool{{false, false}, {true, false}, {false, true}}))
	})

	It("leaves its ID and parameters whole when its memory goes to the next", func() {
		var kept []jsontext.Value
		for m, err := range wire.Lines(strings.NewReader(`{"id":1,"method":"a","params":{"n":1}}`+"\n"+`{"id":2,"method":"a","params":{"n":2}}`), 100) {
			Expect(err).NotTo(HaveOccurred())
			kept = append(kept, m.ID, m.Params())
			m.Close()
		}
		Expect(fmt.Sprint(kept)).To(Equal(`[1 {"n":1} 2 {"n":2}]`))
	})

	It("takes little memory however large it is, up to a limit", func() {
		text := strings.Repeat(`line\n`, 4<<20)
		message := `{"result":{"content":[{"type":"text","text":"` + text + `"}],"isError":true},"id":7}` + "\n"
		var before, after runtime.MemStats
		got := bytes.NewBuffer(make([]byte, 0, 2*len(message)))
		runtime.ReadMemStats(&before)
		for m, err := range wire.Lines(strings.NewReader(message), 1<<30) {
			Expect(err).NotTo(HaveOccurred())
			Expect(m.Failed && string(m.ID) == "7").To(BeTrue())
			Expect(m.Answering(m.ID, false).WriteTo(got)).Error().NotTo(HaveOccurred())
			m.Close()
		}
		runtime.ReadMemStats(&after)
		Expect(after.TotalAlloc - before.TotalAlloc).To(BeNumerically("<", 3<<20))
		Expect(got.String()).To(Equal(`{"jsonrpc":"2.0","id":7,"result":{"content":[{"type":"text","text":"` + text + `"}],"isError":true}}`))

		var errs []error
		for _, err := range wire.Lines(strings.NewReader(message), 1<<20) {
			errs = append(errs, err)
		}
		Expect(errs).To(HaveExactElements(wire.ErrTooLarge))
	})
})

var _ = Describe("The headers of a modern request", func() {
	const tool = `{"inputSchema":{"properties":{"any":true,"on":{"x-mcp-header":"On"},"at":{"properties":{"n":{"x-mcp-header":"N"},"s":{"x-mcp-header":"S"}}}}}}`

	It("mirror the marked arguments, encoded where they must be", func() {
		request := wire.Request{Method: wire.CallTool, Params: wire.Params{
			Name: "find", Arguments: jsontext.Value(`{"at":{"n":42.0,"s":"line1\nline2"},"on":null}`), Meta: wire.Meta{Version: wire.Modern},
		}}
		header := http.Header{}
		request.Mirror(header, jsontext.Value(tool))
		Expect(header).To(Equal(http.Header{
			"Mcp-Protocol-Version": {wire.Modern}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {"find"},
			"Mcp-Param-N": {"42"}, "Mcp-Param-S": {"=?base64?bGluZTEKbGluZTI=?="},
		}))
		Expect(request.CheckHeaders(header, jsontext.Value(tool))).To(Succeed())
		header.Set("Mcp-Param-On", "true")
		Expect(request.CheckHeaders(header, jsontext.Value(tool))).To(MatchError(ContainSubstring("Mcp-Param-On does not match")))
	})
})

// FuzzForward holds the outline to a real parser: whatever valid result goes in comes out.
func FuzzForward(f *testing.F) {
	f.Add(`{"a":"\\","b":[{"id":"\"}"}]}`)
	f.Fuzz(func(t *testing.T, result string) {
		RegisterTestingT(t)
		lines := forwarded(wire.JSON, `{"result":`+result+`,"id":1}`, false)
		want := jsontext.Value(result)
		if want.Kind() != jsontext.KindBeginObject || want.Compact() != nil {
			return
		}
		var got struct {
			Result jsontext.Value `json:"result"`
		}
		if len(lines) != 1 || json.Unmarshal([]byte(lines[0]), &got, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) != nil ||
			got.Result.Compact() != nil || !bytes.Equal(got.Result, want) {
			t.Fatalf("%s became %q", result, lines)
		}
	})
}
