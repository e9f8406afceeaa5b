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

	It("may be an editor's, with comments and with fields that concern only a client", func() {
		GinkgoT().Setenv("HOME", "/home/alex")
		Expect(read(`{"inputs": [], "servers": { // ours
			"db": {"type": "local", "command": "db", "args": ["${userHome}/a//b", 1.10,], "env": {"PORT": 8080, "DEBUG": true}, "headers": {},
				"timeout": 60000, "autoApprove": ["query"], "dev": {"watch": "*.ts"}},
			/* "gone": {"command": "gone"}, */
			"off": {"url": "https://example.com", "oauth": {}, "disabled": true},
			"shop": {"url": "https://example.com/mcp", "env": {}, "gallery": true, "version": "1.0"},
		}} // the end`)).To(HaveExactElements(
			And(HaveField("Args", []string{"/home/alex/a//b", "1.10"}), HaveField("Env", map[string]string{"PORT": "8080", "DEBUG": "true"})),
			HaveField("URL", "https://example.com/mcp"),
		))
	})

	DescribeTable("names the cause of a fault, and no value", func(servers, want string) {
		_, err := read(`{"mcpServers": {` + servers + `}}`)
		Expect(err).To(MatchError(And(ContainSubstring(want), Not(ContainSubstring("s3cret")))))
	},
		Entry(nil, ``, `expected {"mcpServers"`),
		Entry(nil, "\n"+`"a": {"command": s3cret}`, "servers.json:2: not valid JSON"),
		Entry(nil, "// ours\n\n\"a\": {\"command\": \"s3cret\xff\"}", "servers.json:3: not valid JSON"),
		Entry(nil, `"a": {"command": "x"}}, "servers": {"b": {"command": "x"}`, `both "mcpServers" and "servers"`),
		Entry(nil, `"a": {"command": "x", "disabled": true}`, "every server is disabled"),
		Entry(nil, `"a": {"command": "x", "disabled": "true"}`, `"/disabled" has the wrong type`),
		Entry(nil, `"a": {"command": "x", "sandboxEnabled": true}`, `does not support the field "sandboxEnabled"`),
		Entry(nil, `"a": {"command": "${workspaceFolder}/x"}`, "only an editor knows ${workspaceFolder}"),
		Entry(nil, `"a": {"command": "x", "env": {"KEY": "${input:key}"}}`, "cannot prompt for ${input:key}"),
		Entry(nil, `"a~b": {"command": "x"}`, "keep it to 64 letters"),
		Entry(nil, `"a": {"command": "x"}, "a": {"command": "y"}`, `"a" appears twice`),
		Entry(nil, `"a": {"command": "x", "share": true}`, `does not support the field "share"`),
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
		Entry(nil, `"../a": {"command": "x"}`, "keep it to 64 letters"),
	)
})
