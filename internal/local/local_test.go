package local

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9"
)

// parentVariable makes the test binary a parent to be killed: it runs the servers in the directory
// that the variable names, until its standard input closes.
const parentVariable = "LOCAL_TEST_PARENT"

func TestLocal(t *testing.T) {
	if dir := os.Getenv(parentVariable); dir != "" {
		s, err := Start(t.Context(), testOptions(dir))
		if err != nil {
			t.Fatal(err)
		}
		fmt.Println(s.DatabaseURL)
		_, _ = io.Copy(io.Discard, os.Stdin)
		if err := s.Stop(); err != nil {
			t.Fatal(err)
		}
		return
	}
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	RunSpecs(t, "Local")
}

func testOptions(dir string) Options {
	return Options{Dir: dir, Install: true, Volatile: true, Log: GinkgoWriter}
}

func start(dir string) *Services {
	GinkgoHelper()
	s, err := Start(context.Background(), testOptions(dir))
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(s.Stop)
	return s
}

func query(url, sql string) (string, error) {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	results, err := conn.PgConn().Exec(ctx, sql).ReadAll()
	if err != nil {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

func askRedis(url string, command ...any) (any, error) {
	options, err := redis.ParseURL(url)
	Expect(err).NotTo(HaveOccurred())
	client := redis.NewClient(options)
	defer client.Close()
	return client.Do(context.Background(), command...).Result()
}

func parse(text string) *url.URL {
	u, err := url.Parse(text)
	Expect(err).NotTo(HaveOccurred())
	return u
}

func password(text string) string {
	secret, _ := parse(text).User.Password()
	return secret
}

// rewrite changes a file until the spec ends.
func rewrite(path, content string) {
	original, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	DeferCleanup(os.WriteFile, path, original, os.FileMode(0o600))
}

// One directory goes through every mishap, and after each its data must be there.
var _ = Describe("A directory", Ordered, ContinueOnFailure, func() {
	var (
		dir   string
		first *Services
		notes int
	)
	pidOf := func(server string) int { return leadingNumber(filepath.Join(dir, server+".pid")) }
	addNote := func(url string) {
		GinkgoHelper()
		notes++
		Expect(query(url, "INSERT INTO notes DEFAULT VALUES; SELECT count(*) FROM notes")).To(Equal(strconv.Itoa(notes)))
	}
	startParent := func() *exec.Cmd {
		parent := exec.Command(os.Args[0], "-test.run=^TestLocal$")
		parent.Env = append(os.Environ(), parentVariable+"="+dir)
		input, err := parent.StdinPipe()
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(func() { input.Close() })
		output, err := parent.StdoutPipe()
		Expect(err).NotTo(HaveOccurred())
		Expect(parent.Start()).To(Succeed())
		url, err := bufio.NewReader(output).ReadString('\n')
		Expect(err).NotTo(HaveOccurred())
		addNote(strings.TrimSpace(url))
		return parent
	}

	BeforeAll(func() {
		dir = filepath.Join(GinkgoT().TempDir(), strings.Repeat("long ", 40), `Sam's "dätä" [1] $HOME`)

		By("interrupting the first start in the middle of initdb")
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		interrupted := make(chan error, 1)
		go func() {
			_, err := Start(ctx, testOptions(dir))
			interrupted <- err
		}()
		draft := filepath.Join(dir, "postgres", "draft", "PG_VERSION")
		for !exists(draft) {
			Expect(interrupted).NotTo(Receive())
			time.Sleep(pollInterval)
		}
		cancel()
		Eventually(interrupted).Should(Receive(MatchError(context.Canceled)))
		Expect(os.ReadDir(filepath.Join(dir, "postgres"))).To(BeEmpty())

		By("leaving what a killed initdb would")
		Expect(os.MkdirAll(draft, 0o700)).To(Succeed())

		first = start(dir)
		Expect(query(first.DatabaseURL, "CREATE TABLE notes (); SELECT 1")).To(Equal("1"))
		Expect(first.Stop()).To(Succeed())
	})

	It("keeps its data, key and URLs over a clean stop", func() {
		Expect(os.ReadFile(filepath.Join(dir, "postgres.log"))).To(ContainSubstring("database system is shut down"))
		Expect(first.Died()).NotTo(Receive())
		s := start(dir)
		addNote(s.DatabaseURL)
		Expect(len(s.SecretKey)).To(BeNumerically(">=", 32))
		Expect([]string{s.SecretKey, s.DatabaseURL, s.RedisURL}).To(HaveExactElements(first.SecretKey, first.DatabaseURL, first.RedisURL))
	})

	It("is private to its user", func() {
		s := start(dir)
		_, err := query(strings.Replace(s.DatabaseURL, password(s.DatabaseURL), "wrong", 1), "SELECT 1")
		Expect(err).To(MatchError(ContainSubstring("password authentication failed")))
		_, err = askRedis("redis://"+parse(s.RedisURL).Host, "GET", "x")
		Expect(err).To(MatchError(ContainSubstring("NOAUTH")))

		Expect(query(s.DatabaseURL, "SELECT string_agg(DISTINCT auth_method, ',') FROM pg_hba_file_rules")).To(Equal("scram-sha-256"))
		Expect(query(s.DatabaseURL, "SHOW listen_addresses")).To(Equal("127.0.0.1"))
		Expect(query(s.DatabaseURL, "SHOW unix_socket_directories")).To(BeEmpty())
		Expect(askRedis(s.RedisURL, "CONFIG", "GET", "bind")).To(HaveKeyWithValue("bind", "127.0.0.1"))

		Expect(filepath.Join(dir, "postgres", "password")).NotTo(BeAnExistingFile())
		info, err := os.Stat(filepath.Join(dir, stateFile))
		Expect(err).NotTo(HaveOccurred())
		Expect(info.Mode()).To(BeEquivalentTo(0o600))
		for _, server := range []*server{s.postgres, s.redis} {
			cmd := server.current.cmd
			Expect(fmt.Sprint(cmd.Args, cmd.Env)).NotTo(Or(ContainSubstring(password(s.DatabaseURL)), ContainSubstring(password(s.RedisURL))))
			Expect(syscall.Getpgid(cmd.Process.Pid)).To(Equal(cmd.Process.Pid))
		}
	})

	It("folds letters beyond ASCII, and logs no rows", func() {
		s := start(dir)
		Expect(query(s.DatabaseURL, "SELECT lower('ÄÉΩЖ')")).To(Equal("äéωж"))
		_, err := query(s.DatabaseURL, "CREATE TABLE once (t text UNIQUE); INSERT INTO once VALUES ('canary'), ('canary')")
		Expect(err).To(HaveOccurred())
		Expect(os.ReadFile(filepath.Join(dir, "postgres.log"))).To(And(ContainSubstring("duplicate key"), Not(ContainSubstring("canary"))))
	})

	It("refuses a second start, which does the first no harm", func(ctx SpecContext) {
		s := start(dir)
		_, err := Start(ctx, testOptions(dir))
		Expect(err).To(MatchError(HavePrefix(dir + " is in use by another process")))
		addNote(s.DatabaseURL)
	})

	It("stops and starts each server at the same URL", func(ctx SpecContext) {
		s := start(dir)
		Expect(askRedis(s.RedisURL, "INCR", "x")).To(BeEquivalentTo(1))
		Expect(s.StopPostgres()).To(Succeed())
		Expect(s.StopRedis()).To(Succeed())
		for _, url := range []string{s.DatabaseURL, s.RedisURL} {
			_, err := net.Dial("tcp", parse(url).Host)
			Expect(err).To(MatchError(syscall.ECONNREFUSED))
		}
		Expect(s.StartPostgres(ctx)).To(Succeed())
		Expect(s.StartRedis(ctx)).To(Succeed())
		addNote(s.DatabaseURL)
		Expect(askRedis(s.RedisURL, "INCR", "x")).To(BeEquivalentTo(1))
		Expect(s.Died()).NotTo(Receive())
	})

	It("reports a server that dies, and can bring it back", func(ctx SpecContext) {
		s := start(dir)
		Expect(syscall.Kill(pidOf("redis"), syscall.SIGKILL)).To(Succeed())
		Eventually(s.Died()).Should(Receive(MatchError(HavePrefix("Redis died: signal: killed"))))
		Expect(syscall.Kill(pidOf("postgres"), syscall.SIGKILL)).To(Succeed())
		Eventually(s.Died()).Should(Receive(MatchError(HavePrefix("PostgreSQL died: signal: killed"))))
		Expect(s.StartPostgres(ctx)).To(Succeed())
		addNote(s.DatabaseURL)
	})

	It("recovers when the parent was killed", func() {
		parent := startParent()
		Expect(parent.Process.Kill()).To(Succeed())
		Expect(parent.Wait()).To(MatchError("signal: killed"))
		addNote(start(dir).DatabaseURL)
	})

	It("recovers when everything was killed and a stranger has the process ID", func() {
		parent := startParent()
		for _, pid := range []int{pidOf("postgres"), pidOf("redis"), parent.Process.Pid} {
			Expect(syscall.Kill(pid, syscall.SIGKILL)).To(Succeed())
		}
		Expect(parent.Wait()).To(MatchError("signal: killed"))
		for _, server := range []string{"postgres", "redis"} {
			Eventually(func() (*os.File, error) { return tryLock(filepath.Join(dir, server+".pid")) }).
				Should(WithTransform((*os.File).Close, Succeed()))
		}

		account, err := accountFor(filepath.Join(dir, "postgres"))
		Expect(err).NotTo(HaveOccurred())
		stranger := newCommand(account, "sleep", "600")
		Expect(stranger.Start()).To(Succeed())
		for _, file := range []string{"postgres.pid", "redis.pid", "postgres/data/postmaster.pid"} {
			Expect(filepath.Join(dir, file)).To(BeAnExistingFile())
			Expect(os.WriteFile(filepath.Join(dir, file), fmt.Appendln(nil, stranger.Process.Pid), 0o600)).To(Succeed())
		}

		addNote(start(dir).DatabaseURL)
		Expect(stranger.Process.Kill()).To(Succeed())
		Expect(stranger.Wait()).To(MatchError("signal: killed"), "no other signal reached it")
	})

	It("evicts orphans that still run", func() {
		orphans := start(dir)
		Expect(orphans.lock.Close()).To(Succeed())
		s := start(dir)
		Eventually(orphans.postgres.current.exited).Should(BeClosed())
		Eventually(orphans.redis.current.exited).Should(BeClosed())
		Expect(s.DatabaseURL).To(Equal(orphans.DatabaseURL))
		addNote(s.DatabaseURL)
	})

	DescribeTable("refuses to start with",
		func(ctx SpecContext, file, content, cause string) {
			rewrite(filepath.Join(dir, file), content)
			_, err := Start(ctx, Options{Dir: dir})
			Expect(err).To(MatchError(ContainSubstring(cause)))
		},
		Entry("data of another major version", "postgres/data/PG_VERSION", "99\n", "PostgreSQL 99, which wrote the data in"),
		Entry("data of no version", "postgres/data/PG_VERSION", "", "has no readable PG_VERSION"),
		Entry("a broken configuration", "postgres/data/postgresql.conf", "nonsense = 1", `unrecognized configuration parameter "nonsense"`),
		Entry("damaged secrets", stateFile, "{", "local.json is damaged"),
		Entry("other secrets", stateFile, `{"secret_key":"k","postgres":{"password":"p"},"redis":{"password":"p"}}`, "refuses the password"),
	)

	It("makes no new secrets for old data", func(ctx SpecContext) {
		path := filepath.Join(dir, stateFile)
		rewrite(path, "")
		Expect(os.Remove(path)).To(Succeed())
		_, err := Start(ctx, testOptions(dir))
		Expect(err).To(MatchError(ContainSubstring("local.json is missing")))
	})

	It("moves off a port that was taken meanwhile, with all its data", func() {
		squatter, err := net.Listen("tcp", parse(first.DatabaseURL).Host)
		Expect(err).NotTo(HaveOccurred())
		defer squatter.Close()
		s := start(dir)
		Expect(s.DatabaseURL).NotTo(Equal(first.DatabaseURL))
		addNote(s.DatabaseURL)
	})
})
