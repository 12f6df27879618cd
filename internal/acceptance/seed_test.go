//go:build servers

package acceptance

import (
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

var firstSeed = flag.Uint64("seed", 0, "the seed of the fault run, and of the first random graph or history")

// printsReplay has a random test, if it fails, print the command that runs it alone with the same random choices.
// Those must follow from the flags and from the test's name.
func printsReplay(t *testing.T) {
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("To replay it, run this in the project's root:\n" + replayCommand(t.Name()))
		}
	})
}

func replayCommand(test string) string {
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	tags := "servers"
	if long {
		tags += ",long"
	}
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(test), "/", "$/^") + "$"
	command := fmt.Sprintf("make build && scripts/with-servers.sh go test ./internal/acceptance -count=1 -timeout 0 -tags %s -run %s -seed %d",
		tags, quote(pattern), *firstSeed)
	flag.Visit(func(given *flag.Flag) {
		if given.Name != "seed" && !strings.HasPrefix(given.Name, "test.") {
			command += fmt.Sprintf(" -%s=%s", given.Name, quote(given.Value.String()))
		}
	})
	return command
}
