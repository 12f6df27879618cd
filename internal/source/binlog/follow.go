package binlog

import (
	"context"
	"crypto/tls"
	"database/sql/driver"
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"time"

	protocol "github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/replication"
	sqldriver "github.com/go-sql-driver/mysql"

	"jgload/internal/source/mysql"
)

// Kind is what happened to a row.
type Kind string

// The kinds.
const (
	Insert Kind = "insert"
	Update Kind = "update"
	Delete Kind = "delete"
)

// Change is one row's.
type Change struct {
	Table         *Table
	Layout        *Layout
	Kind          Kind
	Before, After mysql.Row // nil for an insert, and for a delete
	Time          time.Time // of the commit
	// At is just before the change. Its Transaction and Rows name the change, also when it is read again.
	At Checkpoint
}

// Row returns the row as it is afterwards, or as it was if it is deleted.
func (c *Change) Row() mysql.Row {
	if c.After == nil {
		return c.Before
	}
	return c.After
}

// Piece is a transaction's changes, or some of a large one's. It has none if only the position has moved.
type Piece struct {
	Changes []Change
	Hidden  []Hidden
	Size    int // about what they take in memory
	End     Checkpoint
}

// The limits of a Piece, which one row may pass.
const (
	PieceRows = 2000
	PieceSize = 1 << 20
)

// errLost marks a failure of the binlog's connection.
var errLost = errors.New("lost the binlog's connection")

// IsTransient reports whether the server was away or busy.
func IsTransient(err error) bool {
	_, isNet := errors.AsType[*net.OpError](err)
	return isNet || errors.Is(err, errLost) || errors.Is(err, errKeyChanged) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, sqldriver.ErrInvalidConn) || errors.Is(err, io.ErrUnexpectedEOF) ||
		hasCode(err, protocol.ER_LOCK_WAIT_TIMEOUT, protocol.ER_LOCK_DEADLOCK, protocol.ER_SERVER_SHUTDOWN,
			protocol.ER_QUERY_INTERRUPTED, protocol.ER_CON_COUNT_ERROR, protocol.ER_TABLE_DEF_CHANGED)
}

// Follow yields the changes after a checkpoint until it fails, with a *Stop if another try would not help.
func (s *Source) Follow(ctx context.Context, from Checkpoint, notice func(string), yield func(Piece) error) error {
	session, err := s.server.Connect(ctx)
	if err != nil {
		return err
	}
	defer session.Close()
	r, err := newReader(ctx, s, session, from, notice, yield)
	if err != nil {
		return s.explain(err)
	}
	syncer := replication.NewBinlogSyncer(s.syncerConfig(ctx, session))
	defer syncer.Close()
	var stream *replication.BinlogStreamer
	if from.GTID != "" {
		stream, err = syncer.StartSyncGTID(r.gtids.Clone())
	} else {
		stream, err = syncer.StartSync(protocol.Position{Name: from.File, Pos: from.Offset})
	}
	if err != nil {
		return s.explainDump(err, r.at)
	}
	for {
		event, err := stream.GetEvent(ctx)
		if err != nil {
			return s.explainDump(err, r.at)
		}
		if err := r.read(ctx, event); err != nil {
			return err
		}
	}
}

func (s *Source) syncerConfig(ctx context.Context, session *mysql.Session) replication.BinlogSyncerConfig {
	login := s.server.Config()
	var secure *tls.Config
	// The DSN may only prefer TLS, so the session shows whether it is used.
	if cipher, err := session.Texts(ctx, "SHOW SESSION STATUS LIKE 'Ssl_cipher'"); err != nil || len(cipher) == 0 || cipher[0][1] != "" {
		secure = login.TLS
	}
	return replication.BinlogSyncerConfig{
		// The server drops an earlier replica with the same id.
		ServerID: 1<<31 | rand.Uint32(),
		Flavor:   s.flavor, Host: login.Addr, User: login.User, Password: login.Passwd, TLSConfig: secure, Localhost: "jgload",
		Dialer: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, login.Net, login.Addr)
		},
		// The library would decode the rows of all tables, and a whole compressed transaction at once.
		RawModeEnabled: true, VerifyChecksum: true, EventCacheCount: 16, DiscardGTIDSet: true,
		// Its own retry could begin inside a transaction.
		DisableRetrySync: true, HeartbeatPeriod: time.Second, ReadTimeout: 30 * time.Second,
		Logger: slog.New(slog.DiscardHandler),
	}
}
