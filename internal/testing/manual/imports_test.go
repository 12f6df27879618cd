package manual

import (
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// importRule is a row of the table in docs/architecture.md. Each list has patterns for path.Match.
type importRule struct{ packages, allowed, forbidden []string }

func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, name)
		return ok
	})
}

func readImportRules(t *testing.T) (rules []importRule) {
	text, err := os.ReadFile(filepath.Join(Root(t), "docs/architecture.md"))
	if err != nil {
		t.Fatal(err)
	}
	names := func(cell string) (patterns []string) {
		for _, match := range regexp.MustCompile("`(.+?)`").FindAllStringSubmatch(cell, -1) {
			patterns = append(patterns, match[1])
		}
		return patterns
	}
	_, table, _ := strings.Cut(string(text), "| May import |\n|---|---|---|\n")
	table, _, _ = strings.Cut(table, "\n\n")
	for row := range strings.Lines(table) {
		cells := strings.Split(row, "|")
		allowed, forbidden, _ := strings.Cut(cells[3], "but not")
		rules = append(rules, importRule{names(cells[1]), names(allowed), names(forbidden)})
	}
	return rules
}

// ownImports reads every file but the tests, whatever system it is for.
func ownImports(t *testing.T) map[string][]string {
	imports, root := map[string][]string{}, Root(t)
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.') {
			return fs.SkipDir
		} else if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		list := imports[path.Dir(name)]
		for _, spec := range file.Imports {
			if own, ok := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "jgload/"); ok && !slices.Contains(list, own) {
				list = append(list, own)
			}
		}
		imports[path.Dir(name)] = list
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return imports
}

func TestPackagesImportOnlyWhatTheArchitectureAllows(t *testing.T) {
	rules, imports := readImportRules(t), ownImports(t)
	forTests := []string{"internal/testing/*", "internal/acceptance", "internal/*/*test"}
	for name, list := range imports {
		i := slices.IndexFunc(rules, func(r importRule) bool { return matches(r.packages, name) })
		if i < 0 {
			t.Errorf("docs/architecture.md has no row for %s", name)
			continue
		}
		for _, imported := range list {
			if !matches(rules[i].allowed, imported) || matches(rules[i].forbidden, imported) {
				t.Errorf("%s imports %s, which docs/architecture.md does not allow", name, imported)
			} else if matches(forTests, imported) && !matches(forTests, name) && !matches([]string{"bench", "bench/*"}, name) {
				t.Errorf("%s imports %s, which is for tests", name, imported)
			}
		}
	}
	all := slices.Collect(maps.Keys(imports))
	for _, r := range rules {
		for _, pattern := range slices.Concat(r.packages, r.allowed, r.forbidden) {
			if !slices.ContainsFunc(all, func(name string) bool { return matches([]string{pattern}, name) }) {
				t.Errorf("docs/architecture.md names %s, which is no package", pattern)
			}
		}
	}
}
