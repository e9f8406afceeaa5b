package schemas

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

//go:generate env UPDATE_DOCS=1 go test -count=1 . -ginkgo.focus=reference

var _ = ginkgo.It("keeps the API reference current", func() {
	const (
		path   = "../docs/api.md"
		marker = "<!-- The rest is generated from schemas/openapi.yaml by `make generate`. -->\n"
	)
	page, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	introduction, _, _ := strings.Cut(string(page), marker)
	want := introduction + marker + reference()
	if os.Getenv("UPDATE_DOCS") == "1" {
		Expect(os.WriteFile(path, []byte(want), 0o644)).To(Succeed())
		return
	}
	Expect(string(page)).To(Equal(want), "run make generate")
})

func reference() string {
	var document struct {
		Tags []struct {
			Name string `json:"name"`
		} `json:"tags"`
		Paths map[string]map[string]jsontext.Value `json:"paths"`
	}
	must(json.Unmarshal(documentJSON(), &document))

	rows := map[string]string{}
	for _, op := range Operations() {
		var described struct {
			Summary string   `json:"summary"`
			Tags    []string `json:"tags"`
		}
		must(json.Unmarshal(document.Paths[op.Path][strings.ToLower(op.Method)], &described))
		rows[described.Tags[0]] += fmt.Sprintf("| `%s %s` | %s | `%s` | %s |\n",
			op.Method, op.Path, described.Summary, op.Action, cmp.Or(strings.TrimPrefix(op.RateClass, "rl."), "none"))
	}
	var page strings.Builder
	for _, tag := range document.Tags {
		fmt.Fprintf(&page, "\n### %s\n\n| Operation | Does | Action | Rate class |\n|---|---|---|---|\n%s", tag.Name, rows[tag.Name])
	}
	page.WriteString("\n## Problem codes\n\n| Status | `code` | Means |\n|---|---|---|\n")
	byStatus := func(a, b ProblemCode) int {
		return cmp.Or(cmp.Compare(problemKinds[a].status, problemKinds[b].status), cmp.Compare(a, b))
	}
	for _, code := range slices.SortedFunc(maps.Keys(problemKinds), byStatus) {
		fmt.Fprintf(&page, "| %d | `%s` | %s |\n", problemKinds[code].status, code, problemKinds[code].title)
	}
	return page.String()
}
