package main

import (
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"jgload/internal/cli/neo4jadmin"
	"jgload/internal/testing/manual"
)

// wholeTree has the flags and commands that are only added as jgload runs.
func wholeTree(t *testing.T) *cobra.Command {
	root := newRootCommand()
	if err := execute(t.Context(), root, []string{"help"}, io.Discard, io.Discard); err != nil {
		t.Fatal(err)
	}
	return root
}

func TestTheManualNamesRealVerbsAndFlags(t *testing.T) {
	for _, page := range manual.Pages(t) {
		for _, call := range page.Calls(t) {
			if path.Base(call.Args[0]) != "jgload" {
				continue
			}
			if err := checkCall(wholeTree(t), call.Args[1:], call.Inline); err != nil {
				t.Errorf("%s: %s: %v", call.Place, strings.Join(call.Args, " "), err)
			}
		}
	}
	for _, wrong := range []string{"lod x", "jobs lst", "load --point x", "load --workers many", "load --points", "restore", "jobs"} {
		if checkCall(wholeTree(t), strings.Fields(wrong), false) == nil {
			t.Errorf("jgload %s passes for a command", wrong)
		}
	}
}

// checkCall parses a command line as jgload would. A fragment may lack arguments and values, or have placeholders for them.
func checkCall(root *cobra.Command, args []string, fragment bool) error {
	verb, _, err := root.Find(args)
	if err != nil {
		return err
	}
	_, args, _ = root.Find(neo4jadmin.Translate(root, args))
	err = verb.ParseFlags(args)
	rest := verb.Flags().Args()
	switch help, _ := verb.Flags().GetBool("help"); {
	case errors.As(err, new(*pflag.NotExistError)), err != nil && !fragment:
		return err
	case verb.HasSubCommands() && len(rest) > 0 && !(fragment && rest[0] == strings.ToUpper(rest[0])):
		return fmt.Errorf("unknown command %q", rest[0])
	case fragment || help:
		return nil
	case verb.HasSubCommands():
		return errors.New("no verb")
	}
	return errors.Join(verb.ValidateArgs(rest), verb.ValidateRequiredFlags())
}
