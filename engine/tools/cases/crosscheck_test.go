//go:build crosscheck

package cases_test

import (
	"bytes"
	"maps"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
)

// These need Node and npm's @cedar-policy/cedar-wasm, so only `make crosscheck` runs them.
var _ = DescribeTable("Cedar's reference implementation validates, formats and decides alike", Label("crosscheck"),
	func(dir string) {
		type step struct {
			Request types.Request `json:"request"`
			Allowed bool          `json:"allowed"`
			Matched []string      `json:"matched"`
		}
		type tracedCase struct {
			Name     string          `json:"name"`
			Entities types.EntityMap `json:"entities"`
			Steps    []step          `json:"steps"`
		}
		question := struct {
			Schema     string            `json:"schema"`
			Files      map[string]string `json:"files"`
			Rules      map[string]string `json:"rules"`
			Properties map[string]string `json:"properties"`
			Cases      []tracedCase      `json:"cases"`
		}{engine.BuiltinFolder()["assent.cedarschema"], map[string]string{}, map[string]string{}, map[string]string{}, nil}

		folder, err := engine.ReadFolder(os.DirFS(dir))
		Expect(err).NotTo(HaveOccurred())
		for file, text := range folder {
			if filepath.Ext(file) == ".cedar" {
				question.Files[filepath.Join(dir, file)] = text
			}
		}
		rules := load(folder)
		for _, rule := range rules.All() {
			question.Rules[rule.ID] = rule.Text
		}
		for _, property := range rules.Properties() {
			question.Properties[property.ID] = property.Text
		}
		list, err := cases.Load(rules)
		Expect(err).NotTo(HaveOccurred())
		Expect(list).NotTo(BeEmpty())
		stages := 0
		for _, c := range list {
			traced := tracedCase{Name: c.Name, Entities: c.Request.Entities}
			for _, s := range rules.Trace(c.Request).Steps {
				// The steps of a tool call share one context, of which each action declares a part.
				declared, context := rules.Schema().Actions[s.Request.Action].AppliesTo.Context, s.Request.Context.Map()
				maps.DeleteFunc(context, func(name types.String, _ types.Value) bool { return declared[name].Type == nil })
				s.Request.Context = types.NewRecord(context)
				traced.Steps = append(traced.Steps, step{s.Request, s.Decision.Allowed, s.Decision.PolicyIDs})
			}
			question.Cases, stages = append(question.Cases, traced), stages+len(traced.Steps)
		}

		input, err := json.Marshal(question)
		Expect(err).NotTo(HaveOccurred())
		node := exec.Command("node", "testdata/crosscheck.cjs")
		node.Stdin = bytes.NewReader(input)
		output, err := node.CombinedOutput()
		Expect(string(output)).To(BeEmpty())
		Expect(err).NotTo(HaveOccurred())
		AddReportEntry("stages compared", stages)
	},
	Entry("on the built-in folder", "../../../policies"),
	Entry("on the example", "../../../examples/production-approvals"),
	Entry("on the folder that init writes", "../../../cmd/assent/policycmd/starter"),
)
