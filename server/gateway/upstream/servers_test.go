package upstream_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/server/gateway/upstream"
)

func TestUpstream(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Upstream")
}

func read(content string) ([]*upstream.Server, error) {
	path := filepath.Join(GinkgoT().TempDir(), "servers.json")
	Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return upstream.ReadServers(path)
}

var _ = Describe("The servers file", func() {
	It("is what clients use, with variables", func() {
		GinkgoT().Setenv("KEY", `s3cret"${HOME}`)
		Expect(read("\uFEFF" + `{"theme": "dark", "mcpServers": {
			"shop": {"type": "http", "url": "https://${SHOP_HOST:-example.com}/mcp", "headers": {"Authorization": "Bearer ${KEY}"}, "shared": true},
			"files": {"command": "files", "args": ["$1", "${env:KEY}"], "env": {"KEY": "${KEY}"}},
			"old": {"command": "${GONE}", "disabled": true}
		}}` + "\r\n")).To(HaveExactElements(
			&upstream.Server{Name: "files", Command: "files", Args: []string{"$1", `s3cret"${HOME}`}, Env: map[string]string{"KEY": `s3cret"${HOME}`}},
			&upstream.Server{Name: "shop", Type: "http", URL: "https://example.com/mcp", Headers: map[string]string{"Authorization": `Bearer s3cret"${HOME}`}, Shared: true},
		))
	})

	DescribeTable("names the cause of a fault, and no value", func(servers, want string) {
		_, err := read(`{"mcpServers": {` + servers + `}}`)
		Expect(err).To(MatchError(And(ContainSubstring(want), Not(ContainSubstring("s3cret")))))
	},
		Entry(nil, ``, `expected {"mcpServers"`),
		Entry(nil, "\n"+`"a": {"command": "s3cret",}`, "servers.json:2: not valid JSON"),
		Entry(nil, `"a": {"command": "x"}, "a": {"command": "y"}`, `"a" appears twice`),
		Entry(nil, `"a": {"command": "x", "share": true}`, `"share" is not one of`),
		Entry(nil, `"a": {"command": "x", "args": "s3cret"}`, `"/args" has the wrong type`),
		Entry(nil, `"a": {"command": "x", "url": "http://example.com"}`, "either a command or a url"),
		Entry(nil, `"a": {"command": "${NOT_SET}"}`, "no variable NOT_SET"),
		Entry(nil, `"a": {"command": "x", "env": {"ASSENT_TOKEN": "s3cret"}}`, "no ASSENT_* variable"),
		Entry(nil, `"a": {"url": "example.com/s3cret"}`, "must begin with http"),
		Entry(nil, `"a": {"url": "https://alex:s3cret@example.com"}`, "belong in headers"),
		Entry(nil, `"a": {"url": "https://example.com", "type": "sse"}`, `"sse" is not spoken`),
		Entry(nil, `"a": {"url": "https://example.com", "headers": {"Key": "s3cret\n"}}`, `header "Key"`),
		Entry(nil, `"a": {"command": "x", "cwd": "s3cret"}`, "cwd is not a folder"),
		Entry(nil, `"a": {"command": "C:\Users\s3cret"}`, "doubled backslashes"),
		Entry(nil, `"a": {"command": "x", "args": ["s3cret", null]}`, `"/args/1" has the wrong type`),
		Entry(nil, `"a": {"command": "x", "env": {"KEY": null}}`, `"/env/KEY" has the wrong type`),
		Entry(nil, `"a": null`, `server "a": expected {"command"`),
		Entry(nil, `"../a": {"command": "x"}`, "keep it to letters"),
	)
})
