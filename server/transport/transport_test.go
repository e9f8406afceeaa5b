package transport_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/server/transport"
	"example.com/assent/server/transport/transporttest"
)

func TestTransport(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(10 * time.Second)
	RunSpecs(t, "transport")
}

const bodyLimit = 1000

// node is a server under test. What a spec changes in it before start takes effect.
type node struct {
	listener net.Listener
	limits   settings.HTTP
	tls      *tls.Config // a client's, or nil
	log      *gbytes.Buffer
	stop     func()
	stopped  chan error
}

func newNode(secure bool) *node {
	n := &node{listener: Must(net.Listen("tcp", "127.0.0.1:0")), limits: settings.Default().HTTP, log: gbytes.NewBuffer()}
	if secure {
		file := filepath.Join(GinkgoT().TempDir(), "tls.pem")
		n.tls = Must(transporttest.WriteCertificate(file))
		n.limits.TLSCertFile, n.limits.TLSKeyFile = file, file
	}
	return n
}

func (n *node) start(handler http.HandlerFunc) {
	var ctx context.Context
	ctx, n.stop = context.WithCancel(context.Background())
	n.stopped = make(chan error, 1)
	go func() {
		defer close(n.stopped)
		n.stopped <- transport.Serve(ctx, n.listener, handler, n.limits, slog.New(slog.NewTextHandler(n.log, nil)))
	}()
	DeferCleanup(func() {
		n.stop()
		Eventually(n.stopped).Should(BeClosed())
	})
}

// line is a client's connection, on which a spec writes the bytes itself.
type line struct {
	net.Conn
	in *bufio.Reader
}

func (n *node) dial() line {
	conn := Must(net.Dial("tcp", n.listener.Addr().String()))
	if n.tls != nil {
		conn = tls.Client(conn, n.tls)
	}
	Expect(conn.SetDeadline(time.Now().Add(10 * time.Second))).To(Succeed())
	DeferCleanup(func() { _ = conn.Close() })
	return line{conn, bufio.NewReader(conn)}
}

// send writes text, whose lines get the ends that HTTP asks for.
func (l line) send(text string) line {
	GinkgoHelper()
	Must(io.WriteString(l, strings.ReplaceAll(text, "\n", "\r\n")))
	return l
}

func (l line) answer() *http.Response {
	GinkgoHelper()
	response := Must(http.ReadResponse(l.in, nil))
	defer response.Body.Close()
	response.Body = io.NopCloser(strings.NewReader(string(Must(io.ReadAll(response.Body)))))
	return response
}

// says matches an answer with status 200.
func says(body any) OmegaMatcher { return And(HaveHTTPStatus(200), HaveHTTPBody(body)) }

// echo answers with what it was sent.
func echo(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, bodyLimit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		w.WriteHeader(http.StatusRequestEntityTooLarge)
	} else if err != nil {
		w.WriteHeader(http.StatusBadRequest)
	}
	_, _ = fmt.Fprintf(w, "%s %s %s ?%s %q %s", r.Method, r.Host, r.URL.Path, r.URL.RawQuery, r.Header["X-Note"], body[:min(len(body), 20)])
}

const get = "GET /next HTTP/1.1\nHost: example.com\n\n"
