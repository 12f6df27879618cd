package results

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"jgload/internal/client/gremlin"
)

// grid is results in rows and columns. A row maps a column's position to its value, and lacks what its result did.
type grid struct {
	header []string
	rows   []map[int]any
}

// newGrid has a column for each key of any result, in the order of their first appearance.
func newGrid(results []any) grid {
	var records []gremlin.Map
	for _, result := range results {
		if profile, ok := result.(gremlin.Unknown); ok && profile.Type == "g:TraversalMetrics" {
			records = appendSteps(records, profile, "")
		} else {
			records = append(records, recordOf(result))
		}
	}
	if entries, ok := unfoldedEntries(results); ok {
		records = entryRecords(entries)
	}

	var g grid
	var keys []any
	columns := map[string]int{}
	for _, record := range records {
		row := make(map[int]any, len(record))
		for _, entry := range record {
			identity := fmt.Sprintf("%T %s", entry.Key, resultText(entry.Key))
			if _, known := columns[identity]; !known {
				columns[identity] = len(keys)
				keys = append(keys, entry.Key)
			}
			row[columns[identity]] = entry.Value
		}
		g.rows = append(g.rows, row)
	}
	g.header = keyNames(keys)
	return g
}

// recordOf returns the cells of one result. Its own columns are tokens, which no property's name can displace.
func recordOf(result any) gremlin.Map {
	switch v := result.(type) {
	case gremlin.Map:
		// JanusGraph's elementMap() ends with id and label.
		return slices.SortedStableFunc(slices.Values(v), func(a, b gremlin.Entry) int { return rank(a.Key) - rank(b.Key) })
	case map[string]any:
		return sortedMap(v)
	case gremlin.Vertex:
		record := gremlin.Map{cell("id", v.ID), cell("label", v.Label)}
		for _, key := range slices.Sorted(maps.Keys(v.Properties)) {
			record = append(record, gremlin.Entry{Key: key, Value: valuesOf(v.Properties[key])})
		}
		return record
	case gremlin.Edge:
		record := gremlin.Map{cell("id", v.ID), cell("label", v.Label), cell("outV", v.Out), cell("inV", v.In)}
		return append(record, sortedMap(v.Properties)...)
	case gremlin.VertexProperty:
		return append(gremlin.Map{cell("key", v.Key), cell("value", v.Value)}, sortedMap(v.Properties)...)
	case gremlin.Property:
		return gremlin.Map{cell("key", v.Key), cell("value", v.Value)}
	case gremlin.Path:
		record := make(gremlin.Map, len(v.Objects))
		for i, object := range v.Objects {
			record[i] = cell(strconv.Itoa(i+1), object)
		}
		return record
	}
	return gremlin.Map{cell("value", result)}
}

func rank(key any) int {
	switch token, _ := key.(gremlin.Token); token {
	case "id":
		return 0
	case "label":
		return 1
	}
	return 2
}

func cell(column string, value any) gremlin.Entry {
	return gremlin.Entry{Key: gremlin.Token(column), Value: value}
}

func valuesOf(properties []gremlin.VertexProperty) any {
	if len(properties) == 1 {
		return properties[0].Value
	}
	values := make([]any, len(properties))
	for i, property := range properties {
		values[i] = property.Value
	}
	return values
}

// unfoldedEntries recognises what unfold() makes of a map: maps of one entry each, no two with the same key.
func unfoldedEntries(results []any) (entries gremlin.Map, ok bool) {
	seen := map[string]bool{}
	for _, result := range results {
		m, _ := result.(gremlin.Map)
		if len(m) != 1 || seen[resultText(m[0].Key)] {
			return nil, false
		}
		seen[resultText(m[0].Key)] = true
		entries = append(entries, m[0])
	}
	return entries, len(entries) > 1
}

func entryRecords(entries gremlin.Map) (records []gremlin.Map) {
	for _, entry := range entries {
		records = append(records, gremlin.Map{cell("key", entry.Key), cell("value", entry.Value)})
	}
	return records
}

// appendSteps adds a row for each step of a profile(), and below it those of its children.
func appendSteps(records []gremlin.Map, parent any, indent string) []gremlin.Map {
	steps, _ := field(parent, "metrics").([]any)
	for _, step := range steps {
		name, _ := field(step, "name").(string)
		duration, _ := field(step, "dur").(float64)
		record := gremlin.Map{cell("step", indent+name), cell("ms", float64(int64(duration*1000))/1000)}
		if count := field(field(step, "counts"), "elementCount"); count != nil {
			record = append(record, cell("count", count))
		}
		if index, ok := field(field(step, "annotations"), "index").(string); ok {
			record = append(record, cell("index", index))
		}
		records = appendSteps(append(records, record), step, indent+"  ")
	}
	return records
}
