package workers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/textproto"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/wneessen/go-mail"

	"example.com/assent/internal/settings"
	"example.com/assent/store/notices"
)

// maxListed keeps the e-mail after a burst readable.
const maxListed = 20

// email sends one message for all the notices.
func (w *worker) email(ctx context.Context, to string, pending []notices.Pending) reply {
	config := &w.store.Settings
	ctx, cancel := context.WithTimeout(ctx, config.Webhook.Timeout)
	defer cancel()
	m := mail.NewMsg()
	client, err := newMailClient(config.Notify.SMTPURL, config.Webhook.Timeout)
	if cmp.Or(err, m.From(config.Notify.From), m.To(to)) != nil {
		return reply{outcome: notAllowed}
	}
	m.Subject(headline(pending))
	m.SetGenHeader("Auto-Submitted", "auto-generated") // so that no out-of-office reply comes back
	m.SetBodyString(mail.TypeTextPlain, emailText(pending, config.BaseURL()))
	err = client.DialAndSendWithContext(ctx, m)
	if answer, answered := errors.AsType[*textproto.Error](err); answered {
		return reply{outcome: refused, status: answer.Code}
	}
	if unsent, tried := errors.AsType[*mail.SendError](err); tried {
		return reply{outcome: refused, status: unsent.ErrorCode()}
	}
	return reply{outcome: outcomeOf(ctx, err)}
}

func emailText(pending []notices.Pending, baseURL string) string {
	var text strings.Builder
	for _, p := range pending[:min(len(pending), maxListed)] {
		fmt.Fprintf(&text, "%s.\n%s\n%s\n\n", summary(p.Notice.Data), deadline(p.Notice.Data), p.Notice.Data.URL)
	}
	if more := len(pending) - maxListed; more > 0 {
		fmt.Fprintf(&text, "And %d more: %s/console/\n", more, baseURL)
	}
	return text.String()
}

// newMailClient insists on TLS, unless the server is on loopback.
func newMailClient(address string, timeout time.Duration) (*mail.Client, error) {
	server, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	options, port, auth := []mail.Option{mail.WithTimeout(timeout)}, mail.DefaultPortTLS, mail.SMTPAuthAutoDiscover
	if server.Scheme == "smtps" {
		options, port = append(options, mail.WithSSL()), mail.DefaultPortSSL
	} else if settings.IsLoopback(server.Hostname()) {
		options, auth = append(options, mail.WithTLSPolicy(mail.NoTLS)), mail.SMTPAuthPlainNoEnc
	}
	if given, err := strconv.Atoi(server.Port()); err == nil {
		port = given
	}
	if password, set := server.User.Password(); set {
		options = append(options, mail.WithSMTPAuth(auth), mail.WithUsername(server.User.Username()), mail.WithPassword(password))
	}
	return mail.NewClient(server.Hostname(), append(options, mail.WithPort(port))...)
}
