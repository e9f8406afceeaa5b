package upstream

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
)

// reference matches ${NAME}, ${NAME:-default}, and ${env:NAME} as VS Code writes it.
var reference = regexp.MustCompile(`\$\{(?:env:)?([^}]*?)(:-[^}]*)?\}`)

func (s *Server) expand() (err error) {
	fill := func(text string) string {
		return reference.ReplaceAllStringFunc(text, func(match string) string {
			parts := reference.FindStringSubmatch(match)
			value, missing := lookUp(parts[1])
			if fallback, has := strings.CutPrefix(parts[2], ":-"); has {
				return cmp.Or(value, fallback)
			}
			err = errors.Join(err, missing)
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

// lookUp also knows the names that VS Code and Cursor fill in themselves.
func lookUp(name string) (string, error) {
	value, set := os.LookupEnv(name)
	switch {
	case set:
		return value, nil
	case name == "userHome":
		return os.UserHomeDir()
	case strings.HasPrefix(name, "workspaceFolder"):
		return "", fmt.Errorf("only an editor knows ${%s}, so write the folder's path", name)
	case strings.HasPrefix(name, "input:"):
		return "", fmt.Errorf("the gateway cannot prompt for ${%s}, so put the value in an environment variable and write ${NAME}", name)
	}
	return "", fmt.Errorf("the environment has no variable %s", name)
}
