// Package policies embeds the built-in Rego rules. It is no API: use package analyzer.
package policies

import "embed"

// Files holds the rules and their tests.
//
//go:embed all:*
var Files embed.FS
