package sync

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
)

const (
	changesPerTransaction = 5
	csvFile               = "users.csv"
)

// fill makes a new table, and a CSV file of the same rows.
func (b *bench) fill(ctx context.Context, rows int) (*workload, error) {
	w, path := newWorkload(rows), filepath.Join(b.dir, csvFile)
	if err := writeCSV(path, w.live); err != nil {
		return nil, err
	}
	conn, err := b.mysql.DB.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	mysql.RegisterLocalFile(path)
	for _, statement := range []string{
		"SET sql_log_bin = 0",
		"DROP TABLE IF EXISTS users",
		"CREATE TABLE users (id BIGINT PRIMARY KEY, name VARCHAR(40), email VARCHAR(60), phone VARCHAR(20), score INT)",
		"LOAD DATA LOCAL INFILE '" + strings.ReplaceAll(path, "'", "''") + "' INTO TABLE users FIELDS TERMINATED BY ',' IGNORE 1 LINES",
		"CREATE INDEX byPhone ON users (phone)",
		"SET sql_log_bin = 1",
	} {
		if _, err := conn.ExecContext(ctx, statement); err != nil {
			return nil, fmt.Errorf("%s: %w", statement, err)
		}
	}
	return w, nil
}

func writeCSV(path string, users []*user) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, "id,name,email,phone,score")
	for _, u := range users {
		fmt.Fprintf(out, "%d,%s,%s,%s,%d\n", u.id, u.name, u.email, u.phone, u.score)
	}
	return errors.Join(out.Flush(), file.Close())
}

// commit makes changes in small transactions, many of which share a request.
func (b *bench) commit(ctx context.Context, changes []change) error {
	for request := range slices.Chunk(changes, 40*changesPerTransaction) {
		var text strings.Builder
		for transaction := range slices.Chunk(request, changesPerTransaction) {
			text.WriteString("BEGIN;")
			for _, c := range transaction {
				text.WriteString(c.sql())
			}
			text.WriteString("COMMIT;")
		}
		if _, err := b.mysql.DB.ExecContext(ctx, text.String()); err != nil {
			return fmt.Errorf("changing the table: %w", err)
		}
	}
	return nil
}

func (c change) sql() string {
	switch u := c.after; {
	case u == nil:
		return fmt.Sprintf("DELETE FROM users WHERE id = %d;", c.id())
	case c.before == nil:
		return fmt.Sprintf("INSERT INTO users VALUES (%d, '%s', '%s', '%s', %d);", u.id, u.name, u.email, u.phone, u.score)
	default:
		return fmt.Sprintf("UPDATE users SET email = '%s', phone = '%s', score = %d WHERE id = %d;", u.email, u.phone, u.score, u.id)
	}
}
