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

// layer is a row of the table in docs/architecture.md.
type layer struct {
	name                string
	patterns, mayImport []string
}

func readLayers(t *testing.T) (layers []layer) {
	text, err := os.ReadFile(filepath.Join(Root(t), "docs/architecture.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(text), "| May import |\n|---|---|---|---|\n")
	table, _, _ = strings.Cut(table, "\n\n")
	for row := range strings.Lines(table) {
		cells := strings.Split(row, "|")
		l := layer{name: strings.TrimSpace(cells[1]), mayImport: strings.Fields(strings.ReplaceAll(cells[4], ",", ""))}
		for _, match := range regexp.MustCompile("`(.+?)`").FindAllStringSubmatch(cells[2], -1) {
			pattern, isAtTop := strings.CutPrefix(match[1], "./")
			if !isAtTop {
				pattern = "internal/" + pattern
			}
			l.patterns = append(l.patterns, pattern)
		}
		layers = append(layers, l)
	}
	return layers
}

func matches(pattern, name string) bool {
	root, isTree := strings.CutSuffix(pattern, "/...")
	return name == root || isTree && strings.HasPrefix(name, root+"/")
}

// layerOf returns the first layer that has a package, or one with no name.
func layerOf(layers []layer, name string) layer {
	for _, l := range layers {
		if slices.ContainsFunc(l.patterns, func(pattern string) bool { return matches(pattern, name) }) {
			return l
		}
	}
	return layer{}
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
	layers := readLayers(t)
	for name, imports := range ownImports(t) {
		own := layerOf(layers, name)
		if own.name == "" {
			t.Errorf("docs/architecture.md has no layer for %s", name)
		}
		for _, imported := range imports {
			if other := layerOf(layers, imported); other.name != own.name && !slices.Contains(own.mayImport, other.name) {
				t.Errorf("%s imports %s, but the layer %q may not import %q", name, imported, own.name, other.name)
			}
		}
	}
}

func TestTheLayersRunOneWayAndCatchNothingByChance(t *testing.T) {
	layers := readLayers(t)
	packages := slices.Collect(maps.Keys(ownImports(t)))
	for i, l := range layers {
		for _, name := range l.mayImport {
			if !slices.ContainsFunc(layers[i+1:], func(below layer) bool { return below.name == name }) {
				t.Errorf("the layer %q may import %q, which is not below it", l.name, name)
			}
		}
		for _, pattern := range l.patterns {
			if pattern == "internal/..." || !slices.ContainsFunc(packages, func(name string) bool { return matches(pattern, name) }) {
				t.Errorf("the layer %q has %s, which is no package or all of them", l.name, pattern)
			}
		}
	}
}
