package settings

import (
	"errors"
	"fmt"
	"net"
	"net/mail"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const secretMinChars = 32

// checks holds the forms that a check tag can ask of a text.
var checks = map[string]struct {
	want  string
	valid func(string) bool
}{
	"address":      {"host:port, such as 127.0.0.1:8080", isAddress},
	"host":         {"a host without scheme or path, such as hooks.example.com", isHost},
	"network":      {"an IP address or a CIDR range", isNetwork},
	"base_url":     {"an http or https URL without credentials, query or final slash", isBaseURL},
	"origin":       {"an http or https URL without a path, such as https://app.example.com", isOrigin},
	"issuer_url":   {"an https URL without credentials or query, or an http one on loopback", isIssuerURL},
	"postgres_url": {"a URL such as postgres://user:password@host/database", hasScheme("postgres", "postgresql")},
	"redis_url":    {"a URL such as redis://:password@host:6379/0", hasScheme("redis", "rediss", "unix")},
	"smtp_url":     {"a URL such as smtp://user:password@mail.example.com:587", hasScheme("smtp", "smtps")},
	"mailbox": {"an e-mail address", func(text string) bool {
		_, err := mail.ParseAddress(text)
		return err == nil
	}},
	"secret": {
		fmt.Sprintf("at least %d characters long", secretMinChars),
		func(text string) bool { return utf8.RuneCountInString(text) >= secretMinChars },
	},
}

func isAddress(text string) bool {
	_, port, _ := net.SplitHostPort(text)
	_, err := strconv.ParseUint(port, 10, 16)
	return err == nil
}

func isHost(text string) bool { return !strings.ContainsAny(text, "/@?#* \t") }

func isNetwork(text string) bool {
	_, err := netip.ParsePrefix(text)
	return err == nil || net.ParseIP(text) != nil
}

func isWebURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && !strings.ContainsAny(text, "@?#")
}

// isIssuerURL refuses plain HTTP, over which anyone on the way could supply the signing keys.
func isIssuerURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && isWebURL(text) && IsPrivateTransport(u)
}

// IsPrivateTransport reports whether a request to u is safe from the network: by https, or by http to loopback.
func IsPrivateTransport(u *url.URL) bool {
	return u.Scheme == "https" || u.Scheme == "http" && IsLoopback(u.Hostname())
}

// IsLoopback reports whether a host is this machine.
func IsLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

func isBaseURL(text string) bool { return isWebURL(text) && !strings.HasSuffix(text, "/") }

func isOrigin(text string) bool { return isWebURL(text) && strings.Count(text, "/") == 2 }

func hasScheme(schemes ...string) func(string) bool {
	return func(text string) bool {
		scheme, _, _ := strings.Cut(text, "://")
		_, err := url.Parse(text)
		return err == nil && scheme != text && slices.Contains(schemes, scheme)
	}
}

// checkPairs refuses half of a pair: it would leave TLS off, or admit ID tokens meant for others.
func (s *Settings) checkPairs() error {
	var errs []error
	if (s.HTTP.TLSCertFile == "") != (s.HTTP.TLSKeyFile == "") {
		errs = append(errs, errors.New("http.tls_cert_file and http.tls_key_file must be set together"))
	}
	if (s.Notify.SMTPURL == "") != (s.Notify.From == "") {
		errs = append(errs, errors.New("notify.smtp_url and notify.from must be set together"))
	}
	if (s.Auth.OIDC.Issuer == "") != (s.Auth.OIDC.Audience == "") {
		errs = append(errs, errors.New("auth.oidc.issuer and auth.oidc.audience must be set together"))
	}
	return errors.Join(errs...)
}

// CheckRequired returns an error that names those of database.url, redis.url and secret_key that
// are missing. They have no default, and a node cannot run without them.
func (s Settings) CheckRequired() error {
	var errs []error
	for _, required := range []struct{ key, value string }{
		{"database.url", s.Database.URL},
		{"redis.url", s.Redis.URL},
		{"secret_key", s.SecretKey},
	} {
		if required.value == "" {
			errs = append(errs, fmt.Errorf("%s is missing: set it in the settings file or as %s", required.key, variable(required.key)))
		}
	}
	return errors.Join(errs...)
}
