// Package issuer reaches the company's OpenID Connect provider.
package issuer

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
)

const timeout = 10 * time.Second

// Context returns a context with which the libraries' requests to the issuer time out.
func Context(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, &http.Client{Timeout: timeout})
}

// Discovery finds the issuer's endpoints at their first use, so that its outage keeps no node from starting.
type Discovery struct{ found atomic.Pointer[oidc.Provider] }

// Provider returns the issuer at url, which must be the same in every call.
func (d *Discovery) Provider(ctx context.Context, url string) (*oidc.Provider, error) {
	if provider := d.found.Load(); provider != nil {
		return provider, nil
	}
	provider, err := oidc.NewProvider(Context(ctx), url)
	if err != nil {
		return nil, fmt.Errorf("discovering auth.oidc.issuer: %w", err)
	}
	d.found.Store(provider)
	return provider, nil
}
