package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"example.com/assent/internal/atomicfile"
	"example.com/assent/internal/local"
	"example.com/assent/server/client"
	"example.com/assent/server/gateway/upstream"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/signin"
)

// dev is everything in one process, on servers of its own.
type dev struct {
	dir, policies, servers string
	demo, install          bool

	*node
	out  io.Writer
	info devInfo
}

func devCommand() *cobra.Command {
	var d dev
	cmd := &cobra.Command{
		Use:   "dev",
		Short: "Run the API and the workers with their own local PostgreSQL and Redis",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return d.run(cmd) },
	}
	cmd.Flags().StringVar(&d.dir, "data", defaultDataDir, "keep the data in `DIR`")
	cmd.Flags().StringVar(&d.policies, "policies", "", "apply the policy folder `DIR` at start and on SIGHUP")
	cmd.Flags().BoolVar(&d.demo, "demo", false, "load the example world and run its agents")
	cmd.Flags().BoolVar(&d.install, "install", false, "install PostgreSQL and Redis if they are missing")
	cmd.Flags().StringVar(&d.servers, "servers", "", "run a gateway in front of the MCP servers listed under mcpServers in `FILE`")
	addAddressFlag(cmd, "listen", "listen")
	addAddressFlag(cmd, "gateway-listen", "gateway.listen")
	return cmd
}

func (d *dev) run(cmd *cobra.Command) (err error) {
	d.out = cmd.OutOrStdout()
	s, err := loadSettingsWith(cmd, nil)
	if err != nil {
		return err
	}
	var servers []*upstream.Server
	if d.servers != "" {
		if servers, err = upstream.ReadServers(d.servers); err != nil {
			return err
		}
	} else if !d.demo && cmd.Flag("gateway-listen").Changed {
		return errors.New("--gateway-listen needs --servers, or --demo")
	}
	services, err := local.Start(cmd.Context(), local.Options{Dir: d.dir, Install: d.install, Log: cmd.ErrOrStderr()})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, services.Stop()) }()
	// The file says that this process is ready, so one from a killed predecessor must go.
	d.removeInfo()
	defer d.removeInfo()

	listener, err := net.Listen("tcp", s.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	s.Listen = listener.Addr().String() // links in notices need the port that was chosen
	s.Database.URL, s.Redis.URL, s.SecretKey = services.DatabaseURL, services.RedisURL, cmp.Or(s.SecretKey, services.SecretKey)
	log := newLog(s)
	if d.demo {
		file, err := os.OpenFile(d.logPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return err
		}
		defer file.Close()
		log = newDemoLog(file, cmd.ErrOrStderr(), s.Log.Level)
	}
	if d.node, err = openNode(cmd.Context(), s, log); err != nil {
		return err
	}
	defer d.close()
	d.info = devInfo{URL: s.HTTP.URL(listener.Addr().String()), Env: map[string]string{
		"ASSENT_DATABASE_URL": s.Database.URL, "ASSENT_REDIS_URL": s.Redis.URL, "ASSENT_SECRET_KEY": s.SecretKey,
	}}
	if err := d.issueFirstCode(cmd.Context()); err != nil {
		return err
	}

	if d.demo {
		d.consoleDemo = d.newConsoleDemo()
	}

	group, ctx := errgroup.WithContext(cmd.Context())
	if d.policies != "" {
		if err := d.followPolicies(ctx, group); err != nil {
			return err
		}
	}
	if d.servers != "" {
		if err := d.startGateway(ctx, group, servers); err != nil {
			return err
		}
	}
	group.Go(func() error { return d.serve(ctx, listener) })
	group.Go(func() error { return d.monitored(ctx, d.work) })
	group.Go(func() error { return d.announce(ctx, group) })
	group.Go(func() error {
		select {
		case err := <-services.Died():
			return err
		case <-ctx.Done():
			return nil
		}
	})
	return group.Wait()
}

// issueFirstCode makes sure that there is an owner, and a code for them until they have enrolled.
func (d *dev) issueFirstCode(ctx context.Context) error {
	return d.store.Transact(ctx, store.Origin{}, func(u backend.Unit) (err error) {
		switch owners := u.Dir.Owners(); {
		case len(owners) == 0:
			d.info.EnrollmentCode, err = bootstrap(ctx, u.Tx, u.Dir, "owner")
		case len(owners) == 1 && !u.Dir.Principal(owners[0]).Enrolled:
			d.info.EnrollmentCode, err = signin.Recover(ctx, u.Tx, u.Dir, u.Dir.Principal(owners[0]).Handle)
		}
		return err
	})
}

// announce says how to get in, and takes the enrollment code out of dev.json once it is used.
func (d *dev) announce(ctx context.Context, group *errgroup.Group) error {
	greeting := fmt.Sprintf("Assent is ready at %s. Ctrl-C stops it, and its data stays in %s.\n", d.info.URL, d.dir)
	if d.servers != "" {
		greeting += fmt.Sprintf("Its gateway has each server at %s/mcp/NAME.\n", d.info.GatewayURL)
	}
	if d.demo {
		signIn, err := d.startDemo(ctx, group)
		if err != nil {
			return err
		}
		greeting += fmt.Sprintf("Its log is %s.\n%s", d.logPath(), signIn)
	} else if d.info.EnrollmentCode != "" {
		greeting += fmt.Sprintf("\nThis link enrolls the first owner. Open it, or give it to `assent login`:\n\n  %s\n", client.EnrollmentLink(d.info.URL, d.info.EnrollmentCode))
	}
	if err := d.writeInfo(); err != nil {
		return err
	}
	if _, err := io.WriteString(d.out, greeting); err != nil {
		return err
	}
	for d.info.EnrollmentCode != "" {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(200 * time.Millisecond):
		}
		var code signin.EnrollmentCode
		err := d.store.Transact(ctx, store.Origin{}, func(u backend.Unit) (err error) {
			code, err = signin.FindEnrollmentCode(ctx, u.Tx, d.info.EnrollmentCode)
			return err
		})
		if err == nil && code.UserID.IsZero() {
			d.info.EnrollmentCode = ""
		}
	}
	return d.writeInfo()
}

func (d *dev) infoPath() string { return filepath.Join(d.dir, devInfoFile) }

func (d *dev) removeInfo() { _ = os.Remove(d.infoPath()) }

func (d *dev) writeInfo() error {
	content, err := json.Marshal(d.info, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return atomicfile.Write(d.infoPath(), append(content, '\n'))
}
