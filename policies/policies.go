// Package policies embeds the built-in rules: the Cedar schema, the policies, their cases and their
// properties.
package policies

import "embed"

// Builtin is the built-in policy folder.
//
//go:embed *.cedarschema *.cedar properties/*.cedar tests/*.yaml
var Builtin embed.FS
