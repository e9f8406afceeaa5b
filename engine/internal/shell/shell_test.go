package shell_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine/internal/shell"
)

func TestShell(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "shell")
}

var _ = DescribeTable("The facts of a command", func(command, programs string, plain bool) {
	facts := shell.Read(command)
	Expect(strings.Join(facts.Programs, " ")).To(Equal(programs))
	Expect(facts.Plain).To(Equal(plain))
},
	Entry(nil, `git status`, "git", true),
	Entry(nil, "git log | head -5 && (ls *.go; { pwd; }) || true &\nwc # rm", "git head ls pwd true wc", true),
	Entry(nil, `echo 'a; $(rm x)' "b && c"`, "echo", true),
	Entry(nil, `r\m x; "r"'m' y`, "rm", true),
	Entry(nil, "r\\\nm x", "rm", true),
	Entry(nil, `/bin/rm x; ./git`, "./git /bin/rm git rm", true),
	Entry(nil, `[ -f x ] && find . -name '*.go'`, "[ find", true),

	Entry(nil, "echo $(rm x) `id`", "echo id rm", false),
	Entry(nil, `cat <(curl example.com)`, "cat curl", false),
	Entry(nil, `echo "$HOME"`, "echo", false),
	Entry(nil, `echo x > y`, "echo", false),
	Entry(nil, `ls |& wc`, "ls wc", false),
	Entry(nil, "cat <<E\n$(id)\nE", "cat id", false),
	Entry(nil, `PATH=. git status`, "git", false),
	Entry(nil, `export PATH=.; ls`, "ls", false),
	Entry(nil, `ls() { rm x; }; ls`, "ls rm", false),
	Entry(nil, `for f in a; do rm a; done`, "rm", false),
	Entry(nil, `ls; $X; $'\x72m'`, "ls", false),
	Entry(nil, `ls; /bin/r? x`, "ls", false),
	Entry(nil, `ls; {rm,x}`, "ls", false),
	Entry(nil, `bash -c 'rm x'`, "bash", false),
	Entry(nil, `/usr/bin/env rm x`, "/usr/bin/env env", false),
	Entry(nil, `find . -execdir rm {} +`, "find", false),
	Entry(nil, `find . -{exec,} rm x \;`, "find", false),
	Entry(nil, `printf -v 'a[$(id)]' x`, "printf", false),
	Entry(nil, "ls \r#; rm x", "ls", false),
	Entry(nil, "ls # \\\nrm x", "ls", false),
	Entry(nil, `echo "open`, "", false),
	Entry(nil, ``, "", false),
	Entry("deep nesting", strings.Repeat("(", 30000)+"ls"+strings.Repeat(")", 30000), "", false),
)
