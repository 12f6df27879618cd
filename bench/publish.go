package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

// The report replaces what lies between these lines of the --docs page.
const (
	reportStart = "<!-- bench: start -->\n"
	reportEnd   = "<!-- bench: end -->"
)

// publish prints the report, and stores it with its chart beside the results and in the --docs page.
func publish(rs results, opt options) error {
	base := strings.TrimSuffix(opt.results, ".jsonl")
	text := rs.markdown(filepath.Base(base) + ".svg")
	fmt.Print("\n", text, "\n")
	if err := errors.Join(os.WriteFile(base+".md", []byte(text), 0o666), os.WriteFile(base+".svg", rs.chart(), 0o666)); err != nil {
		return err
	}
	log.Printf("wrote %s.md and %[1]s.svg", base)
	if opt.docs == "" {
		return nil
	}
	chart := strings.TrimSuffix(opt.docs, ".md") + ".svg"
	page, err := withReport(opt.docs, rs.markdown(filepath.Base(chart)))
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(opt.docs, []byte(page), 0o666), os.WriteFile(chart, rs.chart(), 0o666))
}

// withReport returns the page at path with text in its marked section.
func withReport(path, text string) (string, error) {
	page, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("--docs: %w", err)
	}
	before, rest, _ := strings.Cut(string(page), reportStart)
	_, after, found := strings.Cut(rest, reportEnd)
	if !found {
		return "", fmt.Errorf("--docs: %s needs the lines %s and %s", path, strings.TrimSpace(reportStart), reportEnd)
	}
	return before + reportStart + text + reportEnd + after, nil
}
