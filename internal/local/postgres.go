package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"

	"example.com/assent/internal/atomicfile"
)

const (
	oldestPostgres = 15
	postgresUser   = "assent"
)

// cluster is PostgreSQL's folder. The data is in its subfolder "data", which appears complete or
// not at all.
type cluster struct {
	opts    Options
	dir     string
	major   int                 // the version that wrote the data; 0 without data
	account *syscall.Credential // nil unless we are root
}

func openCluster(opts Options) (*cluster, error) {
	c := &cluster{opts: opts, dir: filepath.Join(opts.Dir, "postgres")}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return nil, err
	}
	data := filepath.Join(c.dir, "data")
	_, err := os.Lstat(data)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if c.major = leadingNumber(filepath.Join(data, "PG_VERSION")); err == nil && c.major == 0 {
		return nil, fmt.Errorf("%s has no readable PG_VERSION: restore it, or choose another directory", data)
	}
	c.account, err = accountFor(c.dir)
	return c, err
}

// program describes the PostgreSQL that can run this cluster.
func (c *cluster) program() program {
	p := program{
		name:     fmt.Sprintf("PostgreSQL %d or later", oldestPostgres),
		binaries: []string{"postgres"},
		folders: []string{
			"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/libexec/postgresql*",
			"/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin",
			"/Applications/Postgres.app/Contents/Versions/*/bin",
		},
		accepts:  func(major int) bool { return major >= oldestPostgres },
		account:  c.account,
		conda:    "postgresql",
		packages: map[string]string{"apt-get": "postgresql", "dnf": "postgresql-server", "apk": "postgresql", "pacman": "postgresql", "brew": "postgresql@17"},
	}
	if c.major != 0 {
		v := strconv.Itoa(c.major)
		p.name = fmt.Sprintf("PostgreSQL %s, which wrote the data in %s,", v, c.dir)
		p.accepts = func(major int) bool { return major == c.major }
		p.conda += "=" + v
		p.packages = map[string]string{"apt-get": "postgresql-" + v, "dnf": "postgresql" + v + "-server", "apk": "postgresql" + v, "brew": "postgresql@" + v}
	}
	return p
}

func postgresURL(at endpoint) string {
	return fmt.Sprintf("postgres://%s:%s@%s/postgres?sslmode=disable", postgresUser, at.Password, address(at.Port))
}

// configure creates the data if there is none, and tells s how to serve it.
func (c *cluster) configure(ctx context.Context, s *server, path string, at *endpoint) error {
	// initdb lies next to the real file, not always next to a link to it.
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	if c.major == 0 {
		if err := c.create(ctx, filepath.Join(filepath.Dir(path), "initdb"), at.Password); err != nil {
			return fmt.Errorf("create the database: %w", err)
		}
	}
	s.command = func(previous int) (*exec.Cmd, error) {
		// After a kill, PostgreSQL would take any process with that ID for its former self.
		// A file with another ID is that of a server started by hand, and has to stay.
		if stale := filepath.Join(c.dir, "data", "postmaster.pid"); previous != 0 && leadingNumber(stale) == previous {
			if err := os.Remove(stale); err != nil {
				return nil, err
			}
		}
		return c.command(path, c.serverArgs(at.Port)...)
	}
	s.ping = func(ctx context.Context) error { return pingPostgres(ctx, *at) }
	return nil
}

func (c *cluster) serverArgs(port int) []string {
	args := []string{
		"-D", c.pathForChild("data"), "-h", loopback, "-p", strconv.Itoa(port),
		"--unix_socket_directories=", "--max_connections=200",
		// Statements and the details of errors quote users' text.
		"--log_min_error_statement=panic", "--log_error_verbosity=terse",
	}
	if c.opts.Volatile {
		args = append(args, "--fsync=off", "--full_page_writes=off")
	}
	return args
}

// create runs initdb in a draft folder, and renames that once it is whole.
func (c *cluster) create(ctx context.Context, initdb, password string) error {
	fmt.Fprintf(c.opts.Log, "Creating a database in %s\n", c.dir)
	const draft, passwordFile = "draft", "password"
	// Under the plain C locale, lower() would fold ASCII letters only.
	locale := "C.UTF-8"
	if runtime.GOOS == "darwin" {
		locale = "en_US.UTF-8"
	}
	// The folder may be another account's, whose links must not lead root elsewhere.
	dir, err := os.OpenRoot(c.dir)
	if err != nil {
		return err
	}
	defer dir.Close()
	defer func() { _, _ = dir.Remove(passwordFile), dir.RemoveAll(draft) }() // What stays is private, and goes next time.
	p, err := launch(ctx, c.dir, func(int) (*exec.Cmd, error) {
		err := errors.Join(dir.RemoveAll(draft), dir.WriteFile(passwordFile, []byte(password), 0o600), giveTo(c.account, c.dir))
		if err != nil {
			return nil, err
		}
		args := []string{
			"--pgdata", c.pathForChild(draft), "--encoding", "UTF8", "--locale", locale, "--lc-messages", "C",
			"--username", postgresUser, "--pwfile", c.pathForChild(passwordFile), "--auth", "scram-sha-256",
		}
		if c.opts.Volatile {
			args = append(args, "--no-sync")
		}
		return c.command(initdb, args...)
	})
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return errors.Join(ctx.Err(), p.stop())
	case <-p.exited:
	}
	if !p.cmd.ProcessState.Success() {
		return p.failure()
	}
	return atomicfile.Rename(filepath.Join(c.dir, draft), filepath.Join(c.dir, "data"))
}

// command prepares a PostgreSQL program, which inherits the cluster's folder as descriptor 3.
func (c *cluster) command(path string, args ...string) (*exec.Cmd, error) {
	dir, err := os.Open(c.dir)
	if err != nil {
		return nil, err
	}
	cmd := newCommand(c.account, path, args...)
	cmd.ExtraFiles = []*os.File{dir}
	return cmd, nil
}

// pathForChild names an entry of the cluster's folder. Another account may not pass through
// root's private folders, so it goes by the descriptor, and no folder has to be opened up.
func (c *cluster) pathForChild(name string) string {
	if c.account != nil {
		return "/proc/self/fd/3/" + name
	}
	return filepath.Join(c.dir, name)
}

func pingPostgres(ctx context.Context, at endpoint) error {
	conn, err := pgconn.Connect(ctx, postgresURL(at))
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == "28P01" {
		return errWrongPassword
	} else if err != nil {
		return err
	}
	return conn.Close(ctx)
}
