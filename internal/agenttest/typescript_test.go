//go:build typescript

package agenttest_test

import (
	"os"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
)

var _ = It("A client generated in TypeScript completes an approval", Label("typescript"), func() {
	d := startDemo()
	env := []string{"ASSENT_URL=" + d.url()}
	for name, value := range d.env {
		env = append(env, name+"="+value)
	}
	cmd := command(env, "sh", "-c", "npm install --ignore-scripts --no-audit --no-fund && npm start")
	cmd.Dir = GinkgoT().TempDir()
	Expect(os.CopyFS(cmd.Dir, os.DirFS("../../examples/typescript"))).To(Succeed())
	example := launch(cmd).Wait(5 * time.Minute)
	Expect(example).To(gexec.Exit(0))
	Expect(example.Out).To(gbytes.Say("Pilot asks: .*\nThe run is completed"))
})
