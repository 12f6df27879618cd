package binlog

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// shop follows users, to which the changes of teams cascade.
func shop() *watch {
	users := &Table{Database: "shop", Name: "users", Used: []string{"id", "name"}}
	source := &Source{Tables: []*Table{users}, settings: map[string]string{"lower_case_table_names": "0"}}
	return &watch{source: source, tables: []*Table{users, {Database: "shop", Name: "teams"}}, keys: map[*Table][]*ForeignKey{}}
}

func checkVerdicts(t *testing.T, want effect, causes map[string]string) {
	t.Helper()
	for statement, cause := range causes {
		if got := shop().judge("shop", statement, 0); got.effect != want || !strings.Contains(got.cause, cause) {
			t.Errorf("%s\n got %+v\nwant %d, %q", statement, got, want, cause)
		}
	}
}

func TestStatementsThatBreakTheMappingStop(t *testing.T) {
	checkVerdicts(t, breaks, map[string]string{
		"truncate users": "TRUNCATE",
		"/* tidy */ TRUNCATE TABLE `shop`.`users`":                  "TRUNCATE",
		"SET STATEMENT lock_wait_timeout=1 FOR TRUNCATE users":      "TRUNCATE",
		"DROP TABLE IF EXISTS a, `users` /* generated */":           "DROP TABLE",
		"RENAME TABLE a TO b, _users_new TO users":                  "RENAME TABLE",
		"DROP DATABASE IF EXISTS shop":                              "DROP DATABASE",
		"DROP SCHEMA `shop`":                                        "DROP DATABASE",
		"CREATE OR REPLACE DATABASE shop CHARACTER SET utf8":        "CREATE OR REPLACE DATABASE",
		"CREATE OR REPLACE TABLE users (id INT)":                    "CREATE OR REPLACE",
		"CREATE OR REPLACE SEQUENCE users":                          "CREATE OR REPLACE",
		"CREATE TABLE users AS SELECT 1":                            "SELECT",
		"REPAIR NO_WRITE_TO_BINLOG TABLE users":                     "REPAIR",
		"ALTER TABLE users RENAME TO gone":                          "RENAME",
		"ALTER TABLE fresh RENAME TO shop.users":                    "RENAME",
		"ALTER TABLE users ADD x INT, DROP COLUMN `Name`":           "mapped column Name",
		"ALTER TABLE users CHANGE nick name TEXT":                   "mapped column name",
		"ALTER TABLE users RENAME COLUMN name TO nick":              "mapped column name",
		"ALTER ONLINE IGNORE TABLE users ADD UNIQUE (nick)":         "ALTER IGNORE",
		"ALTER TABLE IF EXISTS users ADD SYSTEM VERSIONING":         "SYSTEM VERSIONING",
		"ALTER TABLE users WAIT 5 ADD x INT WITH SYSTEM VERSIONING": "SYSTEM VERSIONING",
		"ALTER TABLE users COMMENT 'x' ENGINE = BLACKHOLE":          "ALTER TABLE",
		"ALTER TABLE users DISCARD TABLESPACE":                      "DISCARD",
		"ALTER TABLE users SHRED ROWS":                              "SHRED",
		"/*!50100 ALTER TABLE users DROP PARTITION p0 */":           "DROP PARTITION",
		"ALTER TABLE users ALGORITHM=COPY, TRUNCATE PARTITION p":    "TRUNCATE PARTITION",
		"ALTER TABLE users REPAIR PARTITION ALL":                    "REPAIR PARTITION",
		"ALTER TABLE log EXCHANGE PARTITION p WITH TABLE users":     "EXCHANGE",
		"ALTER TABLE log CONVERT TABLE users TO PARTITION p":        "CONVERT",
		"INSERT IGNORE INTO users VALUES (1)":                       "binlog_format",
		"DELETE u FROM users u JOIN x":                              "binlog_format",
		"ANALYZE UPDATE users SET name = 'x'":                       "binlog_format",
	})
}

func TestStatementsThatMayChangeRowsAreCompared(t *testing.T) {
	checkVerdicts(t, mayChange, map[string]string{
		"ALTER TABLE users MODIFY name CHAR(2)":                                        "mapped column name",
		"ALTER TABLE users CHANGE name name TEXT FIRST":                                "mapped column name",
		"ALTER TABLE users ADD IF NOT EXISTS (x INT, name TEXT)":                       "mapped column name",
		"ALTER TABLE users CONVERT TO CHARACTER SET latin1":                            "CONVERT",
		"ALTER TABLE users ADD CONSTRAINT k PRIMARY KEY (name)":                        "ADD PRIMARY",
		"ALTER TABLE users DROP FOREIGN KEY up":                                        "DROP FOREIGN",
		"ALTER TABLE users REORGANIZE PARTITION a, b INTO (PARTITION c VALUES IN (1))": "REORGANIZE",
		"ALTER TABLE teams DROP CONSTRAINT up":                                         "shop.teams",
		"RENAME TABLE teams TO old, fresh TO teams":                                    "cascade",
		"DELETE FROM teams":                                          "DELETE",
		"INSERT INTO log SELECT * FROM users":                        "INSERT",
		"UPDATE a_view SET name = 'x'":                               "UPDATE",
		"SELECT `shop`.`tidy`()":                                     "SELECT",
		"CREATE TABLE copy AS SELECT tidy()":                         "SELECT",
		"CREATE GADGET g":                                            "CREATE",
		"INSERT INTO log VALUES " + strings.Repeat("(1),", maxWords): "INSERT",
	})
}

func TestHarmlessStatementsPass(t *testing.T) {
	causes := map[string]string{}
	for statement := range strings.Lines(`TRUNCATE users_copy
TRUNCATE other.users
TRUNCATE Users
DROP TEMPORARY TABLE users
DROP TABLE users.log -- users
DROP DATABASE shop2
CREATE DATABASE IF NOT EXISTS shop
ALTER DATABASE shop CHARACTER SET utf8mb4
CREATE TABLE copy LIKE users
CREATE TABLE IF NOT EXISTS users (id INT)
CREATE UNIQUE INDEX name ON users (name)
CREATE OR REPLACE ALGORITHM=UNDEFINED DEFINER=root@'%' SQL SECURITY DEFINER VIEW v AS SELECT * FROM users
CREATE DEFINER='root'@'localhost' TRIGGER t AFTER INSERT ON log FOR EACH ROW DELETE FROM users
CREATE DEFINER=a_role PROCEDURE p() TRUNCATE users
CREATE SPATIAL REFERENCE SYSTEM 1
ALTER EVENT e DO DELETE FROM users
RENAME USER users TO others
SET PASSWORD FOR a = 'b'
GRANT DELETE ON users TO somebody
ANALYZE TABLE users
OPTIMIZE TABLE users
FLUSH PRIVILEGES
SAVEPOINT users
INSERT INTO mysql.rds_heartbeat2 (id, value) VALUES (1, 2) ON DUPLICATE KEY UPDATE value = 2
DELETE FROM mysql.rds_sysinfo where name = 'innodb_txn_key'
DELETE FROM mysql.rds_monitor
ALTER TABLE users DROP nick, DROP INDEX name
ALTER TABLE users ADD (a INT, b INT), MODIFY nick DECIMAL(6,0), CHANGE a c INT, RENAME COLUMN b TO d
ALTER TABLE users COMMENT 'DROP name' ENGINE=InnoDB DEFAULT CHARACTER SET = utf8mb4, ALGORITHM=INPLACE, LOCK=NONE
ALTER TABLE users COMMENT "it\"s, DROP name"
ALTER TABLE users RENAME INDEX name TO id
ALTER TABLE users ALTER name SET DEFAULT 'x', ADD CONSTRAINT UNIQUE (name), ADD CONSTRAINT c CHECK (id > 0)
ALTER TABLE users ORDER BY id, name
ALTER TABLE users FORCE PARTITION BY HASH (id) PARTITIONS 2
ALTER TABLE users OPTIMIZE PARTITION a, b
/*!40000 ALTER TABLE users DISABLE KEYS */
ALTER IGNORE TABLE other ADD UNIQUE (id)
ALTER TABLE a DROP name, ADD FOREIGN KEY (u) REFERENCES users (id)`) {
		causes[statement] = ""
	}
	checkVerdicts(t, harmless, causes)
}

func TestTheSessionsModeSaysWhereAStringEnds(t *testing.T) {
	const statement = `ALTER TABLE "users" COMMENT 'C:\', DROP name -- '`
	for mode, want := range map[sqlMode]effect{ansiQuotes: harmless, ansiQuotes | noBackslashEscapes: breaks} {
		if got := shop().judge("shop", statement, mode); got.effect != want {
			t.Errorf("with the mode %b, it is %+v", mode, got)
		}
	}
	if got := modeOf([]byte{0, 0, 0, 0, 0, 1, 4, 0, 16, 0, 0, 0, 0, 0, 6}); got != ansiQuotes|noBackslashEscapes {
		t.Errorf("the mode is %b", got)
	}
}

func TestAGeneratedColumnChangesWithAnyOther(t *testing.T) {
	w := shop()
	w.tables[0].Details = map[string]Detail{"name": {Generated: true}}
	if got := w.judge("shop", "ALTER TABLE users MODIFY nick CHAR(1)", 0); got.effect != mayChange {
		t.Errorf("it is %+v", got)
	}
}

func TestForeignKeysAreReadFromADefinition(t *testing.T) {
	w := shop()
	w.addKeys(w.tables[0], "CREATE TABLE `users` (\n `id` int COMMENT ', CONSTRAINT `no` FOREIGN KEY (',\n"+
		" CONSTRAINT `a` FOREIGN KEY (`team`) REFERENCES `teams` (`id`) ON DELETE CASCADE,\n"+
		" CONSTRAINT `b` FOREIGN KEY (`x`, `y`) REFERENCES `far`.`p``q` (`m`, `n`) ON DELETE SET NULL ON UPDATE CASCADE,\n"+
		" CONSTRAINT `c` FOREIGN KEY (`z`) REFERENCES `other` (`id`) ON DELETE RESTRICT\n) ENGINE=InnoDB")
	var got []string
	for _, parent := range w.tables {
		for _, k := range w.keys[parent] {
			got = append(got, fmt.Sprint(k.Name, k.Columns, k.Parent, k.ParentColumns, k.OnDelete, k.OnUpdate))
		}
	}
	if want := []string{"a[team] shop.teams [id] 2 0", "b[x y] far.p`q [m n] 1 1"}; !slices.Equal(got, want) {
		t.Errorf("the keys are %q", got)
	}
}

func FuzzStatementsNeverPanic(f *testing.F) {
	for _, seed := range []string{"", "ALTER TABLE users DROP COLUMN", "ALTER TABLE users CHANGE IF EXISTS TO", "DROP DATABASE", "`",
		"SET STATEMENT FOR", "TRUNCATE shop.", "ALTER TABLE users ADD CONSTRAINT", "CREATE DEFINER =", "(CONSTRAINT a FOREIGN KEY"} {
		f.Add(seed, uint64(0))
	}
	f.Fuzz(func(t *testing.T, statement string, mode uint64) {
		w := shop()
		got := w.judge("shop", statement, sqlMode(mode))
		if got.effect == breaks && !strings.Contains(statement, "users") && !strings.Contains(statement, "shop") {
			t.Errorf("%q names no followed table: %v", statement, got)
		}
		w.addKeys(w.tables[0], statement)
	})
}

func FuzzCompressedColumnsNeverPanic(f *testing.F) {
	f.Add([]byte("\x89\x03KLJ\x06\x00"))
	f.Add(append(make([]byte, 27), 1, 'd', 0, 1, 't', 0, 2, 3, 140))
	f.Fuzz(func(t *testing.T, data []byte) {
		if plain, _ := uncompress(data); len(plain) > max(maxUncompressed, len(data)) {
			t.Errorf("it has %d bytes", len(plain))
		}
		uncompressTypes(data)
	})
}
