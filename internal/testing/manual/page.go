// Package manual reads the project's Markdown for the tests that keep it true, and runs its commands.
//
// A fenced block says after its language what the tests do with it:
//
//	```sh                    is run, and must succeed
//	```console               is run too: "$ " starts a command, and the lines below are what it must print
//	```sh needs="a cluster"  is not run, for want of that
//	```yaml file=job.yaml    is saved under that name, for the blocks below
//	```go from=main.go       must be a part of that file, beside the page
//
// The verbs and flags of every command are checked, whether it is run or not.
package manual

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// Page is a Markdown file.
type Page struct {
	Name   string // from the project's root, such as docs/loading.md
	Path   string // on disk
	Blocks []Block
	Spans  []string // of inline code

	links, anchors []string
}

// Block is a fenced block.
type Block struct {
	Line              int // of its first line of text
	Language, Text    string
	Needs, File, From string
}

// Root returns the project's folder.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatalf("no go.mod above the working folder: %v", err)
	return ""
}

// Pages returns those of the root, of docs and of examples.
func Pages(t testing.TB) (pages []*Page) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(Root(t)), ".", func(name string, entry fs.DirEntry, err error) error {
		top, _, _ := strings.Cut(name, "/")
		switch {
		case err != nil:
			return err
		case entry.IsDir() && top != "." && top != "docs" && top != "examples":
			return fs.SkipDir
		case filepath.Ext(name) == ".md":
			pages = append(pages, Read(t, name))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

// Read returns the page of that Name.
func Read(t testing.TB, name string) *Page {
	t.Helper()
	p := &Page{Name: name, Path: filepath.Join(Root(t), name)}
	source, err := os.ReadFile(p.Path)
	if err != nil {
		t.Fatal(err)
	}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			if node.Info != nil {
				p.Blocks = append(p.Blocks, p.readBlock(t, node, source))
			}
		case *ast.CodeSpan:
			p.Spans = append(p.Spans, textOf(node, source))
		case *ast.Heading:
			p.anchors = append(p.anchors, Anchor(textOf(node, source)))
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		}
		return ast.WalkContinue, nil
	})
	return p
}

var attribute = regexp.MustCompile(`(\w+)=(?:"([^"]*)"|(\S+))|\S+`)

func (p *Page) readBlock(t testing.TB, node *ast.FencedCodeBlock, source []byte) Block {
	b := Block{Line: 2 + bytes.Count(source[:node.Info.Segment.Start], []byte("\n")), Text: string(node.Lines().Value(source))}
	var attributes string
	b.Language, attributes, _ = strings.Cut(string(node.Info.Value(source)), " ")
	for _, match := range attribute.FindAllStringSubmatch(attributes, -1) {
		field := map[string]*string{"needs": &b.Needs, "file": &b.File, "from": &b.From}[match[1]]
		if field == nil {
			t.Fatalf("%s:%d: found %s, expected needs=, file= or from=", p.Name, b.Line-1, match[0])
		}
		*field = match[2] + match[3]
	}
	if b.Language == "bash" || b.Language == "shell" {
		t.Fatalf("%s:%d: write sh, or console for commands with their output", p.Name, b.Line-1)
	}
	return b
}

func textOf(node ast.Node, source []byte) (all string) {
	if leaf, ok := node.(*ast.Text); ok {
		return strings.ReplaceAll(string(leaf.Value(source)), "\n", " ")
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		all += textOf(child, source)
	}
	return all
}

var punctuation = regexp.MustCompile(`[^\pL\pN _-]`)

// Anchor is the name by which GitHub links to a heading.
func Anchor(heading string) string {
	return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}
