package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sync/errgroup"

	"example.com/assent/cmd/assent/policycmd"
)

// followPolicies applies the folder of --policies now, and again at each SIGHUP.
func (d *dev) followPolicies(ctx context.Context, group *errgroup.Group) error {
	apply := func() error {
		return policycmd.Apply(ctx, &policycmd.Output{Writer: d.out, Format: "text"}, policycmd.Source(d.policies), d.store)
	}
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	if err := apply(); err != nil {
		return err
	}
	group.Go(func() error {
		for {
			select {
			case <-ctx.Done():
				return nil
			case <-hangups:
			}
			if err := apply(); err != nil {
				fmt.Fprintf(os.Stderr, "assent: %v\nThe rules stay as they were.\n", err)
			}
		}
	})
	return nil
}
