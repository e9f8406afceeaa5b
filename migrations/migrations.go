// Package migrations embeds the database schema, as goose migrations. A released file is never edited.
package migrations

import "embed"

// Files holds the migrations.
//
//go:embed *.sql
var Files embed.FS
