package mysql

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"io"
	"slices"
)

// receipt says that a job took one version of one row. It is stored as its three hashes, big-endian.
type receipt struct {
	id      uint64 // of the primary key, or without one of the watermark's value
	version uint64 // of the mapped columns and the watermark's value
	edges   uint32 // of the columns that decide the row's edges
}

const (
	receiptSize = 20
	// heldSize is what a receipt takes in a receiptSet.
	heldSize = 32
)

func (r receipt) appendTo(dst []byte) []byte {
	dst = binary.BigEndian.AppendUint64(dst, r.id)
	dst = binary.BigEndian.AppendUint64(dst, r.version)
	return binary.BigEndian.AppendUint32(dst, r.edges)
}

func parseReceipt(data [receiptSize]byte) receipt {
	return receipt{binary.BigEndian.Uint64(data[:]), binary.BigEndian.Uint64(data[8:]), binary.BigEndian.Uint32(data[16:])}
}

// share is one of so many parts of all rows, by their ids.
type share struct{ index, of uint64 }

func (s share) has(r receipt) bool { return r.id%s.of == s.index }

// receiptSet is the receipts of earlier jobs, in order of id and version.
type receiptSet []heldReceipt

type heldReceipt struct {
	receipt
	unclaimed       int32 // how many rows may yet turn out to be this one; without a primary key, rows can be alike
	hasOtherVersion bool  // on the first of an id: another version came that the watermark does not account for
}

func compareReceipts(a heldReceipt, b receipt) int {
	return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.version, b.version))
}

// readReceipts puts a share of the stored receipts into the room of an earlier set.
func readReceipts(room receiptSet, from io.Reader, wanted share) (receiptSet, error) {
	all := room[:0]
	in := bufio.NewReader(from)
	var data [receiptSize]byte
	for {
		_, err := io.ReadFull(in, data[:])
		if err == io.EOF {
			break
		}
		if err != nil {
			return nil, err
		}
		if r := parseReceipt(data); wanted.has(r) {
			all = append(all, heldReceipt{receipt: r})
		}
	}
	slices.SortFunc(all, func(a, b heldReceipt) int { return compareReceipts(a, b.receipt) })
	set := all[:0]
	for _, held := range all {
		if len(set) == 0 || set[len(set)-1].receipt != held.receipt {
			set = append(set, held)
		}
		set[len(set)-1].unclaimed++
	}
	return set, nil
}

// claim reports whether this version of the row was taken, and uses its receipt up.
func (s receiptSet) claim(r receipt) bool {
	i, found := slices.BinarySearchFunc(s, r, compareReceipts)
	if !found || s[i].unclaimed == 0 {
		return false
	}
	s[i].unclaimed--
	return true
}

// first returns the place of an id's first receipt, and whether it has one.
func (s receiptSet) first(id uint64) (int, bool) {
	i, _ := slices.BinarySearchFunc(s, receipt{id: id}, compareReceipts)
	return i, i < len(s) && s[i].id == id
}

// hasEdges reports whether some version of the row gave the same edges.
func (s receiptSet) hasEdges(r receipt) bool {
	for i, _ := s.first(r.id); i < len(s) && s[i].id == r.id; i++ {
		if s[i].edges == r.edges {
			return true
		}
	}
	return false
}

// noteOtherVersion is for a row that may be an edited one, and not a new one.
func (s receiptSet) noteOtherVersion(r receipt) {
	if i, found := s.first(r.id); found {
		s[i].hasOtherVersion = true
	}
}

// anyEdited reports, after all rows have been seen, whether another version came with the id of a row that is gone.
func (s receiptSet) anyEdited() bool {
	hasOtherVersion := false
	for i, held := range s {
		if i == 0 || held.id != s[i-1].id {
			hasOtherVersion = held.hasOtherVersion
		}
		if hasOtherVersion && held.unclaimed > 0 {
			return true
		}
	}
	return false
}
