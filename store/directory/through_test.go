package directory

import (
	"maps"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/schemas"
)

var _ = Describe("Seeing through a channel", func() {
	alex, pilot, space, first, second := nth("user", 1), nth("agent", 1), nth("space", 1), nth("channel", 1), nth("channel", 2)

	// site has Alex read two channels that no agent operates, of which the second is labelled open.
	site := func(folder engine.Folder) View {
		draft := Empty().Draft()
		put := func(kind Kind, id schemas.ID, row any) {
			image, err := json.Marshal(row, json.OmitZeroStructFields(true))
			Expect(err).NotTo(HaveOccurred())
			Expect(draft.Put(kind, id, image)).To(Succeed())
		}
		put(KindPrincipal, alex, Principal{PrincipalRef: schemas.PrincipalRef{ID: alex, Kind: schemas.PrincipalUser}, Status: schemas.StatusActive})
		put(KindPrincipal, pilot, Principal{
			PrincipalRef: schemas.PrincipalRef{ID: pilot, Kind: schemas.PrincipalAgent}, Status: schemas.StatusActive,
			BillingMode: schemas.BillingOrganization, ToolClass: schemas.ToolChat,
		})
		put(KindSpace, space, schemas.Space{ID: space})
		for channel, labels := range map[schemas.ID][]string{first: nil, second: {"open"}} {
			put(KindChannel, channel, Channel{Channel: schemas.Channel{ID: channel, SpaceID: space, Kind: schemas.ChannelText, Labels: labels}})
			put(KindGrant, channel, Grant{ID: channel, SubjectID: alex, TargetID: channel, Level: schemas.LevelRead})
		}
		put(KindRules, nth("rules", 1), folder)
		Expect(draft.Snapshot().RulesErr).NotTo(HaveOccurred())
		return View{Snapshot: draft.Snapshot(), Now: schemas.At(time.Now()), StepUpMaxAge: time.Minute}
	}

	It("follows an edit of the rule that hides agents", func() {
		q, folder := Question{Caller: inSession(alex), Action: "agent.read", About: pilot}, maps.Clone(engine.Builtin().Folder())
		copied := site(folder)
		Expect(copied.Decide(q)).To(HaveField("Outcome", engine.NotFound))
		Expect(copied.revealing(q)).To(BeEmpty())

		const file = "40-visibility.cedar"
		folder[file] = strings.Replace(folder[file], "context.through.place has operator &&\n  context.through.place.operator == context.agent",
			`context.through.place.labels.contains("open")`, 1)
		Expect(site(folder).Allows(q)).To(BeTrue())
	})

	It("finds the channel that allows behind one that only reveals", func() {
		v := site(engine.Folder{engine.ManifestFile: "extends: builtin\n", "site.cedar": `
			@id("spaces-only-through-open") @reason("closed")
			forbid (principal, action == Action::"space.read", resource) when { context has through && !context.through.place.labels.contains("open") };`})
		Expect(v.Decide(Question{Caller: inSession(alex), Action: "space.read", Place: space})).To(HaveField("Allowed", true))
	})
})
