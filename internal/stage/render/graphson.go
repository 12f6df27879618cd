package render

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/internal/archive"
	"jgload/internal/janus"
	"jgload/internal/spill"
	"jgload/internal/stage/extract"
	"jgload/internal/work"
	"jgload/schema"
)

// graphSONTypes are those of GraphSON 3's core, which a reader knows without further modules.
var graphSONTypes = map[schema.Type]string{
	schema.Byte: "g:Int32", schema.Short: "g:Int32", schema.Integer: "g:Int32", schema.Long: "g:Int64",
	schema.Float: "g:Float", schema.Double: "g:Double", schema.Date: "g:Date", schema.UUID: "g:UUID",
}

// A line is made of pieces, each a record after vertex(8) role(1) label(4), so that they sort as they are written.
const (
	ownRole = iota
	inRole
	outRole

	pieceHead = 13
)

// writeGraphSON writes each edge at both of its ends, since TinkerPop's readers differ in which they use. Both come from the
// outgoing half, so they agree even if the graph's halves do not.
func writeGraphSON(ctx context.Context, space *work.Space, g Graph, to Output) error {
	text := &speller{to: to}
	keys := g.keysInUse()
	text.noticeStrings(keys, "GraphSON's core", func(t schema.Type) bool {
		return graphSONTypes[t] == "" && t != schema.String && t != schema.Boolean
	})
	for _, key := range keys {
		if key.Type == schema.Byte || key.Type == schema.Short {
			text.noticeOnce("GraphSON's core has no %s, so %q is written as an Integer", key.Type, key.Name)
		}
	}
	pieces, err := sortPieces(ctx, space, g)
	if err != nil {
		return err
	}
	return to.Folder.Add(archive.DataDir+"/graph.json", func(out *bufio.Writer) error {
		l := &lines{vertices: &g.Vertices.Header, edges: &g.Edges.Header, speller: text}
		for piece := range pieces.Sorted {
			l.add(piece)
			if err := cmp.Or(l.err, context.Cause(ctx)); err != nil {
				return err
			}
			if _, err := out.Write(l.json); err != nil {
				return err
			}
			l.json = l.json[:0]
		}
		l.endLine()
		out.Write(l.json)
		return space.Check(ctx)
	})
}

func sortPieces(ctx context.Context, space *work.Space, g Graph) (*spill.Sorter, error) {
	sorter := space.NewSorter(spill.ByBytes, space.Area*int64(space.Workers))
	var piece []byte
	add := func(vertex uint64, role byte, label uint64, record []byte) {
		piece = append(binary.BigEndian.AppendUint64(piece[:0], vertex), role)
		piece = append(binary.BigEndian.AppendUint32(piece, uint32(label)), record...)
		sorter.Add(piece)
	}
	for _, of := range []*extract.Elements{g.Vertices, g.Edges} {
		for _, stream := range of.Streams {
			err := of.Each(ctx, space, stream.Drain(), func(r *archive.Record, record []byte) error {
				if of.Edges {
					add(r.To, inRole, r.Label, record)
					add(r.From, outRole, r.Label, record)
				} else {
					add(r.ID, ownRole, 0, record)
				}
				return nil
			})
			if err != nil {
				return nil, err
			}
		}
	}
	return sorter, nil
}

// lines turns pieces into JSON, and holds one at a time. Its first error stays.
type lines struct {
	vertices, edges *archive.Header
	speller         *speller

	json, text []byte
	err        error
	record     archive.Record
	isOpen     bool
	role       byte
	label      uint64
	properties uint64 // so far, which numbers them
}

func (l *lines) put(text string) { l.json = append(l.json, text...) }

func (l *lines) putString(text string) { l.json, _ = jsontext.AppendQuote(l.json, text) }

func (l *lines) putID(before string, id uint64) {
	l.put(before)
	l.put(`{"@type":"g:Int64","@value":`)
	l.json = strconv.AppendUint(l.json, id, 10)
	l.put("}")
}

func (l *lines) endEdges() {
	if l.role != ownRole {
		l.put("]}")
	}
}

func (l *lines) endLine() {
	if l.isOpen {
		l.endEdges()
		l.put("}\n")
	}
}

func (l *lines) add(piece []byte) {
	role := piece[8]
	of := l.edges
	if role == ownRole {
		of = l.vertices
	}
	l.err = of.Parse(&l.record, piece[pieceHead:])
	if l.err != nil {
		return
	}
	if role == ownRole {
		l.endLine()
		l.isOpen = true
		l.putVertex(&l.record)
	} else {
		l.putEdge(&l.record, role)
	}
	l.role = role
}

func (l *lines) putEdge(r *archive.Record, role byte) {
	switch {
	case role != l.role:
		l.endEdges()
		l.put([]string{inRole: `,"inE":{`, outRole: `,"outE":{`}[role])
		l.putString(l.edges.Labels[r.Label])
		l.put(":[")
	case r.Label != l.label:
		l.put("],")
		l.putString(l.edges.Labels[r.Label])
		l.put(":[")
	default:
		l.put(",")
	}
	l.label = r.Label
	l.putID(`{"id":`, r.ID)
	if role == inRole {
		l.putID(`,"outV":`, r.From)
	} else {
		l.putID(`,"inV":`, r.To)
	}
	l.putProperties(r.Values)
	l.put("}")
}

// putVertex relies on a key's values being next to each other, as their cells were.
func (l *lines) putVertex(r *archive.Record) {
	l.putID(`{"id":`, r.ID)
	l.put(`,"label":`)
	l.putString(l.vertices.Labels[r.Label])
	l.put(`,"properties":{`)
	key := -1
	for values := r.Values; len(values) > 0; {
		end := 1
		for end < len(values) && values[end].Meta {
			end++
		}
		if values[0].Key != key {
			key = values[0].Key
			l.putString(l.vertices.Keys[key].Name)
			l.put(":[")
		}
		l.properties++
		l.putID(`{"id":`, l.properties)
		l.put(`,"value":`)
		l.putValue(values[0])
		l.putProperties(values[1:end])
		values = values[end:]
		switch {
		case len(values) == 0:
			l.put("}]")
		case values[0].Key != key:
			l.put("}],")
		default:
			l.put("},")
		}
	}
	l.put("}")
}

func (l *lines) putProperties(values []archive.Value) {
	before := `,"properties":{`
	for _, v := range values {
		l.put(before)
		l.putString(l.vertices.Keys[v.Key].Name)
		l.put(":")
		l.putValue(v)
		before = ","
	}
	if len(values) > 0 {
		l.put("}")
	}
}

func (l *lines) putValue(v archive.Value) {
	key := &l.vertices.Keys[v.Key]
	var err error
	if key.Type == schema.Date {
		date, _ := janus.ReadValue(key.Type, v.Bare)
		l.text = strconv.AppendInt(l.text[:0], date.Int, 10)
	} else {
		l.text, err = l.speller.appendText(l.text[:0], key, v.Bare)
	}
	if err != nil {
		l.err = cmp.Or(l.err, err)
		return
	}
	typeName := graphSONTypes[key.Type]
	if typeName != "" {
		l.json = fmt.Appendf(l.json, `{"@type":"%s","@value":`, typeName)
		defer l.put("}")
	}
	// NaN and the infinities are strings.
	if key.Type == schema.Boolean || typeName != "" && key.Type != schema.UUID && !bytes.ContainsAny(l.text, "NI") {
		l.json = append(l.json, l.text...)
	} else {
		l.json, _ = jsontext.AppendQuote(l.json, l.text)
	}
}
