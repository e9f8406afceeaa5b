//go:build infra

package infra_test

import (
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
)

var _ = Describe("Behind nginx", func() {
	var site *Site
	BeforeEach(func() {
		site = New(func(s *settings.Settings) {
			s.RateLimit.Enabled, s.RateLimit.RL.BadCredential = true, settings.Rate{PerMinute: 1, Burst: 1}
			s.HTTP.TrustedProxies = []string{"127.0.0.1"}
		})
		site.URL = "http://" + start(`
			daemon off; master_process off; pid DIR/pid; events {}
			http {
				access_log off;
				client_body_temp_path DIR; proxy_temp_path DIR; fastcgi_temp_path DIR; uwsgi_temp_path DIR; scgi_temp_path DIR;
				gzip on; gzip_types application/json;
				server {
					listen 127.0.0.1:PORT;
					location / {
						proxy_pass `+site.URL+`;
						proxy_set_header X-Forwarded-For "$http_x_forwarded_for, $remote_addr:$remote_port";
					}
				}
			}`, "nginx", "-e", "stderr", "-c", "FILE").address
	})

	It("the ETag of a compressed message changes it once", func() {
		alex := site.As("alex")
		path := "messages/" + alex.Say(site.Thread("General"), strings.Repeat("Hello ", 100)).ID.String()
		tag := alex.Do("GET", path, nil).Header.Get("ETag")
		Expect(tag).To(Equal(`W/"1"`))
		Expect(alex.Do("PATCH", path, `{"content_md":"One"}`, "If-Match", tag).Status).To(Equal(http.StatusOK))
		Expect(alex.Do("PATCH", path, `{"content_md":"Two"}`, "If-Match", tag)).To(BeProblem(http.StatusPreconditionFailed, schemas.CodeVersionConflict))
	})

	It("clients are told apart by their addresses, and not by their ports", func() {
		from := func(address string) int {
			return site.With("wrong").Do("GET", "me", nil, "X-Forwarded-For", address).Status
		}
		Expect([]int{from("192.0.2.1:1"), from("[2001:db8::1]:1")}).To(HaveEach(http.StatusUnauthorized))
		Expect([]int{from("192.0.2.1:2"), from("[2001:db8::1]:2")}).To(HaveEach(http.StatusTooManyRequests))
	})

	It("HEAD probes the node", func() {
		for _, path := range []string{"/healthz", "/readyz"} {
			Expect(site.With("").Do("HEAD", path, nil).Status).To(Equal(http.StatusOK))
		}
	})
})
