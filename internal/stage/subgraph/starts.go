package subgraph

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"jgload/internal/definitions"
	"jgload/internal/format/value"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/store"
	"jgload/internal/work"
	"jgload/parsers"
)

// findStarts returns the vertices of Options.From, in order. A key means all vertices that have it in the first property
// in which some do, and whose label is chosen.
func (p *Part) findStarts(ctx context.Context, space *work.Space, ranges []store.TokenRange) (starts []uint64, _ error) {
	if len(p.opt.Keys) == 0 {
		return nil, work.Refuse("--from: the graph has no property that is known to hold keys; name one with --key")
	}
	missing := slices.Compact(slices.Sorted(slices.Values(p.opt.From)))
	otherLabel := map[string]uint64{}
	for _, key := range p.opt.Keys {
		found, err := p.findByKey(ctx, space, ranges, key, missing)
		if err != nil {
			return nil, err
		}
		missing = slices.DeleteFunc(missing, func(text string) bool {
			before := len(starts)
			for _, v := range found[text] {
				if p.labels.hasVertex(v.LabelID) {
					starts = append(starts, v.ID)
				} else {
					otherLabel[text] = v.LabelID
				}
			}
			if count := len(starts) - before; count > 1 {
				p.opt.Notice(fmt.Sprintf("--from: %d vertices have %q in %q, and the export starts from each", count, text, key.Name))
			}
			return len(starts) > before
		})
	}
	if len(missing) > 0 {
		return nil, p.refuseMissing(missing[0], otherLabel)
	}
	slices.Sort(starts)
	return slices.Compact(starts), nil
}

func (p *Part) refuseMissing(text string, otherLabel map[string]uint64) error {
	if id, isOutside := otherLabel[text]; isOutside {
		name := janus.DefaultLabel
		if label := p.catalog.VertexLabelByID(id); label != nil {
			name = label.Name
		}
		return work.Refuse("--from: the vertex %q has the label %q, which --label leaves out; give that label too", text, name)
	}
	var names []string
	for _, key := range p.opt.Keys {
		names = append(names, key.Name)
	}
	return work.Refuse("--from: no vertex has the key %q in %q; if another property holds it, name that with --key", text, names)
}

// findByKey returns the vertices that have each of some texts in a property. It scans only if no index can answer.
func (p *Part) findByKey(
	ctx context.Context, space *work.Space, ranges []store.TokenRange, key *janus.RelationType, texts []string,
) (map[string][]stored.Vertex, error) {
	values, textsOf := parseKeys(key, texts)
	if len(values) == 0 {
		return nil, nil
	}
	var mu sync.Mutex
	found := map[string][]stored.Vertex{}
	add := func(_ int, v stored.Vertex) {
		for _, text := range textsOf[string(v.Key)] {
			mu.Lock()
			found[text] = append(found[text], v)
			mu.Unlock()
		}
	}
	indexes := indexesOn(key)
	for _, ix := range indexes {
		if err := p.graph.FindVertices(ctx, ix, values, add); err != nil {
			return nil, err
		}
	}
	if len(indexes) > 0 && (indexes[0].Only == "" || len(found) == len(texts)) {
		return found, nil
	}
	clear(found)
	p.opt.Notice(fmt.Sprintf("--from: no composite index has %q for all labels, so the graph is scanned for the key", key.Name))
	return found, space.Each(ctx, len(ranges), func(ctx context.Context, _, i int) error {
		return p.graph.ScanVertices(ctx, ranges[i], []*janus.RelationType{key}, add)
	})
}

// parseKeys returns the distinct bare values of those texts that fit a key's type, and the texts of each.
func parseKeys(key *janus.RelationType, texts []string) (values [][]byte, textsOf map[string][]string) {
	var parser value.Parser
	parser.Notation, _ = value.NewNotation(parsers.Options{})
	textsOf = map[string][]string{}
	for _, text := range texts {
		var v janus.Value
		if parser.ParseValue(&v, key.Type, []byte(text)) != nil {
			continue
		}
		bare := janus.AppendValue(nil, &v)
		if textsOf[string(bare)] == nil {
			values = append(values, bare)
		}
		textsOf[string(bare)] = append(textsOf[string(bare)], text)
	}
	return values, textsOf
}

// indexesOn returns one index that finds any vertex by a key, or else one for each label that has its own.
func indexesOn(key *janus.RelationType) (indexes []*janus.Index) {
	for _, ix := range key.Indexes {
		isSameLabel := func(other *janus.Index) bool { return other.Only == ix.Only }
		switch {
		case ix.Mixed || ix.On != janus.OnVertex || len(ix.Fields) > 1 || ix.Status != definitions.Enabled:
		case ix.Only == "":
			return []*janus.Index{ix}
		case !slices.ContainsFunc(indexes, isSameLabel):
			indexes = append(indexes, ix)
		}
	}
	return indexes
}
