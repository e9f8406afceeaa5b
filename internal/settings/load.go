package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/assent/internal/typo"
	"example.com/assent/internal/yamldoc"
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
		data, err := os.ReadFile(configPath)
		if err != nil {
			return Settings{}, fmt.Errorf("read settings: %w", err)
		}
		root, fault := yamldoc.Parse(string(data))
		file := file{path: configPath, lines: strings.Split(strings.TrimPrefix(string(data), "\uFEFF"), "\n"), fields: fields, seen: map[string]bool{}}
		if fault != nil {
			file.report(&yaml.Node{Line: fault.Line}, "%s", fault.Message)
			return Settings{}, file.errs[0]
		}
		if root != nil {
			file.apply("", root)
		}
		errs = file.errs
	}

	variables := map[string]string{}
	for _, entry := range environ {
		name, text, _ := strings.Cut(entry, "=")
		variables[name] = text
	}
	for _, f := range fields {
		if text, ok := variables[variable(f.key)]; ok {
			if err := f.set(text); err != nil {
				errs = append(errs, fmt.Errorf("%s: %s %w%s", variable(f.key), f.key, err, typo.Hint(text)))
			}
		}
	}

	errs = append(errs, mistyped(variables, fields)...)

	if err := errors.Join(append(errs, s.checkPairs())...); err != nil {
		return Settings{}, err
	}
	return s, nil
}

// mistyped reports the variables that are nearly a setting's. Others with the prefix are left alone,
// since clients have their own, and Kubernetes adds some for a service that is called assent.
func mistyped(variables map[string]string, fields []field) (errs []error) {
	const slips = 2
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		typed := []rune(strings.ToUpper(name))
		if !strings.Contains(string(typed), "ASSENT") {
			continue
		}
		distance := func(f field) int { return typo.Distance(typed, []rune(variable(f.key))) }
		nearest := slices.MinFunc(fields, func(a, b field) int { return distance(a) - distance(b) })
		if meant := variable(nearest.key); meant != name && distance(nearest) <= slips {
			errs = append(errs, fmt.Errorf("%+q is not a setting; did you mean %s?%s", name, meant, typo.Hint(name)))
		}
	}
	return errs
}

// file applies a settings file to the fields.
type file struct {
	path   string
	lines  []string
	fields []field
	seen   map[string]bool // Keys may be nested or dotted, so one setting has several spellings.
	errs   []error
}

func (f *file) report(at *yaml.Node, format string, args ...any) {
	line := f.lines[min(at.Line, len(f.lines))-1]
	f.errs = append(f.errs, fmt.Errorf("%s:%d: %s%s", f.path, at.Line, fmt.Sprintf(format, args...), typo.Hint(line)))
}

// apply sets the fields that a mapping names. Their keys start with prefix.
func (f *file) apply(prefix string, mapping *yaml.Node) {
	names := map[string]bool{}
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if names[mapping.Content[i].Value] {
			f.report(mapping.Content[i], "mapping key already defined")
			return
		}
		names[mapping.Content[i].Value] = true
	}
	var section map[string]yaml.Node // Decoding applies merge keys.
	if mapping.Decode(&section) != nil {
		f.report(mapping, "%s must be a mapping of settings, with a space after each colon", cmp.Or(strings.TrimSuffix(prefix, "."), "the file"))
	}
	for _, name := range slices.Sorted(maps.Keys(section)) {
		key, value := prefix+name, new(section[name])
		switch at := slices.IndexFunc(f.fields, func(f field) bool { return f.key == key }); {
		case slices.ContainsFunc(f.fields, func(f field) bool { return strings.HasPrefix(f.key, key+".") }):
			f.apply(key+".", value)
		case at < 0:
			f.report(value, "%q is not a setting", key)
		case f.seen[key]:
			f.report(value, "%s is set twice", key)
		default:
			f.seen[key] = true
			if err := f.fields[at].setYAML(cmp.Or(value.Alias, value)); err != nil {
				f.report(value, "%s %v", key, err)
			}
		}
	}
}

// setYAML sets the field from a value as it is written, since YAML would read 010 as eight.
func (f field) setYAML(value *yaml.Node) error {
	_, wantsText := f.target.(*string)
	_, wantsList := f.target.(*[]string)
	switch {
	case value.Tag == "!!null":
		return f.set("")
	case value.Kind == yaml.SequenceNode && wantsList:
		items := make([]string, len(value.Content))
		for i, item := range value.Content {
			if item.ShortTag() != "!!str" {
				return fmt.Errorf("entry %d must be text: put it in quotes", i+1)
			}
			items[i] = cmp.Or(item.Alias, item).Value
		}
		return f.set(strings.Join(items, ","))
	case value.Kind == yaml.SequenceNode:
		return errors.New("must be one value, not a list")
	case value.Tag != "!!str" && (wantsText || wantsList):
		return errors.New("must be text: put it in quotes")
	case value.Tag == "!!int":
		return f.set(strings.ReplaceAll(value.Value, "_", ""))
	}
	return f.set(value.Value)
}
