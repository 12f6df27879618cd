package results

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"jgload/internal/cli/terminal"
	"jgload/internal/client/gremlin"
)

// resultText prints a result on one line. A string is quoted only if it holds a control character.
func resultText(value any) string {
	switch v := value.(type) {
	case nil:
		return "null"
	case string:
		return terminal.Quote(v)
	case []any:
		return "[" + joinItems(v, resultText, ", ") + "]"
	case gremlin.Map:
		entries := make([]string, len(v))
		for i, name := range keyNames(keysOf(v)) {
			entries[i] = terminal.Quote(name) + ": " + resultText(v[i].Value)
		}
		return "{" + strings.Join(entries, ", ") + "}"
	case map[string]any:
		return resultText(sortedMap(v))
	case gremlin.Path:
		return "path" + resultText(v.Objects)
	case gremlin.VertexProperty:
		return "vp[" + resultText(v.Key) + "->" + resultText(v.Value) + "]"
	case gremlin.Property:
		return "p[" + resultText(v.Key) + "->" + resultText(v.Value) + "]"
	case gremlin.Unknown:
		return resultText(v.Value)
	case gremlin.Geoshape:
		if v.Geometry != nil {
			return geometryText(v.Geometry)
		}
	case time.Time:
		return v.Format(time.RFC3339Nano)
	case gremlin.Instant:
		return resultText(v.Time)
	case []byte:
		return fmt.Sprintf("0x%x", v)
	case float32, float64:
		// JSON's form has no exponent for ordinary sizes, and fails only for NaN and the infinities.
		if text, err := json.Marshal(v); err == nil {
			return string(text)
		}
		return strings.NewReplacer("+Inf", "Infinity", "-Inf", "-Infinity").Replace(fmt.Sprint(v))
	}
	return resultText(fmt.Sprint(value))
}

func sortedMap(m map[string]any) gremlin.Map {
	var entries gremlin.Map
	for _, key := range slices.Sorted(maps.Keys(m)) {
		entries = append(entries, gremlin.Entry{Key: key, Value: m[key]})
	}
	return entries
}

func keysOf(m gremlin.Map) []any {
	keys := make([]any, len(m))
	for i, entry := range m {
		keys[i] = entry.Key
	}
	return keys
}

// keyNames gives each key a text of its own. Strings keep theirs, so T.id beside a property "id" becomes ~id.
func keyNames(keys []any) []string {
	names := make([]string, len(keys))
	taken := make(map[string]bool, len(keys))
	for i, key := range keys {
		if name, ok := key.(string); ok {
			names[i] = name
			taken[name] = true
		}
	}
	for i, key := range keys {
		if _, ok := key.(string); !ok {
			name := resultText(key)
			for taken[name] {
				name = "~" + name
			}
			names[i] = name
			taken[name] = true
		}
	}
	return names
}
