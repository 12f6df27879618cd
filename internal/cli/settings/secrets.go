package settings

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

// secretFlag is one whose value may hold a password.
type secretFlag struct {
	name        string
	hasPassword *regexp.Regexp
	repeatable  bool
}

var secretFlags = []secretFlag{
	{name: "mysql", hasPassword: regexp.MustCompile(`(?s)^[^:]*:.+@.*/`)},
	{name: "set", hasPassword: regexp.MustCompile(`(?s)^[^=]*password[^=]*=.`), repeatable: true},
}

// takeFrom returns the flag's values, and the arguments without them.
func (f secretFlag) takeFrom(args []string) (values, rest []string) {
	for i := 0; i < len(args); i++ {
		value, isJoined := strings.CutPrefix(args[i], "--"+f.name+"=")
		switch {
		case args[i] == "--":
			return values, append(rest, args[i:]...)
		case isJoined:
			values = append(values, value)
		case args[i] == "--"+f.name && i+1 < len(args):
			i++
			values = append(values, args[i])
		default:
			rest = append(rest, args[i])
		}
	}
	return values, rest
}

// HidePasswords starts the program anew, in the same process, if its command line holds a password. The password moves to a
// variable, which only its owner can read.
func HidePasswords(args []string) error {
	shown := len(args)
	for _, flag := range secretFlags {
		values, rest := flag.takeFrom(args)
		if !slices.ContainsFunc(values, flag.hasPassword.MatchString) {
			continue
		}
		if !flag.repeatable {
			values = values[len(values)-1:]
		}
		if err := os.Setenv(variableOf(flag.name), strings.Join(values, "\n")); err != nil {
			return err
		}
		args = rest
	}
	if len(args) == shown {
		return nil
	}
	program, err := os.Executable()
	if err == nil {
		err = syscall.Exec(program, args, os.Environ())
	}
	return fmt.Errorf("taking the password off the command line: %w; give it in the flag's JGLOAD_ variable", err)
}
