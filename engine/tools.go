package engine

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/engine/internal/arguments"
)

// ToolsDir is the folder whose SERVER.json files pin tools, each as MCP's tools/list gives them.
const ToolsDir = "tools"

// AnyTool is the built-in action that stands for a tool which no rule names. Each pinned tool starts
// as a copy of it.
var AnyTool = types.NewEntityUID("Action", "tool.call")

var readOnlyTools = types.NewEntityUID("Action", "read_only_tools")

// Tool is a pinned tool. It must not be modified.
type Tool struct {
	Name        string // "shop/refund"
	Server      string // "shop"
	Description string
	ReadOnly    bool           // whether it is pinned with readOnlyHint
	Definition  jsontext.Value // as pinned, without spaces
	InputSchema jsontext.Value // that part of Definition
	Shell       string         // the dotted path of the argument that is a shell command, if any
	Action      types.EntityUID

	schema *arguments.Schema
}

// toolSet holds a folder's pinned tools, and the totals over their calls.
type toolSet struct {
	tools      []*Tool
	toolByName map[string]*Tool
	totals     []*Total
}

// Tool returns the pinned tool with a name such as "shop/refund", or nil.
func (r *Rules) Tool(name string) *Tool { return r.toolByName[name] }

// Tools returns the pinned tools, in reading order.
func (r *Rules) Tools() []*Tool { return r.tools }

// IsDerived reports whether an action is a pinned tool or the group of a server's tools, and so in no
// schema file.
func (s *Schema) IsDerived(action types.EntityUID) bool { return s.derived[action] }

// IsTool reports whether an action is a pinned tool or [AnyTool], so that it can wait for approval.
func (s *Schema) IsTool(action types.EntityUID) bool { return s.tools[action] }

var (
	serverName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,63}$`)
	toolName   = regexp.MustCompile(`^[\w./-]{1,128}$`)
)

// readTools reads the pinned tools, and what policy.yaml says of them.
func (l *loader) readTools(m Manifest) (set toolSet) {
	set.toolByName = map[string]*Tool{}
	before, size := len(l.findings), 0
	for _, file := range l.folder.files(toolsFile) {
		server, end := strings.TrimSuffix(path.Base(file), ".json"), 0
		for _, definition := range l.readDefinitions(file, server) {
			start := end + strings.Index(l.folder[file][end:], string(definition))
			end = start + len(definition)
			tool, err := newTool(server, definition)
			if err == nil && set.toolByName[tool.Name] != nil {
				err = fmt.Errorf("%s is listed twice", tool.Name)
			}
			if err != nil {
				if l.report(file, start, err.Error()); l.findings.full() {
					return set
				}
				continue
			}
			if size += tool.schema.Size(); size > MaxSchemaSize {
				l.findings = append(l.findings, Finding{File: file, Message: fmt.Sprintf("the tools have more than %d arguments", MaxSchemaSize)})
				return set
			}
			set.tools, set.toolByName[tool.Name] = append(set.tools, tool), tool
		}
	}
	if len(l.findings) == before { // Otherwise a broken tool would also be reported as unknown.
		r := manifestReader{folder: l.folder}
		r.readTotals(&set, m.totalsNode)
		r.readShell(&set, m.shellNode)
		l.findings = append(l.findings, r.findings...)
	}
	return set
}

func (l *loader) readDefinitions(file, server string) []jsontext.Value {
	var list struct {
		Tools *[]jsontext.Value `json:"tools"`
	}
	err := json.Unmarshal([]byte(l.folder[file]), &list)
	syntax, malformed := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !serverName.MatchString(server):
		l.findings = append(l.findings, Finding{File: file, Message: "the file is named after its server, in up to 64 letters, digits, and _ . -"})
	case malformed:
		l.report(file, min(int(syntax.ByteOffset), len(l.folder[file])), "not valid JSON: "+syntax.Err.Error())
	case err != nil || list.Tools == nil:
		l.report(file, 0, `expected {"tools": [...]}, the result of tools/list`)
	default:
		return *list.Tools
	}
	return nil
}

func newTool(server string, definition jsontext.Value) (*Tool, error) {
	var pinned struct {
		Name        string         `json:"name"`
		Description string         `json:"description"`
		InputSchema jsontext.Value `json:"inputSchema"`
		Annotations struct {
			ReadOnlyHint bool `json:"readOnlyHint"`
		} `json:"annotations"`
	}
	if wrong, ok := errors.AsType[*json.SemanticError](json.Unmarshal(definition, &pinned)); ok {
		return nil, fmt.Errorf("a tool's definition has a value of the wrong type at %q", wrong.JSONPointer)
	}
	if !toolName.MatchString(pinned.Name) {
		return nil, errors.New("a tool needs a name of up to 128 letters, digits, and _ . - /")
	}
	name := server + "/" + pinned.Name
	if strings.ContainsRune(pinned.Description, 0) {
		return nil, fmt.Errorf("the description of %s contains a NUL, which cannot be stored", name)
	}
	schema, err := arguments.Compile(pinned.InputSchema)
	if err != nil {
		return nil, fmt.Errorf("the inputSchema of %s %w", name, err)
	}
	tool := &Tool{
		Name: name, Server: server, Description: pinned.Description, ReadOnly: pinned.Annotations.ReadOnlyHint,
		Definition: definition, InputSchema: pinned.InputSchema, Action: types.NewEntityUID(AnyTool.Type, types.String(name)), schema: schema,
	}
	return tool, errors.Join(tool.Definition.Compact(), tool.InputSchema.Compact())
}

// The attributes of a tool's context that differ from call to call.
const (
	inputAttribute  types.String = "input"
	totalsAttribute types.String = "totals"
	shellAttribute  types.String = "shell"
)

var callAttributes = []types.String{inputAttribute, totalsAttribute, shellAttribute}

// withTools returns the schema with an action for each tool, and a group for each server.
func (l *loader) withTools(s *Schema, set toolSet) *Schema {
	if len(set.tools) == 0 {
		return s
	}
	if !s.IsTool(AnyTool) {
		message := fmt.Sprintf(`tools need "extends: builtin" in policy.yaml, or the built-in schema with %s`, AnyTool)
		l.findings = append(l.findings, Finding{File: l.folder.files(toolsFile)[0], Message: message})
		return nil
	}
	totals := resolved.RecordType{}
	for _, total := range set.totals {
		totals[types.String(total.Name)] = total.attribute()
	}
	base := *s.Schema
	base.Actions = maps.Clone(s.Actions)
	template := s.Actions[AnyTool]
	template.AppliesTo = retyped(template.AppliesTo, totalsAttribute, totals)
	base.Actions[AnyTool] = template

	derived := map[types.EntityUID]bool{}
	declare := func(action resolved.Action, doc string) {
		if _, taken := s.Actions[action.Entity.UID]; taken {
			l.reportInSchema(fmt.Sprintf("%s comes from %s/, and cannot be declared here", action.Entity.UID, ToolsDir), string(action.Entity.UID.ID))
		}
		notes := resolved.Annotations{}
		maps.Copy(notes, action.Annotations)
		action.Annotations, notes["doc"] = notes, types.String(doc)
		base.Actions[action.Entity.UID], derived[action.Entity.UID] = action, true
	}
	for _, tool := range set.tools {
		groups := []types.EntityUID{types.NewEntityUID(AnyTool.Type, types.String(tool.Server+"/*"))}
		declare(resolved.Action{Entity: types.Entity{UID: groups[0], Parents: template.Entity.Parents}}, "The tools of "+tool.Server+".")
		if tool.ReadOnly {
			groups = append(groups, readOnlyTools)
		}
		action := template
		action.Entity = types.Entity{UID: tool.Action, Parents: types.NewEntityUIDSet(groups...)}
		action.AppliesTo = retyped(template.AppliesTo, inputAttribute, tool.schema.Cedar())
		shell, declared := action.AppliesTo.Context[shellAttribute]
		delete(action.AppliesTo.Context, shellAttribute)
		if shell.Optional = false; declared && tool.Shell != "" {
			action.AppliesTo.Context[shellAttribute] = shell
		}
		declare(action, tool.Description)
	}
	s = newSchema(&base)
	s.derived = derived
	for _, tool := range set.tools {
		s.tools[tool.Action] = true
	}
	return s
}

// retyped returns a copy in which an attribute of the context has another type.
func retyped(applies *resolved.AppliesTo, name types.String, t resolved.IsType) *resolved.AppliesTo {
	c := *applies
	c.Context = resolved.RecordType{}
	maps.Copy(c.Context, applies.Context)
	c.Context[name] = resolved.Attribute{Type: t, Annotations: c.Context[name].Annotations}
	return &c
}
