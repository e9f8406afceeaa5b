//go:build infra

package infra_test

import (
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/server"
	"example.com/assent/server/monitor"
)

var _ = It("With Sentinel, rates are counted and jobs run again after a failover", func() {
	const listen = "bind 127.0.0.1\nport PORT\ndir DIR\n"
	const data = listen + "save \"\"\nrequirepass data\nmasterauth data\nrepl-diskless-sync-delay 0\n"
	primary := start(data, "redis-server", "FILE")
	replica := start(data+"replicaof 127.0.0.1 "+primary.port, "redis-server", "FILE")
	Eventually(replica).Should(gbytes.Say("Finished with success"))
	sentinel := start(listen+"requirepass watch\nsentinel monitor main 127.0.0.1 "+primary.port+` 1
		sentinel auth-pass main data
		sentinel down-after-milliseconds main 1000
		sentinel failover-timeout main 5000`, "redis-server", "FILE", "--sentinel")
	Eventually(sentinel).Should(gbytes.Say(`\+slave`))
	gone := start(listen, "redis-server", "FILE", "--sentinel")
	gone.Kill().Wait()

	readOnly := Must(server.NewRedis("redis://:data@" + replica.address))
	defer readOnly.Close()
	Expect(monitor.Redis(readOnly)(ctx)).To(HaveOccurred())

	site := New(func(s *settings.Settings) {
		s.Redis.URL = "redis://:watch@" + gone.address + "/1?master_name=main&password=data&addr=" + sentinel.address
		s.RateLimit.Enabled, s.RateLimit.RL.Read = true, settings.Rate{PerMinute: 1, Burst: 1}
	})
	site.StartWorker()
	works := func(person string, ended int) {
		GinkgoHelper()
		Eventually(monitor.Redis(site.Redis)).WithArguments(ctx).Should(Succeed())
		Eventually(func() int { return site.As(person).Do("GET", "me", nil).Status }).Should(Equal(http.StatusTooManyRequests))
		Expect(site.As("alex").Say(site.Thread("General"), Mention(site.ID("pilot"))).TriggerState).To(Equal(schemas.TriggerReceived))
		site.Clock.Advance(2 * time.Hour)
		Eventually(func() int { return site.Count("runs WHERE state_reason = 'agent_unavailable'") }).Should(Equal(ended))
	}
	works("sam", 1)
	primary.Kill().Wait()
	Expect(site.As("owner").Do("GET", "me", nil).Status).To(Equal(http.StatusOK))
	Eventually(sentinel).Should(gbytes.Say(`\+switch-master`))
	works("robin", 2)
})
