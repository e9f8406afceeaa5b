package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"example.com/assent/server/gateway/wire"
)

// connections is used without an [http.Client], so no redirect takes a call or a credential elsewhere.
// It sends no POST twice.
var connections = &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
	TLSHandshakeTimeout: 10 * time.Second,
	ForceAttemptHTTP2:   true,
	DisableCompression:  true,
	MaxIdleConnsPerHost: 256,
	// Node.js and Uvicorn close an idle connection after five seconds. A call sent just then would be lost.
	IdleConnTimeout: 4 * time.Second,
}

// streamEndWait is how long a response waits for its stream to end, which keeps the connection usable.
const streamEndWait = 20 * time.Millisecond

var errSessionGone = notSent(errors.New("it no longer knows the session"))

// endpoint is the transport to a server that speaks Streamable HTTP.
type endpoint struct {
	url    *url.URL
	header atomic.Pointer[http.Header] // of every request
	limit  int64
	gone   atomic.Bool
}

func newEndpoint(server *Server, options Options) (*endpoint, error) {
	u, err := url.Parse(server.URL)
	if err != nil {
		return nil, errors.New("its url is malformed")
	}
	header := http.Header{"User-Agent": {"assent/" + options.Version}}
	for name, value := range server.Headers {
		header.Set(name, value)
	}
	header.Set("Content-Type", wire.JSON)
	header.Set("Accept", wire.Accept)
	p := &endpoint{url: u, limit: options.MaxResultBytes}
	p.header.Store(&header)
	return p, nil
}

func (p *endpoint) addHeader(name, value string) {
	header := p.header.Load().Clone()
	header.Set(name, value)
	p.header.Store(&header)
}

func (p *endpoint) negotiated(version string) { p.addHeader(wire.VersionHeader, version) }

func (p *endpoint) hasSession() bool { return p.header.Load().Get(wire.SessionHeader) != "" }

func (p *endpoint) do(ctx context.Context, method string, header http.Header, body []byte) (*http.Response, error) {
	request := http.Request{Method: method, URL: p.url, Header: header, ContentLength: int64(len(body))}
	if body != nil {
		request.Body = io.NopCloser(bytes.NewReader(body))
	}
	response, err := connections.RoundTrip(request.WithContext(ctx))
	if wire.NotConnected(err) {
		return nil, notSent(err)
	}
	return response, err
}

func (p *endpoint) roundTrip(ctx context.Context, e *exchange) (*wire.Message, error) {
	body, err := e.encode()
	if err != nil {
		return nil, notSent(err)
	}
	if ctx.Err() != nil {
		return nil, notSent(context.Cause(ctx))
	}
	header, modern := *p.header.Load(), e.Params.Meta.Version != ""
	if modern {
		header = header.Clone()
		e.Mirror(header, e.tool)
	}
	var message *wire.Message
	response, err := p.do(ctx, http.MethodPost, header, body)
	if err == nil {
		defer response.Body.Close()
		message, err = p.receive(e, response)
	}
	if err != nil && ctx.Err() != nil {
		if !modern { // there, closing the stream says it
			e.cancel(p)
		}
		return nil, context.Cause(ctx)
	}
	return message, err
}

func (p *endpoint) receive(e *exchange, response *http.Response) (*wire.Message, error) {
	status := response.StatusCode
	switch {
	case e.Method == wire.Initialize && status == http.StatusOK && response.Header.Get(wire.SessionHeader) != "":
		p.addHeader(wire.SessionHeader, response.Header.Get(wire.SessionHeader))
	case status == http.StatusNotFound && p.hasSession():
		p.gone.Store(true)
		return nil, errSessionGone
	case status == http.StatusBadRequest && p.hasSession():
		p.gone.Store(true) // Many servers say so of a session that they have forgotten.
	}
	for m, err := range wire.Body(response, p.limit) {
		switch {
		case err != nil:
			return nil, err
		case m.Method == "" && bytes.Equal(m.ID, e.ID):
			if wire.HasType(response.Header, wire.EventStream) {
				defer awaitEnd(response.Body)
			}
			return m, nil
		case m.Method == wire.Progress && e.progress != nil:
			e.progress(m.Params())
		case m.Method != "" && m.ID != nil:
			decline(p, m)
		}
		m.Close()
	}
	switch {
	case status != http.StatusOK:
		return nil, refusal(status)
	case wire.HasType(response.Header, wire.EventStream):
		return nil, errors.New("its answer ended without a response")
	}
	return nil, errors.New("its answer is no MCP response" + checkURL)
}

func awaitEnd(body io.ReadCloser) {
	timer := time.AfterFunc(streamEndWait, func() { _ = body.Close() })
	defer timer.Stop()
	_, _ = io.Copy(io.Discard, body)
}

const checkURL = "; check that its url is the one for Streamable HTTP"

// refusal is the error for a status. Only one that blames the request shows that nothing was done.
func refusal(status int) error {
	var advice string
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		advice = "; check the credential in its headers, since the gateway has no OAuth sign-in"
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		advice = checkURL
	case status >= http.StatusMultipleChoices && status < http.StatusBadRequest:
		advice = "; redirects are not followed, so give its final url"
	}
	err := fmt.Errorf("it answered HTTP %d %s%s", status, http.StatusText(status), advice)
	if status >= http.StatusBadRequest && status < http.StatusInternalServerError {
		return notSent(err)
	}
	return err
}

func (p *endpoint) send(ctx context.Context, message []byte) error {
	response, err := p.do(ctx, http.MethodPost, *p.header.Load(), message)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return refusal(response.StatusCode)
	}
	return nil
}

func (p *endpoint) ended() bool { return p.gone.Load() }

func (p *endpoint) close() {
	if p.gone.Store(true); !p.hasSession() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), farewellTimeout)
	defer cancel()
	if response, err := p.do(ctx, http.MethodDelete, *p.header.Load(), nil); err == nil {
		_ = response.Body.Close() // The server may keep the session until it expires.
	}
}
