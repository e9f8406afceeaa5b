package linefile_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/internal/linefile"
)

func TestLinefile(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Line files")
}

var _ = It("starts a new line after a torn one, whoever tore it and when, and adds no blank ones", func() {
	path := filepath.Join(GinkgoT().TempDir(), "log")
	open := func() *linefile.File {
		file, err := linefile.Open(path)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(file.Close)
		return file
	}
	Expect(os.WriteFile(path, []byte("earl"), 0o600)).To(Succeed())
	one, other := open(), open()
	for _, step := range []struct {
		by   io.Writer
		text string
	}{{one, "a\n"}, {other, "b\n"}, {one, "ow"}, {one, "c\n"}, {other, "oth"}, {one, "d\n"}, {other, "e\n"}} {
		Expect(io.WriteString(step.by, step.text)).To(Equal(len(step.text)))
	}
	Expect(os.ReadFile(path)).To(BeEquivalentTo("earl\na\nb\now\nc\noth\nd\ne\n"))

	Expect(os.Truncate(path, 0)).To(Succeed())
	Expect(io.WriteString(one, "f\n")).To(Equal(2))
	Expect(os.ReadFile(path)).To(BeEquivalentTo("f\n"))
})
