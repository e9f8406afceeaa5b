package console_test

import (
	"context"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

var _ = It("lets an owner run the instance with the keyboard alone, in their own time zone", func() {
	s := newInstance()
	t := s.newTab(startChromium())
	Must(chromedp.Call(t.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Tokyo"}))
	t.open(s.demo.Link("owner"))
	t.submit(`nav [href$=manage]`)
	t.look("manage")
	t.submit(`#steps [href$=people]`)
	t.fill("#invite-display_name", "Kim\tkim")
	t.submit("#invite-handle")
	t.eventually(`document.activeElement.innerText`).Should(ContainSubstring("/console/enroll#code="))
	t.look("people")
	t.submit(`#entries a`)
	t.look("person")

	t.open("/console/groups/" + s.ID("Readers").String())
	t.fill("#add-user_id", "ki")
	t.eventually(`[...document.activeElement.list.options].map((option) => option.value)`).Should(Equal("Kim (@kim)"))
	t.fill("#add-user_id", "m")
	t.text(".zone").Should(Equal("Asia/Tokyo"))
	t.eval(`document.getElementById("add-expires_at").value = "2099-07-01T12:00"`)
	t.submit("[value=add]")
	t.text("#members time").Should(MatchRegexp(`12:00.PM GMT\+9`))
	t.look("group")

	agent := s.openMailer()
	Must(s.As("alex").Answer(agent.Call("mail/send", `{}`), schemas.CallSession))
	t.open("/console/connect")
	t.fill("#connect-name", "Editor\tGeneral")
	t.submit("[value=connect]")
	t.text("#secret").Should(ContainSubstring("claude mcp add"))
	t.look("connect")
	Expect(Must(s.As("owner").ListTokens(context.Background(), s.ID("owner"))).Items).To(ContainElement(HaveField("Name", "Editor")))
	for name, path := range map[string]string{
		"agents": "/console/agents", "agent": "/console/agents/" + s.ID("pilot").String(), "spaces": "/console/spaces",
		"notifiers": "/console/notifiers", "settings": s.channelPath("General", "/settings"), "audit-all": "/console/audit",
	} {
		t.open(path)
		t.look(name)
	}
})
