package export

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

// graphSON writes each edge at both of its ends, since TinkerPop's readers differ in which they use. Both come from the
// outgoing half, so they agree even if the graph's halves do not.
func (w *writer) graphSON(ctx context.Context) error {
	w.noticeStrings("GraphSON's core", func(t schema.Type) bool { return graphSONTypes[t] == "" && t != schema.String && t != schema.Boolean })
	for i, key := range w.vertices.Keys {
		if (key.Used || key.Meta || w.edges.Keys[i].Used) && (key.Type == schema.Byte || key.Type == schema.Short) {
			w.noticeOnce("GraphSON's core has no %s, so %q is written as an Integer", key.Type, key.Name)
		}
	}
	sorter := w.space.NewSorter(spill.ByBytes, w.space.Area*int64(w.space.Workers))
	var piece []byte
	add := func(vertex uint64, role byte, label uint64, record []byte) {
		piece = binary.BigEndian.AppendUint32(append(binary.BigEndian.AppendUint64(piece[:0], vertex), role), uint32(label))
		piece = append(piece, record...)
		sorter.Add(piece)
	}
	for _, e := range []*elements{&w.vertices, &w.edges} {
		for _, stream := range e.streams {
			if err := w.each(ctx, e, stream.Drain(), func(r *archive.Record, record []byte) error {
				if e.Edges {
					add(r.To, inRole, r.Label, record)
					add(r.From, outRole, r.Label, record)
				} else {
					add(r.ID, ownRole, 0, record)
				}
				return nil
			}); err != nil {
				return err
			}
		}
	}
	return w.Folder.Add(archive.DataDir+"/graph.json", func(out *bufio.Writer) error {
		l := &lines{writer: w}
		for piece := range sorter.Sorted {
			l.add(ctx, piece)
			if _, err := out.Write(l.json); cmp.Or(l.err, err, context.Cause(ctx)) != nil {
				return cmp.Or(l.err, err, context.Cause(ctx))
			}
			l.json = l.json[:0]
		}
		l.endLine()
		out.Write(l.json)
		return w.space.Check(ctx)
	})
}

// lines turns pieces into JSON, and holds one at a time. Its first error stays.
type lines struct {
	*writer
	json, text []byte
	err        error
	record     archive.Record
	open       bool
	role       byte
	label      uint64
	properties uint64 // so far, which numbers them
}

func (l *lines) put(text string) { l.json = append(l.json, text...) }

func (l *lines) putString(text string) { l.json, _ = jsontext.AppendQuote(l.json, text) }

func (l *lines) putID(before string, id uint64) {
	l.json = append(strconv.AppendUint(append(append(l.json, before...), `{"@type":"g:Int64","@value":`...), id, 10), '}')
}

func (l *lines) endEdges() {
	if l.role != ownRole {
		l.put("]}")
	}
}

func (l *lines) endLine() {
	if l.open {
		l.endEdges()
		l.put("}\n")
	}
}

func (l *lines) add(ctx context.Context, piece []byte) {
	r, role, of := &l.record, piece[8], &l.edges
	if role == ownRole {
		of = &l.vertices
	}
	if l.err = of.Parse(r, piece[pieceHead:]); l.err != nil {
		return
	}
	switch {
	case role == ownRole:
		l.endLine()
		l.open, l.role = true, role
		l.putVertex(ctx, r)
		return
	case role != l.role:
		l.endEdges()
		l.put([]string{inRole: `,"inE":{`, outRole: `,"outE":{`}[role])
		l.putString(of.Labels[r.Label])
		l.put(":[")
	case r.Label != l.label:
		l.put("],")
		l.putString(of.Labels[r.Label])
		l.put(":[")
	default:
		l.put(",")
	}
	l.role, l.label = role, r.Label
	if l.putID(`{"id":`, r.ID); role == inRole {
		l.putID(`,"outV":`, r.From)
	} else {
		l.putID(`,"inV":`, r.To)
	}
	l.putProperties(ctx, r.Values)
	l.put("}")
}

// putVertex relies on a key's values being next to each other, as their cells were.
func (l *lines) putVertex(ctx context.Context, r *archive.Record) {
	l.putID(`{"id":`, r.ID)
	l.put(`,"label":`)
	l.putString(l.vertices.Labels[r.Label])
	l.put(`,"properties":{`)
	for values, key := r.Values, -1; len(values) > 0; {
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
		l.putValue(ctx, values[0])
		l.putProperties(ctx, values[1:end])
		switch values = values[end:]; {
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

func (l *lines) putProperties(ctx context.Context, values []archive.Value) {
	before := `,"properties":{`
	for _, v := range values {
		l.put(before)
		l.putString(l.vertices.Keys[v.Key].Name)
		l.put(":")
		l.putValue(ctx, v)
		before = ","
	}
	if len(values) > 0 {
		l.put("}")
	}
}

func (l *lines) putValue(ctx context.Context, v archive.Value) {
	key := &l.vertices.Keys[v.Key]
	var err error
	if key.Type == schema.Date {
		date, _ := janus.ReadValue(key.Type, v.Bare)
		l.text = strconv.AppendInt(l.text[:0], date.Int, 10)
	} else if l.text, err = l.appendText(ctx, l.text[:0], key, v.Bare); err != nil {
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
