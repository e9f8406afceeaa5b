// Package shop embeds an example policy folder with rules on tool calls.
package shop

import "embed"

// Folder is the policy folder, without its cases.
//
//go:embed policy.yaml *.cedar tools properties
var Folder embed.FS
