package chaos_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	"github.com/redis/go-redis/v9"

	"example.com/assent/internal/apitest"
	"example.com/assent/internal/binarytest"
	"example.com/assent/internal/local/localtest"
)

// cluster is an instance as production has it. As a transport it is the load balancer in front.
type cluster struct {
	*localtest.Servers

	servers, workers []*node
	// sessions holds every process that ever ran, for its log.
	sessions  []*gexec.Session
	transport *http.Transport
}

type node struct {
	name, command string
	args          []string
	session       *gexec.Session
	metrics       string
	// address is nil while the node is down, as its port may then become someone else's.
	address atomic.Pointer[string]
}

func startCluster() *cluster {
	c := &cluster{
		Servers:   localtest.Start(GinkgoTB()),
		servers:   []*node{{name: "serve-1", command: "serve"}, {name: "serve-2", command: "serve"}},
		workers:   []*node{{name: "work-1", command: "work"}, {name: "work-2", command: "work"}},
		transport: &http.Transport{MaxIdleConnsPerHost: 256},
	}
	c.start(c.nodes()...) // all at once on an empty database, so they race to migrate it
	return c
}

func (c *cluster) nodes() []*node { return slices.Concat(c.servers, c.workers) }

// environ shortens the waits after which something lost comes again. The limits on a run's age keep
// their defaults, so that no timeout can tidy away a lost delivery.
func (c *cluster) environ() []string {
	env := []string{
		"ASSENT_DATABASE_URL=" + c.DatabaseURL, "ASSENT_REDIS_URL=" + c.RedisURL, "ASSENT_SECRET_KEY=" + c.SecretKey,
		"ASSENT_LISTEN=127.0.0.1:0", "ASSENT_OPS_LISTEN=127.0.0.1:0", "ASSENT_DATABASE_MAX_CONNECTIONS=8", "ASSENT_AUTH_STEP_UP_MAX_AGE=24h",
		"ASSENT_AGENT_ACK_TIMEOUT=2s", "ASSENT_AGENT_INVOCATION_TOKEN_TTL=3s", "ASSENT_AGENT_CANCEL_GRACE=1s", "ASSENT_JOBS_SWEEP_INTERVAL=1s",
		"ASSENT_CALLS_APPROVAL_TTL=5s", "ASSENT_CALLS_MAX_WAITING=10000",
		"ASSENT_WEBHOOK_ALLOWED_HOSTS=127.0.0.1", "ASSENT_WEBHOOK_TIMEOUT=1s", "ASSENT_WEBHOOK_MAX_ATTEMPTS=3",
		"ASSENT_GATEWAY_LISTEN=127.0.0.1:0", "ASSENT_GATEWAY_HOLD=100ms",
	}
	// Rate limits stay on, out of reach, so that each request meets Redis.
	for class := range strings.FieldsSeq("READ WRITE MESSAGE TRIGGER INTERACTION ADMIN AGENT_RUNTIME CALL") {
		env = append(env, "ASSENT_RATELIMIT_RL_"+class+"_PER_MINUTE=600000", "ASSENT_RATELIMIT_RL_"+class+"_BURST=10000")
	}
	return env
}

func (c *cluster) start(nodes ...*node) {
	for _, n := range nodes {
		n.session = binarytest.Start(c.environ(), append([]string{n.command}, n.args...)...)
		c.sessions = append(c.sessions, n.session)
	}
	for _, n := range nodes {
		n.metrics = "http://" + n.loggedAddress("serving metrics") + "/metrics"
		if message := map[string]string{"serve": "serving", "gateway": "serving the gateway"}[n.command]; message != "" {
			n.address.Store(new(n.loggedAddress(message)))
		}
	}
}

func (n *node) loggedAddress(message string) string {
	line := regexp.MustCompile(`"msg":"` + message + `","address":"([^"]+)"`)
	var match [][]byte
	Eventually(func() [][]byte {
		n.mustRun()
		match = line.FindSubmatch(n.session.Err.Contents())
		return match
	}, binarytest.Patience).ShouldNot(BeNil())
	return string(match[1])
}

func (n *node) mustRun() {
	if n.session.ExitCode() != -1 {
		Fail(fmt.Sprintf("%s ended by itself:\n%s", n.name, n.session.Err.Contents()))
	}
}

// crash ends nodes with SIGKILL, and starts them again after the outage.
func (c *cluster) crash(outage func(), nodes ...*node) {
	for _, n := range nodes {
		n.mustRun()
		n.address.Store(nil)
		n.session.Kill().Wait(binarytest.Patience)
	}
	outage()
	c.start(nodes...)
}

func (c *cluster) emptyRedis() {
	rdb := redis.NewClient(apitest.Must(redis.ParseURL(c.RedisURL)))
	defer rdb.Close()
	Expect(rdb.FlushAll(ctx).Err()).To(Succeed())
}

// RoundTrip sends a request to any API node that is up.
func (c *cluster) RoundTrip(request *http.Request) (*http.Response, error) {
	for _, i := range rand.Perm(len(c.servers)) {
		if address := c.servers[i].address.Load(); address != nil {
			request = request.Clone(request.Context())
			request.URL.Host = *address
			return c.transport.RoundTrip(request)
		}
	}
	return nil, errors.New("no API node is up")
}

// texts returns the one column of a query. It connects anew, as PostgreSQL may have been restarted.
func (c *cluster) texts(sql string, args ...any) []string {
	GinkgoHelper()
	conn := apitest.Must(pgx.Connect(ctx, c.DatabaseURL))
	defer conn.Close(ctx)
	return apitest.Must(pgx.CollectRows(apitest.Must(conn.Query(ctx, `SELECT found::text FROM (`+sql+`) q (found)`, args...)), pgx.RowTo[string]))
}
