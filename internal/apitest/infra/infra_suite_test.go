//go:build infra

// Package infra_test runs Assent beside the real PgBouncer, nginx and Redis Sentinel, for `make test-infra`.
package infra_test

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	. "example.com/assent/internal/apitest"
)

var ctx = context.Background()

func TestInfra(t *testing.T) {
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultEventuallyPollingInterval(50 * time.Millisecond)
	RunSuite(t, "Outside services")
}

// service is a program that listens on loopback until the spec ends.
type service struct {
	*gexec.Session
	port, address string
}

// start runs a command with the path of a configuration as its argument FILE. In there, PORT is a free
// port and DIR a folder of its own.
func start(config string, command ...string) service {
	GinkgoHelper()
	listener, dir := Must(net.Listen("tcp", "127.0.0.1:0")), GinkgoT().TempDir()
	s := service{address: listener.Addr().String()}
	_, s.port, _ = net.SplitHostPort(s.address)
	Expect(listener.Close()).To(Succeed())

	file := filepath.Join(dir, "config")
	fill := strings.NewReplacer("PORT", s.port, "DIR", dir, "FILE", file)
	Expect(os.WriteFile(file, []byte(fill.Replace(config)), 0o600)).To(Succeed())
	for i := range command {
		command[i] = fill.Replace(command[i])
	}
	s.Session = Must(gexec.Start(exec.CommandContext(ctx, command[0], command[1:]...), GinkgoWriter, GinkgoWriter))
	DeferCleanup(func() { s.Kill().Wait() })
	Eventually(func() error {
		conn, err := net.Dial("tcp", s.address)
		if err != nil {
			return err
		}
		return conn.Close()
	}).Should(Succeed())
	return s
}
