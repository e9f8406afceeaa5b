package wire

import (
	"bytes"
	"errors"
)

// ErrMalformed is the error of a message that is not one JSON object.
var ErrMalformed = errors.New("the message is not a JSON object")

// outline finds the parts of a message as its bytes pass by. It keeps no value, whereas a JSON decoder
// holds each string whole, and it checks no more than the nesting.
type outline struct {
	whole                               span // its end is zero until that has come
	id, method, params, result, failure value
	ofResult                            resultParts
	malformed                           bool

	offset, tokenEnd  int64
	depth             int
	inString, escaped bool
	// open has the member that is being read in the message, and the one in that member's value.
	open [2]member
	// ofOpen is what the former holds, in case it is the result.
	ofOpen resultParts
}

type resultParts struct {
	isError, resultType value
	hasMembers          bool
}

// value is where a JSON value lies, with its first byte, which tells its kind.
type value struct {
	span
	kind byte
}

type member struct {
	name    [16]byte // with the closing quote, and longer than any that is looked for
	nameLen int
	named   bool
	value   value
}

func (o *outline) scan(p []byte) {
	for len(p) > 0 && !o.malformed {
		n := 1
		switch c := p[0]; {
		case o.inString:
			n = o.skipText(p)
			if m := o.member(); m != nil && !m.named {
				m.nameLen += copy(m.name[m.nameLen:], p[:n])
			}
			o.tokenEnd = o.offset + int64(n)
		case c != ' ' && c != '\t' && c != '\r' && c != '\n':
			o.token(c)
			o.tokenEnd = o.offset + 1
		}
		p, o.offset = p[n:], o.offset+int64(n)
	}
}

// skipText returns how much of p belongs to the open string. Most of a large result is text, so it
// leaps from quote to quote.
func (o *outline) skipText(p []byte) int {
	if o.escaped {
		o.escaped = false
		return 1
	}
	text, _, quoted := bytes.Cut(p, []byte(`"`))
	backslashes := len(text) - len(bytes.TrimRight(text, `\`))
	if o.escaped = backslashes%2 == 1; o.escaped || !quoted {
		return len(text)
	}
	o.inString = false
	return len(text) + 1
}

// member returns the member that is being read, or nil at a depth where none matters.
func (o *outline) member() *member {
	if o.depth < 1 || o.depth > len(o.open) {
		return nil
	}
	return &o.open[o.depth-1]
}

// token takes a byte that is neither space nor in a string.
func (o *outline) token(c byte) {
	switch m := o.member(); {
	case o.depth == 0:
		o.malformed, o.whole.start = c != '{' || o.whole.end != 0, o.offset
	case m == nil:
	case c == ',' || c == '}' || c == ']':
		if m.value.end = o.tokenEnd; m.value.kind != 0 {
			o.note(m)
		}
		*m = member{}
	case c == ':':
		m.named = true
	case m.named && m.value.kind == 0:
		m.value.start, m.value.kind = o.offset, c
	}
	switch c {
	case '"':
		o.inString = true
	case '{', '[':
		o.depth++
	case '}', ']':
		if o.depth--; o.depth == 0 {
			o.malformed, o.whole.end = c != '}', o.offset+1
		}
	}
}

// note keeps a member that has ended, if it is one of the parts. One that is null counts as absent.
func (o *outline) note(m *member) {
	name := bytes.TrimSuffix(m.name[:m.nameLen], []byte(`"`))
	if o.depth > 1 {
		switch o.ofOpen.hasMembers = true; string(name) {
		case "isError":
			o.ofOpen.isError = m.value
		case "resultType":
			o.ofOpen.resultType = m.value
		}
		return
	}
	if m.value.kind != 'n' {
		switch string(name) {
		case "id":
			o.id = m.value
		case "method":
			o.method = m.value
		case "params":
			o.params = m.value
		case "result":
			o.result, o.ofResult = m.value, o.ofOpen
		case "error":
			o.failure = m.value
		}
	}
	o.ofOpen = resultParts{}
}
