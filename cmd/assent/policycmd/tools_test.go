package policycmd_test

import (
	"os"
	"path/filepath"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/examples/shop"
)

var _ = Describe("An author of rules for tools", func() {
	var dir string
	BeforeEach(func() {
		dir = GinkgoT().TempDir()
		Expect(os.CopyFS(dir, os.DirFS(repository+"/examples/shop"))).To(Succeed())
	})
	addCases := func(text string) {
		Expect(os.WriteFile(filepath.Join(dir, "tests", "more.yaml"), []byte(text), 0o644)).To(Succeed())
	}

	It("finds the example covered and proven, as it is embedded", func() {
		Expect(policy(0, "test", "--cover", dir)).To(ContainSubstring("4 of 4 rules matched, 5 of 5 conditions"))
		Expect(policy(0, "mutate", dir)).To(ContainSubstring("0 survived"))
		Expect(policy(0, "prove", dir)).To(MatchRegexp(`holds +no-refund-over-500-without-finance`))
		Expect(policy(0, "reference", dir)).To(ContainSubstring("### shop/refund\n\nIn `shop/*`. Pay money back"))

		embedded, err := engine.ReadFolder(shop.Folder)
		Expect(err).NotTo(HaveOccurred())
		rules, err := engine.Load(embedded)
		Expect(err).NotTo(HaveOccurred())
		Expect(policy(0, "check", dir, "--format", "json")).To(ContainSubstring(rules.Digest()))
	})

	It("passes the manual's cases, also in a copy that stands alone", func() {
		manual := contents(repository + "/docs/tool-rules.md")
		addCases(regexp.MustCompile("(?s)```yaml\n(who:.*?)```").FindStringSubmatch(manual)[1])
		alone := filepath.Join(GinkgoT().TempDir(), "alone")
		policy(0, "export", dir, alone)
		Expect(policy(0, "test", alone)).To(ContainSubstring("18 cases passed"))
	})

	It("is told why a call waits, and that waiting is no denial", func() {
		addCases(`[{name: large, who: alex, action: shop/refund, resource: general, expect: denied,
  facts: {context: {agent: pilot, thread: general-main, input: {order: A-1, amount: 600}}}}]`)
		Expect(policy(1, "test", dir)).To(ContainSubstring("Waits because of finance-approves-large-refunds"))
	})

	It("gets defaults, shell facts and ambiguous paths in cases as on a server", func() {
		for file, text := range map[string]string{
			"policy.yaml": contents(filepath.Join(dir, "policy.yaml")) + "shell: {box/run: command}\n",
			"tools/box.json": `{"tools": [{"name": "run", "inputSchema": {"type": "object", "required": ["command"], "properties":
				{"command": {"type": "string"}, "in": {"type": ["string", "null"], "default": "/work/a"}}}}]}`,
			"box.cedar": `@id("box") permit (principal, action == Action::"box/run", resource)
				when { context.shell.plain && context.input has "in" && context.input["in"] like "/work/*" };`,
		} {
			Expect(os.WriteFile(filepath.Join(dir, file), []byte(text), 0o644)).To(Succeed())
		}
		addCases(`{who: alex, action: box/run, resource: general, facts: {context: {agent: pilot, thread: general-main, input.command: ls}}, cases: [
  {name: plain, expect: allowed},
  {name: redirected, facts: {context.input.command: ls > a}, expect: approval_required},
  {name: nowhere, facts: {context.input.in: absent}, expect: approval_required},
  {name: upwards, facts: {context.input.in: /work/../etc}, expect: denied, reason: ambiguous_path}]}`)
		policy(0, "test", dir)
		Expect(policy(0, "explain", dir, "--case", "upwards")).To(ContainSubstring("before any rule"))
	})
})
