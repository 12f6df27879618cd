package mapping

import (
	"fmt"
	"strings"

	"jgload/internal/definitions"
	"jgload/internal/janus"
)

var forbiddenCharacters = strings.NewReplacer("{", "_", "}", "_", `"`, "_")

// namer turns the input's names into the graph's, and tells the user of what may surprise.
type namer struct {
	renames map[string]string
	notice  func(string)
}

// rename gives the graph's name for one of the input's. Unless the user chose one, each character that JanusGraph
// forbids becomes an underscore, and a name that is reserved or taken gets one at its end.
func (n namer) rename(name, kind string, taken func(string) bool) (legal, notice string) {
	chosen, ok := n.renames[name]
	if !ok {
		chosen = name
	}
	legal = forbiddenCharacters.Replace(chosen)
	if rest, ok := strings.CutPrefix(legal, "~"); ok {
		legal = "_" + rest
	}
	if definitions.IsReserved(legal) || taken(legal) {
		legal += "_"
	}
	if legal != chosen {
		notice = fmt.Sprintf("JanusGraph cannot have the %s %q, so it is stored as %q; choose another name with --rename %s=NEW",
			kind, chosen, legal, name)
	}
	return legal, notice
}

func (n namer) notify(notice string) {
	if notice != "" {
		n.notice(notice)
	}
}

func unknownName(kind, name string, known []string) error {
	if near := nearMiss(name, known); near != "" {
		return fmt.Errorf("unknown %s %q; did you mean %q?", kind, name, near)
	}
	return fmt.Errorf("unknown %s %q; expected one that the schema declares", kind, name)
}

func (n namer) warnOfNearMiss(kind, name string, known []string) {
	if near := nearMiss(name, known); near != "" {
		n.notice(fmt.Sprintf("the %s %q is new to the graph, which has %q; --no-infer rejects names that the graph lacks", kind, name, near))
	}
}

// nearMiss returns the known name that name is most likely a misspelling of, or "".
func nearMiss(name string, known []string) (nearest string) {
	limit := min(len(name)/3, 2)
	for _, candidate := range known {
		if difference := len(name) - len(candidate); difference > limit || -difference > limit {
			continue
		}
		if d := editDistance(strings.ToLower(name), strings.ToLower(candidate)); d <= limit {
			nearest = candidate
			limit = d - 1
		}
	}
	return nearest
}

// editDistance counts two swapped neighbours as one edit, like a wrong, a missing or an extra byte.
func editDistance(a, b string) int {
	older := make([]int, len(b)+1)
	above := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		spare := older
		older, above = above, row
		row = spare
		row[0] = i + 1
		for j := range len(b) {
			replaced := above[j]
			if a[i] != b[j] {
				replaced++
			}
			row[j+1] = min(replaced, row[j]+1, above[j+1]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}

func relationNames(types []*janus.RelationType) (names []string) {
	for _, t := range types {
		names = append(names, t.Name)
	}
	return names
}
