//go:build oidc

package console_test

import (
	"bufio"
	"fmt"
	"os/exec"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/issuertest"
	"example.com/assent/internal/settings"
)

var _ = DescribeTable("Company sign-in with the npm package oidc-provider works", Label("oidc"), func(secret string) {
	provider := exec.Command("node", "testdata/provider.cjs", issuertest.Audience, secret)
	provider.Stderr = GinkgoWriter
	input, output := Must(provider.StdinPipe()), bufio.NewScanner(Must(provider.StdoutPipe()))
	Expect(provider.Start()).To(Succeed())
	DeferCleanup(provider.Wait)
	DeferCleanup(input.Close)
	Expect(output.Scan()).To(BeTrue(), "the provider prints its address")

	c := newCompany(startChromium(), output.Text(), func(s *settings.Settings) { s.Auth.OIDC.ClientSecret = secret })
	Must(fmt.Fprintln(input, c.url+"/console/company/callback"))
	Eventually(func() string {
		Expect(output.Scan()).To(BeTrue())
		return output.Text()
	}, patience).Should(Equal("ready"))
	c.wholeFlow()
},
	Entry("for a client with a secret", issuertest.ClientSecret),
	Entry("for a public client", ""),
)
