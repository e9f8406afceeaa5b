package wire

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"iter"
	"net"
	"net/http"
	"sync"
)

// Lines yields the messages of a server's standard output, until it ends or yields an error. A line
// that is no message is left out, since servers do print such lines.
func Lines(output io.Reader, limit int64) iter.Seq2[*Message, error] {
	return func(yield func(*Message, error) bool) {
		r := bufio.NewReaderSize(output, 64<<10)
		messages(limit, yield, func(m io.Writer) error {
			for {
				chunk, err := r.ReadSlice('\n')
				if _, err := m.Write(chunk); err != nil {
					return err
				}
				if !errors.Is(err, bufio.ErrBufferFull) {
					return err
				}
			}
		})
	}
}

// NotConnected reports whether an HTTP request failed before any of it could be sent.
func NotConnected(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	record, _ := errors.AsType[tls.RecordHeaderError](err) // it has a Conn only in the handshake
	failed, ok := errors.AsType[*net.OpError](err)
	return untrusted || record.Conn != nil || ok && (failed.Op == "dial" || failed.Op == "proxyconnect")
}

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 64<<10) }}

// Body yields the messages of an HTTP response, which is one JSON object or a stream of events.
func Body(response *http.Response, limit int64) iter.Seq2[*Message, error] {
	return func(yield func(*Message, error) bool) {
		r := readers.Get().(*bufio.Reader)
		r.Reset(response.Body)
		defer func() {
			r.Reset(nil)
			readers.Put(r)
		}()
		if HasType(response.Header, EventStream) {
			messages(limit, yield, func(m io.Writer) error { return readEvent(r, m) })
			return
		}
		messages(limit, yield, func(m io.Writer) error {
			if _, err := r.WriteTo(m); err != nil {
				return err
			}
			return io.EOF
		})
	}
}

// messages yields what read writes into one message after another. read returns io.EOF with the last.
func messages(limit int64, yield func(*Message, error) bool, read func(io.Writer) error) {
	for last := false; !last; {
		m := &Message{spool: spool{limit: limit}}
		err := read(incoming{m})
		if last = errors.Is(err, io.EOF); err == nil || last {
			err = incoming{m}.end()
		}
		if err == nil {
			if !yield(m, nil) {
				return
			}
			continue
		}
		if m.Close(); !errors.Is(err, ErrMalformed) {
			yield(nil, err)
			return
		}
	}
}

// readEvent writes the data of the next server-sent event to w.
func readEvent(r *bufio.Reader, w io.Writer) error {
	for lineStart, isData := true, false; ; {
		chunk, err := r.ReadSlice('\n')
		if lineStart {
			if len(bytes.TrimRight(chunk, "\r\n")) == 0 {
				return err
			}
			chunk, isData = bytes.CutPrefix(chunk, []byte("data:"))
		}
		if isData {
			if _, err := w.Write(chunk); err != nil {
				return err
			}
		}
		if lineStart = err == nil; !lineStart && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}
