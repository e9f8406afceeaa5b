package policycmd_test

import (
	"bytes"
	"context"
	"strings"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/cmd/assent/policycmd"
)

// errorIn returns the message of the one JSON document that out must be.
func errorIn(out string) string {
	GinkgoHelper()
	var document map[string]any
	Expect(json.Unmarshal([]byte(out), &document)).To(Succeed(), out)
	Expect(document).To(HaveLen(2))
	Expect(document).To(HaveKeyWithValue("findings", BeEmpty()))
	message, _ := document["error"].(string)
	return message
}

var _ = Describe("A command that ends without a report", func() {
	DescribeTable("prints one JSON document if asked to",
		func(line, message string) {
			Expect(errorIn(policy(2, strings.Fields(line)...))).To(ContainSubstring(message))
		},
		Entry(nil, "check --format json --bogus", "unknown flag: --bogus"),
		Entry(nil, "check --bogus --format json", "unknown flag: --bogus"),
		Entry(nil, "check -x --format=json", "unknown shorthand flag"),
		Entry(nil, "check ---x --format text --format json", "bad flag syntax"),
		Entry(nil, "test --cover=perhaps --format json", `invalid argument "perhaps"`),
		Entry(nil, "test --format json --run", "needs an argument"),
		Entry(nil, "check a b --format json", "at most 1 arg"),
		Entry(nil, "diff builtin --format json", "accepts 2 arg"),
		Entry(nil, "explain --format json", "[case record]"),
		Entry(nil, "diff a b --live --replay log --format json", "[live replay]"),
		Entry(nil, "chekc --format json", `unknown command "chekc"`),
		Entry(nil, "test builtin --run ( --format json", "--run"),
		Entry(nil, "check no-such-folder --format json", "no-such-folder"),
	)

	DescribeTable("prints no JSON otherwise",
		func(line string) { Expect(policy(2, strings.Fields(line)...)).NotTo(ContainSubstring("{")) },
		Entry(nil, "check --bogus"),
		Entry(nil, "check --format"),
		Entry(nil, "check --bogus --format json --format text"),
		Entry(nil, "check -- --format json"),
	)

	It("prints one when it is interrupted", func(ctx context.Context) {
		ctx, cancel := context.WithCancel(ctx)
		cancel()
		var out bytes.Buffer
		cmd := policycmd.New(nil)
		cmd.SetArgs([]string{"mutate", "builtin", "--format", "json"})
		cmd.SetOut(&out)
		Expect(policycmd.ExitStatus(cmd.ExecuteContext(ctx))).To(Equal(3))
		Expect(errorIn(out.String())).To(Equal(context.Canceled.Error()))
	})
})
