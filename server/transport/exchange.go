package transport

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"

	"github.com/valyala/fasthttp"
)

// exchange shows a connection's current request as an [http.Request], and is the [http.ResponseWriter]
// for its answer. fasthttp's own adaptor starts a goroutine for each request, and its strings change
// when the next one arrives. These are copies.
type exchange struct {
	blank   *http.Request // what all requests of the connection share
	request http.Request
	body    bytes.Reader
	closer  io.ReadCloser

	fast     *fasthttp.RequestCtx
	header   http.Header
	answered bool
}

func (e *exchange) init(ctx context.Context, remoteAddr string) {
	e.blank = (&http.Request{RemoteAddr: remoteAddr, Header: http.Header{}}).WithContext(ctx)
	e.closer, e.header = io.NopCloser(&e.body), http.Header{}
}

func (e *exchange) begin(fast *fasthttp.RequestCtx) (r *http.Request, err error) {
	e.fast, e.answered, e.request, r = fast, false, *e.blank, &e.request
	clear(e.header)
	clear(r.Header)

	// The target is taken as it was sent: fasthttp's own reading resolves dot segments and double slashes.
	in := &fast.Request.Header
	r.Method, r.RequestURI, r.Proto, r.Host = string(in.Method()), string(in.RequestURI()), string(in.Protocol()), string(in.Host())
	r.ProtoMajor, r.ProtoMinor, _ = http.ParseHTTPVersion(r.Proto)
	for key, value := range in.All() {
		name := string(key)
		r.Header[name] = append(r.Header[name], string(value))
	}
	delete(r.Header, "Host")

	r.Body = http.NoBody
	if body := fast.PostBody(); len(body) > 0 {
		e.body.Reset(body)
		r.Body, r.ContentLength = e.closer, int64(len(body))
	}
	r.URL, err = url.ParseRequestURI(r.RequestURI)
	return r, err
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
