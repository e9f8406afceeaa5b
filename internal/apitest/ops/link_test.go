package ops_test

import (
	"net"
	"net/url"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"

	. "example.com/assent/internal/apitest"
)

// link is the network between a node and one of the suite's servers, which a spec can break.
type link struct {
	hanging     sync.RWMutex
	refusing    atomic.Bool
	connections atomic.Int64
}

// hang holds back all that is sent, until the link is mended.
func (l *link) hang() (mend func()) {
	l.hanging.Lock()
	mend = sync.OnceFunc(l.hanging.Unlock)
	DeferCleanup(mend)
	return mend
}

// refuse closes each connection that is used, until the link is mended.
func (l *link) refuse() (mend func()) {
	l.refusing.Store(true)
	return func() { l.refusing.Store(false) }
}

// through returns a URL that leads to the same server by way of the link.
func (l *link) through(serverURL string) string {
	GinkgoHelper()
	u, listener := Must(url.Parse(serverURL)), Must(net.Listen("tcp", "127.0.0.1:0"))
	target := u.Host
	var carrying sync.WaitGroup
	carrying.Go(func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			l.connections.Add(1)
			far, err := net.Dial("tcp", target)
			if err != nil {
				near.Close()
				continue
			}
			go l.carry(near, far)
			go l.carry(far, near)
		}
	})
	DeferCleanup(func() {
		listener.Close()
		carrying.Wait()
	})
	u.Host = listener.Addr().String()
	return u.String()
}

func (l *link) carry(from, to net.Conn) {
	defer from.Close()
	defer to.Close()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil || l.refusing.Load() {
			return
		}
		l.hanging.RLock()
		_, err = to.Write(buffer[:n])
		l.hanging.RUnlock()
		if err != nil {
			return
		}
	}
}
