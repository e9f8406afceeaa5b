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
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	// Clients keep other things in the same file, so only the entries are read strictly.
	var file struct {
		Servers map[string]jsontext.Value `json:"mcpServers"`
	}
	err = json.Unmarshal(data, &file)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := 1 + bytes.Count(data[:min(int(syntax.ByteOffset), len(data))], []byte("\n"))
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return nil, fmt.Errorf("%s:%d: %q appears twice", path, line, syntax.JSONPointer.LastToken())
		}
		return nil, fmt.Errorf("%s:%d: not valid JSON, which is UTF-8 with straight double quotes, doubled backslashes, no comments and no trailing commas", path, line)
	}
	if err != nil || len(file.Servers) == 0 {
		return nil, fmt.Errorf("%s: expected %s", path, fileShape)
	}
	var (
		servers []*Server
		errs    []error
	)
	for _, name := range slices.Sorted(maps.Keys(file.Servers)) {
		server := &Server{Name: name}
		if err := server.read(file.Servers[name]); err != nil {
			errs = append(errs, fmt.Errorf("%s: server %q: %w", path, name, err))
		} else if !server.Disabled {
			servers = append(servers, server)
		}
	}
	return servers, errors.Join(errs...)
}

// refuseNull keeps a null among the args, env or headers from being read as an empty string.
var refuseNull = json.WithUnmarshalers(json.UnmarshalFromFunc(func(d *jsontext.Decoder, _ *string) error {
	if d.StackDepth() > 1 && d.PeekKind() == jsontext.KindNull {
		return errors.New("null is no string")
	}
	return errors.ErrUnsupported // which has it read as usual
}))

func (s *Server) read(entry jsontext.Value) error {
	if entry.Kind() != '{' {
		return errors.New(`expected {"command": ...} or {"url": ...}`)
	}
	err := json.Unmarshal(entry, s, json.RejectUnknownMembers(true), refuseNull)
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		if errors.Is(err, json.ErrUnknownName) {
			return fmt.Errorf("%q is not one of command, args, env, cwd, url, headers, type, shared and disabled", wrong.JSONPointer.LastToken())
		}
		return fmt.Errorf("the value at %q has the wrong type: args is a list of strings, env and headers map names to strings, shared is true or false", wrong.JSONPointer)
	}
	if err != nil || s.Disabled {
		return err
	}
	if err := s.expand(); err != nil {
		return err
	}
	switch {
	case s.Name == "" || s.Name[0] == '.' || url.QueryEscape(s.Name) != s.Name:
		return errors.New("its name is part of a URL and of a file name, so keep it to letters, digits, and _ . -")
	case (s.Command == "") == (s.URL == ""):
		return errors.New("it needs either a command or a url")
	case s.Command != "":
		return s.checkProgram()
	}
	return s.checkEndpoint()
}

func (s *Server) checkProgram() error {
	if s.Headers != nil || cmp.Or(s.Type, "stdio") != "stdio" {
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
	case s.Args != nil || s.Env != nil || s.Dir != "":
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

// reference matches ${NAME}, ${NAME:-default}, and ${env:NAME} as VS Code writes it.
var reference = regexp.MustCompile(`\$\{(?:env:)?([^}]*?)(:-[^}]*)?\}`)

func (s *Server) expand() (err error) {
	fill := func(text string) string {
		return reference.ReplaceAllStringFunc(text, func(match string) string {
			parts := reference.FindStringSubmatch(match)
			value, set := os.LookupEnv(parts[1])
			if fallback, has := strings.CutPrefix(parts[2], ":-"); has {
				return cmp.Or(value, fallback)
			}
			if !set {
				err = errors.Join(err, fmt.Errorf("the environment has no variable %s", parts[1]))
			}
			return value
		})
	}
	s.Command, s.Dir, s.URL = fill(s.Command), fill(s.Dir), fill(s.URL)
	for i, arg := range s.Args {
		s.Args[i] = fill(arg)
	}
	for _, values := range []map[string]string{s.Env, s.Headers} {
		for name, value := range values {
			values[name] = fill(value)
		}
	}
	return err
}
