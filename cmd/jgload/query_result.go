package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"jgload/internal/client/gremlin"
)

// resultText prints a result on one line. A string is quoted only if it holds a control character.
func resultText(value any) string {
	switch v := value.(type) {
	case nil:
		return "null"
	case string:
		return quoteControls(v)
	case []any:
		return "[" + joinItems(v, resultText, ", ") + "]"
	case gremlin.Map:
		entries := make([]string, len(v))
		for i, name := range keyNames(keysOf(v)) {
			entries[i] = quoteControls(name) + ": " + resultText(v[i].Value)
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

// resultJSON returns what encoding/json marshals to plain JSON, without GraphSON's type tags.
func resultJSON(value any) any {
	switch v := value.(type) {
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = resultJSON(item)
		}
		return items
	case gremlin.Map:
		return jsonObject(v)
	case map[string]any:
		return jsonObject(sortedMap(v))
	case gremlin.Vertex:
		properties := map[string]any{}
		for key, list := range v.Properties {
			var values []any
			for _, property := range list {
				values = append(values, property.Value)
			}
			properties[key] = values
		}
		return resultJSON(map[string]any{"id": v.ID, "label": v.Label, "properties": properties})
	case gremlin.Edge:
		return resultJSON(map[string]any{"id": v.ID, "label": v.Label, "outV": v.Out, "inV": v.In, "properties": v.Properties})
	case gremlin.VertexProperty:
		return resultJSON(map[string]any{"id": v.ID, "key": v.Key, "value": v.Value, "properties": v.Properties})
	case gremlin.Property:
		return resultJSON(map[string]any{"key": v.Key, "value": v.Value})
	case gremlin.Path:
		return resultJSON(v.Objects)
	case gremlin.Unknown:
		return resultJSON(v.Value)
	case gremlin.Geoshape:
		if v.Geometry != nil {
			return resultJSON(v.Geometry)
		}
		return resultJSON(map[string]any{"type": "Point", "coordinates": []any{v.Lon, v.Lat}})
	case time.Time, gremlin.Instant:
		return resultText(v)
	case float32:
		if !isFinite(float64(v)) {
			return resultText(v)
		}
	case float64:
		if !isFinite(v) {
			return resultText(v)
		}
	}
	return value
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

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
	names, taken := make([]string, len(keys)), make(map[string]bool, len(keys))
	for i, key := range keys {
		if name, ok := key.(string); ok {
			names[i], taken[name] = name, true
		}
	}
	for i, key := range keys {
		if _, ok := key.(string); !ok {
			name := resultText(key)
			for taken[name] {
				name = "~" + name
			}
			names[i], taken[name] = name, true
		}
	}
	return names
}

// jsonText returns a result as JSON on one line.
func jsonText(value any) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(resultJSON(value))
	// JSON itself leaves DEL, the C1 controls and the marks of direction as they are.
	return escapeControls(strings.TrimSuffix(text.String(), "\n")), err
}

// jsonObject keeps the server's order, which a sorted groupCount() depends on. Keys become text.
type jsonObject gremlin.Map

func (o jsonObject) MarshalJSON() ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	out.WriteByte('{')
	for i, name := range keyNames(keysOf(gremlin.Map(o))) {
		if i > 0 {
			out.WriteByte(',')
		}
		if err := encoder.Encode(name); err != nil {
			return nil, err
		}
		out.WriteByte(':')
		if err := encoder.Encode(resultJSON(o[i].Value)); err != nil {
			return nil, err
		}
	}
	out.WriteByte('}')
	return out.Bytes(), nil
}
