package fetched

import (
	"bytes"
	"math"
)

const (
	// noTimestamp is that of something that is not there.
	noTimestamp = math.MinInt64
	never       = math.MaxInt64
)

// deletion hides what has no later timestamp.
type deletion struct {
	timestamp int64
	madeAt    int64 // in seconds
}

var noDeletion = deletion{noTimestamp, never}

// version is one write of a row's value, or of the mark that the row exists, which an INSERT makes beside the value.
type version struct {
	timestamp int64
	// end is the second at which it expires or was deleted. Only one that expires has a ttl.
	end, ttl int64
	value    []byte
}

var noVersion = version{timestamp: noTimestamp, end: never}

func (v *version) isTombstone() bool { return v.end != never && v.ttl == 0 }

// beats settles which of two versions a read sees, as Cassandra's Cells.reconcile does.
func (v *version) beats(other *version) bool {
	switch {
	case v.timestamp != other.timestamp:
		return v.timestamp > other.timestamp
	case (v.end == never) != (other.end == never):
		return other.end == never
	case v.isTombstone() != other.isTombstone():
		return v.isTombstone()
	case v.end != other.end:
		return v.end > other.end
	case v.ttl != other.ttl:
		return v.ttl < other.ttl
	}
	return bytes.Compare(v.value, other.value) > 0
}

// row is what some files have of one column.
type row struct {
	mark, cell version
	// hiddenUntil is the latest timestamp that a deletion hides.
	hiddenUntil int64
}

var noRow = row{noVersion, noVersion, noTimestamp}

func (r *row) add(mark, cell *version) {
	if mark.beats(&r.mark) {
		r.mark = *mark
	}
	if cell.beats(&r.cell) {
		r.cell = *cell
	}
}

func (r *row) dropHidden() {
	if r.mark.timestamp <= r.hiddenUntil {
		r.mark = noVersion
	}
	if r.cell.timestamp <= r.hiddenUntil {
		r.cell = noVersion
	}
}
