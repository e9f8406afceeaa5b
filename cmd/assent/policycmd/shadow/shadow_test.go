package shadow_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/cmd/assent/policycmd"
	"example.com/assent/engine"
	"example.com/assent/examples/shop"
	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
	"example.com/assent/store/shadow"
)

func TestShadow(t *testing.T) { RunSuite(t, "Shadow rules") }

const quiet = `@id("alex-is-quiet") @reason("quiet")
forbid (principal, action == Action::"message.create", resource) when { principal.handle == "alex" };`

var _ = Describe("A shadow", func() {
	var (
		ctx  = context.Background()
		site *Site
	)
	BeforeEach(func() { site = New() })
	start := func(folder engine.Folder) {
		Expect(site.Store.Transact(ctx, store.Origin{}, func(u backend.Unit) error {
			shadow.Start(Must(directory.Lock(ctx, u.Tx, u.Dir)), Must(directory.LoadRules(folder)))
			return nil
		})).To(Succeed())
	}
	show := func(end bool) (string, error) {
		var out strings.Builder
		err := policycmd.ShowShadow(ctx, &policycmd.Output{Writer: &out}, site.Store, end)
		return out.String(), err
	}
	shown := func() AsyncAssertion { return Eventually(show, "20s", "100ms").WithArguments(false) }
	shopWith := func(rules string) engine.Folder {
		folder := Must(engine.ReadFolder(shop.Folder))
		folder["more.cedar"] = rules
		return folder
	}

	It("enforces nothing, and counts on every node until it is ended", func() {
		dir := GinkgoT().TempDir()
		for name, text := range Overlay(quiet) {
			Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
		}
		Expect(policycmd.ApplyShadow(ctx, &policycmd.Output{Writer: GinkgoWriter}, policycmd.Source(dir), site.Store)).To(Succeed())
		for _, node := range []*Site{site, site.OtherNode()} {
			node.As("alex").Say(site.Thread("General"), "Hello")
			node.As("alex").Say(site.Thread("General"), "Hello")
			node.As("owner").Say(site.Thread("General"), "Hello")
		}
		shown().Should(MatchRegexp(`differs in 4 of \d+ decisions.\n\nmessage.create, 4 times\n  in force: allowed\n` +
			`  shadow:   denied, quiet \(alex-is-quiet\)\n(    \S+  alex at Support/General\n){3}$`))

		Expect(show(true)).To(And(ContainSubstring("4 times"), HaveSuffix("The shadow has ended.\n")))
		site.As("alex").Say(site.Thread("General"), "Hello")
		Expect(Failure(show(false))).To(MatchError(ContainSubstring("no rules run as a shadow")))
		Expect(site.Count("shadow_counts")).To(BeZero())
		Expect(site.Audit("policy.shadow.start")).To(HaveLen(1))
		Expect(site.Audit("policy.shadow.end")).To(HaveLen(1))
	})

	It("counts from zero under other rules, and ends when its own are applied", func() {
		start(Overlay(quiet))
		site.As("alex").Say(site.Thread("General"), "Hello")
		shown().Should(ContainSubstring("differs in 1 of"))
		site.Apply(Overlay(""))
		Expect(show(false)).To(ContainSubstring("differs in 0 of"))
		site.Apply(Overlay(quiet))
		Expect(Failure(show(false))).To(HaveOccurred())

		start(nil)
		_, err := site.As("alex").CreateMessage(ctx, site.Thread("General"), schemas.MessageCreate{ClientMsgID: schemas.NewID(), ContentMD: "Hello"})
		Expect(err).To(HaveField("Reason", "quiet"))
		shown().Should(ContainSubstring("in force: denied, quiet (alex-is-quiet)\n  shadow:   allowed"))
	})

	It("decides tool calls by their arguments and totals, and keeps no argument", func() {
		site.Apply(shopWith(""))
		tool := site.CallToken(site.As("alex"), "pilot", "General")
		start(shopWith(`
			@id("not-that-order") @reason("frozen") forbid (principal, action == Action::"shop/lookup", resource) when { context.input.order like "canary*" };
			@id("fifty-a-day") @reason("budget") @outcome("approval_required") forbid (principal, action == Action::"shop/refund", resource)
			when { context.totals.refunded_today.greaterThan(decimal("50.0")) && context.approvals.count == 0 };`))
		for _, order := range []string{"1042", "canary-7"} {
			Expect(tool.Call("shop/lookup", `{"order":"`+order+`"}`).State).To(Equal(schemas.CallAllowed))
			Expect(tool.Call("shop/refund", `{"order":"`+order+`","amount":40}`).State).To(Equal(schemas.CallAllowed))
		}
		Expect(tool.Call("canary/unpinned", `{}`).State).To(Equal(schemas.CallDenied))
		shown().Should(And(ContainSubstring("differs in 2 of"),
			ContainSubstring("shop/lookup, 1 time\n  in force: allowed\n  shadow:   denied, frozen"),
			ContainSubstring("shop/refund, 1 time\n  in force: allowed\n  shadow:   waiting, budget")))
		Expect(site.Texts(`SELECT c::text FROM shadow_counts c`)).NotTo(ContainElement(ContainSubstring("canary")))

		hourly := shopWith("")
		hourly[engine.ManifestFile] = strings.Replace(hourly[engine.ManifestFile], "24h", "1h", 1)
		start(hourly)
		tool.Call("shop/refund", `{"order":"1042","amount":1}`)
		shown().Should(ContainSubstring("shop/refund, 1 time\n  not compared"))
	})

	It("reads a question about the site's own types by its own schema", func() {
		reports := func(attributes, condition string) engine.Folder {
			folder := Overlay(`@id("open") permit (principal, action == Action::"open", resource) when { ` + condition + ` };`)
			folder["site.cedarschema"] = `entity Report {` + attributes + `}; action open appliesTo { principal: User, resource: Report };`
			return folder
		}
		site.Apply(reports("", "true"))
		start(reports("grade: String", `resource.grade == "public"`))
		for _, grade := range []string{"public", "canary"} {
			Expect(site.As("alex").Evaluate(ctx, schemas.EvaluationRequest{
				Subject: schemas.Entity{Type: "user", ID: "alex"}, Action: schemas.Action{Name: "open"},
				Resource: schemas.Entity{Type: "report", ID: "q1", Properties: []byte(`{"grade":"` + grade + `"}`)},
			})).To(HaveField("Decision", true))
		}
		shown().Should(MatchRegexp(`open, 1 time\n.*\n  shadow:   denied, not_permitted\n.* alex at Report::"q1"\n$`))
		Expect(site.Texts(`SELECT c::text FROM shadow_counts c`)).NotTo(ContainElement(ContainSubstring("canary")))
	})
})
