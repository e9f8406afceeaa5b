package chaos_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// A payment needs an approval. Tips run unattended, three for each token in two seconds.
var bank = engine.Folder{
	engine.ManifestFile: "extends: builtin\ntotals:\n  tips: {tools: [bank/tip], per: token, window: 2s}\n",
	"tools/bank.json": `{"tools": [
		{"name": "pay", "inputSchema": {"type": "object", "properties": {"invoice": {"type": "integer"}}}},
		{"name": "tip", "inputSchema": {"type": "object", "properties": {"invoice": {"type": "integer"}}}}]}`,
	"bank.cedar": `
		@id("tips") permit (principal, action == Action::"bank/tip", resource);
		@id("few-tips") @reason("too_many_tips") forbid (principal, action == Action::"bank/tip", resource) when { context.totals.tips > 3 };`,
}

const (
	callsAllowed   tally = "calls allowed after an approval"
	callsDenied    tally = "calls denied by a person"
	callsLeft      tally = "approved calls left to expire"
	repeatsRefused tally = "repeats of an approved call that had to wait anew"
	tipsRefused    tally = "calls stopped by a total"
)

// payer makes tool calls, races its own repeats, and has its person answer them.
type payer struct {
	*load
	token, person *client.Client
	agent         actor
	thread        schemas.ID // where the agent posts cards that nobody answers
	chance        *rand.Rand
	pause         time.Duration
}

func (p *payer) carryOn() {
	for invoice := 0; !p.closing.Load() && !p.troubled(); invoice++ {
		time.Sleep(p.pause + 50*time.Millisecond)
		arguments := fmt.Appendf(nil, `{"invoice":%d}`, invoice)
		for _, tip := range p.race("bank/tip", arguments) {
			if tip.State == schemas.CallDenied {
				p.note(tipsRefused)
			}
		}
		if p.pay(arguments); invoice%10 == 0 {
			p.leaveWaiting(invoice)
		}
	}
}

func (p *payer) pay(arguments []byte) {
	call, choice := p.call("bank/pay", arguments), schemas.CallOnce
	if p.chance.IntN(5) == 0 {
		choice = schemas.CallDeny
	}
	_, err := insist(p.ledger, func() (schemas.Call, error) {
		return p.person.AnswerCall(ctx, call.ID, schemas.CallAnswerCreate{Choice: choice, Digest: call.Digest})
	})
	// An answer whose response was lost comes too late when it is repeated.
	if err != nil && refusal(err) != schemas.CodeInvalidStateTransition {
		p.complain(fmt.Errorf("answering a call: %w", err))
	}
	if choice == schemas.CallOnce && p.chance.IntN(8) == 0 {
		p.note(callsLeft)
		return
	}
	for _, repeat := range p.race("bank/pay", arguments) {
		switch {
		case repeat.State == schemas.CallAllowed && choice == schemas.CallOnce && repeat.ID == call.ID:
			p.note(callsAllowed)
		case repeat.State == schemas.CallDenied && choice == schemas.CallDeny:
			p.note(callsDenied)
		case repeat.State == schemas.CallWaiting && choice == schemas.CallOnce && repeat.ID != call.ID:
			p.note(repeatsRefused)
			if _, err := insist(p.ledger, func() (schemas.Call, error) { return p.token.WithdrawCall(ctx, repeat.ID) }); err != nil {
				p.complain(fmt.Errorf("withdrawing a call: %w", err))
			}
		default:
			p.complain(fmt.Errorf("call %s was answered %s, and its repeat %s is %s", call.ID, choice, repeat.ID, repeat.State))
		}
	}
}

func (p *payer) race(tool string, arguments []byte) []schemas.CallDecision {
	decisions := make([]schemas.CallDecision, 3)
	var racing sync.WaitGroup
	for i := range decisions {
		racing.Go(func() { decisions[i] = p.call(tool, arguments) })
	}
	racing.Wait()
	return decisions
}

func (p *payer) call(tool string, arguments []byte) schemas.CallDecision {
	decision, err := insist(p.ledger, func() (schemas.CallDecision, error) {
		return p.token.CreateCall(ctx, schemas.CallCreate{Tool: tool, Arguments: arguments})
	})
	if err != nil {
		p.complain(fmt.Errorf("a call: %w", err))
	}
	if decision.State == schemas.CallAllowed {
		p.write(func() { p.released = append(p.released, decision.ID.String()) })
	}
	return decision
}

func (f findings) checkCalls(c *cluster, l *ledger) {
	stored := c.texts(`SELECT id FROM calls WHERE state = 'allowed' ORDER BY id`)
	slices.Sort(l.released)
	for i, id := range l.released {
		_, found := slices.BinarySearch(stored, id)
		f.unless(found, "each call that a caller was allowed is stored as allowed", id)
		f.unless(i == 0 || l.released[i-1] != id, "no call is allowed twice", id)
	}
}
