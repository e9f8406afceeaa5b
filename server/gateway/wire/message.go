package wire

import (
	"bytes"
	"cmp"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Message is what a server sent: a response, a notification or a request. It takes little memory
// whatever its size, and must be closed.
type Message struct {
	ID     jsontext.Value // nil in a notification
	Method string         // empty in a response
	// Failed is set in an error response, and in a result with isError.
	Failed bool
	// Incomplete is set in a result that asks the client for input, or for another request.
	Incomplete bool

	spool spool
	parts outline
}

// incoming is a message as it is being written.
type incoming struct{ *Message }

func (m incoming) Write(p []byte) (int, error) {
	m.parts.scan(p)
	return m.spool.Write(p)
}

// end ends the writing, and fills the fields.
func (m incoming) end() error {
	parts := &m.parts
	if parts.malformed || parts.whole.end == 0 {
		return ErrMalformed
	}
	if err := m.spool.finish(); err != nil {
		return err
	}
	m.ID = m.spool.small(parts.id.span)
	switch {
	case parts.failure.len() > 0:
		m.Failed = true
	case parts.method.len() > 0:
		if json.Unmarshal(m.spool.small(parts.method.span), &m.Method) != nil || m.Method == "" {
			return ErrMalformed
		}
	case parts.result.kind != '{':
		return ErrMalformed
	default:
		resultType := parts.ofResult.resultType
		m.Failed = parts.ofResult.isError.kind == 't'
		m.Incomplete = resultType.len() > 0 && string(m.spool.small(resultType.span)) != `"complete"`
	}
	return nil
}

// Close frees what holds the message.
func (m *Message) Close() { m.spool.close() }

// Params returns the parameters of a notification, or nil if they are large.
func (m *Message) Params() jsontext.Value { return m.spool.small(m.parts.params.span) }

// Decode reads a result into a value. It returns the error of an error response as an [*Error].
func (m *Message) Decode(into any) error {
	var (
		part    bytes.Buffer
		refusal Error
	)
	if err := m.spool.copy(&part, cmp.Or(m.parts.failure, m.parts.result).span); err != nil {
		return err
	}
	if m.parts.failure.len() > 0 {
		return cmp.Or[error](json.Unmarshal(part.Bytes(), &refusal), &refusal)
	}
	return json.Unmarshal(part.Bytes(), into)
}

// WriteTo writes the message as it came, on one line and with no space around it.
func (m *Message) WriteTo(w io.Writer) (int64, error) {
	return m.parts.whole.len(), m.spool.copy(w, m.parts.whole)
}

// Answer is a response with the ID of a client's request. It is valid until its message is closed.
type Answer struct {
	head  []byte
	body  span
	spool *spool
}

// Answering makes a response the answer to the request with another ID. A result for a modern client
// gains the resultType that a legacy server does not know of.
func (m *Message) Answering(id jsontext.Value, modern bool) Answer {
	head := append(append(make([]byte, 0, 96), `{"jsonrpc":"2.0","id":`...), id...)
	body := m.parts.result.span
	switch {
	case m.parts.failure.len() > 0:
		head, body = append(head, `,"error":`...), m.parts.failure.span
	case modern && m.parts.ofResult.resultType.len() == 0:
		head = append(head, `,"result":{"resultType":"complete"`...)
		if body.start++; m.parts.ofResult.hasMembers {
			head = append(head, ',')
		}
	default:
		head = append(head, `,"result":`...)
	}
	return Answer{head, body, &m.spool}
}

// Len is the number of bytes that WriteTo writes.
func (a Answer) Len() int64 { return int64(len(a.head)) + a.body.len() + 1 }

// WriteTo writes the answer on one line.
func (a Answer) WriteTo(w io.Writer) (int64, error) {
	if _, err := w.Write(a.head); err != nil {
		return 0, err
	}
	if err := a.spool.copy(w, a.body); err != nil {
		return 0, err
	}
	_, err := io.WriteString(w, "}")
	return a.Len(), err
}
