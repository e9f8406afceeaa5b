package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing/fstest"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// process is a server that the benchmark has started.
type process struct {
	address string
	tls     *tls.Config // of its clients, if it speaks HTTPS
	cmd     *exec.Cmd
	log     string
	exited  chan struct{}
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// start runs the command that is made for a free address, and returns once it answers 200 at the path
// ready. With no path, taking a connection is enough.
func (b *bench) start(ctx context.Context, ready string, command func(address string) *exec.Cmd) (*process, error) {
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	log, err := os.CreateTemp(b.dir, "log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p := &process{address: address, cmd: command(address), log: log.Name(), exited: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = log, log
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait() // its log tells more than its status
		close(p.exited)
	}()
	for !p.answers(ctx, ready) {
		select {
		case <-p.exited:
			text, _ := os.ReadFile(p.log)
			return nil, fmt.Errorf("%s exited: %s", p.cmd.Path, text)
		case <-time.After(5 * time.Millisecond):
		}
	}
	return p, nil
}

func (p *process) answers(ctx context.Context, path string) bool {
	conn, err := dial(ctx, p)
	if err != nil {
		return false
	}
	defer conn.Close()
	if path != "" {
		_, err = conn.send(head(http.MethodGet, path, ""), nil)
	}
	return err == nil
}

func (p *process) stop() {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // it may be gone already
	<-p.exited
}

func (p *process) proc(file string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.cmd.Process.Pid, file))
	return string(text)
}

// peakMB returns the most memory that the process has had resident.
func (p *process) peakMB() float64 {
	match := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindStringSubmatch(p.proc("status"))
	if match == nil {
		return 0
	}
	kB, _ := strconv.ParseFloat(match[1], 64)
	return kB * 1024 / 1e6
}

// cpu returns the processor time that the process has used.
func (p *process) cpu() (used time.Duration) {
	const tick, userTime = 10 * time.Millisecond, 13
	if fields := strings.Fields(p.proc("stat")); len(fields) > userTime+1 {
		for _, field := range fields[userTime : userTime+2] {
			ticks, _ := strconv.Atoi(field)
			used += time.Duration(ticks) * tick
		}
	}
	return used
}

// command returns assent with these arguments on an instance, with default settings whatever the
// environment says.
func (b *bench) command(ctx context.Context, in instance, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, in.program, args...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "ASSENT_") }),
		"ASSENT_DATABASE_URL="+b.url(in.database), "ASSENT_REDIS_URL="+b.services.RedisURL, "ASSENT_SECRET_KEY="+b.services.SecretKey)
	return cmd
}

// apply writes a policy folder that extends the built-in rules with these files, and applies it.
func (b *bench) apply(ctx context.Context, in instance, files map[string]string, flags ...string) error {
	folder, err := b.writeOverlay(files)
	return errors.Join(err, runToEnd(b.command(ctx, in, append([]string{"policy", "apply", folder}, flags...)...)))
}

func (b *bench) writeOverlay(files map[string]string) (folder string, err error) {
	tree := fstest.MapFS{"policy.yaml": {Data: []byte("extends: builtin\n")}}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	folder, err = os.MkdirTemp(b.dir, "policies")
	return folder, errors.Join(err, os.CopyFS(folder, tree))
}

func runToEnd(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", cmd, err, output)
	}
	return nil
}

// node is `assent serve` on an instance.
type node struct {
	*process
	instance
	api *client.Client
}

func (b *bench) serve(ctx context.Context, in instance, env ...string) (*node, error) {
	p, err := b.start(ctx, "/readyz", b.serving(ctx, in, env...))
	if err != nil {
		return nil, err
	}
	api := client.New("http://"+p.address, "")
	api.HTTP.Transport = &http.Transport{MaxIdleConnsPerHost: 256}
	return &node{p, in, api}, nil
}

// serveHTTPS returns a node that only loads can call.
func (b *bench) serveHTTPS(ctx context.Context, in instance) (*node, error) {
	p, err := b.start(ctx, "", b.serving(ctx, in, "ASSENT_HTTP_TLS_CERT_FILE="+b.certificate, "ASSENT_HTTP_TLS_KEY_FILE="+b.certificate))
	if err != nil {
		return nil, err
	}
	p.tls = b.trusting
	return &node{process: p, instance: in}, nil
}

func (b *bench) serving(ctx context.Context, in instance, env ...string) func(address string) *exec.Cmd {
	return func(address string) *exec.Cmd {
		cmd := b.command(ctx, in, "serve", "--listen", address)
		cmd.Env = append(cmd.Env, env...)
		return cmd
	}
}

func (b *bench) work(ctx context.Context, in instance) (*process, error) {
	return b.start(ctx, "/readyz", func(address string) *exec.Cmd {
		cmd := b.command(ctx, in, "work")
		cmd.Env = append(cmd.Env, "ASSENT_OPS_LISTEN="+address)
		return cmd
	})
}

func (n *node) as(id schemas.ID) *client.Client { return n.api.As(n.bearers[id]) }

// unlimited are the settings under which rates are counted as usual, but no limit is ever reached.
func unlimited() (env []string) {
	for class := range strings.FieldsSeq("PUBLIC_AUTH READ WRITE MESSAGE TRIGGER INTERACTION ADMIN AGENT_RUNTIME CALL") {
		env = append(env, "ASSENT_RATELIMIT_RL_"+class+"_BURST=100000", "ASSENT_RATELIMIT_RL_"+class+"_PER_MINUTE=6000000")
	}
	return append(env, "ASSENT_CALLS_MAX_STORED_BYTES_PER_DAY=2000000000")
}
