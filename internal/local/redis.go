package local

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
)

// RedisDatabases is how many numbered databases the Redis has. [Services.RedisURL] names number 0.
const RedisDatabases = 256

var redisProgram = program{
	name:     "Redis 6 or later",
	binaries: []string{"redis-server", "valkey-server"},
	accepts:  func(major int) bool { return major >= 6 },
	conda:    "redis-server",
	packages: map[string]string{"apt-get": "redis-server", "dnf": "redis", "apk": "redis", "pacman": "valkey", "brew": "redis"},
}

func redisURL(at endpoint) string {
	return fmt.Sprintf("redis://:%s@%s/0", at.Password, address(at.Port))
}

func configureRedis(s *server, path string, at *endpoint) {
	s.command = func(int) (*exec.Cmd, error) {
		// The configuration goes through standard input, as every user can read a command line.
		cmd := newCommand(nil, path, "-")
		cmd.Dir = filepath.Dir(s.files)
		cmd.Stdin = strings.NewReader(fmt.Sprintf("bind %s\nport %d\nrequirepass %q\ndatabases %d\nsave \"\"\n",
			loopback, at.Port, at.Password, RedisDatabases))
		return cmd, nil
	}
	s.ping = func(ctx context.Context) error { return pingRedis(ctx, *at) }
}

// pingRedis does without go-redis, which logs each refused connection to standard error.
func pingRedis(ctx context.Context, at endpoint) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address(at.Port))
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if _, err := fmt.Fprintf(conn, "AUTH %q\r\n", at.Password); err != nil {
		return err
	}
	answer, err := bufio.NewReader(conn).ReadString('\n')
	if err == nil && answer != "+OK\r\n" {
		return errWrongPassword
	}
	return err
}
