package report_test

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/cedar-policy/cedar-go/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/proof"
	"example.com/assent/engine/tools/proof/report"
)

func TestReport(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Report")
}

// reportOn puts text wherever a folder can have some: IDs, actions, strings, comments and file names.
func reportOn(ctx context.Context, text string) *report.Diff {
	GinkgoHelper()
	quoted := string(types.String(text).MarshalCedar())
	schema := "entity User { name: String };\naction " + quoted + " appliesTo { principal: User, resource: User };"
	before, err := engine.Load(engine.Folder{
		"s.cedarschema":      schema,
		"properties/p.cedar": "@id(" + quoted + ") forbid (principal, action, resource) when { principal.name == " + quoted + " };",
	})
	Expect(err).NotTo(HaveOccurred())
	after, err := engine.Load(engine.Folder{
		"s.cedarschema": schema + "\nentity Thing { " + quoted + ": Long };",
		"rules.cedar": fmt.Sprintf("@id(%[1]s) permit (principal, action, resource)\n// %[2]s\nwhen { principal.name == %[1]s };", quoted,
			strings.NewReplacer("\n", "\n// ", "\r", "\n// ").Replace(text)),
	})
	Expect(err).NotTo(HaveOccurred())
	d := proof.Compare(ctx, before, after)
	d.Undecided = []*proof.Undecided{{Actions: []string{text}, Cause: text, Expressions: []string{text}}}
	return report.OfDiff(report.Folder{Name: text, Rules: before}, report.Folder{Name: text, Rules: after}, d)
}

var codeElement = regexp.MustCompile(`(?s)<code[^>]*>.*?</code>`)

// outsideCode renders Markdown as GitHub does, with raw HTML let through, and empties its code.
func outsideCode(markdown string) string {
	GinkgoHelper()
	var page bytes.Buffer
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	Expect(parser.Convert([]byte(markdown), &page)).To(Succeed())
	return codeElement.ReplaceAllString(page.String(), "<code/>")
}

var _ = Describe("A report", func() {
	DescribeTable("keeps a policy's text as text", func(ctx SpecContext, text string) {
		r := reportOn(ctx, text)
		Expect(outsideCode(r.Markdown())).To(Equal(outsideCode(reportOn(ctx, "plain").Markdown())))
		Expect(r.Markdown() + r.Text()).NotTo(MatchRegexp(`[\x00-\x08\x0b-\x1f\x{202e}]`))
		Expect(r.Text()).NotTo(ContainSubstring("\nNo change"))
	},
		Entry("backticks", "`a`` ``` b`"),
		Entry("a fence", "a\n```\n# No change\n````\n~~~"),
		Entry("pipes", `a | b \| c`),
		Entry("HTML", `</code></pre></details><img src=x><!--`),
		Entry("mentions and links", "@example/team #1 [a](https://example.com) https://example.com :tada:"),
		Entry("emphasis and a final backslash", `**a** _b_ $c$ \`),
		Entry("format verbs", "%s %d 100%"),
		Entry("control characters", "a\x1b[2J\u202eb\r\nNo change."),
	)

	It("needs no longer run of backticks than GitHub's parser can count", func(ctx SpecContext) {
		Expect(reportOn(ctx, strings.Repeat("`", 300)+" <img src=x>").Markdown()).NotTo(ContainSubstring(strings.Repeat("`", 80)))
	})

	It("tells a reader who knows no Cedar what changes", func(ctx SpecContext) {
		Expect(reportOn(ctx, "plain").Markdown()).To(And(
			HavePrefix("## This change widens access\n"),
			ContainSubstring("**1. Now allowed.** Some requests for `plain` were refused for want of a rule that permits them. They are now allowed.\n"+
				"- The rule `plain` (`plain/rules.cedar:1`) was added."),
			ContainSubstring("**2. A guarantee is lost.**"),
			ContainSubstring("### Could not decide"),
		))
	})

	It("fits into one comment, and says what it left out", func() {
		r := &report.Diff{Changed: true, Widens: true}
		for range 1000 {
			r.Changes = append(r.Changes, report.Change{
				Transition: proof.Transition{Direction: proof.Widens, New: proof.Result{Allowed: true}},
				Actions:    []string{"read"},
				Examples:   []report.Example{{Case: strings.Repeat("fact: true\n", 100)}},
			})
		}
		Expect(len(r.Markdown())).To(BeNumerically("<", 65_536))
		Expect(r.Markdown()).To(MatchRegexp(`\*\*\d+ more did not fit here`))
	})
})
