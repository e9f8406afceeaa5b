package transport

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/valyala/fasthttp"
)

const usualHeaders = 8

// exchange shows a connection's current request as an [http.Request], and is the [http.ResponseWriter]
// for its answer. fasthttp's own adaptor starts a goroutine for each request, and its strings change
// when the next one arrives. These are copies.
type exchange struct {
	blank   *http.Request // what all requests of the connection share
	request http.Request
	body    body

	fast     *fasthttp.RequestCtx
	header   http.Header
	answered bool
}

func newExchange(ctx context.Context, conn net.Conn) exchange {
	blank := &http.Request{RemoteAddr: conn.RemoteAddr().String(), Header: http.Header{}, Body: http.NoBody}
	if secure, ok := conn.(*tls.Conn); ok {
		blank.TLS = new(secure.ConnectionState())
	}
	return exchange{blank: blank.WithContext(ctx), header: http.Header{}}
}

func (e *exchange) begin(fast *fasthttp.RequestCtx) (_ *http.Request, err error) {
	e.fast, e.request = fast, *e.blank
	r, in := &e.request, &fast.Request.Header

	// All strings of a request share one allocation, and all values of its headers another.
	var text strings.Builder
	text.Grow(len(in.RequestURI()) + len(in.RawHeaders()) + len(in.Host()) + len("DELETE HTTP/1.1"))
	copyOf := func(b []byte) string {
		text.Write(b)
		return text.String()[text.Len()-len(b):]
	}
	values := make([]string, 0, usualHeaders)

	r.Method, r.Host, r.Proto = copyOf(in.Method()), copyOf(in.Host()), copyOf(in.Protocol())
	r.ProtoMajor, r.ProtoMinor, _ = http.ParseHTTPVersion(r.Proto)
	for key, value := range in.All() {
		name := copyOf(key)
		if earlier := r.Header[name]; earlier != nil {
			r.Header[name] = append(earlier, copyOf(value))
		} else {
			values = append(values, copyOf(value))
			r.Header[name] = slices.Clip(values[len(values)-1:])
		}
	}
	delete(r.Header, "Host")
	if fast.Request.IsBodyStream() && in.ContentLength() != 0 {
		e.body = body{stream: fast.RequestBodyStream(), missing: in.ContentLength()}
		r.Body, r.ContentLength = &e.body, int64(in.ContentLength())
	}
	// The target is taken as it was sent: fasthttp's own reading resolves dot segments and double slashes.
	r.RequestURI = copyOf(in.RequestURI())
	r.URL, err = url.ParseRequestURI(r.RequestURI)
	return r, err
}

// end leaves an idle connection nothing of its last request.
func (e *exchange) end() {
	clear(e.blank.Header)
	clear(e.header)
	*e = exchange{blank: e.blank, header: e.header}
}

func (e *exchange) Header() http.Header { return e.header }

func (e *exchange) WriteHeader(status int) {
	if e.answered {
		return
	}
	e.answered = true
	e.fast.SetStatusCode(status)
	for name, values := range e.header {
		for _, value := range values {
			e.fast.Response.Header.Add(name, value)
		}
	}
}

func (e *exchange) Write(p []byte) (int, error) {
	e.WriteHeader(http.StatusOK)
	return e.fast.Write(p)
}

// body is a request's body. fasthttp's stream alone would pass one that was cut short as whole.
type body struct {
	stream  io.Reader // nil once it has been read to its end
	missing int       // of the announced length; negative if there is none
}

func (b *body) Read(p []byte) (int, error) {
	if b.stream == nil {
		return 0, io.EOF
	}
	n, err := b.stream.Read(p)
	if b.missing -= n; err == io.EOF {
		if b.missing > 0 {
			return n, io.ErrUnexpectedEOF
		}
		b.stream = nil
	}
	return n, err
}

func (*body) Close() error { return nil }
