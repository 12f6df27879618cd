package manual

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestLinksResolveAndReachEveryPage(t *testing.T) {
	pages := map[string]*Page{}
	for _, p := range Pages(t) {
		pages[p.Name] = p
	}
	reached := []string{"README.md"}
	for i := 0; i < len(reached); i++ {
		p := pages[reached[i]]
		for _, link := range p.links {
			if strings.Contains(link, "://") {
				continue
			}
			name, anchor, _ := strings.Cut(link, "#")
			if name == "" {
				name = path.Base(p.Name)
			}
			name = path.Join(path.Dir(p.Name), name)
			if info, err := os.Stat(filepath.Join(Root(t), name)); err != nil {
				t.Errorf("%s links to %s, which does not exist", p.Name, link)
			} else if info.IsDir() {
				name = path.Join(name, "README.md")
			}
			target := pages[name]
			if anchor != "" && (target == nil || !slices.Contains(target.anchors, anchor)) {
				t.Errorf("%s links to %s, which is no heading", p.Name, link)
			}
			if target != nil && !slices.Contains(reached, name) {
				reached = append(reached, name)
			}
		}
	}
	for name := range pages {
		if !slices.Contains(reached, name) {
			t.Errorf("no link leads from the README to %s", name)
		}
	}
}

func TestExcerptsAreFromTheirFiles(t *testing.T) {
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	for _, p := range Pages(t) {
		for _, b := range p.Blocks {
			if b.From == "" {
				continue
			}
			text, err := os.ReadFile(filepath.Join(filepath.Dir(p.Path), b.From))
			if err != nil || !strings.Contains(words(string(text)), words(b.Text)) {
				t.Errorf("%s:%d: this is no part of %s (%v)", p.Name, b.Line, b.From, err)
			}
		}
	}
}

func TestMakeTargetsExist(t *testing.T) {
	makefile, err := os.ReadFile(filepath.Join(Root(t), "Makefile"))
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range Pages(t) {
		for _, call := range p.Calls(t) {
			for _, arg := range call.Args[1:] {
				name, _, isVariable := strings.Cut(arg, "=")
				defined := `(?m)^` + regexp.QuoteMeta(name) + `:`
				if isVariable {
					defined = `\$\(` + regexp.QuoteMeta(name) + `\)`
				}
				if call.Args[0] == "make" && !regexp.MustCompile(defined).Match(makefile) {
					t.Errorf("%s: the Makefile has no %s", call.Place, name)
				}
			}
		}
	}
}
