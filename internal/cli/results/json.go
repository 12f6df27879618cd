package results

import (
	"bytes"
	"encoding/json"
	"math"
	"strings"
	"time"

	"jgload/internal/cli/terminal"
	"jgload/internal/client/gremlin"
)

// jsonText returns a result as JSON on one line.
func jsonText(value any) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(resultJSON(value))
	// JSON itself leaves DEL, the C1 controls and the marks of direction as they are.
	return terminal.Escape(strings.TrimSuffix(text.String(), "\n")), err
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
