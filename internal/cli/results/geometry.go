package results

import (
	"strings"

	"jgload/internal/cli/terminal"
	"jgload/internal/client/gremlin"
)

// geometryText turns the GeoJSON of a Geoshape into WKT. WKT has no circle, so that one shows its centre and radius.
func geometryText(geometry any) string {
	kind, _ := field(geometry, "type").(string)
	body := coordinatesText(field(geometry, "coordinates"))
	switch kind {
	case "Point":
		body = "(" + body + ")"
	case "Circle":
		body = "(" + body + ", " + resultText(field(geometry, "radius")) + " km)"
	case "GeometryCollection":
		body = "(" + joinItems(field(geometry, "geometries"), geometryText, ", ") + ")"
	case "":
		return resultText(geometry)
	}
	return strings.ToUpper(terminal.Quote(kind)) + " " + body
}

func coordinatesText(coordinates any) string {
	if list, _ := coordinates.([]any); len(list) > 0 {
		if _, nested := list[0].([]any); nested {
			return "(" + joinItems(list, coordinatesText, ", ") + ")"
		}
	}
	return joinItems(coordinates, resultText, " ")
}

func joinItems(list any, text func(any) string, separator string) string {
	items, _ := list.([]any)
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, separator)
}

// field returns a value from either kind of map that the client decodes, or nil.
func field(from any, name string) any {
	switch m := from.(type) {
	case gremlin.Unknown:
		return field(m.Value, name)
	case gremlin.Map:
		return m.Get(name)
	case map[string]any:
		return m[name]
	}
	return nil
}
