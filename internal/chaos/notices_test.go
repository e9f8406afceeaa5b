package chaos_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"

	"example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

// listenForNotices gives channels a webhook notifier whose receiver records what is announced.
func (l *load) listenForNotices(channels ...schemas.ID) {
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var notice schemas.Notice
		if json.UnmarshalRead(r.Body, &notice) == nil && notice.Type == schemas.NoticeRequested {
			l.write(func() { l.announced = append(l.announced, notice.Data.ID.String()) })
			l.note(announced)
		}
	}))
	DeferCleanup(receiver.Close)
	for _, channel := range channels {
		apitest.Must(l.owner.CreateNotifier(ctx, channel, schemas.NotifierCreate{Kind: schemas.NotifierWebhook, URL: receiver.URL}))
	}
}

const announced tally = "cards and calls announced"

// leaveWaiting makes a call and a card that nobody answers, for the notices to catch up with.
func (p *payer) leaveWaiting(invoice int) {
	call := p.call("bank/pay", fmt.Appendf(nil, `{"invoice":%d}`, -1-invoice))
	if call.State != schemas.CallWaiting {
		p.complain(fmt.Errorf("a call to be left waiting is %s", call.State))
	}
	card, err := insist(p.ledger, p.postCard())
	if err != nil {
		p.complain(fmt.Errorf("posting a card: %w", err))
	}
	p.write(func() { p.lingering = append(p.lingering, call.ID.String(), card.ID.String()) })
}

func (p *payer) postCard() func() (schemas.Message, error) {
	body := schemas.MessageCreate{ClientMsgID: schemas.NewID(), Kind: schemas.MessageCard, ContentMD: "Anyone?", Components: schemas.ApprovalButtons()}
	return func() (schemas.Message, error) { return p.agent.CreateMessage(ctx, p.thread, body) }
}

func (l *ledger) unannounced() (ids []string) {
	l.write(func() {
		ids = slices.DeleteFunc(slices.Clone(l.lingering), func(id string) bool { return slices.Contains(l.announced, id) })
	})
	return ids
}
