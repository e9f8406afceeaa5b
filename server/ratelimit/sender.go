package ratelimit

import (
	"context"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
)

// Sender returns the address under which a request without a known caller is counted. Each proxy adds
// its client to the end of X-Forwarded-For, so that is read from the end for as long as proxies speak.
func Sender(r *http.Request, trustedProxies []string) string {
	sender := parseAddress(r.RemoteAddr)
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header["X-Forwarded-For"], ","), ",")) {
		client := parseAddress(strings.TrimSpace(hop))
		if !client.IsValid() || !slices.ContainsFunc(trustedProxies, func(network string) bool { return contains(network, sender) }) {
			break
		}
		sender = client
	}
	if sender.Is6() { // it can pick any address in its /64
		return netip.PrefixFrom(sender, 64).Masked().String()
	}
	return sender.String()
}

// parseAddress reads an IP address, with or without brackets and a port. It returns the zero one for anything else.
func parseAddress(text string) netip.Addr {
	ip, err := netip.ParseAddr(strings.Trim(text, "[]"))
	if port := strings.LastIndexByte(text, ':'); err != nil && port > 0 {
		ip, _ = netip.ParseAddr(strings.Trim(text[:port], "[]"))
	}
	return ip.Unmap().WithZone("")
}

func contains(network string, ip netip.Addr) bool {
	if prefix, err := netip.ParsePrefix(network); err == nil {
		return prefix.Contains(ip)
	}
	return parseAddress(network) == ip
}

// TakeBadCredential counts a request whose credential was refused. It returns how long its sender must
// wait, or zero. Good credentials are never counted here, so nobody can lock out those who share an address.
// One that is genuine, such as a revoked token, has its own count, so that no flood keeps its use out of the audit.
func (l *Limiter) TakeBadCredential(ctx context.Context, r *http.Request, s *settings.Settings, genuine schemas.ID) time.Duration {
	if !genuine.IsZero() {
		return l.Take(ctx, "rl.bad_credential", genuine.String())
	}
	return l.Take(ctx, "rl.bad_credential", Sender(r, s.HTTP.TrustedProxies))
}
