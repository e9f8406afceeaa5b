// Package upstream is the gateway's side towards MCP servers: the file that lists them, a session
// with one over stdio or HTTP, and a pool of sessions.
package upstream

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
	"golang.org/x/net/http/httpguts"
)

// Server is an entry of the servers file. It has either a Command or a URL.
type Server struct {
	Name string `json:"-"`
	Type string `json:"type"`

	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
	Dir     string            `json:"cwd"`

	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`

	// Shared gives all call tokens one process or session.
	Shared   bool `json:"shared"`
	Disabled bool `json:"disabled"`
}

const fileShape = `{"mcpServers": {NAME: {"command": ...} or {"url": ...}}}`

// ReadServers reads a servers file, in the order of the names, and fills in its ${VARIABLE}s from the
// environment. Its errors quote no value, since the file holds credentials.
func ReadServers(path string) ([]*Server, error) {
	entries, err := readEntries(path)
	if err != nil {
		return nil, err
	}
	var (
		servers []*Server
		errs    []error
	)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		server := &Server{Name: name}
		if err := server.read(entries[name]); err != nil {
			errs = append(errs, fmt.Errorf("%s: server %q: %w", path, name, err))
		} else if !server.Disabled {
			servers = append(servers, server)
		}
	}
	if servers == nil && errs == nil {
		return nil, fmt.Errorf("%s: every server is disabled", path)
	}
	return servers, errors.Join(errs...)
}

// readEntries takes comments and trailing commas, as VS Code does.
func readEntries(path string) (map[string]jsontext.Value, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	notJSON := func(line int) error {
		return fmt.Errorf("%s:%d: not valid JSON, which is UTF-8 with straight double quotes, doubled backslashes and commas between values", path, line)
	}
	// A comment needs its line break.
	if data, err = hujson.Standardize(append(bytes.TrimPrefix(data, []byte("\uFEFF")), '\n')); err != nil {
		line := 1
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &line) // the rest of it may quote a value
		return nil, notJSON(line)
	}
	// Clients keep other things in the same file, so only the entries are read strictly.
	var file struct {
		Servers map[string]jsontext.Value `json:"mcpServers"`
		VSCode  map[string]jsontext.Value `json:"servers"`
	}
	err = json.Unmarshal(data, &file)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := 1 + bytes.Count(data[:min(int(syntax.ByteOffset), len(data))], []byte("\n"))
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return nil, fmt.Errorf("%s:%d: %q appears twice", path, line, syntax.JSONPointer.LastToken())
		}
		return nil, notJSON(line)
	}
	switch {
	case err != nil || len(file.Servers)+len(file.VSCode) == 0:
		return nil, fmt.Errorf("%s: expected %s", path, fileShape)
	case len(file.VSCode) == 0:
		return file.Servers, nil
	case len(file.Servers) == 0:
		return file.VSCode, nil
	}
	return nil, fmt.Errorf(`%s: it has both "mcpServers" and "servers", so move all entries into one`, path)
}

// asText reads a number or a boolean among the args, env or headers as it is written, and keeps a null
// there from being read as an empty string.
var asText = json.WithUnmarshalers(json.UnmarshalFromFunc(func(d *jsontext.Decoder, text *string) error {
	if d.StackDepth() > 1 {
		switch d.PeekKind() {
		case jsontext.KindNull:
			return errors.New("null is no string")
		case jsontext.KindNumber, jsontext.KindTrue, jsontext.KindFalse:
			value, err := d.ReadValue()
			*text = string(value)
			return err
		}
	}
	return errors.ErrUnsupported // which has it read as usual
}))

// clientFields only say how a client shows a server or waits for it. Other unknown fields are refused,
// since one such as sandboxEnabled or envFile would seem to be in force.
var clientFields = []string{"alwaysAllow", "alwaysLoad", "autoApprove", "description", "dev", "gallery", "timeout", "version"}

var serverName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,63}$`)

func (s *Server) read(entry jsontext.Value) error {
	var fields map[string]jsontext.Value
	if json.Unmarshal(entry, &fields) != nil || fields == nil {
		return errors.New(`expected {"command": ...} or {"url": ...}`)
	}
	if s.Disabled = string(fields["disabled"]) == "true"; s.Disabled {
		return nil
	}
	for _, name := range clientFields {
		delete(fields, name)
	}
	entry, err := json.Marshal(fields, json.Deterministic(true))
	if err != nil {
		return err
	}
	err = json.Unmarshal(entry, s, json.RejectUnknownMembers(true), asText)
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		if errors.Is(err, json.ErrUnknownName) {
			return fmt.Errorf("the gateway does not support the field %q, only command, args, env, cwd, url, headers, type, shared and disabled", wrong.JSONPointer.LastToken())
		}
		return fmt.Errorf("the value at %q has the wrong type: args is a list of strings, env and headers map names to strings, shared is true or false", wrong.JSONPointer)
	}
	if err != nil {
		return err
	}
	if err := s.expand(); err != nil {
		return err
	}
	switch {
	case !serverName.MatchString(s.Name):
		return errors.New("its name is part of a URL and of a file name, so keep it to 64 letters, digits, and _ . -, with a letter or digit first")
	case (s.Command == "") == (s.URL == ""):
		return errors.New("it needs either a command or a url")
	case s.Command != "":
		return s.checkProgram()
	}
	return s.checkEndpoint()
}

func (s *Server) checkProgram() error {
	if len(s.Headers) > 0 || !slices.Contains([]string{"", "stdio", "local"}, s.Type) {
		return errors.New(`with a command there are no headers, and the type is "stdio"`)
	}
	// The system's own error for this would say that the program is missing.
	if info, err := os.Stat(cmp.Or(s.Dir, "/")); err != nil || !info.IsDir() {
		return errors.New("its cwd is not a folder")
	}
	for name := range s.Env {
		if strings.HasPrefix(name, "ASSENT_") {
			return fmt.Errorf("env has %s, but a server gets no ASSENT_* variable", name)
		}
	}
	return nil
}

func (s *Server) checkEndpoint() error {
	u, err := url.Parse(s.URL)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "":
		return errors.New("the url must begin with http:// or https://")
	case u.User != nil:
		return errors.New("credentials belong in headers, not in the url")
	case len(s.Args) > 0 || len(s.Env) > 0 || s.Dir != "":
		return errors.New("args, env and cwd go with a command, not with a url")
	case !slices.Contains([]string{"", "http", "streamable-http", "streamableHttp"}, s.Type):
		return errors.New(`with a url the type is "http", for Streamable HTTP; the older "sse" is not spoken`)
	}
	for name, value := range s.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return fmt.Errorf("the header %q has a character that HTTP forbids, such as a line break", name)
		}
	}
	return nil
}
