package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"jgload/internal/cli/dispatch"
)

func TestEveryFlagOfALongHelpIsInAGroup(t *testing.T) {
	const screen, few = 13, 6 // flags
	var known []string
	for _, verb := range dispatch.Commands(wholeTree(t)) {
		sections := helpSections(verb)
		first, last := sections[0], sections[len(sections)-1]
		verb.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, flag.Name) })
		switch {
		case !isGrouped(verb):
			if len(first.Flags) > screen {
				t.Errorf("%s has %d flags in one list; call groupFlags", verb.CommandPath(), len(first.Flags))
			}
		case last.Title == otherFlags:
			t.Errorf("--%s of %s is in no group; add it to flagGroups", last.Flags[0].Name, verb.CommandPath())
		case first.Title != mainFlags || len(first.Flags) > few:
			t.Errorf("%s starts with %d flags of %q, not with a few main ones", verb.CommandPath(), len(first.Flags), first.Title)
		}
	}
	for _, group := range flagGroups {
		for name := range strings.FieldsSeq(group.flags) {
			if !slices.Contains(known, name) {
				t.Errorf("the group %q names --%s, which no verb has", group.title, name)
			}
		}
	}
}
