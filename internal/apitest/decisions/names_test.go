package decisions_test

import (
	"fmt"
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

var _ = It("A subject goes by its handle or external ID, as they are now", func() {
	site := New()
	app, owner, general := gateway(site), site.As("owner"), channel(site.ID("General"))
	writing := func(name string) schemas.EvaluationRequest {
		return question(schemas.Entity{Type: "user", ID: name}, "message.create", general)
	}
	link := func(handle, externalID string) {
		Must(owner.SetExternalID(ctx, site.ID(handle), schemas.ExternalIDUpdate{ExternalID: externalID, Reason: because.Reason}))
	}
	uuid := schemas.NewID().String()
	link("alex", uuid)
	for _, name := range []string{"alex", "ALEX", uuid, "handle:alex", "external_id:" + uuid} {
		Expect(verdict(app, writing(name))).To(Equal(allowed), name)
	}
	for _, name := range []string{"pilot", "nobody", "external_id:alex", "external_id:"} {
		Expect(verdict(app, writing(name))).To(Equal("unknown_subject"), name)
	}

	link("alex", "sam")
	Expect(verdict(app, writing(uuid))).To(Equal("unknown_subject"))
	Expect(verdict(app, writing("sam"))).To(Equal("unknown_subject"), "the handle of one person, and the external ID of another")
	Expect(verdict(app, writing("external_id:sam"))).To(Equal(allowed))
	Expect(verdict(app, writing("handle:sam"))).To(Equal("level_insufficient"))

	alex := site.As("alex")
	Expect(verdict(alex, writing("alex"))).To(Equal(allowed))
	for _, name := range []string{"robin", "nobody"} {
		Expect(alex.Do(http.MethodPost, single, writing(name)).Status).To(Equal(http.StatusForbidden))
	}
})

var _ = It("The hour of a decision is that of the folder's time zone", func() {
	site := New()
	q := question(user(site.ID("alex")), "message.read", channel(site.ID("General")))
	app, hour := gateway(site), time.Now().In(Must(time.LoadLocation("Asia/Tokyo"))).Hour()
	folder := Overlay(fmt.Sprintf(`@id("closed") @reason("closed") forbid (principal, action == Action::"message.read", resource)
		when { [%d, %d].contains(context.time.hour) };`, hour, (hour+1)%24))
	site.Apply(folder)
	Expect(verdict(app, q)).To(Equal(allowed))
	folder["policy.yaml"] += "\ntimezone: Asia/Tokyo"
	site.Apply(folder)
	Expect(verdict(app, q)).To(Equal("closed"))
})
