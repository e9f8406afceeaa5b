package chaos_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/internal/apitest"
	"example.com/assent/internal/binarytest"
	"example.com/assent/schemas"
)

// findings holds what broke each promise.
type findings map[string][]string

func (f findings) unless(kept bool, promise string, evidence ...any) {
	if !kept {
		f[promise] = append(f[promise], strings.TrimSpace(fmt.Sprintln(evidence...)))
	}
}

// verify lets the instance come to rest, and reports every promise that was broken.
func verify(c *cluster, l *load) {
	took, f := time.Since(l.began), findings{}
	// What is still unfinished by then shows up below.
	_ = InterceptGomegaFailure(func() {
		Eventually(c.texts, patience/2, 100*time.Millisecond).WithArguments(`
			SELECT kind FROM jobs WHERE run_at < now() + interval '1 minute' UNION ALL SELECT 'event' FROM events WHERE seq IS NULL`).Should(BeEmpty())
		last := c.texts(`SELECT max(seq) FROM events WHERE ` + inOwnersFeed)[0]
		Eventually(l.feedAt.Load, patience).Should(BeNumerically(">=", apitest.Must(strconv.Atoi(last))))
	})
	_ = InterceptGomegaFailure(func() { Eventually(l.unannounced, patience).Should(BeEmpty()) })
	for _, id := range l.unannounced() {
		f.unless(false, "every card and call that goes on waiting is announced", id)
	}
	l.stopListening()
	l.mu.Lock()
	defer l.mu.Unlock()

	for _, complaint := range l.complaints {
		f.unless(false, "clients get the answers and events that they are due, and no 500", complaint)
	}
	f.checkClicks(c, l)
	f.checkCalls(c, l.ledger)
	f.checkTokens(l.ledger)
	f.checkExpiries(c, l.ledger)
	f.checkFeed(c, l)
	for promise, breaches := range storedBreaches {
		for _, row := range c.texts(breaches) {
			f.unless(false, "as stored, "+promise, row)
		}
	}
	audit := binarytest.Run(c.environ(), "audit", "verify")
	f.unless(audit.ExitCode() == 0, "the audit chain verifies", string(audit.Err.Contents()))
	for _, n := range c.nodes() {
		n.mustRun()
	}
	for _, session := range c.sessions {
		for line := range strings.Lines(string(session.Err.Contents())) {
			f.unless(!strings.Contains(line, `"msg":"internal error"`), "no node logs an internal error", line)
		}
	}

	figures := fmt.Sprintf("seed %d, %s of load\n", GinkgoRandomSeed(), took.Round(time.Second))
	for _, what := range slices.Sorted(maps.Keys(l.tallies)) {
		figures += fmt.Sprintf("%7d %s\n", l.tallies[what], what)
	}
	AddReportEntry("Figures", figures+fmt.Sprintf("%7d events in the feed\n%7d revocations\n%7d resumes\naudit %s",
		len(l.feed), len(l.gaps), len(l.resumes), audit.Out.Contents()))
	var broken []string
	for _, promise := range slices.Sorted(maps.Keys(f)) {
		broken = append(broken, fmt.Sprintf("NOT TRUE (%d times): %s\n\t%s", len(f[promise]), promise, strings.Join(f[promise][:min(len(f[promise]), 5)], "\n\t")))
	}
	if broken != nil {
		Fail(strings.Join(broken, "\n"))
	}
}

func (f findings) checkClicks(c *cluster, l *load) {
	delivered, expiry := map[schemas.ID]bool{}, map[schemas.ID]time.Time{}
	for _, event := range l.taken {
		delivered[about(event).Interaction.ID] = true
	}
	for _, card := range l.cards {
		expiry[card.ID] = card.Components[0].ExpiresAt.Time
	}
	won := map[schemas.ID]bool{}
	var accepted []string
	for _, click := range l.clicks {
		f.unless(!won[click.MessageID], "no card has two winners", click.MessageID)
		f.unless(click.sent.Before(expiry[click.MessageID]), "no expired card is answered", click.ID)
		won[click.MessageID], accepted = true, append(accepted, click.ID.String())
		if !delivered[click.ID] {
			now := apitest.Must(click.agent.GetInteraction(ctx, click.ID))
			f.unless(now.State == schemas.InteractionFailed && now.StateReason != "", "every click was delivered or has visibly failed", click.ID, now.State)
			l.tallies[tally("clicks not delivered, and failed: "+now.StateReason)]++
		}
	}
	f.same("the clicks answered 201 are those that are stored", accepted, c.texts(`SELECT id FROM interactions`))
}

func (f findings) checkTokens(l *ledger) {
	cardOf, gaps := map[schemas.ID]schemas.ID{}, map[schemas.ID][]gap{}
	for _, click := range l.clicks {
		cardOf[click.ID] = click.MessageID
	}
	for _, g := range l.gaps {
		gaps[g.person] = append(gaps[g.person], g)
	}
	hadRight := func(person schemas.ID, at time.Time) bool {
		return !slices.ContainsFunc(gaps[person], func(g gap) bool { return at.After(g.from) && at.Before(g.until) })
	}
	resumed := map[schemas.ID]bool{}
	for _, r := range l.resumes {
		f.unless(!resumed[r.token.InteractionID], "no answer resumes a run twice", r.token.InteractionID)
		f.unless(cardOf[r.token.InteractionID] == r.card, "no token resumes a later question", r.token.ID, r.card)
		f.unless(hadRight(r.token.Subject, r.sent), "no run resumes on a right that was revoked", r.token.ID)
		resumed[r.token.InteractionID] = true
	}
	for _, token := range l.tokens {
		// A token's ID is made during its hand-over, and tells the time by this machine's clock.
		made := time.Unix(uuid.MustParse(token.ID.String()).Time().UnixTime())
		f.unless(!token.ID.IsZero() && hadRight(token.Subject, made), "no hand-over begins after its right was revoked", token.ID, token.RunID)
	}
}

func (f findings) checkExpiries(c *cluster, l *ledger) {
	reports, notices := map[schemas.ID]int{}, map[schemas.ID]schemas.ID{}
	for _, event := range l.feed {
		if card := about(event).Message; len(card.Components) > 0 && card.Components[0].State == schemas.ComponentExpired {
			reports[card.ID]++
			f.unless(reports[card.ID] == 1, "no expiry is reported twice", card.ID)
			f.unless(card.Components[0].ExpiresAt.Reached(event.OccurredAt), "no expiry is reported early", card.ID)
		}
	}
	for _, card := range l.unheeded {
		f.unless(reports[card] > 0, "every card's expiry is reported", card)
	}
	for _, event := range l.taken {
		if card := about(event).MessageID; event.Type == schemas.EventRunInputClosed {
			f.unless(notices[card].IsZero() || notices[card] == event.ID, "one event tells an agent that its card has closed", card)
			notices[card] = event.ID
		}
	}
	var lapsed []string
	for _, grant := range l.lapsing {
		lapsed = append(lapsed, grant.String())
	}
	f.same("every grant's expiry is audited once", lapsed, c.texts(`SELECT resource_id FROM audit_entries WHERE action = 'grant.expire'`))
	l.tallies["expiries of cards"], l.tallies["expiries of grants"] = len(reports), len(lapsed)
}

func (f findings) checkFeed(c *cluster, l *load) {
	var followed []string
	announced := map[schemas.ID]bool{}
	for i, event := range l.feed {
		f.unless(i == 0 || l.feed[i-1].Seq < event.Seq, "the feed is in order", event.Seq)
		if event.Type != schemas.EventAccessChanged {
			followed = append(followed, fmt.Sprint(event.Seq, " ", event.ID))
		}
		if event.Type == schemas.EventMessageCreated {
			announced[event.Resource.ID] = true
		}
	}
	for _, card := range l.cards {
		f.unless(announced[card.ID], "the feed's reader heard of every card", card.ID)
	}
	f.same("the feed's reader got the events that are stored", followed, c.texts(`SELECT seq || ' ' || id FROM events WHERE `+inOwnersFeed))
}

// same holds that two lists have the same members, equally often.
func (f findings) same(promise string, seen, stored []string) {
	surplus := map[string]int{}
	for _, member := range seen {
		surplus[member]++
	}
	for _, member := range stored {
		surplus[member]--
	}
	for member, n := range surplus {
		f.unless(n == 0, promise, member, "seen less stored:", n)
	}
}
