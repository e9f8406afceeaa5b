package transport_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
)

const poll = "GET /poll HTTP/1.1\nHost: example.com\n\n"

// exhausted is a listener whose process had no file descriptor left at first.
type exhausted struct {
	net.Listener
	once sync.Once
}

func (e *exhausted) Accept() (conn net.Conn, err error) {
	if e.once.Do(func() { err = &net.OpError{Op: "accept", Err: syscall.EMFILE} }); err != nil {
		return nil, err
	}
	return e.Listener.Accept()
}

// strict is a listener whose connections refuse a write that could block for ever.
type strict struct{ net.Listener }

func (s strict) Accept() (net.Conn, error) {
	conn, err := s.Listener.Accept()
	return &strictConn{Conn: conn}, err
}

type strictConn struct {
	net.Conn
	deadline time.Time
}

func (c *strictConn) SetWriteDeadline(t time.Time) error {
	c.deadline = t
	return c.Conn.SetWriteDeadline(t)
}

func (c *strictConn) Write(p []byte) (int, error) {
	if c.deadline.IsZero() {
		return 0, errors.New("a write without a deadline")
	}
	return c.Conn.Write(p)
}

var _ = It("writes nothing over HTTP without a deadline", func() {
	n := newNode(false)
	n.listener = strict{n.listener}
	n.start(echo)
	l := n.dial()
	for range 2 {
		Expect(l.send(post + "Expect: 100-continue\nContent-Length: 2\n\n").answer()).To(HaveHTTPStatus(100))
		Expect(l.send("{}").answer()).To(HaveHTTPStatus(200))
	}
	Expect(l.send("no request\n\n").answer()).To(HaveHTTPStatus(400))
})

var _ = DescribeTableSubtree("A connection", func(secure bool) {
	var (
		n                        *node
		waiting, news, abandoned chan struct{}
	)
	BeforeEach(func() {
		n, waiting, news, abandoned = newNode(secure), make(chan struct{}), make(chan struct{}), make(chan struct{})
	})
	longPoll := func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/poll" {
			close(waiting)
			select {
			case <-news:
			case <-r.Context().Done():
				close(abandoned)
			}
		}
		if r.Context().Err() == nil {
			echo(w, r)
		}
	}
	waitingClient := func() line {
		n.start(longPoll)
		l := n.dial()
		Expect(l.send(get).answer()).To(HaveHTTPStatus(200))
		l.send(poll)
		Eventually(waiting).Should(BeClosed())
		return l
	}

	It("ends its poll when the client hangs up", func() {
		Expect(waitingClient().Close()).To(Succeed())
		Eventually(abandoned).Should(BeClosed())
	})

	It("keeps a request that arrives while a poll waits", func() {
		l := waitingClient().send(get)
		Consistently(abandoned).ShouldNot(BeClosed())
		close(news)
		Expect(l.answer()).To(says(ContainSubstring("/poll")))
		Expect(l.answer()).To(says(ContainSubstring("/next")))
	})

	It("answers a request without waiting for the poll that was sent with it", func() {
		n.start(longPoll)
		Expect(n.dial().send(get + poll).answer()).To(says(ContainSubstring("/next")))
		close(news)
	})

	It("holds memory neither for a body that is only announced nor for what it is done with", func() {
		const connections, size = 20, 1_000_000
		reading := make(chan struct{}, 2*connections)
		n.start(func(w http.ResponseWriter, r *http.Request) {
			reading <- struct{}{}
			if r.ParseForm() == nil {
				_, _ = io.WriteString(w, r.PostForm.Encode())
			}
		})
		live := func() uint64 {
			var stats runtime.MemStats
			runtime.GC() // twice, to empty the pools
			runtime.GC()
			runtime.ReadMemStats(&stats)
			return stats.HeapAlloc
		}
		before := live()
		announce := fmt.Sprintf("%sContent-Type: application/x-www-form-urlencoded\nContent-Length: %d\n\na=", post, size+2)
		for range connections {
			n.dial().send(announce)
			Expect(n.dial().send(announce + strings.Repeat("b", size)).answer()).To(says(HaveLen(size + 2)))
		}
		Eventually(reading).Should(HaveLen(cap(reading)))
		Expect(live()).To(BeNumerically("<", before+connections*size/4))
	})

	It("finishes its request when the server stops, while idle ones are closed", func() {
		l := waitingClient()
		idle := n.dial()
		Expect(idle.send(get).answer()).To(HaveHTTPStatus(200))
		n.stop()
		Expect(idle.in.ReadByte()).Error().To(MatchError("EOF"))
		Expect(n.stopped).NotTo(Receive())
		close(news)
		Expect(l.answer()).To(And(says(ContainSubstring("/poll")), HaveField("Close", true)))
		Eventually(n.stopped).Should(Receive(Succeed()))
	})

	It("does not wait for ever for a body", func() {
		n.limits.MaxWait = 500*time.Millisecond - 30*time.Second // which leaves a request half a second
		n.start(echo)
		l := n.dial()
		Expect(l.send(get).answer()).To(HaveHTTPStatus(200))
		Expect(l.send(post + "Content-Length: 3\n\n{}").answer()).To(HaveHTTPStatus(400))
	})

	It("is cut off after the grace period", func() {
		n.limits.ShutdownGrace = 0
		waitingClient()
		n.stop()
		Eventually(abandoned).Should(BeClosed())
		Eventually(n.stopped).Should(Receive(Succeed()))
	})

	It("is accepted once there are file descriptors again", func() {
		n.listener = &exhausted{Listener: n.listener}
		n.start(echo)
		Expect(n.dial().send(get).answer()).To(HaveHTTPStatus(200))
		Expect(n.log).To(gbytes.Say("too many open files"))
	})
}, Entry("over HTTP", false), Entry("over HTTPS", true))
