package engine

import (
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"go.yaml.in/yaml/v3"
)

// The first release read policy.yaml with another parser, which takes much that is not YAML. A folder
// that was applied then must stay in force, and only that parser can say what such a file meant.

// maxLenientBytes bounds the time and the stack that this parser can take.
const maxLenientBytes = 64 << 10

// parseLeniently returns the only document of text, or nil.
func parseLeniently(text string) (root *yaml.Node) {
	if len(text) > maxLenientBytes {
		return nil
	}
	file, err := parser.ParseBytes([]byte(text), 0)
	if err != nil {
		return nil
	}
	empty := &yaml.Node{Kind: yaml.MappingNode}
	root = empty
	for _, document := range file.Docs {
		if document.Body == nil || document.Body.Type() == ast.DirectiveType {
			continue
		}
		if root != empty {
			return nil
		}
		root = convertNode(document.Body)
	}
	return root
}

// convertNode leaves blank whatever that release had no use for, which is then refused.
func convertNode(node ast.Node) *yaml.Node {
	converted := &yaml.Node{}
	switch node := node.(type) {
	case *ast.MappingNode:
		converted.Kind = yaml.MappingNode
		for _, pair := range node.Values {
			converted.Content = append(converted.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: pair.Key.GetToken().Value}, convertNode(pair.Value))
		}
	case *ast.SequenceNode:
		converted.Kind = yaml.SequenceNode
		for _, element := range node.Values {
			converted.Content = append(converted.Content, convertNode(element))
		}
	case *ast.LiteralNode:
		return convertNode(node.Value)
	case *ast.StringNode:
		converted.Kind, converted.Value = yaml.ScalarNode, node.Value
	case *ast.NullNode:
		converted.Kind, converted.Tag = yaml.ScalarNode, "!!null"
	}
	return converted
}
