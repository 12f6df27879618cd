package gremlin

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"
)

// reply is one message from the server.
type reply struct {
	id         string
	code       int
	message    string
	exceptions []string
	data       []any
}

func decodeReply(message []byte, orderedMaps bool) (reply, error) {
	var raw struct {
		RequestID any
		Status    struct {
			Code       int
			Message    string
			Attributes any
		}
		Result struct{ Data any }
	}
	parser := json.NewDecoder(bytes.NewReader(message))
	parser.UseNumber() // keeps a Long exact
	if err := parser.Decode(&raw); err != nil {
		return reply{}, err
	}
	if raw.Status.Code == 0 {
		return reply{}, errors.New("it has no status")
	}

	r := reply{code: raw.Status.Code, message: raw.Status.Message}
	d := &decoder{}
	if raw.RequestID != nil {
		r.id = fmt.Sprint(d.value(raw.RequestID))
	}
	attributes, _ := d.value(raw.Status.Attributes).(map[string]any)
	exceptions, _ := attributes["exceptions"].([]any)
	for _, name := range exceptions {
		r.exceptions = append(r.exceptions, fmt.Sprint(name))
	}
	d.orderedMaps = orderedMaps
	r.data = optional[[]any](d, d.value(raw.Result.Data))
	return r, d.err
}

// decoder turns parsed JSON into Go values. It keeps its first error, after which the values mean nothing.
type decoder struct {
	orderedMaps bool
	err         error
}

func (d *decoder) check(err error) {
	if d.err == nil {
		d.err = err
	}
}

func required[T any](d *decoder, value any) T {
	t, ok := value.(T)
	if !ok {
		d.check(fmt.Errorf("found a %T in place of a %T", value, t))
	}
	return t
}

func optional[T any](d *decoder, value any) (t T) {
	if value == nil {
		return t
	}
	return required[T](d, value)
}

func (d *decoder) value(raw any) any {
	switch v := raw.(type) {
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return n
		}
		return d.float(v, 64)
	case []any:
		return d.list(v)
	case map[string]any:
		if name, ok := v["@type"].(string); ok {
			return d.typed(name, v["@value"])
		}
		return d.fields(v)
	}
	return raw
}

func (d *decoder) typed(name string, raw any) any {
	switch name {
	case "gx:Byte":
		return int8(d.integer(raw, 8))
	case "gx:Int16":
		return int16(d.integer(raw, 16))
	case "g:Int32":
		return int32(d.integer(raw, 32))
	case "g:Int64":
		return d.integer(raw, 64)
	case "g:Float":
		return float32(d.float(raw, 32))
	case "g:Double":
		return d.float(raw, 64)
	case "gx:BigInteger", "gx:BigDecimal":
		return required[json.Number](d, raw)
	case "g:Date", "g:Timestamp":
		return time.UnixMilli(d.integer(raw, 64)).UTC()
	case "gx:Instant":
		// Java's years go beyond four digits; those stay text.
		if t, err := time.Parse(time.RFC3339Nano, required[string](d, raw)); err == nil {
			return Instant{t}
		}
	case "g:UUID":
		return UUID(required[string](d, raw))
	case "gx:Char":
		return Char(required[string](d, raw))
	case "g:T", "g:Direction":
		return Token(required[string](d, raw))
	case "gx:ByteBuffer":
		data, err := base64.StdEncoding.DecodeString(required[string](d, raw))
		d.check(err)
		return data
	case "g:List", "g:Set":
		return d.list(raw)
	case "g:Map":
		return d.dictionary(raw)
	case "g:BulkSet":
		return d.bulkSet(raw)
	case "g:Vertex":
		return d.vertex(d.fields(raw))
	case "g:Edge":
		return d.edge(d.fields(raw))
	case "g:VertexProperty":
		f := d.fields(raw)
		return VertexProperty{f["id"], required[string](d, f["label"]), f["value"], optional[map[string]any](d, f["properties"])}
	case "g:Property":
		f := d.fields(raw)
		return Property{required[string](d, f["key"]), f["value"]}
	case "g:Path":
		return d.path(d.fields(raw))
	case "janusgraph:RelationIdentifier":
		return RelationID(required[string](d, d.fields(raw)["relationId"]))
	case "janusgraph:Geoshape":
		return d.geoshape(d.fields(raw))
	}
	return Unknown{name, d.value(raw)}
}

func (d *decoder) integer(raw any, bits int) int64 {
	n, err := strconv.ParseInt(string(required[json.Number](d, raw)), 10, bits)
	d.check(err)
	return n
}

func (d *decoder) float(raw any, bits int) float64 {
	text, ok := raw.(string) // "NaN", "Infinity" or "-Infinity"
	if !ok {
		text = string(required[json.Number](d, raw))
	}
	f, err := strconv.ParseFloat(text, bits)
	d.check(err)
	return f
}

func (d *decoder) list(raw any) []any {
	items := required[[]any](d, raw)
	for i, item := range items {
		items[i] = d.value(item)
	}
	return items
}

func (d *decoder) fields(raw any) map[string]any {
	fields := required[map[string]any](d, raw)
	for name, field := range fields {
		fields[name] = d.value(field)
	}
	return fields
}

func (d *decoder) entries(raw any) Map {
	items := d.list(raw)
	if len(items)%2 != 0 {
		d.check(errors.New("a map has a key without a value"))
	}
	entries := make(Map, len(items)/2)
	for i := range entries {
		entries[i] = Entry{items[2*i], items[2*i+1]}
	}
	return entries
}

func (d *decoder) dictionary(raw any) any {
	entries := d.entries(raw)
	if d.orderedMaps {
		return entries
	}
	plain := make(map[string]any, len(entries))
	for _, entry := range entries {
		key, ok := entry.Key.(string)
		if !ok {
			return entries
		}
		plain[key] = entry.Value
	}
	return plain
}

// bulkSet returns each item with its count, since a few bytes can stand for billions of repeats.
func (d *decoder) bulkSet(raw any) Map { return d.entries(raw) }

func (d *decoder) vertex(f map[string]any) Vertex {
	v := Vertex{ID: f["id"], Label: optional[string](d, f["label"]), Properties: map[string][]VertexProperty{}}
	for key, properties := range optional[map[string]any](d, f["properties"]) {
		for _, property := range required[[]any](d, properties) {
			v.Properties[key] = append(v.Properties[key], required[VertexProperty](d, property))
		}
	}
	return v
}

func (d *decoder) edge(f map[string]any) Edge {
	e := Edge{
		ID: f["id"], Label: optional[string](d, f["label"]),
		Out: f["outV"], OutLabel: optional[string](d, f["outVLabel"]),
		In: f["inV"], InLabel: optional[string](d, f["inVLabel"]),
		Properties: map[string]any{},
	}
	for key, property := range optional[map[string]any](d, f["properties"]) {
		e.Properties[key] = required[Property](d, property).Value
	}
	return e
}

func (d *decoder) path(f map[string]any) Path {
	p := Path{Objects: required[[]any](d, f["objects"])}
	for _, set := range required[[]any](d, f["labels"]) {
		var labels []string
		for _, label := range required[[]any](d, set) {
			labels = append(labels, required[string](d, label))
		}
		p.Labels = append(p.Labels, labels)
	}
	return p
}

func (d *decoder) geoshape(f map[string]any) Geoshape {
	if f["geometry"] != nil {
		return Geoshape{Geometry: f["geometry"]}
	}
	point := required[[]any](d, f["coordinates"])
	if len(point) != 2 {
		d.check(fmt.Errorf("a point has %d coordinates", len(point)))
		return Geoshape{}
	}
	return Geoshape{Lon: d.coordinate(point[0]), Lat: d.coordinate(point[1])}
}

func (d *decoder) coordinate(value any) float64 {
	if n, ok := value.(int64); ok {
		return float64(n)
	}
	return required[float64](d, value)
}
