package console

import (
	"slices"
	"strings"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// overview says how far an instance is set up, and what needs an owner.
type overview struct {
	Agent, Invited, Operated bool
	// Channel is one that has an agent if there is such a one, and else any.
	Channel schemas.ID
	Failing int
}

func loadOverview(v *pageView) (any, error) {
	var p overview
	for _, kind := range []string{"user", "agent", "channel"} {
		found, err := search(v, client.Query("kinds", kind))
		if err != nil {
			return nil, err
		}
		for _, e := range found.Items {
			p.Agent, p.Invited = p.Agent || e.Kind == schemas.EntryAgent, p.Invited || e.Kind == schemas.EntryUser && e.ID != v.Me.ID
			if e.Channel != nil && !p.Operated {
				p.Channel, p.Operated = e.ID, !e.Channel.EffectiveOperatorID.IsZero()
			}
		}
	}
	notifiers, err := client.Collect(v.r.Context(), v.client.ListNotifiers)
	p.Failing = len(slices.DeleteFunc(notifiers, func(n schemas.Notifier) bool { return !isFailing(n) }))
	return p, err
}

func isFailing(n schemas.Notifier) bool { return !n.FailingSince.IsZero() || !n.DisabledAt.IsZero() }

// loadNotifiers puts those that fail first.
func loadNotifiers(v *pageView) (any, error) {
	notifiers, err := client.Collect(v.r.Context(), v.client.ListNotifiers)
	if err != nil {
		return nil, err
	}
	var failing, working []schemas.Notifier
	var channels []schemas.ID
	for _, n := range notifiers {
		if channels = append(channels, n.ChannelID); isFailing(n) {
			failing = append(failing, n)
		} else {
			working = append(working, n)
		}
	}
	return append(failing, working...), lookUp(v, channels...)
}

func createNotifier(v *pageView) error {
	channel, err := pick(v, "channel_id", "channel")
	if err != nil {
		return err
	}
	in := schemas.NotifierCreate{Kind: schemas.NotifierKind(v.field("kind")), URL: strings.TrimSpace(v.field("url"))}
	notifier, err := v.client.CreateNotifier(v.r.Context(), channel.ID, in, idempotent(v))
	if err == nil && in.Kind == schemas.NotifierWebhook {
		reveal(v, "signing secret", notifier.Host, notifier.Secret)
	}
	return err
}

func deleteNotifier(v *pageView) error {
	return v.client.DeleteNotifier(v.r.Context(), idOf(v.field("id")))
}
