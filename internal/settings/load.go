package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
)

// Default returns the settings of a process that is given none.
func Default() Settings {
	var s Settings
	for _, f := range s.fields() {
		if err := f.set(f.initial); err != nil {
			panic(fmt.Sprintf("settings: the default of %s %v", f.key, err))
		}
	}
	return s
}

// Load starts from the defaults, applies the YAML file at configPath unless that is empty, and then
// the variables in environ, which has the form of [os.Environ]. The error names every unknown key
// and bad value, one a line, and never repeats a value.
func Load(configPath string, environ []string) (Settings, error) {
	s := Default()
	fields := s.fields()
	var errs []error
	if configPath != "" {
		document, err := readDocument(configPath)
		if err != nil {
			return Settings{}, err
		}
		for _, err := range applySection(fields, "", document, map[string]bool{}) {
			errs = append(errs, fmt.Errorf("%s: %w", configPath, err))
		}
	}

	variables := map[string]string{}
	for _, entry := range environ {
		name, text, _ := strings.Cut(entry, "=")
		variables[name] = text
	}
	for _, f := range fields {
		if text, ok := variables[variable(f.key)]; ok {
			if err := f.set(text); err != nil {
				errs = append(errs, fmt.Errorf("%s: %s %w", variable(f.key), f.key, err))
			}
		}
	}

	if err := errors.Join(append(errs, s.checkPairs())...); err != nil {
		return Settings{}, err
	}
	return s, nil
}

// quoted finds where a message of the YAML parser repeats the file, which may hold secrets.
var quoted = regexp.MustCompile(` ?".*"`)

func readDocument(path string) (map[string]any, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read settings: %w", err)
	}
	data = bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))

	var document, second map[string]any
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&document); err != nil && !errors.Is(err, io.EOF) {
		if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
			cause := quoted.ReplaceAllString(located.GetMessage(), "")
			return nil, fmt.Errorf("%s:%d: %s", path, located.GetToken().Position.Line, cause)
		}
		return nil, fmt.Errorf("%s: is not a YAML mapping", path)
	}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: holds more than one YAML document", path)
	}
	return document, nil
}

// applySection sets the fields that a mapping names. Keys may be nested or dotted, so two
// spellings can meet; seen catches that.
func applySection(fields []field, prefix string, section map[string]any, seen map[string]bool) []error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(section)) {
		key, value := prefix+name, section[name]
		at := slices.IndexFunc(fields, func(f field) bool { return f.key == key })
		isSection := slices.ContainsFunc(fields, func(f field) bool { return strings.HasPrefix(f.key, key+".") })
		inner, isMapping := value.(map[string]any)
		switch {
		case isSection && (isMapping || value == nil):
			errs = append(errs, applySection(fields, key+".", inner, seen)...)
		case isSection:
			errs = append(errs, fmt.Errorf("%s must be a mapping of settings", key))
		case at < 0:
			errs = append(errs, fmt.Errorf("%q is not a setting", key))
		case seen[key]:
			errs = append(errs, fmt.Errorf("%s is set twice", key))
		default:
			seen[key] = true
			if err := fields[at].setYAML(value); err != nil {
				errs = append(errs, fmt.Errorf("%s %w", key, err))
			}
		}
	}
	return errs
}

// setYAML sets the field from a decoded YAML value.
func (f field) setYAML(value any) error {
	_, wantsText := f.target.(*string)
	_, wantsList := f.target.(*[]string)
	switch value := value.(type) {
	case nil:
		return f.set("")
	case string:
		return f.set(value)
	case []any:
		if !wantsList {
			return errors.New("must be one value, not a list")
		}
		items := make([]string, len(value))
		for i, item := range value {
			var ok bool
			if items[i], ok = item.(string); !ok {
				return fmt.Errorf("entry %d must be text: put it in quotes", i+1)
			}
		}
		return f.set(strings.Join(items, ","))
	}
	if wantsText || wantsList {
		// YAML has already rewritten it, as 007 to 7, and a changed secret must not pass.
		return errors.New("must be text: put it in quotes")
	}
	return f.set(fmt.Sprint(value))
}
