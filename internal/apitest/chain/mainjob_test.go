package chain_test

import (
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

var _ = Describe("The main job", func() {
	It("carries an approval from a person to the agent", func() {
		site := New()
		alex, pilot := site.As("alex"), site.As("pilot")
		run, card := AskApproval(alex, pilot, site.Thread("General"))
		Expect(Must(alex.ListApprovals(ctx)).Items).To(HaveExactElements(HaveField("ComponentIDs", HaveLen(3))))

		Expect(Failure(alex.Click(card.Components[2]))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden, "component_restricted"))
		Must(alex.Click(card.Components[0]))
		answer := pilot.Take(schemas.EventInteractionCreated)
		Expect(Must(pilot.ResumeRun(ctx, run.ID, Using(answer.InvocationToken))).State).To(Equal(schemas.RunRunning))
		Expect(Must(pilot.FinishRun(ctx, run.ID, schemas.RunFinish{State: schemas.RunCompleted})).State).To(Equal(schemas.RunCompleted))

		Expect(Must(alex.GetMessage(ctx, run.TriggeringMessageID)).TriggerState).To(Equal(schemas.TriggerDone))
		Expect(Must(alex.ListEvents(ctx)).Items).To(ContainElement(HaveField("Type", schemas.EventRunStateChanged)))
		Expect(site.Audit("interaction.create")).To(HaveExactElements(HaveField("Details.Choice", "once"), HaveField("DenyReason", "component_restricted")))
		Expect(Must(site.As("owner").VerifyAudit(ctx)).OK).To(BeTrue())
	})

	It("answers differently once a .cedar rule is changed", func() {
		site := New()
		alex := site.As("alex")
		_, card := AskApproval(alex, site.As("pilot"), site.Thread("General"))
		always := card.Components[2]
		Expect(Failure(alex.Click(always))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden, "component_restricted"))

		folder := engine.BuiltinFolder()
		for file, rule := range map[string]string{
			"70-invocation.cedar": `context.component.restricted_to == "owner"`,
			"73-approvals.cedar":  `context.component.value == "always"`,
		} {
			Expect(folder[file]).To(ContainSubstring(rule))
			folder[file] = strings.Replace(folder[file], rule, rule+` && principal.handle != "alex"`, 1)
		}
		site.Apply(folder)

		Expect(Must(alex.Click(always)).State).To(Equal(schemas.InteractionReceived))
	})
})
