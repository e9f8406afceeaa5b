// Package noticesapi serves the notifiers of channels.
package noticesapi

import (
	"context"
	"net/url"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/directory"
	"example.com/assent/store/notices"
	"example.com/assent/store/threads"
)

// Routes returns the handlers of this package.
func Routes() api.Routes {
	return api.Routes{
		"createNotifier":       api.WithBody(createNotifier),
		"listNotifiers":        api.Bare(listNotifiers),
		"rotateNotifierSecret": api.Bare(rotateNotifierSecret),
		"deleteNotifier":       api.Bare(deleteNotifier),
	}
}

func createNotifier(_ context.Context, r *api.Request, in schemas.NotifierCreate) (none schemas.Notifier, err error) {
	channel, err := r.AuthorizeAt(schemas.TargetChannel)
	if err != nil {
		return none, err
	}
	if err := threads.CheckWebhookURL(in.URL, r.Settings.Webhook.AllowedHosts); err != nil {
		return none, schemas.Invalid("/url", schemas.FindingInvalid, err.Error())
	}
	target, _ := url.Parse(in.URL) // it has just passed
	notifier := notices.CreateNotifier(r.Tx, channel, in.Kind, target)
	*r.Authz.Details() = schemas.AuditDetails{ChannelID: channel, NotifierID: notifier.ID, Op: "created"}
	return notifier, nil
}

func listNotifiers(ctx context.Context, r *api.Request) (none schemas.NotifierList, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	params := r.Filters("channel_id")
	channel := params.ID("channel_id")
	if err := params.Err(); err != nil {
		return none, err
	}
	list := api.Rows(ctx, r, notices.ListNotifiers, channel, func(n schemas.Notifier) schemas.ID { return n.ID })
	return list.PageAllowed(r, func(n schemas.Notifier) directory.Question { return directory.Question{Place: n.ChannelID} })
}

func rotateNotifierSecret(ctx context.Context, r *api.Request) (none schemas.Notifier, err error) {
	notifier, err := authorize(ctx, r, "secret_rotated")
	if err != nil {
		return none, err
	}
	notifier.Secret, err = notices.RotateSecret(ctx, r.Tx, notifier.ID)
	return *notifier, err
}

func deleteNotifier(ctx context.Context, r *api.Request) (none api.Nothing, err error) {
	if _, err := authorize(ctx, r, "deleted"); err != nil {
		return none, err
	}
	notices.DeleteNotifier(r.Tx, r.ID())
	return none, nil
}

// authorize decides the operation at the channel of the notifier that the path names.
func authorize(ctx context.Context, r *api.Request, op string) (*schemas.Notifier, error) {
	notifier, err := notices.FindNotifier(ctx, r.Tx, r.ID())
	if err != nil {
		return nil, err
	}
	if notifier == nil {
		return nil, r.AuthorizeIf(false, directory.Question{Place: directory.Nowhere})
	}
	r.AuditAs(api.KindChannel, notifier.ChannelID)
	*r.Authz.Details() = schemas.AuditDetails{ChannelID: notifier.ChannelID, NotifierID: notifier.ID, Op: op}
	return notifier, r.Authorize(directory.Question{Place: notifier.ChannelID})
}
