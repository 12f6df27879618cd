package file

import (
	"bytes"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"jgload/internal/format"
	"jgload/internal/source/file/location"
)

var (
	// documentName is that of a file for people, in a form that no data has.
	documentName = regexp.MustCompile(
		`(?i)^(read[-_ ]?me(\.txt)?|(read[-_ ]?me|licen[cs]e|copying|notice|citation|changelog)([-_. ].*)?\.(md|rst|html?|pdf|cff|bib))$`)
	// termsName may also be that of data about licences.
	termsName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|citation)(\.txt)?$`)
	twoWords  = regexp.MustCompile(`\pL \pL`)
)

// leaveOutDocuments drops the READMEs and licences that a folder, a glob or an archive has beside its data, with a notice for each.
func leaveOutDocuments(ctx context.Context, objects []location.Object) (data []location.Object, notices []string) {
	described := map[string]bool{}
	for _, object := range objects {
		folder, name := path.Split(object.Path)
		// KONECT describes out.NAME in README.NAME and meta.NAME.
		if network, ok := strings.CutPrefix(name, "out."); ok && !isDataSuffix(path.Ext(name)) {
			described[folder+"README."+network] = true
			described[folder+"meta."+network] = true
		}
		// neptune-export writes these beside its folders nodes and edges.
		if parent, last := path.Split(strings.TrimSuffix(folder, "/")); last == "nodes" || last == "edges" {
			described[parent+"config.json"] = true
			described[parent+"stats.json"] = true
			described[parent+"lastEventId.json"] = true
		}
	}
	for _, object := range objects {
		name := path.Base(object.Path)
		if described[object.Path] || documentName.MatchString(name) || termsName.MatchString(name) && isProse(ctx, object) {
			notices = append(notices, object.Path+": skipped, as it describes the data; to load it, give its own path")
		} else {
			data = append(data, object)
		}
	}
	if len(data) == 0 {
		return objects, nil
	}
	return data, notices
}

func isDataSuffix(suffix string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".txt", ".json", ".jsonl", ".parquet", ".graphml", ".gz"}, strings.ToLower(suffix))
}

// isProse is false for a file that might be data: JSON, XML, numbers, or lines that some separator splits alike.
func isProse(ctx context.Context, object location.Object) bool {
	c := content{object: object, empty: format.Head{Notes: &format.Notes{}}}
	h, err := c.ReadHead(ctx, format.HeadOptions{Percents: true})
	if err != nil || h.StartsWith("{", "[", "<") {
		return false
	}
	if !slices.ContainsFunc(h.Lines, func(line format.Line) bool { return twoWords.Match(line.Text) }) {
		return false
	}
	lines := h.Lines[:min(len(h.Lines), 10)]
	return len(lines) == 1 || !slices.ContainsFunc([]string{",", "\t", ";", "|", " "}, func(separator string) bool {
		count := bytes.Count(lines[0].Text, []byte(separator))
		differs := func(line format.Line) bool { return bytes.Count(line.Text, []byte(separator)) != count }
		return count > 0 && !slices.ContainsFunc(lines, differs)
	})
}
