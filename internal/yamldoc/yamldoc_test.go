package yamldoc_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/internal/yamldoc"
)

func TestYAMLDoc(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "yamldoc")
}

var _ = DescribeTable("Parse reads", func(text, want string) {
	root, fault := yamldoc.Parse(text)
	Expect(fault).To(BeNil())
	var values map[string]string
	Expect(root.Decode(&values)).To(Succeed())
	Expect(values).To(Equal(map[string]string{"a": want}))
},
	Entry("past empty documents", "---\n# none\n---\na: b\n---\n", "b"),
	Entry("a question mark", "{a: why? }", "why?"),
	Entry("the escapes of JSON", `{"a": "\/\\/\ud83d\ude00\n"}`, "/\\/\U0001F600\n"),
	Entry("a line separator as text", "# c\u2028d: e\na: b\u0085c", "b\u0085c"),
	Entry("old line ends", "# c\ra: b\r", "b"),
)

var _ = DescribeTable("Parse places", func(text string, line int) {
	_, fault := yamldoc.Parse(text)
	Expect(fault).To(HaveField("Line", line))
},
	Entry("a slip deep in a block", "a:\n  b: [c,\n    d]\n  e: f\n g: h\ni: j", 5),
	Entry("an open quote", "a: \"b\nc: d\n", 1),
	Entry("a second document", "a: b\n---\nc: d", 3),
)
