package wire

import (
	"bytes"
	"encoding/base64"
	"iter"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The headers of Streamable HTTP.
const (
	VersionHeader = "Mcp-Protocol-Version"
	SessionHeader = "Mcp-Session-Id"
	methodHeader  = "Mcp-Method"
	nameHeader    = "Mcp-Name"
	paramHeader   = "Mcp-Param-"
)

// The media types of Streamable HTTP.
const (
	JSON        = "application/json"
	EventStream = "text/event-stream"
	Accept      = JSON + ", " + EventStream
)

// HasType reports whether a Content-Type is the media type, with or without parameters.
func HasType(header http.Header, mediaType string) bool {
	given, _, _ := strings.Cut(header.Get("Content-Type"), ";")
	return strings.EqualFold(strings.TrimSpace(given), mediaType)
}

// Mirror sets the headers in which a modern request repeats parts of its body. tool is the definition
// of the tool that it calls, if any.
func (r *Request) Mirror(header http.Header, tool jsontext.Value) {
	for name, value := range r.mirrored(tool) {
		if value != nil {
			header.Set(name, encodeHeader(*value))
		}
	}
}

// CheckHeaders returns an error if a header says something else than the body, since a proxy may
// have acted on it. A legacy request may leave the headers out.
func (r *Request) CheckHeaders(header http.Header, tool jsontext.Value) *Error {
	modern := r.Params.Meta.Version != ""
	for name, want := range r.mirrored(tool) {
		switch got := header.Values(name); {
		case len(got) == 0 && modern && want != nil:
			return Errorf(mcp.CodeHeaderMismatch, "The header %s is missing.", name)
		case len(got) > 1 || len(got) == 1 && (want == nil || decodeHeader(got[0]) != *want):
			return Errorf(mcp.CodeHeaderMismatch, "The header %s does not match the body.", name)
		}
	}
	return nil
}

// mirrored yields the headers that repeat a part of the body, with nil for a part that is absent.
func (r *Request) mirrored(tool jsontext.Value) iter.Seq2[string, *string] {
	return func(yield func(string, *string) bool) {
		if r.Params.Meta.Version != "" && !yield(VersionHeader, &r.Params.Meta.Version) ||
			!yield(methodHeader, &r.Method) || r.Method != CallTool || !yield(nameHeader, &r.Params.Name) {
			return
		}
		// Few tools have the annotation, and the search spares the others a second parse.
		if !bytes.Contains(tool, []byte(`"x-mcp-header"`)) {
			return
		}
		var definition struct {
			InputSchema jsontext.Value `json:"inputSchema"`
		}
		if json.Unmarshal(tool, &definition) == nil {
			mirrorArguments(definition.InputSchema, r.Params.Arguments, yield)
		}
	}
}

func mirrorArguments(schema, value jsontext.Value, yield func(string, *string) bool) bool {
	var annotated struct {
		Header     string                    `json:"x-mcp-header"`
		Properties map[string]jsontext.Value `json:"properties"`
	}
	if json.Unmarshal(schema, &annotated) != nil {
		return true // a schema may also be true or false
	}
	if annotated.Header != "" {
		return yield(paramHeader+annotated.Header, headerText(value))
	}
	var members map[string]jsontext.Value
	_ = json.Unmarshal(value, &members) // what is not an object has no members
	for name, property := range annotated.Properties {
		if !mirrorArguments(property, members[name], yield) {
			return false
		}
	}
	return true
}

func headerText(value jsontext.Value) *string {
	var primitive any
	_ = json.Unmarshal(value, &primitive) // what is absent has no text
	switch primitive := primitive.(type) {
	case string:
		return &primitive
	case bool:
		return new(strconv.FormatBool(primitive))
	case float64:
		return new(strconv.FormatFloat(primitive, 'f', -1, 64))
	}
	return nil
}

const base64Start, base64End = "=?base64?", "?="

func encodeHeader(text string) string {
	unsafe := strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	if unsafe || strings.TrimSpace(text) != text || strings.HasPrefix(text, base64Start) {
		return base64Start + base64.StdEncoding.EncodeToString([]byte(text)) + base64End
	}
	return text
}

func decodeHeader(value string) string {
	rest, starts := strings.CutPrefix(value, base64Start)
	if encoded, ends := strings.CutSuffix(rest, base64End); starts && ends {
		if text, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			return string(text)
		}
	}
	return value
}
