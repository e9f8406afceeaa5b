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

	spool
	whole, params, result, failure span
	hasType, hasMembers            bool // of the result
}

// parse ends the writing, and finds the parts.
func (m *Message) parse() (err error) {
	if err := m.finish(); err != nil {
		return err
	}
	var method jsontext.Value
	m.whole, err = m.members(span{0, m.size}, func(name []byte, value span) {
		if value.len() == 4 && string(m.small(value)) == "null" {
			return
		}
		switch string(name) {
		case "id":
			m.ID = m.small(value)
		case "method":
			method = m.small(value)
		case "params":
			m.params = value
		case "result":
			m.result = value
		case "error":
			m.failure, m.Failed = value, true
		}
	})
	switch {
	case err != nil || m.Failed:
		return err
	case method != nil:
		if json.Unmarshal(method, &m.Method) != nil || m.Method == "" {
			return ErrMalformed
		}
		return nil
	}
	_, err = m.members(m.result, func(name []byte, value span) {
		switch m.hasMembers = true; string(name) {
		case "isError":
			m.Failed = string(m.small(value)) == "true"
		case "resultType":
			m.hasType, m.Incomplete = true, string(m.small(value)) != `"complete"`
		}
	})
	return err
}

// Params returns the parameters of a notification, or nil if they are large.
func (m *Message) Params() jsontext.Value { return m.small(m.params) }

// Decode reads a result into a value. It returns the error of an error response as an [*Error].
func (m *Message) Decode(into any) error {
	var (
		part    bytes.Buffer
		refusal Error
	)
	if err := m.copy(&part, cmp.Or(m.failure, m.result)); err != nil {
		return err
	}
	if m.failure.len() > 0 {
		return cmp.Or[error](json.Unmarshal(part.Bytes(), &refusal), &refusal)
	}
	return json.Unmarshal(part.Bytes(), into)
}

// WriteTo writes the message as it came, on one line and with no space around it.
func (m *Message) WriteTo(w io.Writer) (int64, error) { return m.whole.len(), m.copy(w, m.whole) }

// Forward writes a response as the answer to the request with another ID, on one line. A result for
// a modern client gains the resultType that a legacy server does not know of.
func (m *Message) Forward(w io.Writer, id jsontext.Value, modern bool) error {
	head := append(append(make([]byte, 0, 96), `{"jsonrpc":"2.0","id":`...), id...)
	body := m.result
	switch {
	case m.failure.len() > 0:
		head, body = append(head, `,"error":`...), m.failure
	case modern && !m.hasType:
		head = append(head, `,"result":{"resultType":"complete"`...)
		if body.start++; m.hasMembers {
			head = append(head, ',')
		}
	default:
		head = append(head, `,"result":`...)
	}
	if _, err := w.Write(head); err != nil {
		return err
	}
	if err := m.copy(w, body); err != nil {
		return err
	}
	_, err := io.WriteString(w, "}")
	return err
}
