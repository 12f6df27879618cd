package binlog

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	protocol "github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/replication"
	"github.com/klauspost/compress/zstd"

	"jgload/internal/source/mysql"
)

// reader turns events into pieces.
type reader struct {
	source *Source
	watch  *watch
	texts  *texts
	notice func(string)
	yield  func(Piece) error
	// inner reads the events of a compressed transaction, which have no checksums.
	parser, inner *replication.BinlogParser
	unzipper      *zstd.Decoder
	layouts       map[*Table]*layout
	compressed    map[uint64][]int // the places of compressed columns, by the id of a table map

	at        Position
	gtids     protocol.GTIDSet         // at.GTID
	prepared  string                   // as in Checkpoint
	event     *replication.BinlogEvent // that is being read, as the server sent it
	taken     Checkpoint               // with the rows of a transaction that an earlier run has applied
	tx        transaction
	piece     Piece
	isReading bool // the first file has begun
}

type transaction struct {
	id, gtid string
	time     time.Time
	rows     int64
	begun    bool // it lasts until a COMMIT, and is not a single statement
	xa       bool
	xid      string
	hides    bool // it has Hidden changes
}

func newReader(
	ctx context.Context, s *Source, session *mysql.Session, from Checkpoint, notice func(string), yield func(Piece) error,
) (r *reader, err error) {
	r = &reader{
		source: s, notice: notice, yield: yield, at: from.Position, prepared: from.Prepared, taken: from,
		layouts: map[*Table]*layout{}, compressed: map[uint64][]int{},
	}
	r.parser = r.newParser()
	r.inner = r.newParser()
	r.unzipper, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true))
	if err != nil {
		return nil, err
	}
	r.gtids, err = protocol.ParseGTIDSet(s.flavor, from.GTID)
	if err != nil {
		return nil, err
	}
	// A foreign key may have come after the source was opened and before its snapshot. The binlog from there would not show it.
	r.watch, err = s.readWatch(ctx, session)
	if err != nil {
		return nil, err
	}
	r.texts, err = newTexts(ctx, session)
	return r, err
}

func (r *reader) newParser() *replication.BinlogParser {
	p := replication.NewBinlogParser()
	p.SetFlavor(r.source.flavor)
	p.SetTimestampStringLocation(time.UTC)
	p.SetRenderJSONAsMySQLText(true)
	p.SetRowsEventDecodeFunc(func(e *replication.RowsEvent, data []byte) error {
		start, err := e.DecodeHeader(data)
		if err != nil || r.tableOf(e.Table) == nil {
			return err
		}
		return e.DecodeData(start, data)
	})
	return p
}

func (r *reader) tableOf(m *replication.TableMapEvent) *Table {
	return r.watch.find(tableName{string(m.Schema), string(m.Table)})
}

func (s *Source) sameName(a, b string) bool {
	return a == b || s.settings["lower_case_table_names"] != "0" && strings.EqualFold(a, b)
}

// read takes an event as the server sent it, of which only a rotation is decoded.
func (r *reader) read(ctx context.Context, raw *replication.BinlogEvent) error {
	r.event = raw
	switch raw.Header.EventType {
	case replication.ROTATE_EVENT:
		rotation := raw.Event.(*replication.RotateEvent)
		if r.tx.rows > 0 {
			return stopf("the binlog %s ends inside the transaction %s", r.at.File, r.tx.id)
		}
		if r.at.Created != 0 && r.isReading && protocol.CompareBinlogFileName(string(rotation.NextLogName), r.at.File) <= 0 {
			return OtherBinlog(r.at)
		}
		r.at.File = string(rotation.NextLogName)
		r.at.Offset = uint32(rotation.Position)
		r.at.Created = 0
		r.tx = transaction{}
		return nil
	case replication.HEARTBEAT_EVENT:
		// Only this tells how far the server has passed over the transactions that the GTIDs leave out.
		if r.at.GTID == "" || r.tx.id != "" || raw.Header.LogPos <= r.at.Offset {
			return nil
		}
		r.at.Offset = raw.Header.LogPos
		return r.send()
	case replication.HEARTBEAT_LOG_EVENT_V2:
		return nil
	case replication.FORMAT_DESCRIPTION_EVENT:
		const algorithmFromEnd = 5 // the checksum's algorithm, then the checksum
		plain := slices.Clone(raw.RawData)
		plain[len(plain)-algorithmFromEnd] = byte(replication.BINLOG_CHECKSUM_ALG_OFF)
		if _, err := r.inner.Parse(plain); err != nil {
			return r.unreadable(err)
		}
		if _, err := r.parser.Parse(raw.RawData); err != nil {
			return r.unreadable(err)
		}
		r.at.Created = raw.Header.Timestamp
		r.isReading = true
		return r.send()
	case replication.TRANSACTION_PAYLOAD_EVENT:
		return r.readCompressed(ctx, raw.Event.(*replication.GenericEvent).Data, raw.Header.LogPos)
	}
	return r.decode(ctx, r.parser, raw.RawData, raw.Header.LogPos)
}

// unreadable leaves out the event's bytes, which the library would quote.
func (r *reader) unreadable(err error) error {
	if e, ok := errors.AsType[*replication.EventError](err); ok {
		err = errors.New(e.Err)
	}
	return stopf("an event after %s cannot be read (%.200v)", r.at, err)
}

// readCompressed holds the compressed bytes, and one of their events at a time.
func (r *reader) readCompressed(ctx context.Context, body []byte, end uint32) error {
	for len(body) > 1 && body[0] != replication.OTW_PAYLOAD_HEADER_END_MARK {
		body = body[min(2+int(body[1]), len(body)):]
	}
	if err := r.unzipper.Reset(bytes.NewReader(body[min(1, len(body)):])); err != nil {
		return r.unreadable(err)
	}
	for {
		var event bytes.Buffer
		_, err := io.CopyN(&event, r.unzipper, replication.EventHeaderSize)
		if err == io.EOF && event.Len() == 0 {
			return nil
		}
		if err == nil {
			const sizeAt = 9
			_, err = io.CopyN(&event, r.unzipper, int64(binary.LittleEndian.Uint32(event.Bytes()[sizeAt:]))-replication.EventHeaderSize)
		}
		if err != nil {
			return r.unreadable(err)
		}
		if err := r.decode(ctx, r.inner, event.Bytes(), end); err != nil {
			return err
		}
	}
}

// decode takes an event that ends at an offset of the file.
func (r *reader) decode(ctx context.Context, parser *replication.BinlogParser, data []byte, end uint32) error {
	const typeAt = 4
	var compressed []int
	if r.source.isMariaDB() && replication.EventType(data[typeAt]) == replication.TABLE_MAP_EVENT {
		compressed = uncompressTypes(data)
	}
	event, err := parser.Parse(data)
	if err != nil {
		return r.unreadable(err)
	}
	switch e := event.Event.(type) {
	case *replication.TableMapEvent:
		delete(r.compressed, e.TableID)
		if compressed != nil {
			r.compressed[e.TableID] = compressed
		}
	case *replication.GTIDEvent:
		return r.beginMySQL(event.Header, e)
	case *replication.GtidTaggedLogEvent:
		return r.beginMySQL(event.Header, &e.GTIDEvent)
	case *replication.MariadbGTIDEvent:
		const preparedXA = 64
		r.tx = transaction{
			id: e.GTID.String(), gtid: e.GTID.String(), time: time.Unix(int64(event.Header.Timestamp), 0),
			begun: !e.IsStandalone(), xa: e.Flags&preparedXA != 0,
		}
	case *replication.RowsEvent:
		return r.readRows(ctx, event.Header, e)
	case *replication.XIDEvent:
		return r.commit(end)
	case *replication.QueryEvent:
		return r.query(ctx, e, end)
	case *replication.ExecuteLoadQueryEvent:
		// The library does not decode its statement.
		isAbsent := func(t *Table) bool { return !bytes.Contains(data, []byte(t.Name)) }
		return r.obey(ctx, r.watch.judgeTargets("LOAD DATA", slices.DeleteFunc(slices.Clone(r.source.Tables), isAbsent)))
	default:
		switch kind := event.Header.EventType; {
		case kind == replication.INCIDENT_EVENT:
			return stopf("the binlog says that it lacks some changes after %s", r.at)
		case kind == replication.XA_PREPARE_LOG_EVENT:
			if isOnePhase := data[replication.EventHeaderSize] != 0; !isOnePhase {
				r.prepareXA()
			}
			return r.commit(end)
		case r.tx.id == "" && end > r.at.Offset:
			r.at.Offset = end
			r.at.Anchor.advance(r.at.File, r.at.Created, r.event)
			return r.send()
		}
	}
	return nil
}

func (r *reader) beginMySQL(header *replication.EventHeader, e *replication.GTIDEvent) error {
	r.tx = transaction{id: fmt.Sprintf("%s:%d", r.at.File, header.LogPos-header.EventSize), time: e.ImmediateCommitTime()}
	if header.EventType == replication.ANONYMOUS_GTID_EVENT {
		return nil
	}
	gtid, err := e.GTIDNext()
	if err != nil {
		return r.unreadable(err)
	}
	r.tx.gtid = gtid.String()
	r.tx.id = r.tx.gtid
	return nil
}

func (r *reader) query(ctx context.Context, e *replication.QueryEvent, end uint32) (err error) {
	text := string(e.Query)
	switch {
	case text == "BEGIN" || strings.HasPrefix(text, "XA START") || strings.HasSuffix(text, " START TRANSACTION"):
		r.tx.begun = true
		r.tx.xa = strings.HasPrefix(text, "XA")
	case strings.HasPrefix(text, "ROLLBACK") && r.tx.rows > 0:
		return stopf("the transaction %s changed a table that has no transactions and was then rolled back, "+
			"so the binlog has rows that the tables do not", r.tx.id)
	case text == "COMMIT" || text == "ROLLBACK":
		r.tx.begun = false
	case strings.HasPrefix(text, "XA END"):
		r.tx.xid = strings.TrimPrefix(text, "XA END")
	case strings.HasPrefix(text, "XA COMMIT"):
		err = r.decideXA(strings.TrimPrefix(text, "XA COMMIT"), true)
	case strings.HasPrefix(text, "XA ROLLBACK"):
		err = r.decideXA(strings.TrimPrefix(text, "XA ROLLBACK"), false)
	}
	if err == nil && text != "BEGIN" {
		err = r.obey(ctx, r.watch.judge(string(e.Schema), text, modeOf(e.StatusVars)))
	}
	if err != nil || r.tx.begun {
		return err
	}
	return r.commit(end)
}

func (r *reader) commit(end uint32) error {
	r.at.Anchor.advance(r.at.File, r.at.Created, r.event)
	r.at.Offset = end
	if r.at.ByGTID && r.tx.gtid != "" {
		if err := r.gtids.Update(r.tx.gtid); err != nil {
			return r.unreadable(err)
		}
		r.at.GTID = r.gtids.String()
	}
	if r.tx.id == r.taken.Transaction {
		r.taken = Checkpoint{}
	}
	r.tx = transaction{}
	return r.send()
}

func (r *reader) checkpoint() Checkpoint {
	if r.taken.Rows > r.tx.rows {
		return Checkpoint{r.at, r.taken.Transaction, r.taken.Rows, r.prepared}
	}
	return Checkpoint{r.at, r.tx.id, r.tx.rows, r.prepared}
}

func (r *reader) send() error { return r.sendUpTo(r.checkpoint()) }

func (r *reader) sendUpTo(end Checkpoint) error {
	piece := r.piece
	piece.End = end
	r.piece = Piece{}
	return r.yield(piece)
}
