package spill

// shelvesPerBins is the number of steps in which bins that are read in order give their disk back.
const shelvesPerBins = 16

// Bins is a grid of streams. Each lane is written by one goroutine, which scatters records over the bins; then each bin
// is read by one goroutine, which gathers them from all lanes.
type Bins struct {
	lanes []Lane
}

// Lane is one writer's stream for each bin.
type Lane []Stream

// NewBins returns a grid of empty streams.
func (s *Store) NewBins(lanes, bins int) *Bins {
	shelves := make([]shelf, shelvesPerBins)
	b := &Bins{lanes: make([]Lane, lanes)}
	for i := range b.lanes {
		b.lanes[i] = make(Lane, bins)
		for bin := range bins {
			stream := &b.lanes[i][bin]
			stream.store, stream.shelf = s, &shelves[bin*shelvesPerBins/bins]
		}
	}
	return b
}

// Lane returns one writer's streams.
func (b *Bins) Lane(i int) Lane { return b.lanes[i] }

// Bin returns one bin's streams, in order of lane.
func (b *Bins) Bin(bin int) []*Stream {
	streams := make([]*Stream, len(b.lanes))
	for i, lane := range b.lanes {
		streams[i] = &lane[bin]
	}
	return streams
}

// Len is the number of bins.
func (b *Bins) Len() int { return len(b.lanes[0]) }

// Records is the number of records in all the streams.
func (b *Bins) Records() (n int64) {
	for _, lane := range b.lanes {
		for i := range lane {
			n += lane[i].Records()
		}
	}
	return n
}

// Finish finishes every stream.
func (b *Bins) Finish() {
	for _, lane := range b.lanes {
		lane.Finish()
	}
}

// Discard frees every stream.
func (b *Bins) Discard() {
	for _, lane := range b.lanes {
		for i := range lane {
			lane[i].Discard()
		}
	}
}

// Finish finishes the lane's streams.
func (l Lane) Finish() {
	for i := range l {
		l[i].Finish()
	}
}

// For returns the stream that a uniform hash falls in. Bins are in order of hash.
func (l Lane) For(hash uint64) *Stream { return &l[BinOf(hash, len(l))] }

// BinOf is the bin, of so many, that a uniform hash falls in.
func BinOf(hash uint64, bins int) int { return int(hash >> 32 * uint64(bins) >> 32) }
