package agenttest_test

import (
	"net/http"
	"net/http/httptest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/console"
)

var _ = It("makes a project ready with assent agent --ready, as its page says", func() {
	site := New()
	forum := site.ID("Project-B").String()
	Must(site.As("owner").PutProjectBinding(ctx, site.ID("Project-B"), schemas.ProjectBindingUpdate{WorkspaceRef: "project-b", Reason: "New"}))
	page := func() string {
		request, answer := httptest.NewRequestWithContext(ctx, http.MethodGet, "/console/channels/"+forum+"/project", nil), httptest.NewRecorder()
		request.AddCookie(&http.Cookie{Name: "assent_session", Value: site.As("owner").Bearer})
		console.Mount(site.Server, &site.Store.Settings, nil).ServeHTTP(answer, request)
		return answer.Body.String()
	}
	Expect(page()).To(And(ContainSubstring(">not ready<"), ContainSubstring("assent agent --ready "+forum)))
	launch(command([]string{"ASSENT_URL=" + site.URL, "ASSENT_TOKEN=" + site.As("runner").Bearer, "TMPDIR=" + home}, bin("assent"), "agent", "--ready", forum, "--", "cat"))
	Eventually(page).Should(ContainSubstring(">ready<"))
})
