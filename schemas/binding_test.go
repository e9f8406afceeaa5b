package schemas_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/schemas"
)

var _ = Describe("CheckProjectBinding", func() {
	const textMax, reasonMax = 40, 20
	bind := func(body string) []string {
		GinkgoHelper()
		var in schemas.ProjectBindingUpdate
		if err := operation("putProjectBinding").Decode([]byte(body), maxDepth, &in); err != nil {
			return findings(err)
		}
		return findings(schemas.CheckProjectBinding(in, textMax, reasonMax))
	}
	bodies := map[string]string{
		"/workspace_ref":                 `{"reason":"r","workspace_ref":%q}`,
		"/reason":                        `{"workspace_ref":"w","reason":%q}`,
		"/repository_url":                `{"workspace_ref":"w","reason":"r","repository_url":%q}`,
		"/default_branch":                `{"workspace_ref":"w","reason":"r","default_branch":%q}`,
		"/runner_config/model":           `{"workspace_ref":"w","reason":"r","runner_config":{"model":%q}}`,
		"/runner_config/allowed_tools/1": `{"workspace_ref":"w","reason":"r","runner_config":{"allowed_tools":["Read",%q]}}`,
	}

	DescribeTable("each member",
		func(pointer, code string, texts ...string) {
			var want []string
			if code != "" {
				want = append(want, pointer+" "+code)
			}
			for _, text := range texts {
				Expect(bind(fmt.Sprintf(bodies[pointer], text))).To(Equal(want), text)
			}
		},
		Entry(nil, "/workspace_ref", "", "website", "team/website", "a..b/...", "my site", strings.Repeat("é", textMax)),
		Entry(nil, "/workspace_ref", "required", ""),
		Entry(nil, "/workspace_ref", "invalid_format", " ", " website", "website ", "/srv/CANARY", `\srv\website`, `C:\srv\website`,
			"c:website", "~website", "-website", "team/../website", `..\website`, "team/..", ".."),
		Entry(nil, "/repository_url", "", "https://git.example.com/team/website", "http://git.example.com/team/website"),
		Entry(nil, "/repository_url", "invalid_format", "", "ftp://git.example.com/x", "javascript:alert(1)", "git.example.com/team/website",
			"https://CANARY@git.example.com/x", "https://@git.example.com", "https:///x", "https://:443/x", "https://CANARY%"),
		Entry(nil, "/default_branch", "", "main", "release/2026"),
		Entry(nil, "/default_branch", "invalid_format", "", "my branch", "a..b", "-main"),
		Entry(nil, "/runner_config/model", "", "large-2"),
		Entry(nil, "/runner_config/model", "invalid_format", "", "-x"),
		Entry(nil, "/runner_config/allowed_tools/1", "", "Bash(git diff:*)"),
		Entry(nil, "/runner_config/allowed_tools/1", "invalid_format", "", "-rf"),
		Entry(nil, "/reason", "", strings.Repeat("é", reasonMax)),
		Entry(nil, "/reason", "required", "", " \t "),
		Entry(nil, "/reason", "too_long", strings.Repeat("x", reasonMax+1)),
	)

	It("bounds every text", func() {
		for pointer, body := range bodies {
			Expect(bind(fmt.Sprintf(body, strings.Repeat("x", textMax+1)))).To(ConsistOf(pointer + " too_long"))
		}
	})

	It("refuses control and bidi characters in every text", func() {
		for pointer, body := range bodies {
			for _, r := range unsafeRunes() {
				sent := strings.Replace(body, "%q", fmt.Sprintf(`"CANARY\u%04x"`, r), 1)
				Expect(bind(sent)).To(ConsistOf(pointer+" invalid_characters"), "%U", r)
			}
		}
	})

	It("reports all findings at once", func() {
		Expect(bind(`{"workspace_ref":"","repository_url":"x","default_branch":"\u0000","reason":"",
			"runner_config":{"model":"","allowed_tools":["-a"]}}`)).To(HaveExactElements(
			"/workspace_ref required", "/repository_url invalid_format", "/default_branch invalid_characters",
			"/runner_config/model invalid_format", "/runner_config/allowed_tools/0 invalid_format", "/reason required"))
	})

	It("keeps the runner's configuration closed, and its tools distinct", func() {
		Expect(bind(`{"workspace_ref":"w","reason":"r","runner_config":{"api_key":"CANARY","allowed_tools":["a","a"]}}`)).
			To(ConsistOf("/runner_config/api_key unknown_member", "/runner_config/allowed_tools invalid"))
	})
})

var _ = Describe("CheckReason", func() {
	It("wants a plain line within the limit", func() {
		Expect(schemas.CheckReason("ééé", 3)).To(Succeed())
		Expect(findings(schemas.CheckReason("éééé", 3))).To(ConsistOf("/reason too_long"))
		Expect(findings(schemas.CheckReason("", 3))).To(ConsistOf("/reason required"))
		Expect(findings(schemas.CheckReason("a\nb", 3))).To(ConsistOf("/reason invalid_characters"))
	})
})
