package neo4jadmin

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"jgload/internal/cli/settings"
	"jgload/internal/smallfile"
)

const maxArgumentFileSize = 1 << 20

// spellings are other names of flags that jgload has.
var spellings = map[string]string{
	"ignore-missing-nodes": "skip-bad-relationships", "ignore-duplicate-nodes": "skip-duplicate-nodes",
	"input-encoding": "encoding", "legacy-style-quoting": "backslash-escapes",
}

var (
	argumentInFile = regexp.MustCompile(`(?m)^\s*#.*$|(?:"[^"]*"|\S)+`)
	sourceFlag     = regexp.MustCompile(`(?s)^--(nodes|relationships)(?::([^=]*))?=(.*)$`)
)

// Translate rewrites the spellings of neo4j-admin that the flag parser has no rule for: --nodes:Label FILES, several
// sources after one flag, a switch with true or false after it, and @FILE for the arguments in a file.
// It changes nothing unless args name a verb under root that has the Flags.
func Translate(root *cobra.Command, args []string) []string {
	verb, _, err := root.Find(args)
	if err != nil || verb.Flags().Lookup("nodes") == nil {
		return args
	}
	var translated []string
	source := "" // --nodes= or --relationships=, if that was the last flag
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		switch {
		case arg == "--":
			return slices.Concat(translated, []string{arg}, args)
		case strings.HasPrefix(arg, "--"):
			arg = respell(arg)
			if len(args) > 0 && takesNext(verb.Flags(), arg, args[0]) {
				arg += "=" + args[0]
				args = args[1:]
			}
			arg, source = moveLabels(arg)
		case settings.Exists(arg):
			// a path, whatever it looks like
		case strings.HasPrefix(arg, "@") && settings.Exists(arg[1:]):
			args = append(argumentsIn(arg[1:]), args...)
			continue
		case strings.ContainsAny(arg, "=,"):
			arg = source + arg
		}
		translated = append(translated, arg)
	}
	return translated
}

// respell gives a flag the name that it has in jgload.
func respell(arg string) string {
	name, _, _ := strings.Cut(arg[2:], "=")
	if own, ok := spellings[name]; ok {
		return "--" + own + arg[2+len(name):]
	}
	return arg
}

// takesNext reports whether the argument after a flag is its value.
func takesNext(flags *pflag.FlagSet, arg, next string) bool {
	if strings.Contains(arg, "=") {
		return false
	}
	if sourceFlag.MatchString(arg + "=") {
		return true
	}
	flag := flags.Lookup(arg[2:])
	return flag != nil && (flag.NoOptDefVal == "" || next == "true" || next == "false")
}

// moveLabels turns --nodes:Label=FILES into --nodes=Label=FILES, and likewise --relationships.
// For those two flags it also returns what goes before a further source.
func moveLabels(arg string) (moved, source string) {
	match := sourceFlag.FindStringSubmatch(arg)
	if match == nil {
		return arg, ""
	}
	source = "--" + match[1] + "="
	if strings.HasPrefix(arg, source) {
		return arg, source
	}
	return source + match[2] + "=" + match[3], source
}

// argumentsIn gives back a file that it cannot read, or that names another, as a path, which is then reported.
func argumentsIn(path string) (args []string) {
	text, err := smallfile.Read(path, maxArgumentFileSize, errors.New("too large"))
	if err != nil {
		return []string{"./@" + path}
	}
	for _, match := range argumentInFile.FindAllString(strings.TrimPrefix(string(text), "\ufeff"), -1) {
		arg := strings.TrimSpace(match) // of white space that the pattern does not know
		if arg == "" || arg[0] == '#' || arg == `\` {
			continue
		}
		if arg[0] == '@' {
			arg = "./" + arg
		}
		args = append(args, strings.ReplaceAll(arg, `"`, ""))
	}
	return args
}
