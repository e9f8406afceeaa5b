// Package binarytest runs the real assent binary for tests.
package binarytest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
)

// Patience is how long a spec waits for a process. It only bounds a failure, so it is generous.
const Patience = 2 * time.Minute

// Path is the binary, once [Build] has made it.
var Path string

// Build compiles the binary for the length of a test.
func Build(t *testing.T) {
	Path = filepath.Join(t.TempDir(), "assent")
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", Path, "example.com/assent/cmd/assent").CombinedOutput(); err != nil {
		t.Fatalf("building assent: %v\n%s", err, out)
	}
}

// Start runs the binary with more variables, and stops it after the spec if it is still running.
func Start(env []string, args ...string) *gexec.Session {
	GinkgoHelper()
	cmd := exec.Command(Path, args...)
	cmd.Env = append(os.Environ(), env...)
	session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { session.Interrupt().Wait(Patience) })
	return session
}

// Run is Start, and waits for the end.
func Run(env []string, args ...string) *gexec.Session {
	GinkgoHelper()
	return Start(env, args...).Wait(Patience)
}

// Dev is a running `assent dev`, with what its dev.json said when it was ready.
type Dev struct {
	*gexec.Session `json:"-"`

	URL            string            `json:"url"`
	GatewayURL     string            `json:"gateway_url"`
	Env            map[string]string `json:"env"`
	EnrollmentCode string            `json:"enrollment_code"`
}

// StartDev runs `assent dev` on the data in dir and a free port, and returns once it is ready.
func StartDev(dir string, env []string, args ...string) *Dev {
	GinkgoHelper()
	dev := &Dev{Session: Start(env, append([]string{"dev", "--install", "--data", dir, "--listen", "127.0.0.1:0"}, args...)...)}
	Eventually(dev.Session, 5*Patience).Should(gbytes.Say("Assent is ready")) // it may have to install the servers
	info, err := os.ReadFile(filepath.Join(dir, "dev.json"))
	Expect(err).NotTo(HaveOccurred())
	Expect(json.Unmarshal(info, dev)).To(Succeed())
	return dev
}

// Environ returns the variables with which another process joins.
func (d *Dev) Environ() (env []string) {
	for name, value := range d.Env {
		env = append(env, name+"="+value)
	}
	return env
}
