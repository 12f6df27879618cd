package plain

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jgload/internal/format"
	"jgload/parsers"
)

// Job is what the plain tables of one job know of each other. It is the Tables of their format.Source.
type Job struct {
	families map[string]*family
	inOrder  []*family
	settled  bool
	// hasLabelColumn says that some table has the column that --label-column names.
	hasLabelColumn bool
	// guess is why the first table whose id was guessed cannot be read by itself.
	guess error
	last  *Shape
}

// family is the part files of one table, which must be understood alike.
type family struct {
	keys     *keys // of the first part that has rows
	labels   tally
	captions bool
	isSure   bool      // no more labels are counted
	question *question // if most labels differ
	// parts has the ordinals of the files, by whether they took their labels for captions.
	parts map[bool][]int
}

// partNumber matches what the names of part files differ in: numbers and UUIDs.
var partNumber = regexp.MustCompile(`[0-9a-f-]*[0-9][0-9a-f-]*`)

// jobOf returns a job of its own for a source that is in none.
func jobOf(src *format.Source) *Job {
	if job, ok := src.Tables.(*Job); ok {
		return job
	}
	return &Job{}
}

func (j *Job) familyOf(src *format.Source, names []string) *family {
	name := partNumber.ReplaceAllString(path.Base(src.Path), "")
	id := fmt.Sprintf("%d %q %q %s", src.Input.Format, src.Options.LabelColumn, name, strings.Join(names, "\x00"))
	if j.families == nil {
		j.families = map[string]*family{}
	}
	if j.families[id] == nil {
		j.families[id] = &family{parts: map[bool][]int{}}
		j.inOrder = append(j.inOrder, j.families[id])
	}
	return j.families[id]
}

func (f *family) findKeys(c *columns, given parsers.Format) (keys, error) {
	if f.keys != nil {
		return *f.keys, nil
	}
	k, err := c.findKeys(given)
	if err == nil && len(c.Rows) > 0 {
		f.keys = &k
	}
	return k, err
}

// maxCounted is how many different labels are kept for the next part.
const maxCounted = 500

// countLabels judges the labels again, with those of one more part.
func (f *family) countLabels(src *format.Source, c *columns, label int, k keys, kind parsers.Kind) {
	if f.isSure {
		return
	}
	f.labels.add(c, label, k)
	f.captions = c.areCaptions(&f.labels, kind)
	f.question = newQuestion(src, c, label, &f.labels, kind)
	if f.labels.total >= SampleRows || len(f.labels.counts) > maxCounted {
		f.isSure = true
		f.labels = tally{}
	}
}

// Settle is called once all files are inspected. It returns the ordinals of those that must be inspected again, because
// later parts of their table, or the precedents, have shown what its labels are. It asks for those only if it needs them.
func (j *Job) Settle(ask func() *Precedents) (again []int, err error) {
	j.settled = true
	if ask == nil {
		ask = func() *Precedents { return &Precedents{} }
	}
	ask = sync.OnceValue(ask)
	for _, f := range j.inOrder {
		if f.question != nil {
			f.captions, err = ask().judge(f.question, f.captions)
			if err != nil {
				return nil, err
			}
		}
		again = append(again, f.parts[!f.captions]...)
	}
	slices.Sort(again)
	return again, nil
}

// TakeShape returns that of the table that was last understood, once.
func (j *Job) TakeShape() *Shape {
	last := j.last
	j.last = nil
	return last
}

// Check refuses a --label-column that no table has, and an id that was guessed unless something will put it to the test.
func (j *Job) Check(labelColumn string, testsGuesses bool) error {
	if j.guess != nil && !testsGuesses {
		return j.guess
	}
	if labelColumn != "" && labelColumn != NoLabelColumn && !j.hasLabelColumn {
		return format.Usagef("--label-column %q: no plain table of the job has such a column", labelColumn)
	}
	return nil
}
