package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/assent/internal/demo"
	"example.com/assent/internal/settings"
	"example.com/assent/internal/shop"
	"example.com/assent/server/gateway/upstream"
	"example.com/assent/store/directory"
)

func (d *dev) startGateway(ctx context.Context, group *errgroup.Group, servers []*upstream.Server) error {
	s := &d.store.Settings
	listener, err := net.Listen("tcp", s.Gateway.Listen)
	if err != nil && s.Gateway.Listen == settings.Default().Gateway.Listen {
		listener, err = net.Listen("tcp", "127.0.0.1:0") // another dev may have the usual port
	}
	if err != nil {
		return fmt.Errorf("%w; choose another address with --gateway-listen", err)
	}
	d.info.GatewayURL = s.HTTP.URL(listener.Addr().String())
	group.Go(func() error { return d.serveGateway(ctx, listener, servers, cmp.Or(s.PublicURL, d.info.URL)) })
	return nil
}

// serveShop serves the shop with a credential that only the gateway has.
func serveShop(ctx context.Context, group *errgroup.Group) (*upstream.Server, error) {
	authorization := "Bearer " + rand.Text()
	handler, err := shop.New(authorization)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	srv := &http.Server{Handler: handler, ReadTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = srv.Close() }) // it keeps nothing
	group.Go(func() error {
		if err := srv.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	return &upstream.Server{Name: "shop", URL: "http://" + listener.Addr().String(), Headers: map[string]string{"Authorization": authorization}, Shared: true}, nil
}

// startShop runs the shop behind a gateway, and returns a call token of Alex's for Pilot. It does
// nothing if the user has chosen other servers or rules, or has taken the example world apart.
func (d *dev) startShop(ctx context.Context, group *errgroup.Group, example demo.IDs, view directory.View) (token string, err error) {
	alex, pilot, general := example["alex"], example["pilot"], example["General"]
	if d.servers != "" || view.Rules.Tool("shop/refund") == nil || alex.IsZero() || pilot.IsZero() || general.IsZero() {
		return "", nil
	}
	server, err := serveShop(ctx, group)
	if err != nil {
		return "", err
	}
	if err := d.startGateway(ctx, group, []*upstream.Server{server}); err != nil {
		return "", err
	}
	return demo.CallToken(ctx, d.store, alex, pilot, general)
}
