package keymap

import (
	"cmp"
	"encoding/binary"

	"github.com/dustin/go-humanize"

	"jgload/internal/rules"
	"jgload/internal/spill"
	"jgload/internal/stage/mapping"
	"jgload/internal/stage/scan"
	"jgload/internal/work"
)

// repeat is a vertex record whose key came earlier in the input.
type repeat struct {
	link   uint32 // to the vertex of the first record
	label  uint32 // in the job's numbers
	record []byte
}

// appendTo gives a form that sorts by vertex, and then by position.
func (r repeat) appendTo(dst []byte) []byte {
	dst = append(binary.BigEndian.AppendUint64(dst, uint64(r.link)), r.record...)
	return binary.BigEndian.AppendUint32(dst, r.label)
}

func parseRepeat(data []byte) repeat {
	end := len(data) - 4
	return repeat{uint32(binary.BigEndian.Uint64(data)), binary.BigEndian.Uint32(data[end:]), data[8:end]}
}

// settleRepeats applies the policy for duplicates to each record whose key came earlier, in the order of the input.
func (s *settler) settleRepeats(repeats *spill.Sorter) error {
	var merging *vertex // whose values the merger holds
	var first, later scan.Vertex
	place := func() string { return s.plan.place(first.Position, first.Line) }
	for data := range repeats.Sorted {
		r := parseRepeat(data)
		v := s.table.at(r.link)
		later.Parse(r.record)
		later.Label = r.label
		first.Parse(s.table.bytes(v.record))
		if s.plan.isListedAgain(&first, &later) {
			s.totals.Counts.Existing++
			continue
		}
		switch s.plan.duplicatePolicy(later.Position) {
		case rules.First:
			s.totals.Counts.Skipped++
			continue
		case rules.Merge:
		default:
			s.reject(later.Position, rules.RepeatedKey(place()))
			continue
		}

		if v != merging {
			s.finishMerge(merging)
			merging = v
			s.merger.Reset(true)
			s.merger.Label = s.plan.labelName(v.label)
			s.merger.Add(first.Properties) // they passed it when they were packed
		}
		err := s.merge(v, &later)
		switch {
		case err != nil:
			s.reject(later.Position, rules.Unmergeable(place(), err))
		case s.merger.Size() > s.maxMerged:
			return s.refuseTooLarge(&first, &later)
		case v.origin == dropped:
			s.reject(later.Position, rules.MergedIntoShared(place()))
		default:
			s.totals.Counts.Existing++
		}
	}
	s.finishMerge(merging)
	return nil
}

func (s *settler) merge(v *vertex, later *scan.Vertex) error {
	s.merger.FirstStands = s.plan.firstStands
	label, agree := rules.MergeLabels(v.label, later.Label, mapping.DefaultLabel)
	s.merger.Label = s.plan.labelName(cmp.Or(v.label, later.Label))
	if !agree {
		return s.merger.AddWithLabels(later.Properties, v.label, later.Label)
	}
	if err := s.merger.Add(later.Properties); err != nil {
		return err
	}
	v.label = label
	return nil
}

// finishMerge gives a vertex, which may be nil, the merger's values.
func (s *settler) finishMerge(v *vertex) {
	if v == nil {
		return
	}
	var first scan.Vertex
	first.Parse(s.table.bytes(v.record))
	s.table.replaceEnd(v, len(first.Properties), s.merger.Packed())
}

// refuseTooLarge makes no bad record, since the outcome of a record must not depend on --memory.
func (s *settler) refuseTooLarge(first, later *scan.Vertex) error {
	advice := "spread them over several vertices"
	if s.maxMerged < rules.MaxVertexSize {
		advice += ", or give more --memory or fewer --workers, which raises the limit up to " + humanize.IBytes(rules.MaxVertexSize)
	}
	return work.Refuse("%s: this record brings the values of the vertex that begins at %s to over %s, and nothing was loaded; %s",
		s.plan.place(later.Position, later.Line), s.plan.place(first.Position, first.Line), humanize.IBytes(uint64(s.maxMerged)), advice)
}
