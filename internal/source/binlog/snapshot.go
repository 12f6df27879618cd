package binlog

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	protocol "github.com/go-mysql-org/go-mysql/mysql"

	"jgload/internal/source/mysql"
)

// status returns the file, the offset, the databases that are logged and those that are not, and on MySQL the GTIDs.
func (s *Source) status(ctx context.Context, session *mysql.Session) ([]string, error) {
	rows, err := session.Texts(ctx, "SHOW MASTER STATUS")
	if hasCode(err, protocol.ER_PARSE_ERROR) { // since MySQL 8.4
		rows, err = session.Texts(ctx, "SHOW BINARY LOG STATUS")
	}
	if err != nil {
		return nil, s.needsGrant(err, "read the binlog", replicationPrivileges)
	}
	return rows[0], nil
}

const replicationPrivileges = "REPLICATION SLAVE, REPLICATION CLIENT"

// Latest returns the end of the binlog.
func (s *Source) Latest(ctx context.Context) (Position, error) {
	p, err := s.latest(ctx, s.session)
	return p, s.explain(err)
}

func (s *Source) latest(ctx context.Context, session *mysql.Session) (Position, error) {
	status, err := s.status(ctx, session)
	if err != nil {
		return Position{}, err
	}
	p := positionAt(status[0], status[1])
	if s.isMariaDB() {
		gtids, err := session.Texts(ctx, "SELECT @@gtid_binlog_pos")
		if err != nil {
			return p, err
		}
		return s.withGTIDs(p, gtids[0][0])
	}
	if s.settings["gtid_mode"] == "ON" {
		return s.withGTIDs(p, status[4])
	}
	return p, nil
}

func positionAt(file, offset string) Position {
	n, _ := strconv.ParseUint(offset, 10, 32)
	return Position{File: file, Offset: uint32(n)}
}

func (s *Source) withGTIDs(p Position, text string) (Position, error) {
	set, err := protocol.ParseGTIDSet(s.flavor, strings.Join(strings.Fields(text), ""))
	if err != nil {
		return p, err
	}
	p.GTID = set.String()
	p.ByGTID = true
	return p, nil
}

// endOfFile is later than all that any session sees. Latest's GTIDs need not be, as MySQL adds them after their commit.
func (s *Source) endOfFile(ctx context.Context) (Position, error) {
	status, err := s.status(ctx, s.session)
	if err != nil {
		return Position{}, err
	}
	return positionAt(status[0], status[1]), nil
}

// Snapshot returns a view that sees just its End. The caller closes it.
func (s *Source) Snapshot(ctx context.Context) (*View, error) {
	return s.openView(ctx, func(v *View) (err error) {
		v.end, err = s.beginAtPosition(ctx, v.session)
		// Reading a table keeps others from altering or emptying it before its turn.
		for i := 0; err == nil && i < len(s.Tables); i++ {
			_, err = v.session.Texts(ctx, s.Tables[i].selectAll(nil)+" LIMIT 1")
		}
		return err
	})
}

func (s *Source) beginAtPosition(ctx context.Context, session *mysql.Session) (Position, error) {
	if !s.isMariaDB() {
		return s.beginOnMySQL(ctx, session)
	}
	p, err := beginOnMariaDB(ctx, session)
	if err != nil {
		return p, err
	}
	gtids, err := session.Texts(ctx, "SELECT BINLOG_GTID_POS(?, ?)", p.File, p.Offset) // which reads the file up to there
	if err != nil {
		return p, err
	}
	return s.withGTIDs(p, gtids[0][0])
}

func beginOnMariaDB(ctx context.Context, session *mysql.Session) (Position, error) {
	if err := session.Begin(ctx); err != nil {
		return Position{}, err
	}
	rows, err := session.Texts(ctx, "SHOW SESSION STATUS LIKE 'binlog_snapshot_%'") // the file, then the position
	if err != nil {
		return Position{}, err
	}
	return positionAt(rows[0][1], rows[1][1]), nil
}

// beginOnMySQL holds commits back for the moment that it takes, as nothing else ties MySQL's snapshots to its binlog.
func (s *Source) beginOnMySQL(ctx context.Context, session *mysql.Session) (p Position, err error) {
	locker, err := s.server.Connect(ctx)
	if err != nil {
		return p, err
	}
	defer locker.Close()
	// Writers queue behind a lock that waits, so it soon gives way.
	err = locker.Exec(ctx, "SET SESSION lock_wait_timeout = 2", "FLUSH TABLES WITH READ LOCK")
	if hasCode(err, protocol.ER_SPECIFIC_ACCESS_DENIED_ERROR, protocol.ER_ACCESS_DENIED_ERROR) { // as on managed servers
		var locks []string
		for _, t := range s.Tables {
			locks = append(locks, t.Quoted()+" READ")
		}
		err = locker.Exec(ctx, "LOCK TABLES "+strings.Join(locks, ", "))
	}
	if hasCode(err, protocol.ER_LOCK_WAIT_TIMEOUT) {
		return p, fmt.Errorf("a long statement or transaction keeps the snapshot from its lock: %w", err)
	}
	if err != nil {
		return p, s.needsGrant(err, "take the short lock that a snapshot needs, by RELOAD or LOCK TABLES", "RELOAD")
	}
	if err := session.Begin(ctx); err != nil {
		return p, err
	}
	p, err = s.latest(ctx, session)
	if err != nil {
		return p, err
	}
	return p, locker.Exec(ctx, "UNLOCK TABLES") // fails if the lock was lost meanwhile
}
