package plain

import (
	"fmt"
	"regexp"
	"slices"

	"jgload/internal/format/csv"
	"jgload/parsers"
)

// initAdvice is the way out where the names do not settle which column is which.
const initAdvice = "jgload init FILES writes a job file in which you can say so"

// keys are the columns that name vertices. Each is -1 if the table has none.
type keys struct {
	id, source, target int
	guessed            bool // the id is only a column that could be one
}

// ends are two columns whose names are those of an edge's ends.
type ends struct {
	source, target int
	vague          bool
}

// findKeys decides between vertices and edges, unless the table was given as an edge list or as point CSV.
func (c *columns) findKeys(given parsers.Format) (keys, error) {
	ids := c.bestNamed(idNames)
	var found []ends
	if given != parsers.Points {
		found = c.likelyEnds(given == parsers.EdgeList, len(ids) > 0)
	}
	switch {
	case len(found) > 1:
		return keys{}, fmt.Errorf("the ends of the edges could be %s, or %s; %s",
			c.quoted(found[0].source, found[0].target), c.quoted(found[1].source, found[1].target), initAdvice)
	case len(found) == 1:
		e := found[0]
		if given != parsers.EdgeList && len(ids) > 0 && (e.vague || c.mayBeYears(e)) {
			return keys{}, fmt.Errorf("the rows could be vertices with the id %s, or edges between %s; "+
				"put --points before the path for vertices, or --edge-list for edges", c.quoted(ids[0]), c.quoted(e.source, e.target))
		}
		return keys{id: -1, source: e.source, target: e.target}, nil
	case given == parsers.EdgeList:
		return keys{}, c.noKeys()
	case len(ids) == 0:
		return c.guessID()
	}
	for _, other := range ids[1:] {
		if !c.same(ids[0], other) {
			return keys{}, fmt.Errorf("%s could each be the id; %s", c.quoted(ids[0], other), initAdvice)
		}
	}
	return keys{id: ids[0], source: -1, target: -1}, nil
}

// namedEnds returns the pairs of columns that have the names of ends. Of columns with one name, two show the ambiguity.
func (c *columns) namedEnds() (found []ends) {
	var places []int
	for name := range c.byName {
		places = append(places, spellingsBySource[name]...)
	}
	slices.Sort(places)
	for _, place := range places {
		s := spellings[place]
		sources, targets := c.byName[s.source], c.byName[s.target]
		for _, source := range sources[:min(len(sources), 2)] {
			for _, target := range targets[:min(len(targets), 2)] {
				found = append(found, ends{source, target, s.vague})
			}
		}
	}
	return found
}

// likelyEnds leaves out the pairs that are a span of time, and those that another pair outranks.
func (c *columns) likelyEnds(mustHave, hasID bool) []ends {
	named := c.namedEnds()
	found := slices.DeleteFunc(slices.Clone(named), func(e ends) bool {
		return c.areTimes(e) || e.vague && hasID && (c.mayBeYears(e) || c.haveGaps(e))
	})
	if len(found) == 0 && mustHave {
		found = named
	}
	found = prefer(found, func(e ends) bool { return !e.vague })
	return prefer(found, func(e ends) bool { return !c.mayBeYears(e) })
}

// prefer keeps the pairs that pass the test, if any does.
func prefer(all []ends, test func(ends) bool) []ends {
	if !slices.ContainsFunc(all, test) {
		return all
	}
	return slices.DeleteFunc(all, func(e ends) bool { return !test(e) })
}

var (
	dateOrTime = regexp.MustCompile(`^(?:\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d?:\d\d(?::\d\d)?|` +
		`(?:19|20)\d\d-[01]\d|\d\d?[ -]\pL{3,9}[ -]\d{2,4}|\pL{3,9} \d\d?, \d{4})(?:$|[T ])`)
	year = regexp.MustCompile(`^(?:1[5-9]|20)\d\d(?:\.0)?$`)
)

// spanNames are the names of ends that a span of time has too.
var spanNames = []string{"from", "start"}

func (c *columns) mayBeSpan(e ends, value *regexp.Regexp) bool {
	name := bareName(c.Names[e.source])
	isOpen := len(c.values(e.target)) == 0
	return slices.Contains(spanNames, fold(name)) && c.all(e.source, value.MatchString) && (isOpen || c.all(e.target, value.MatchString))
}

func (c *columns) areTimes(e ends) bool { return c.mayBeSpan(e, dateOrTime) }

func (c *columns) mayBeYears(e ends) bool {
	runsBack := func(row []string) bool { return cell(row, e.target) != "" && cell(row, e.target) < cell(row, e.source) }
	return c.mayBeSpan(e, year) && !slices.ContainsFunc(c.Rows, runsBack)
}

func (c *columns) haveGaps(e ends) bool {
	return len(c.values(e.source)) < len(c.Rows) || len(c.values(e.target)) < len(c.Rows)
}

// ownID matches a name such as person_id or PersonID.
var ownID = regexp.MustCompile(`(?:[_ -](?i:id)|\p{Ll}I[Dd])$`)

// guessID is for the writers that have no column called id: pandas has its index, R's igraph has name, and Kumu has Label.
func (c *columns) guessID() (keys, error) {
	candidates := slices.Concat(c.named("key"), c.named("name"))
	if len(c.Names) > 0 && ownID.MatchString(bareName(c.Names[0])) {
		candidates = slices.Insert(candidates, 0, 0)
	}
	switch hasIndex := c.isIndex(0); {
	case hasIndex && c.all(0, isWholeNumber):
		candidates = append(candidates, 0)
	case hasIndex && len(c.Rows) > 0 && c.identifies(0): // somebody chose that index
		return keys{id: 0, source: -1, target: -1}, nil
	}
	for _, column := range append(candidates, c.named("label")...) {
		if c.identifies(column) {
			return keys{id: column, source: -1, target: -1, guessed: true}, nil
		}
	}
	return keys{}, c.noKeys()
}

// maxIndexLevels is how many columns an index may have.
const maxIndexLevels = 8

// isIndex reports whether a column is where, or is named as, pandas and R write their index.
func (c *columns) isIndex(column int) bool {
	if column >= len(c.Names) {
		return false
	}
	isLeading := column < maxIndexLevels && csv.CountFilled(c.Names[:column+1]) == 0
	return isLeading || IsIndexName(c.Names[column])
}

func (c *columns) noKeys() error {
	return fmt.Errorf("found the columns %s\nexpected one called id for vertices, or source and target for edges\n"+
		"rename them, or run jgload init FILES, which writes a job file in which you can say which is which", ListNames(c.Names))
}
