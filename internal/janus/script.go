package janus

import (
	_ "embed"
	"strings"
)

// StoreScript goes before a script that needs the backend's own store manager, and defines it as jgloadStore.
//
//go:embed store.groovy
var StoreScript string

// ScriptFor replaces each PREVIOUS in a script by the argument that JanusGraph 1.1 added to some methods, or by nothing.
func ScriptFor(version, script string) string {
	previous := ", 0L"
	if strings.HasPrefix(version, "0.") || strings.HasPrefix(version, "1.0.") {
		previous = ""
	}
	return strings.ReplaceAll(script, " PREVIOUS)", previous+")")
}
