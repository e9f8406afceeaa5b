package wire

import "errors"

// ErrMalformed is the error of a message that is not one JSON object.
var ErrMalformed = errors.New("the message is not a JSON object")

// outline finds where the members of a JSON object lie, as the object is written to it. It keeps no
// value, whereas a JSON decoder holds each string whole, and it checks no more than the nesting.
type outline struct {
	member func(name []byte, value span)

	offset            int64
	depth             int
	inString, escaped bool
	object            span // its end is zero until that has come

	inValue bool
	name    [16]byte // longer than any name that is looked for
	nameLen int
	value   span
}

func (o *outline) Write(p []byte) (int, error) {
	for _, c := range p {
		o.offset++
		switch {
		case o.inString:
			o.inString, o.escaped = o.escaped || c != '"', !o.escaped && c == '\\'
			if o.inString && !o.inValue && o.nameLen < len(o.name) {
				o.name[o.nameLen] = c
				o.nameLen++
			}
		case c == ' ' || c == '\t':
			continue
		case o.depth == 0:
			if c != '{' || o.object.end != 0 {
				return 0, ErrMalformed
			}
			o.depth, o.object.start = 1, o.offset-1
		case o.depth == 1 && c == ':':
			o.inValue, o.value = true, span{}
			continue
		case o.depth == 1 && (c == ',' || c == '}'):
			if o.inValue {
				o.member(o.name[:o.nameLen], o.value)
			}
			if o.inValue, o.nameLen = false, 0; c == '}' {
				o.depth, o.object.end = 0, o.offset
			}
		case c == '"':
			o.inString = true
		case c == '{' || c == '[':
			o.depth++
		case c == '}' || c == ']':
			o.depth--
		}
		if o.value.end == 0 {
			o.value.start = o.offset - 1
		}
		o.value.end = o.offset
	}
	return len(p), nil
}

// members calls visit for each member of the object that is this part of the message. It returns
// the object without the space around it.
func (s *spool) members(part span, visit func(name []byte, value span)) (span, error) {
	o := outline{member: visit, offset: part.start}
	err := s.copy(&o, part)
	if err == nil && o.object.end == 0 {
		err = ErrMalformed
	}
	return o.object, err
}
