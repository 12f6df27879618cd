package plain

import (
	"regexp"
	"slices"
	"strings"

	"jgload/internal/format"
	"jgload/internal/format/csv"
	"jgload/schema"
)

// nameNoise is what the spellings of one name differ in, beside case.
var nameNoise = strings.NewReplacer(
	"_", "", "-", "", " ", "", ".", "", "~", "", ":", "", "#", "", `"`, "", "\r", "", "\n", "", "\u00a0", "",
)

// fold makes one word of FromNodeId, from_node_id and "From Node ID".
func fold(name string) string { return nameNoise.Replace(strings.ToLower(name)) }

// These are folded names. In each list of lists, a name wins over those of the later lists.
var (
	idNames    = [][]string{{"id", "nodeid", "vertexid"}, {"node", "vertex"}}
	labelNames = [][]string{{"label"}, {"nodelabel", "vertexlabel", "edgelabel"}}
	// captionNames are those of a column that says what a vertex is called.
	captionNames = []string{"name", "title", "caption", "fullname", "displayname"}
)

// indexName matches the names that pandas, pyarrow and R give to a column of row numbers, once folded.
var indexName = regexp.MustCompile(`^(?:unnamed\d+|indexlevel\d+)$`)

// IsIndexName reports whether a column is called as one of row numbers is.
func IsIndexName(name string) bool { return name == "...1" || indexName.MatchString(fold(name)) }

// endWords are the words for the two ends of an edge.
var endWords = []struct {
	source, target string
	everyday       bool // alone, they often mean something else
}{
	{"source", "target", false}, {"source", "destination", false}, {"source", "dest", false},
	{"src", "dst", false}, {"src", "dest", false}, {"src", "tgt", false}, {"src", "trg", false}, {"src", "target", false},
	{"from", "to", false}, {"outv", "inv", false},
	{"start", "end", true}, {"origin", "destination", true}, {"origin", "dest", true}, {"head", "tail", true},
	{"subject", "object", true}, {"u", "v", true}, {"v1", "v2", true},
	{"source", "to", true}, {"source", "dst", true}, {"src", "to", true}, {"src", "destination", true},
	{"from", "target", true}, {"from", "dst", true}, {"from", "dest", true}, {"from", "destination", true},
}

// endAffixes may stand before or after both words, as in source_id and target_id.
var endAffixes = []string{"id", "nid", "key", "node", "nodeid", "vertex", "vertexid"}

// spelling is a pair of folded names for an edge's ends.
type spelling struct {
	source, target string
	vague          bool
}

var spellings = allSpellings()

// spellingsBySource has places in spellings, which are too many to try for each of thousands of files.
var spellingsBySource = func() map[string][]int {
	places := map[string][]int{}
	for place, s := range spellings {
		places[s.source] = append(places[s.source], place)
	}
	return places
}()

func allSpellings() (all []spelling) {
	for _, words := range endWords {
		all = append(all,
			spelling{words.source, words.target, words.everyday},
			spelling{words.source + "id", words.target, true},
			spelling{words.source, words.target + "id", true},
			spelling{words.source + "name", words.target + "name", true})
		for _, affix := range endAffixes {
			all = append(all,
				spelling{words.source + affix, words.target + affix, false},
				spelling{affix + words.source, affix + words.target, false})
		}
	}
	for _, affix := range endAffixes {
		all = append(all, spelling{affix + "1", affix + "2", false}, spelling{affix + "a", affix + "b", true})
	}
	return append(all, spelling{"node1id", "node2id", false})
}

// NamesEnds reports whether two words can only be the names of an edge's source and target, in that order.
func NamesEnds(source, target string) bool {
	return slices.Contains(spellings, spelling{source: fold(source), target: fold(target)})
}

// vocabularies are prefixes whose terms, such as dc:date, look like a name with a type.
var vocabularies = []string{"dc", "dct", "dcterms", "schema"}

// ParseName reads name:Type. Any other text, with a colon or without, is a name, whose type is to be detected.
func ParseName(text string) (format.Column, csv.Role) {
	prefix, term, _ := strings.Cut(text, ":")
	column, role, err := csv.ParsePlainColumn(text)
	if err != nil || slices.Contains(vocabularies, prefix) && !strings.Contains(term, ":") {
		column, role = format.Column{Name: text}, csv.RoleValue
	}
	column.Detect = column.Type == schema.Untyped
	return column, role
}

// bareName returns a column's name without its type.
func bareName(text string) string {
	column, _ := ParseName(text)
	return column.Name
}
