//go:build mailpit

package notices_test

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"time"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

func freeAddress() string {
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

var _ = Describe("Mailpit", Label("mailpit"), func() {
	It("takes the e-mail from a worker that signs in, once it is back, and reads it as it was meant", func() {
		smtp, web := freeAddress(), freeAddress()
		site.Store.Settings.Notify.SMTPURL = "smtp://assent:a%40password@" + smtp
		Must(owner.UpdateAgent(ctx, site.ID("pilot"), schemas.AgentUpdate{DisplayName: new("Pilöt <b>")}))
		site.StartWorker()
		call := largeRefund("1")
		Eventually(site.Count).WithArguments("notices WHERE attempts > 0").Should(Equal(1))

		mailpit := exec.Command("mailpit", "--smtp", smtp, "--listen", web, "--smtp-auth-allow-insecure", "--disable-version-check")
		mailpit.Env = append(os.Environ(), "MP_SMTP_AUTH=assent:a@password")
		session := Must(gexec.Start(mailpit, GinkgoWriter, GinkgoWriter))
		DeferCleanup(func() { session.Interrupt().Wait(time.Minute) })
		awaitSending()

		answer := Must(http.Get("http://" + web + "/api/v1/message/latest"))
		defer answer.Body.Close()
		var message struct {
			Subject, Text, HTML string
			To                  []struct{ Address string }
		}
		Expect(json.UnmarshalRead(answer.Body, &message)).To(Succeed())
		Expect(message.To).To(HaveExactElements(HaveField("Address", "sam@example.com")))
		Expect(message).To(And(HaveField("Subject", "An agent waits for an answer"), HaveField("HTML", BeEmpty()),
			HaveField("Text", And(HavePrefix("Pilöt <b> wants to use shop/refund"), ContainSubstring(call.URL)))))
	})
})
