package gremlin

import (
	"fmt"
	"reflect"
	"time"
)

// Vertex is a vertex as the server sent it. Its ID is an int64, or a string if the graph allows those.
type Vertex struct {
	ID         any
	Label      string
	Properties map[string][]VertexProperty
}

// Edge leads from the vertex with the id Out to the one with the id In.
type Edge struct {
	ID                any
	Label             string
	Out, In           any
	OutLabel, InLabel string
	Properties        map[string]any
}

// VertexProperty is one value of a key on a vertex, with its meta-properties.
type VertexProperty struct {
	ID         any
	Key        string
	Value      any
	Properties map[string]any
}

// Property is a property of an edge or of a vertex property.
type Property struct {
	Key   string
	Value any
}

// Path is what a traverser passed through, with the step labels of each object.
type Path struct {
	Labels  [][]string
	Objects []any
}

// Map is a map in the server's order, whose keys may be of any type.
type Map []Entry

// Entry is one key of a Map with its value.
type Entry struct{ Key, Value any }

// Get returns the value of key, or nil.
func (m Map) Get(key any) any {
	for _, entry := range m {
		if reflect.DeepEqual(entry.Key, key) {
			return entry.Value
		}
	}
	return nil
}

// Geoshape is a point, or with Geometry set, any other shape as GeoJSON.
type Geoshape struct {
	Lat, Lon float64
	Geometry any
}

// Instant is a java.time.Instant. A plain time.Time is a java.util.Date.
type Instant struct{ time.Time }

type (
	// RelationID is JanusGraph's id of an edge or a vertex property, such as "4r6-39s-69h-3c8".
	RelationID string
	// UUID is a UUID in its usual text form.
	UUID string
	// Char is a Java Character.
	Char string
	// Token is a constant of one of TinkerPop's enums, such as T.id ("id") or Direction.OUT ("OUT").
	Token string
)

// Unknown is a value of a GraphSON type that has no Go type here.
type Unknown struct {
	Type  string
	Value any
}

// The String methods print values as the Gremlin Console does.

func (v Vertex) String() string         { return fmt.Sprintf("v[%v]", v.ID) }
func (e Edge) String() string           { return fmt.Sprintf("e[%v][%v-%s->%v]", e.ID, e.Out, e.Label, e.In) }
func (p VertexProperty) String() string { return fmt.Sprintf("vp[%s->%v]", p.Key, p.Value) }
func (p Property) String() string       { return fmt.Sprintf("p[%s->%v]", p.Key, p.Value) }
func (p Path) String() string           { return fmt.Sprintf("path%v", p.Objects) }
func (u Unknown) String() string        { return fmt.Sprint(u.Value) }

func (g Geoshape) String() string {
	if g.Geometry != nil {
		return fmt.Sprint(g.Geometry)
	}
	return fmt.Sprintf("POINT (%v %v)", g.Lon, g.Lat)
}
