package binlog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	protocol "github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/replication"
	"github.com/zeebo/xxh3"
)

// Anchor tells a binlog from any other. File names, offsets and GTIDs cannot, since a reset or a new server repeats them.
// It is the last event before a position that ends a transaction or lists the GTIDs before its file.
// Such an event has a time, a server's id and mostly a number that the server gives out once.
type Anchor struct {
	File    string `json:"file"`
	Created uint32 `json:"created"` // when the file was begun, in seconds
	Offset  uint32 `json:"offset,omitempty"`
	Digest  uint64 `json:"digest,omitempty"` // of the event; 0 if only the file is known
}

// firstEvent is the offset at which a file's events begin.
const firstEvent = 4

var anchorEvents = []replication.EventType{
	replication.XID_EVENT, replication.XA_PREPARE_LOG_EVENT, replication.TRANSACTION_PAYLOAD_EVENT, replication.QUERY_EVENT,
	replication.MARIADB_QUERY_COMPRESSED_EVENT, replication.PREVIOUS_GTIDS_EVENT, replication.MARIADB_GTID_LIST_EVENT,
}

// isMadeUp reports whether the server sent an event that is not in the file at that place.
func isMadeUp(header *replication.EventHeader) bool {
	return header.LogPos == 0 || header.Flags&replication.LOG_EVENT_ARTIFICIAL_F != 0
}

// advance moves the anchor to an event of a file, if that is fit and later.
func (a *Anchor) advance(file string, created uint32, event *replication.BinlogEvent) {
	if isMadeUp(event.Header) || !slices.Contains(anchorEvents, event.Header.EventType) {
		return
	}
	offset := event.Header.LogPos - event.Header.EventSize
	if file == a.File && offset < a.Offset || file != a.File && a.File != "" && protocol.CompareBinlogFileName(file, a.File) < 0 {
		return
	}
	*a = Anchor{File: file, Created: created, Offset: offset, Digest: xxh3.Hash(event.RawData)}
}

// Anchored gives a new position its anchor. It reads the position's file up to there.
func (s *Source) Anchored(ctx context.Context, p Position) (Position, error) {
	if p.File == "" {
		return p, nil
	}
	err := s.readFile(ctx, p.File, firstEvent, func(event *replication.BinlogEvent) bool {
		if event.Header.EventType == replication.FORMAT_DESCRIPTION_EVENT {
			p.Created = event.Header.Timestamp
			p.Anchor = Anchor{File: p.File, Created: p.Created}
		}
		if event.Header.LogPos <= p.Offset {
			p.Anchor.advance(p.File, p.Created, event)
		}
		return event.Header.LogPos < p.Offset
	})
	return p, s.explainDump(err, p)
}

// Prove fails with a *Stop unless this is the binlog that a position came from. It is false if the evidence is gone.
func (s *Source) Prove(ctx context.Context, p Position) (bool, error) {
	anchor := p.Anchor
	if anchor.File == "" {
		return p.File == "", nil // GTIDs that a user gave need no proof
	}
	files, err := s.session.Texts(ctx, "SHOW BINARY LOGS")
	if err != nil {
		return false, s.explain(s.needsGrant(err, "read the binlog", replicationPrivileges))
	}
	if protocol.CompareBinlogFileName(anchor.File, files[0][0]) < 0 {
		return false, nil
	}
	holdsAnchor := func(file []string) bool {
		size, _ := strconv.ParseUint(file[1], 10, 64)
		return file[0] == anchor.File && size > uint64(anchor.Offset)
	}
	if !slices.ContainsFunc(files, holdsAnchor) {
		return false, OtherBinlog(p)
	}
	isSame := false
	err = s.readFile(ctx, anchor.File, max(anchor.Offset, firstEvent), func(event *replication.BinlogEvent) bool {
		if event.Header.EventType != replication.FORMAT_DESCRIPTION_EVENT {
			isSame = xxh3.Hash(event.RawData) == anchor.Digest
			return false
		}
		isSameFile := event.Header.Timestamp == anchor.Created
		isSame = isSameFile && anchor.Digest == 0
		return isSameFile && !isSame
	})
	if hasCode(err, protocol.ER_MASTER_FATAL_ERROR_READING_BINLOG) || err == nil && !isSame {
		return false, OtherBinlog(p)
	}
	return err == nil, s.explainDump(err, p)
}

// OtherBinlog is the error for a position that is not from the server's binlog.
func OtherBinlog(p Position) error {
	return stopf("the binlog is not the one that had the position %s: it was reset, or this is another server", p)
}

// readFile yields the description of a file, and then its events from an offset, until yield returns false or they end.
func (s *Source) readFile(ctx context.Context, file string, offset uint32, yield func(*replication.BinlogEvent) bool) error {
	config := s.syncerConfig(ctx, s.session)
	config.VerifyChecksum = false // in another binlog, no event need begin at the offset
	syncer := replication.NewBinlogSyncer(config)
	defer syncer.Close()
	stream, err := syncer.StartSync(protocol.Position{Name: file, Pos: offset})
	if err != nil {
		return err
	}
	for isDescribed := false; ; {
		event, err := stream.GetEvent(ctx)
		if err != nil {
			return err
		}
		switch event.Header.EventType {
		case replication.HEARTBEAT_EVENT, replication.HEARTBEAT_LOG_EVENT_V2:
			return nil
		case replication.ROTATE_EVENT:
			if isDescribed {
				return nil
			}
			continue
		case replication.FORMAT_DESCRIPTION_EVENT:
			isDescribed = true
		default:
			if isMadeUp(event.Header) {
				continue
			}
		}
		if !yield(event) {
			return nil
		}
	}
}

// explainDump words a failure to read the binlog from a position.
func (s *Source) explainDump(err error, from Position) error {
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*protocol.MyError](err); ok && refusal.Code == protocol.ER_MASTER_FATAL_ERROR_READING_BINLOG {
		return stopf("MySQL at %s no longer has its binlog from %s, as when that was purged or reset, and changes would be lost (%.300s)",
			s.server.Address(), from, refusal.Message)
	}
	return s.explain(s.needsGrant(fmt.Errorf("%w: %w", errLost, err), "read the binlog", replicationPrivileges))
}
