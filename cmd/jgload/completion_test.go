package main

import (
	"io"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"jgload/internal/cli/dispatch"
	"jgload/internal/cli/settings"
)

func TestCompletionOffersChoicesAndFilesOnlyForPaths(t *testing.T) {
	const files, nothing = ":0", ":4" // cobra's directives
	for line, want := range map[string]string{
		"load --engine": "auto sstable cql gremlin :4", "jobs undo": "last :4",
		"load --workers": nothing, "version": nothing, "local up": nothing,
		"load": files, "load --job": files, "load --report": files, "load --nodes": files, "load --dry-run": files,
		"schema apply": files, "restore": files, "query --file": files,
	} {
		var out strings.Builder
		run(t.Context(), append(strings.Fields("__complete "+line), ""), &out, io.Discard)
		if got := strings.Join(strings.Fields(out.String()), " "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestCompletionOffersWhatTheHelpNames(t *testing.T) {
	for _, verb := range dispatch.Commands(newRootCommand()) {
		verb.Flags().VisitAll(func(flag *pflag.Flag) {
			for _, choice := range settings.Choices(flag) {
				if !strings.Contains(flag.Usage, choice) {
					t.Errorf("the help of %s --%s lacks %s", dispatch.VerbName(verb), flag.Name, choice)
				}
			}
		})
	}
}
