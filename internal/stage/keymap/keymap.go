// Package keymap decides which vertex each key means: one of the input, one that the graph holds, one created for an
// edge, or none. It applies the policies for repeated, existing and missing vertices, and the unique indexes.
//
// The map is exact and is never whole in memory. Each bin of the spool is joined by itself in a table small enough for
// the processor's cache. A bin that outgrows a worker's memory is done in several passes, each for a range of hashes.
//
// New vertices are numbered in order of the hash of their key. That order is a function of the input alone, whatever
// the workers, bins and passes, so a resumed job gives every vertex the same id again.
package keymap

import (
	"context"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"

	"jgload/internal/graph/ids"
	"jgload/internal/graph/stored"
	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/spill"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/rejects"
	"jgload/internal/stage/scan"
	"jgload/internal/work"
)

// Ref is the answer to a mention: a stored vertex's id, whose low three bits are zero, or one of the kinds below with a
// number above them. The top bit marks a partitioned vertex.
type Ref uint64

// The kinds of Ref.
const (
	Stored     Ref = iota
	New            // with the vertex's number
	Missing        // no vertex has the key
	WrongLabel     // with the label that the key's vertex has
	Ambiguous      // several stored vertices match
	Unwritable     // the vertex is static; with its id, if it is a stored one
	OtherKind      // with the label of the stored vertex, where an edge list says that its ends have another
	kindBits       = 3

	partitioned Ref = 1 << 63
)

// Kind is one of the constants.
func (r Ref) Kind() Ref { return r & (1<<kindBits - 1) }

// Number is what a Ref of kind New or WrongLabel carries.
func (r Ref) Number() uint64 { return uint64(r &^ (partitioned | static) >> kindBits) }

// IsPartitioned reports whether a vertex has a partitioned label.
func (r Ref) IsPartitioned() bool { return r&partitioned != 0 }

// ID is that of a stored vertex.
func (r Ref) ID() uint64 {
	if r.Kind() == Unwritable {
		return janus.InNamespace(uint64(r), janus.StaticIDs)
	}
	return uint64(r&^partitioned | r>>63<<1)
}

// IsVertex reports whether an edge can end here.
func (r Ref) IsVertex() bool { return r.Kind() <= New }

func newRef(kind Ref, number uint64) Ref { return Ref(number)<<kindBits | kind }

// Options are a job's policies, and its way to the stored vertices.
type Options struct {
	// OnDuplicate is empty for each format's own default.
	OnDuplicate, OnExisting rules.Policy
	// Creates says that the user asked for missing vertices to be created, so the implied label is only for those.
	Creates bool
	// Earlier is the jobs that had the same input. What they wrote is not written again, and what is gone of it is.
	Earlier ids.Earlier
	// EditsStand lets a value that somebody has changed on a vertex of those jobs pass for the input's.
	EditsStand bool
	// Graph is nil if the graph holds no vertex.
	Graph *stored.Graph
	// Stored holds every stored vertex that has a key, as AddStored put it there. If it is nil, the key indexes are asked.
	Stored *spill.Bins
	// Observe, if set, sees each vertex that the input names.
	Observe func(lane int, v Named)
	// Matched, if set, sees each stored vertex that has a key of the input, once for each such key.
	Matched func(lane int, ref Ref, label uint32, slot int, key []byte)
}

// Map is the outcome. Its streams are for the later stages to drain.
type Map struct {
	// Bins holds the new vertices in order of number, and among them the updates.
	Bins []Bin
	// Vertices and Relations are the number of ids that they need.
	Vertices, Relations uint64
	Counts              work.Counts
	// Unresolved is the number of mentions that found no vertex.
	Unresolved int64
	// Touched is the number of vertices, new and stored, that the input names, and Matched that of the stored ones.
	Touched, Matched int64
	// StoredDigest sums up which stored vertices were matched.
	StoredDigest uint64
	// Updates is the number of stored vertices that the input has values for.
	Updates int64
	// Edited is the number of vertices that passed by Options.EditsStand.
	Edited int64
	// Matches has the id of each stored vertex that the input names, as uint64s.
	Matches []*spill.Stream
	// Partitioned says that the input names a stored vertex that is.
	Partitioned bool
	// Taken has the rows of unique indexes for whose stored entry a record was rejected.
	Taken []*spill.Stream

	answers *spill.Bins
}

// Bin is a run of vertices.
type Bin struct {
	Records                    *spill.Stream // for ParseVertex
	FirstVertex, FirstRelation uint64
	vertices, relations        uint64
}

// Vertex is a record of a Bin.
type Vertex struct {
	Label      uint32
	Stored     Ref    // 0 for a new vertex
	Properties []byte // packed
}

// ParseVertex reads a record of a Bin.
func ParseVertex(record []byte) Vertex {
	label, n := binary.Uvarint(record)
	if label&1 == 0 {
		return Vertex{Label: uint32(label >> 1), Properties: record[n:]}
	}
	return Vertex{uint32(label >> 1), Ref(binary.BigEndian.Uint64(record[n:])), record[n+8:]}
}

// Relations is how many relation numbers the vertex takes: for its existence, its label and its properties.
func (v Vertex) Relations() uint64 { return 2 + uint64(mapping.CountProperties(v.Properties)) }

// AddStored puts a vertex, with its key in one slot, into a lane of Options.Stored.
func AddStored(lane spill.Lane, buffer []byte, slot int, v stored.Vertex) []byte {
	buffer = binary.AppendUvarint(binary.LittleEndian.AppendUint64(buffer[:0], v.ID), v.LabelID)
	buffer = append(binary.AppendUvarint(buffer, uint64(slot)), v.Key...)
	lane.For(scan.Hash(slot, v.Key)).Append(buffer)
	return buffer
}

func parseStored(record []byte) (int, stored.Vertex) {
	label, n := binary.Uvarint(record[8:])
	slot, m := binary.Uvarint(record[8+n:])
	return int(slot), stored.Vertex{ID: binary.LittleEndian.Uint64(record), LabelID: label, Key: record[8+n+m:]}
}

// job is what the workers share.
type job struct {
	Options
	space      *work.Space
	mapping    *mapping.Mapping
	spool      *scan.Spool
	log        *rejects.Log
	labelIDs   map[uint64]uint32
	keyIndexes [][]*janus.Index // by slot
	taken      []*spill.Stream
	vetoes     *spill.Bins // vertices that break a unique index; nil if there is none to break
}

// Build joins the spool's vertices and mentions, and frees them. It counts their records as progress.
func Build(ctx context.Context, space *work.Space, m *mapping.Mapping, spool *scan.Spool, log *rejects.Log, opt Options) (*Map, error) {
	j := &job{Options: opt, space: space, mapping: m, spool: spool, log: log, labelIDs: map[uint64]uint32{}}
	for number, label := range m.VertexLabels.List {
		if label.Vertex != nil {
			j.labelIDs[label.Vertex.ID] = uint32(number)
		}
	}
	j.keyIndexes = make([][]*janus.Index, len(m.Slots))
	for _, slot := range m.Keys {
		j.keyIndexes[slot] = m.Slots[slot].KeyIndexes()
	}
	workers := make([]*joiner, space.Workers)
	for i := range workers {
		workers[i] = newJoiner(j, i)
	}
	if err := j.checkUniqueIndexes(ctx, workers); err != nil {
		return nil, err
	}

	bins := spool.Vertices.Len()
	result := &Map{Bins: make([]Bin, bins), Taken: j.taken, answers: space.NewBins(space.Workers, bins)}
	records := space.NewBins(1, bins).Lane(0)
	err := space.Each(ctx, bins, func(ctx context.Context, lane, bin int) error {
		w, out := workers[lane], &result.Bins[bin]
		out.Records = &records[bin]
		err := w.eachRange(ctx, bin, true, func(hashes hashRange) error {
			if j.Observe != nil {
				w.observe()
			}
			w.number(out)
			w.answer(bin, hashes, result.answers)
			return nil
		})
		out.Records.Finish()
		j.discard(bin)
		return err
	})
	for i := range result.Bins {
		bin := &result.Bins[i]
		bin.FirstVertex, bin.FirstRelation = result.Vertices, result.Relations
		result.Vertices += bin.vertices
		result.Relations += bin.relations
	}
	for _, w := range workers {
		result.Counts.Add(w.counts)
		result.Touched += w.counts.Created + w.matched
		result.Matched += w.matched
		result.Unresolved += w.unresolved
		result.StoredDigest += w.storedDigest
		result.Updates += w.updates
		result.Edited += w.edited
		w.matches.Finish()
		result.Matches = append(result.Matches, w.matches)
		result.Partitioned = result.Partitioned || w.partitioned
	}
	if err == nil {
		err = j.refuseDoubleUpdates(ctx, result)
	}
	return result, err
}

// Discard frees what the later stages have not drained.
func (m *Map) Discard() {
	for _, bin := range m.Bins {
		if bin.Records != nil {
			bin.Records.Discard()
		}
	}
	m.answers.Discard()
	for _, stream := range slices.Concat(m.Matches, m.Taken) {
		stream.Discard()
	}
}

func (j *job) discard(bin int) {
	for _, bins := range []*spill.Bins{j.spool.Vertices, j.spool.Mentions, j.Stored, j.vetoes} {
		if bins == nil {
			continue
		}
		for _, stream := range bins.Bin(bin) {
			if bins == j.spool.Vertices || bins == j.spool.Mentions {
				j.space.Done.Add(stream.Records())
			}
			stream.Discard()
		}
	}
}

// hashRange is the hashes that share their top bits.
type hashRange struct {
	prefix uint64
	bits   uint
}

func (r hashRange) has(hash uint64) bool { return hash>>(64-r.bits) == r.prefix }

// binBits is how many bits of a hash pick its bin.
func (j *job) binBits() uint { return uint(bits.TrailingZeros(uint(j.spool.Vertices.Len()))) }

var errTableFull = errors.New("the table is full")

// eachRange builds the settled table of a bin, in as many ranges as memory demands, and calls use with each in order.
func (w *joiner) eachRange(ctx context.Context, bin int, final bool, use func(hashRange) error) error {
	pending := []hashRange{{uint64(bin), w.binBits()}}
	for len(pending) > 0 {
		hashes := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		switch err := w.build(ctx, bin, hashes, final); err {
		case nil:
			if err := use(hashes); err != nil {
				return err
			}
		case errTableFull:
			pending = append(pending, hashRange{hashes.prefix<<1 | 1, hashes.bits + 1}, hashRange{hashes.prefix << 1, hashes.bits + 1})
		default:
			return err
		}
	}
	return nil
}
