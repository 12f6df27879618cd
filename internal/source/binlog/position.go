package binlog

import (
	"fmt"
	"regexp"
	"strconv"

	protocol "github.com/go-mysql-org/go-mysql/mysql"

	"jgload/internal/work"
)

// Position is a place between two transactions of the binlog.
type Position struct {
	File   string `json:"file,omitempty"`
	Offset uint32 `json:"offset,omitempty"`
	// Created is when the file was begun, in seconds, if that is known.
	Created uint32 `json:"created,omitempty"`
	// GTID is all transactions before it, if ByGTID. It then rules, and holds on any replica.
	GTID   string `json:"gtid,omitempty"`
	ByGTID bool   `json:"by_gtid,omitempty"`
	Anchor Anchor `json:"anchor,omitzero"`
}

func (p Position) String() string {
	if p.GTID != "" {
		return p.GTID
	}
	return fmt.Sprintf("%s:%d", p.File, p.Offset)
}

// Checkpoint is how far the changes have been taken: up to a Position, and then so many Rows of a Transaction that is
// too large for one batch.
type Checkpoint struct {
	Position
	Transaction string `json:"transaction,omitempty"`
	Rows        int64  `json:"rows,omitempty"`
	// Prepared names the XA transactions before it that are not decided yet, and that change no watched table.
	Prepared string `json:"prepared,omitempty"`
}

// InTransaction reports whether the checkpoint may lie within one.
func (c Checkpoint) InTransaction() bool { return c.Transaction != "" }

var fileAndOffset = regexp.MustCompile(`^(.+\.\d+):(\d+)$`)

// ParsePosition reads FILE:OFFSET or a set of GTIDs.
func (s *Source) ParsePosition(text string) (Position, error) {
	if parts := fileAndOffset.FindStringSubmatch(text); parts != nil {
		if offset, err := strconv.ParseUint(parts[2], 10, 32); err == nil {
			return Position{File: parts[1], Offset: uint32(offset)}, nil
		}
	}
	set, err := protocol.ParseGTIDSet(s.flavor, text)
	if err != nil || set.IsEmpty() {
		return Position{}, work.Refuse("--start is %q; expected snapshot, latest, "+
			"FILE:OFFSET such as binlog.000007:4, or the GTIDs to leave out", text)
	}
	return Position{GTID: set.String(), ByGTID: true}, nil
}

// Reached reports whether all transactions before a target are before a position.
func (s *Source) Reached(at, target Position) bool {
	if at.GTID != "" && target.GTID != "" {
		have, _ := protocol.ParseGTIDSet(s.flavor, at.GTID)
		want, _ := protocol.ParseGTIDSet(s.flavor, target.GTID)
		return have.Contain(want)
	}
	return protocol.Position{Name: at.File, Pos: at.Offset}.Compare(protocol.Position{Name: target.File, Pos: target.Offset}) >= 0
}
