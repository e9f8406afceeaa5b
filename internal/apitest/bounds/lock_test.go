package bounds_test

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
)

var _ = Describe("While the rights lock is held", func() {
	const poolSize = 8
	var site *Site

	hold := func() (release func()) {
		holder := Must(site.DB.Begin(ctx))
		Must(holder.Exec(ctx, `SELECT pg_advisory_xact_lock(rights_lock())`))
		release = func() { _ = holder.Rollback(ctx) }
		DeferCleanup(release)
		return release
	}

	BeforeEach(func() {
		site = New(func(s *settings.Settings) { s.Database.MaxConnections, s.Auth.MaxTokens = poolSize, 1 })
	})

	It("refuses what will be refused, and audits that once", func() {
		owner, robin := site.As("owner"), site.As("robin")
		grant := site.Grant(site.ID("sam"), site.ID("Escalations"), schemas.LevelRead)
		Must(robin.CreateToken(ctx, robin.ID, schemas.TokenCreate{Name: "Only"}))
		hold()
		general, reason := site.ID("General").String(), schemas.ReasonBody{Reason: "For a test"}
		for _, refused := range []struct {
			by           *Actor
			method, path string
			body         any
			status       int
		}{
			{robin, "POST", "groups", schemas.GroupCreate{Name: "Mine"}, http.StatusForbidden},
			{robin, "POST", "grants", site.GrantBody(robin.ID, site.ID("General"), schemas.LevelRead), http.StatusNotFound},
			{robin, "POST", "grants/" + grant.ID.String() + "/revoke", reason, http.StatusNotFound},
			{robin, "POST", "channels/" + general + "/archive", reason, http.StatusNotFound},
			{robin, "POST", "changes", `{"changes": [{"operation": "createSpace", "body": {"name": "Mine"}}]}`, http.StatusForbidden},
			{robin, "POST", "dms", schemas.DMCreate{UserIDs: []schemas.ID{schemas.NewID()}}, http.StatusBadRequest},
			{robin, "POST", "principals/" + robin.ID.String() + "/tokens", schemas.TokenCreate{Name: "Second"}, http.StatusConflict},
			{owner, "DELETE", "groups/" + schemas.NewID().String(), nil, http.StatusNotFound},
		} {
			for _, key := range []string{"", "a key"} {
				answer := refused.by.Do(refused.method, refused.path, refused.body, "Idempotency-Key", key)
				Expect(answer.Status).To(Equal(refused.status), "%s: %s", refused.path, answer.Body)
			}
		}
		Expect(site.Count(`audit_entries WHERE action = 'group.create' AND actor_id = $1`, robin.ID)).To(Equal(1))
	})

	It("leaves connections to those who do not need it", func() {
		owner, alex, robin, thread := site.As("owner"), site.As("alex"), site.As("robin"), site.Thread("General")
		release := hold()
		changed := start(2*poolSize, func() { Must(owner.CreateSpace(ctx, schemas.SpaceCreate{Name: "Another"})) })
		opened := start(2*poolSize, func() { Must(robin.CreateThread(ctx, site.ID("Project-A"), schemas.ThreadCreate{Title: "Another"})) })
		waiting := func() int {
			return site.Count(`pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()`)
		}
		Eventually(waiting).Should(Equal(poolSize * 3 / 4))
		for range 5 {
			alex.Say(thread, "Still here")
		}
		Expect(waiting()).To(Equal(poolSize * 3 / 4))
		release()
		changed()
		opened()
	})
})
