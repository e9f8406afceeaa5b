package engine

import (
	"cmp"
	"errors"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type jsonObject = map[types.String]jsontext.Value

// decodeAs leaves out the decoder's error, which may quote the value.
func decodeAs[T any](raw jsontext.Value, want string) (value T, err error) {
	if json.Unmarshal(raw, &value) != nil {
		return value, errors.New("must be " + want)
	}
	return value, nil
}

// jsonReader reads JSON in one pass.
type jsonReader struct{ *jsontext.Decoder }

// readJSON passes the value in raw to read. It returns read's error, or else any syntax error.
func readJSON(raw jsontext.Value, read func(jsonReader) error) error {
	pass := jsonPass{read: read}
	err := json.Unmarshal(raw, &pass) // It keeps a pool of decoders.
	return cmp.Or(pass.err, err)
}

type jsonPass struct {
	read func(jsonReader) error
	err  error
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (p *jsonPass) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	p.err = p.read(jsonReader{decoder})
	return nil
}

var (
	errNoObject = errors.New("must be an object")
	errNoArray  = errors.New("must be an array")
)

// object calls member with each name, to read its value.
func (r jsonReader) object(member func(name string) error) error {
	return r.each('{', '}', errNoObject, func() error {
		name, err := r.ReadToken()
		if err != nil {
			return err
		}
		return member(name.String())
	})
}

// array calls element to read each one.
func (r jsonReader) array(element func() error) error { return r.each('[', ']', errNoArray, element) }

func (r jsonReader) each(begin, end jsontext.Kind, otherwise error, read func() error) error {
	if first, _ := r.ReadToken(); first.Kind() != begin {
		return otherwise
	}
	for r.PeekKind() != end {
		if err := read(); err != nil {
			return err
		}
	}
	_, err := r.ReadToken()
	return err
}

// locatedValue returns the next value with its offset.
func (r jsonReader) locatedValue() (raw jsontext.Value, offset int, err error) {
	raw, err = r.ReadValue()
	return raw, int(r.InputOffset()) - len(raw), err
}

// eachElement reads a file that is a JSON array one element at a time, so that each fault has its line.
func (l *loader) eachElement(file, what string, read func(raw jsontext.Value, offset int) error) {
	text := l.folder[file]
	r := jsonReader{jsontext.NewDecoder(strings.NewReader(text))}
	err := r.each('[', ']', errors.New("expected a JSON array of "+what), func() error {
		raw, offset, err := r.locatedValue()
		if err == nil && !l.findings.full() {
			l.reportJSON(file, offset, read(raw, offset))
		}
		return err
	})
	end := int(r.InputOffset())
	if err == nil && strings.TrimSpace(text[end:]) != "" {
		err = errors.New("unexpected text after the array of " + what)
	}
	l.reportJSON(file, max(0, end-1), err)
}

// reportJSON reports err, unless it is nil. A fault of syntax has an offset of its own.
func (l *loader) reportJSON(file string, offset int, err error) {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = max(offset, int(syntax.ByteOffset)), syntax.Err
	}
	if err != nil {
		l.report(file, min(offset, len(l.folder[file])), err.Error())
	}
}
