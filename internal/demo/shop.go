package demo

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/engine"
	"example.com/assent/examples/shop"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/server/client/agent"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
)

// LoadShop is [Load] for the demo. A new example world also gets the group Finance, in which Sam
// approves in General, and if withRules is set the shop's rules in place of the built-in ones. An example
// world that is there already stays as its users left it, and so do rules that someone has applied.
func LoadShop(ctx context.Context, st *backend.Store, withRules bool) (IDs, error) {
	return load(ctx, st, func(ctx context.Context, c *directory.Change) error {
		if err := seed(ctx, c); err != nil {
			return err
		}
		if err := seedFinance(ctx, c); err != nil || !withRules || c.Dir.Rules.Digest() != engine.Builtin().Digest() {
			return err
		}
		folder, err := engine.ReadFolder(shop.Folder)
		if err != nil {
			return err
		}
		return directory.ApplyRules(ctx, c.Tx, c.Dir, folder)
	})
}

func seedFinance(ctx context.Context, c *directory.Change) error {
	ids := find(*c.Dir)
	if !ids["Finance"].IsZero() {
		return nil // it is somebody's own
	}
	if err := ids.addGroup(ctx, c, "Finance", "sam"); err != nil {
		return err
	}
	ids.grant(c, schemas.SubjectGroup, "Finance", "General", schemas.Time{}, schemas.LevelTrigger, schemas.CapabilityApproveActions)
	return c.Apply(ctx)
}

var (
	mentionPattern = regexp.MustCompile(`<@[^>]*>`)
	orderPattern   = regexp.MustCompile(`(?i)\border\s+#?(\w[\w-]*)`)
	amountPattern  = regexp.MustCompile(`-?\d(?:[\d.,]*\d)?`)
)

// refundRequest reads a message such as "refund 40 for order 7".
func refundRequest(message string) (order, amount string, ok bool) {
	message = mentionPattern.ReplaceAllString(message, "")
	orders, amounts := orderPattern.FindAllStringSubmatch(message, -1), amountPattern.FindAllString(orderPattern.ReplaceAllString(message, ""), -1)
	if len(orders) != 1 || len(amounts) != 1 || !strings.Contains(strings.ToLower(message), "refund") {
		return "", "", false
	}
	return orders[0][1], amounts[0], true
}

// refund is Pilot's tool call. As in all of the demo, no money moves.
func refund(ctx context.Context, run *agent.Run, order, amount string) error {
	if !jsontext.Value(amount).IsValid() {
		return run.Reply(ctx, "Please write the amount as 1200 or 12.50.")
	}
	call := schemas.CallCreate{Tool: "shop/refund", Arguments: fmt.Appendf(nil, `{"order":%q,"amount":%s}`, order, amount)}
	_, err := run.Call(ctx, call, client.CallTrace{})
	if refused, ok := errors.AsType[*client.NotAllowedError](err); ok {
		return run.Reply(ctx, "I refunded nothing. The call was "+refused.Error())
	} else if err != nil {
		return err
	}
	return run.Reply(ctx, fmt.Sprintf("I refunded %s for order %s.", amount, order))
}
