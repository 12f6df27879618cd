//go:build servers

package acceptance

import (
	"regexp"
	"strings"
)

// runsTheExample follows the README of examples/mirror, whose commands need a MySQL.
func (f follower) runsTheExample() {
	for _, name := range []string{"job.yaml", "schema.yaml"} {
		f.file(name, f.exampleFile(name))
	}
	readme, printed := f.exampleFile("README.md"), ""
	for _, command := range regexp.MustCompile(`(?m)^(mysql shop <|mysql shop -e|jgload sync|jgload query) "?(.*?)"?$`).FindAllStringSubmatch(readme, -1) {
		switch rest := command[2]; command[1] {
		case "mysql shop <":
			f.sql(f.exampleFile(rest))
		case "mysql shop -e":
			f.sql(rest)
		case "jgload sync":
			f.startWith([]string{"JGLOAD_MYSQL=" + f.SyncDSN}, with([]string{"sync"}, strings.Fields(rest)...)...).exits(0)
		default:
			printed += f.run(0, "query", rest).stdout.String()
		}
	}
	if !strings.Contains(readme, "```text\n"+printed+"```") {
		f.t.Errorf("the README does not show what its queries print:\n%s", printed)
	}
}
