package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
)

// setup runs plan or apply on a file with that text.
func (d desk) setup(verb, text string, flags ...string) *gexec.Session {
	GinkgoHelper()
	Expect(os.WriteFile(filepath.Join(d.home, "team.yaml"), []byte(text), 0o600)).To(Succeed())
	return d.run("", append([]string{"setup", verb, "team.yaml"}, flags...)...)
}

func prints(status int, texts ...string) OmegaMatcher {
	all := []OmegaMatcher{gexec.Exit(status)}
	for _, text := range texts {
		all = append(all, WithTransform(func(s *gexec.Session) string { return string(s.Out.Contents()) }, ContainSubstring(text)))
	}
	return And(all...)
}

var _ = Describe("assent setup", func() {
	const team = `
people:
  kim: {name: Kim, email: kim@example.com, labels: [oncall]}
  007: {name: "No", external_id: a1}
groups:
  Sales: [kim, {handle: 007, expires: 2099-01-01T00:00:00Z}]
agents:
  helper: {tool_class: chat, billing_mode: personal, holder: kim, labels: [beta]}
apps:
  siem: {scopes: audit:read}
spaces:
  R/D:
    operator: pilot
    labels: [secret]
    channels:
      General:
      Deploys: {kind: forum, operator: none, read_only: true}
grants:
  - {to: "group:Sales", at: R/D/General, level: trigger, capabilities: [upload, approve_actions]}
  - {to: 007, at: /, level: read, expires: 2099-01-01T01:00:00+01:00}
  - {to: sam, at: R/D, level: read, expires: 2001-01-01T00:00:00Z}
`
	var (
		site  *Site
		owner desk
	)
	BeforeEach(func() {
		// Reading the state takes more calls than this allows at once.
		site = New(func(s *settings.Settings) {
			s.RateLimit.Enabled, s.RateLimit.RL.Read = strings.Contains(CurrentSpecReport().LeafNodeText, "rate limit"), settings.Rate{PerMinute: 600, Burst: 5}
		})
		owner = deskOf(site, site.As("owner"))
	})
	export := func(d desk) string { return d.output("", "setup", "export") }

	It("plans, applies once, and exports what another instance can apply", func() {
		before := export(owner)
		Expect(owner.setup("plan", team)).To(prints(1, "+ person 007\n", "+ grant to group:Sales at R/D/General: trigger, approve_actions, upload\n", "Line 21 expired"))
		Expect(export(owner)).To(Equal(before))
		Expect(owner.setup("apply", team)).To(prints(0, "Done: 12 added, 5 changed, 0 taken away."))
		Expect(owner.setup("plan", team)).To(prints(0, "Nothing to change."))

		exported := export(owner)
		Expect(exported).To(And(ContainSubstring(`"007": {name: No, external_id: a1}`), ContainSubstring("Deploys: {kind: forum, operator: none, read_only: true}")))
		Expect(owner.setup("plan", exported, "--prune")).To(prints(0, "Nothing to change."))
		other := New()
		twin := deskOf(other, other.As("owner"))
		Expect(twin.setup("apply", exported)).To(gexec.Exit(0))
		Expect(export(twin)).To(Equal(exported))
	})

	It("has the manual's file as its example", func() {
		example := string(Must(os.ReadFile("../../examples/setup/team.yaml")))
		Expect(example).To(HaveSuffix(blocks("docs/setup.md", "yaml")[0]))
		Expect(owner.setup("apply", example)).To(prints(0, `~ alex: email "" to "alex@example.com"`))
	})

	It("takes nothing away without --prune, and then only in the file's sections", func() {
		Expect(owner.setup("apply", team)).To(gexec.Exit(0))
		const less = "people: {kim: {labels: [lead]}, alex:}\ngroups: {Sales: [kim]}\ngrants: [{to: sam, at: R/D, level: write}]"
		Expect(owner.setup("apply", less)).To(prints(0, "~ kim: labels [lead oncall]", "0 taken away", "--prune would make"))
		pruned := owner.setup("apply", less, "--prune")
		Expect(pruned).To(prints(0, "~ kim: labels [lead]", "- disable 007", "- 007 in group:Sales", "- delete group:Readers", "- grant to 007 at /: read until"))
		Expect(string(pruned.Out.Contents())).NotTo(Or(ContainSubstring("disable owner"), ContainSubstring("disable sam"), ContainSubstring("archive"), ContainSubstring("pilot")))
		Expect(Must(site.As("owner").ListGrants(ctx)).Items).To(HaveLen(1))
		Expect(owner.setup("plan", less, "--prune")).To(gexec.Exit(0))

		Expect(owner.setup("plan", "people: {007:}")).To(prints(0, "007 is disabled, and stays so"))
		Expect(owner.setup("apply", "people: {007: {disabled: false}}\nspaces: {R/D: {channels: {General:}}}")).To(prints(0, "+ enable 007"))
		Expect(owner.setup("apply", "spaces: {R/D: {channels: {General:}}}", "--prune")).To(prints(0, "- archive R/D/Deploys", "- archive Support with", "~ R/D: operator none"))
	})

	It("reports every fault with its line, and changes nothing", func() {
		before := export(owner)
		faulty := owner.setup("apply", `people:
  kim:
    name: Kim
    email: kim at example.com
  Kim: {}
  pilot: {}
  lee: {lables: [x]}
agents:
  helper: {name: Helper}
spaces:
  Support:
    operator: nobody
    channels: {General: {kind: forum}}
grants:
  - {to: Readers, at: Support/Genral, level: admin}
  - {to: kim, at: Support, level: read, expires: 01/02/2030}
`)
		for _, fault := range []string{
			"4: email must be an e-mail address", `5: "Kim" is also on line 2`, `6: the handle "pilot" belongs to an agent`, `7: unknown key "lables"`,
			"9: tool_class must be", `12: "nobody" is not an agent`, "13: Support/General has the kind text", `15: "Readers" is not a person`,
			`15: "Support/Genral" is not`, "15: level must be", "16: expires must be a time",
		} {
			Expect(faulty).To(failsWith(2, "team.yaml:"+fault))
		}
		Expect(export(owner)).To(Equal(before))
		Expect(owner.setup("plan", "people:\n\talex:", "--format", "json")).To(prints(2, `"line": 2`))
		Expect(owner.run("", "setup", "plan", "missing.yaml")).To(gexec.Exit(2))
		Expect(deskOf(site, site.As("alex")).setup("plan", team)).To(failsWith(2, "owner_only"))
	})

	It("names the line that a rule refuses, and goes on from there under the rate limit", func() {
		var file strings.Builder
		file.WriteString("people:\n")
		for i := range 600 {
			fmt.Fprintf(&file, "  p%d: {}\n", i)
		}
		file.WriteString("grants:\n  - {to: p1, at: Support, level: read}\n  - {to: p599, at: Support, level: write}\n")
		site.Apply(Overlay(`@id("no-write") @reason("no_write") forbid (principal, action == Action::"grant.create", resource)
			when { context has grant && context.grant.level == "write" };`))
		Expect(owner.setup("apply", file.String())).To(And(failsWith(1, "team.yaml:604: + grant to p599"), failsWith(1, "no_write"), failsWith(1, "600 of 602 changes")))
		site.Apply(nil)
		Expect(owner.setup("apply", file.String())).To(prints(0, "Done: 2 added"))
	})

	It("names the line that breaks an invariant", func() {
		Expect(owner.setup("apply", `agents: {helper: {tool_class: chat, billing_mode: personal, holder: owner}}
spaces: {Private: {operator: helper, channels: {Notes:}}}
grants:
  - {to: alex, at: Private, level: read}
  - {to: sam, at: Private, level: trigger}
  - {to: robin, at: Private, level: read}
`)).To(And(failsWith(1, "team.yaml:5: + grant to sam"), failsWith(1, "i1_violation")))
	})

	It("makes and unmakes an owner", func() {
		Expect(owner.setup("apply", "spaces: {Support:}", "--prune")).To(gexec.Exit(0)) // a personal agent's space admits no second owner
		Expect(owner.setup("apply", "people: {kim: {owner: true}}")).To(prints(0, "+ owner kim"))
		Expect(export(owner)).To(ContainSubstring("kim: {name: kim, owner: true}"))
		Expect(owner.setup("apply", "people: {kim: {owner: no}}")).To(prints(0, "- owner kim"))
		Expect(Must(site.As("owner").ListOwners(ctx)).Items).To(HaveLen(1))
	})

	It("tells places of one name apart by their IDs", func() {
		twin := Must(site.As("owner").CreateSpace(ctx, schemas.SpaceCreate{Name: "support"}))
		site.Grant(site.ID("robin"), twin.ID, "read")
		Expect(owner.setup("plan", "spaces: {Support:}")).To(failsWith(2, "several places are named"))
		Expect(owner.setup("plan", export(owner), "--prune")).To(gexec.Exit(0))
	})
})
