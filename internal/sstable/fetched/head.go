package fetched

import "slices"

const (
	blobType = "org.apache.cassandra.db.marshal.BytesType"
	// The bases in a header count from 2015-09-22.
	deletionEpoch  = 1442880000
	timestampEpoch = deletionEpoch * 1_000_000
)

// formats says of each that is understood whether it is one of Cassandra 5.0, whose deletion times are unsigned.
var formats = map[string]bool{"na-big": false, "nb-big": false, "oa-big": true, "da-bti": true}

// encoding is what it takes to read a file's plain data.
type encoding struct {
	isUnsigned bool
	hasValues  bool // a file of nothing but deletions may lack the column

	baseTimestamp, baseDeletion, baseTTL int64
}

// section is a run of partitions in the plain data.
type section struct{ from, to int64 }

// head is what a node says of a file before its bytes.
type head struct {
	encoding
	sections    []section
	chunkSizes  []int
	compression *compression // nil if there is none
	isWhole     bool
}

func readHead(in *fields) (h head) {
	version := in.text()
	format := version + "-" + in.text()
	isUnsigned, isKnown := formats[format]
	if !isKnown {
		in.fail(notUnderstood("has the format %.20q", format))
	}
	in.int64() // an estimate of the keys
	in.times(in.int32(), func() { h.sections = append(h.sections, section{in.int64(), in.int64()}) })
	if count := in.int32(); count >= 0 {
		in.times(count, func() {
			in.int64() // its offset on the node
			h.chunkSizes = append(h.chunkSizes, in.int32())
		})
		h.compression = readCompression(in)
	}
	in.int32() // the level of compaction
	h.encoding = readEncoding(in)
	h.isUnsigned = isUnsigned
	in.bytes(16) // the table's id, which the message has given before
	h.isWhole = in.bytes(1)[0] != 0

	var end int64
	for _, s := range h.sections {
		if s.from < end || s.to < s.from {
			in.fail(damaged("its sections are out of order"))
		}
		end = s.to
	}
	return h
}

func readEncoding(in *fields) (e encoding) {
	e.baseTimestamp = int64(in.vint()) + timestampEpoch
	e.baseDeletion = int64(int32(in.vint())) + deletionEpoch
	e.baseTTL = int64(int32(in.vint()))

	list := func(blobsEach int) (blobs []string) {
		count := int(min(in.vint(), 2)) // a second is one too many
		in.times(count*blobsEach, func() { blobs = append(blobs, in.blob()) })
		return blobs
	}
	key := in.blob()
	isUsual := key == blobType && slices.Equal(list(1), []string{blobType}) && len(list(2)) == 0
	if isUsual {
		regular := list(2)
		e.hasValues = len(regular) > 0
		isUsual = !e.hasValues || slices.Equal(regular, []string{"value", blobType})
	}
	if !isUsual {
		in.fail(notUnderstood("has other columns than JanusGraph's"))
	}
	return e
}
