// Package setup makes an instance match one YAML file of people, groups, agents, apps, places and grants.
// It works through the API alone, so every change is decided and audited like any other.
package setup

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"example.com/assent/internal/yamldoc"
	"example.com/assent/schemas"
)

// File is a setup file as it was read. What it leaves out is empty or nil.
type File struct {
	people []person
	groups []group
	agents []agent
	apps   []app
	spaces []space
	grants []grant

	// sections are the top-level keys that the file has. Only those are ever pruned.
	sections map[string]bool
	faults   FaultsError
}

// entry is a key of a section, with the nodes that say where it and its fields stand.
type entry struct {
	key           string
	at, described *yaml.Node
}

type person struct {
	entry
	name, email, externalID string
	labels                  []string
	owner, disabled         *bool
}

type group struct {
	entry
	members []member
}

type member struct {
	entry
	expires schemas.Time
}

type agent struct {
	entry
	name, toolClass, billingMode, holder string
	labels                               []string
	disabled                             *bool
}

type app struct {
	entry
	name   string
	scopes []string
}

// place is what spaces and channels have in common.
type place struct {
	entry
	operator string
	labels   []string
}

type space struct {
	place
	channels []channel
}

type channel struct {
	place
	kind     string
	readOnly *bool
}

type grant struct {
	entry
	to, where, level, reason string
	capabilities             []string
	expires                  schemas.Time
}

// How a file names what has no handle or name of its own.
const (
	groupPrefix = "group:"
	instance    = "/"
	noOperator  = "none"
)

// fold makes names equal that people take for the same.
func fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// Parse reads a setup file. Its faults come out of [File.Plan], together with those that only the instance shows.
func Parse(name string, text []byte) *File {
	f := &File{sections: map[string]bool{}, faults: FaultsError{File: name}}
	if len(text) > MaxFileBytes {
		f.faults.add(1, "the file has more than %d MiB", MaxFileBytes>>20)
		return f
	}
	// Windows PowerShell saves what `setup export` prints as UTF-16.
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if i := slices.IndexFunc(bytes.Split(text, []byte("\n")), func(line []byte) bool { return !utf8.Valid(line) }); i >= 0 {
		f.faults.add(i+1, "the file must be saved as UTF-8")
		return f
	}
	root, fault := yamldoc.Parse(string(text))
	switch {
	case fault != nil:
		f.faults.List = []Fault{{fault.Line, fault.Message}}
	case root == nil:
		f.faults.List = []Fault{{1, "the file is empty"}}
	default:
		r := &reader{faults: &f.faults}
		r.fields(root, f.section("people", r, f.readPeople), f.section("groups", r, f.readGroups), f.section("agents", r, f.readAgents),
			f.section("apps", r, f.readApps), f.section("spaces", r, f.readSpaces), f.section("grants", r, f.readGrants))
	}
	return f
}

// Err returns the faults that the file has by itself, as [*FaultsError].
func (f *File) Err() error { return f.faults.err() }

func (f *File) section(key string, r *reader, read func(*reader, *yaml.Node)) field {
	return field{key, func(node *yaml.Node) {
		f.sections[key] = true
		read(r, node)
	}}
}

func (f *File) readPeople(r *reader, section *yaml.Node) {
	for _, e := range r.entries(section) {
		p := person{entry: e}
		r.fields(e.described, r.text("name", &p.name), r.text("email", &p.email), r.text("external_id", &p.externalID),
			r.texts("labels", &p.labels), r.flag("owner", &p.owner), r.flag("disabled", &p.disabled))
		f.people = append(f.people, p)
	}
}

func (f *File) readGroups(r *reader, section *yaml.Node) {
	for _, e := range r.entries(section) {
		g := group{entry: e}
		for _, item := range r.items(e.described) {
			m := member{entry: entry{at: item, described: item}}
			if item.Kind == yaml.MappingNode {
				r.fields(item, r.text("handle", &m.key), r.time("expires", &m.expires))
			} else {
				m.key = r.scalar(item)
			}
			g.members = append(g.members, m)
		}
		f.groups = append(f.groups, g)
	}
}

func (f *File) readAgents(r *reader, section *yaml.Node) {
	for _, e := range r.entries(section) {
		a := agent{entry: e}
		r.fields(e.described, r.text("name", &a.name), r.text("tool_class", &a.toolClass), r.text("billing_mode", &a.billingMode),
			r.text("holder", &a.holder), r.texts("labels", &a.labels), r.flag("disabled", &a.disabled))
		f.agents = append(f.agents, a)
	}
}

func (f *File) readApps(r *reader, section *yaml.Node) {
	for _, e := range r.entries(section) {
		a := app{entry: e}
		r.fields(e.described, r.text("name", &a.name), r.texts("scopes", &a.scopes))
		f.apps = append(f.apps, a)
	}
}

func (f *File) readSpaces(r *reader, section *yaml.Node) {
	for _, e := range r.entries(section) {
		s := space{place: place{entry: e}}
		r.fields(e.described, r.text("operator", &s.operator), r.texts("labels", &s.labels), field{"channels", func(channels *yaml.Node) {
			for _, e := range r.entries(channels) {
				c := channel{place: place{entry: e}}
				r.fields(e.described, r.text("kind", &c.kind), r.text("operator", &c.operator), r.texts("labels", &c.labels), r.flag("read_only", &c.readOnly))
				s.channels = append(s.channels, c)
			}
		}})
		f.spaces = append(f.spaces, s)
	}
}

func (f *File) readGrants(r *reader, section *yaml.Node) {
	for _, item := range r.items(section) {
		g := grant{entry: entry{at: item, described: item}}
		if r.fields(item, r.text("to", &g.to), r.text("at", &g.where), r.text("level", &g.level),
			r.texts("capabilities", &g.capabilities), r.time("expires", &g.expires), r.text("reason", &g.reason)) {
			f.grants = append(f.grants, g)
		}
	}
}
