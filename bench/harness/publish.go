package harness

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

// publish prints the report, and stores it with its chart beside the results and in the --docs page.
func (b Benchmark[R]) publish(results Results[R]) error {
	base := strings.TrimSuffix(b.Options.Results, ".jsonl")
	text := b.Markdown(results, filepath.Base(base)+".svg", false)
	fmt.Print("\n", text, "\n")
	if err := b.write(base+".md", text, base+".svg", results); err != nil {
		return err
	}
	if b.Options.Docs == "" {
		return nil
	}
	chart := strings.TrimSuffix(b.Options.Docs, ".md") + ".svg"
	page, err := withSection(b.Options.Docs, b.Name, b.Markdown(results, filepath.Base(chart), true))
	if err != nil {
		return err
	}
	return b.write(b.Options.Docs, page, chart, results)
}

func (b Benchmark[R]) write(path, text, chartPath string, results Results[R]) error {
	log.Printf("writing %s", path)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil || b.Chart == nil {
		return err
	}
	return os.WriteFile(chartPath, b.Chart(results), 0o666)
}

// withSection returns the page at path with text between the marks of a benchmark.
func withSection(path, benchmark, text string) (string, error) {
	page, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("--docs: %w", err)
	}
	start, end := "<!-- "+benchmark+": start -->", "<!-- "+benchmark+": end -->"
	before, rest, _ := strings.Cut(string(page), start+"\n")
	_, after, found := strings.Cut(rest, end)
	if !found {
		return "", fmt.Errorf("--docs: %s needs the lines %s and %s", path, start, end)
	}
	return before + start + "\n" + text + end + after, nil
}
