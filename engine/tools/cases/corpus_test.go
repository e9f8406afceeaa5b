//go:build crosscheck

package cases_test

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
)

// corpus returns the files of archives that come with cedar-go, by their base name. Cedar's fuzzer
// generated the projects in them, and the reference implementation their answers.
func corpus(archives ...string) map[string]string {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/cedar-policy/cedar-go").Output()
	Expect(err).NotTo(HaveOccurred())
	files := map[string]string{}
	for _, archive := range archives {
		file, err := os.Open(filepath.Join(strings.TrimSpace(string(dir)), archive))
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(file.Close)
		unzipped, err := gzip.NewReader(file)
		Expect(err).NotTo(HaveOccurred())
		for entries := tar.NewReader(unzipped); ; {
			header, err := entries.Next()
			if errors.Is(err, io.EOF) {
				break
			}
			Expect(err).NotTo(HaveOccurred())
			data, err := io.ReadAll(entries)
			Expect(err).NotTo(HaveOccurred())
			files[path.Base(header.Name)] = string(data)
		}
	}
	return files
}

var _ = It("loads the valid projects of Cedar's corpus, and decides alike", Label("crosscheck"), func() {
	files, projects := corpus("corpus-tests.tar.gz", "corpus-tests-json-schemas.tar.gz"), 0
	for name, rules := range files {
		id, isRules := strings.CutSuffix(name, ".cedar")
		if !isRules || strings.HasPrefix(name, ".") {
			continue
		}
		var test struct {
			Valid    bool `json:"shouldValidate"`
			Requests []struct {
				types.Request `json:",inline"`
				Decision      string   `json:"decision"`
				Errors        []string `json:"errors"`
			} `json:"requests"`
		}
		Expect(json.Unmarshal([]byte(files[id+".json"]), &test)).To(Succeed(), id)
		if !test.Valid {
			continue
		}
		projects++
		for _, schema := range []string{id + ".cedarschema", id + ".cedarschema.json"} {
			loaded, err := engine.Load(engine.Folder{name: rules, schema: files[schema], engine.EntitiesFile: files[id+".entities.json"]})
			Expect(err).NotTo(HaveOccurred(), schema)
			for _, r := range test.Requests {
				d := loaded.Evaluate(engine.Request{Principal: r.Principal, Action: r.Action, Resource: r.Resource, Context: r.Context})
				Expect([]bool{d.Allowed, d.Err != nil}).To(Equal([]bool{r.Decision == "allow", len(r.Errors) > 0}), schema)
			}
		}
	}
	Expect(projects).To(BeNumerically(">", 1000))
	AddReportEntry("projects compared", projects)
})
