package threads

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"example.com/assent/internal/settings"
)

// CheckWebhookURL says why nothing may be sent to a URL, without repeating it.
func CheckWebhookURL(text string, allowedHosts []string) error {
	target, err := url.Parse(text)
	if err != nil || target.Hostname() == "" || target.User != nil {
		return errors.New("must be an absolute URL without user information")
	}
	if !slices.ContainsFunc(allowedHosts, func(allowed string) bool {
		return strings.EqualFold(allowed, target.Hostname()) || strings.EqualFold(allowed, target.Host)
	}) {
		return errors.New("its host is not in webhook.allowed_hosts")
	}
	if !settings.IsPrivateTransport(target) {
		return errors.New("must use https, unless its host is loopback")
	}
	return nil
}
