//go:build servers

package acceptance

import (
	"fmt"
	"strings"

	"jgload/internal/testing/testservers"
)

// syncTypes has each row come by the snapshot, and again by the binlog.
func syncTypes(f follower) {
	type column struct{ declared, high, low string }
	columns := []column{
		{"TINYINT", "127", "-128"}, {"SMALLINT", "32767", "-32768"}, {"MEDIUMINT", "8388607", "-8388608"}, {"INT", "2147483647", "-2147483648"},
		{"BIGINT", "9223372036854775807", "-9223372036854775808"}, {"YEAR", "2155", "0"}, {"TINYINT UNSIGNED", "255", "0"}, {"SMALLINT UNSIGNED", "65535", "0"},
		{"MEDIUMINT UNSIGNED", "16777215", "0"}, {"INT UNSIGNED", "4294967295", "0"}, {"BIGINT UNSIGNED", "18446744073709551615", "0"},
		{"INT(6) ZEROFILL", "42", "0"}, {"BIT(10)", "b'1000000001'", "0"}, {"BIT(1)", "1", "0"}, {"BOOLEAN", "TRUE", "FALSE"},
		{"DECIMAL(30,2)", "-1234567890123456789012345678.90", "0.5"}, {"DECIMAL(8,2) ZEROFILL", "10.5", "0"}, {"DECIMAL(5)", "100", "0"},
		{"FLOAT", "1.2345678", "-3e38"}, {"DOUBLE", "1e-300", "0.1"}, {"FLOAT(7,3)", "1.1", "0"},
		{"DATE", "'1969-12-31'", "'0000-00-00'"}, {"DATETIME", "'9999-12-31 23:59:59'", "'2024-00-01 00:00:00'"},
		{"DATETIME(3)", "'2024-07-01 12:00:00.5'", "'1000-01-01'"}, {"DATETIME(6)", "'2024-03-31 02:30:00.000001'", "'0000-00-00'"},
		{"TIMESTAMP NULL", "'2038-01-19 03:14:07'", "'0000-00-00'"}, {"TIMESTAMP(6) NULL", "'2024-07-01 12:00:00.000001'", "'1970-01-02'"},
		{"TIME", "'-838:59:59'", "0"}, {"TIME(2)", "'-00:00:00.5'", "'01:02:03'"}, {"TIME(6)", "'100:00:00.000001'", "0"},
		{"JSON", `'{"b":[1,1.0,1e30,null,true],"aa":{"x,":"<é>: \\"\\\\\\n\\u2028\\u0001\\\\u003c&"},"n":18446744073709551615}'`, "'null'"},
		{"JSON", "JSON_OBJECT('d', 1.50, 't', CAST('2024-01-02 03:04:05' AS DATETIME), 'day', CAST('2024-01-02' AS DATE), 'span', CAST('-1:02:03' AS TIME))", "'\"\"'"},
		{"BINARY(4)", "x'ff00'", "''"}, {"VARBINARY(300)", "x'00ff00'", "''"}, {"BLOB", "x'80'", "''"}, {"GEOMETRY", "ST_GeomFromText('POINT(1 2)')", "NULL"},
		{"CHAR(100)", "'名😀 '", "''"}, {"VARCHAR(300)", "'a '", "' '"}, {"LONGTEXT", "REPEAT('é', 70000)", "''"},
		{"CHAR(4) CHARACTER SET latin1", "'é€'", "_latin1 x'81'"}, {"TEXT CHARACTER SET gbk", "'名'", "'a'"}, {"VARCHAR(4) CHARACTER SET utf16", "'😀'", "'a'"},
		{"CHAR(4) CHARACTER SET utf32", "'a'", "''"}, {"VARCHAR(4) COLLATE utf8mb4_bin", "'É'", "''"},
		{"ENUM('a','é') CHARACTER SET latin1", "'é'", "'none'"}, {"SET('a','b','名')", "'名,a'", "''"},
	}
	if f.MariaDB {
		columns = append(columns, column{"UUID", "'123e4567-e89b-12d3-a456-426655440000'", "'00000000-0000-0000-0000-000000000000'"},
			column{"INET6", "'::ffff:1.2.3.4'", "'1::'"}, column{"INET4", "'10.0.0.0'", "'0.0.0.0'"})
	}
	var declared, high, low, properties string
	for i, c := range columns {
		name := fmt.Sprintf("c%d_%s", i, strings.ToLower(strings.FieldsFunc(c.declared, func(r rune) bool { return r == ' ' || r == '(' })[0]))
		declared, high, low = declared+", "+name+" "+c.declared, high+", "+c.high, low+", "+c.low
		properties += ", " + name + ": {" + map[string]string{"BIGINT UNSIGNED": "type: String"}[c.declared] + "}"
	}
	insert := fmt.Sprintf("SET sql_mode = ''; INSERT INTO t VALUES ('%%[1]s1' %s), ('%%[1]s2' %s); INSERT INTO t (id) VALUES ('%%[1]s3'); SET sql_mode = DEFAULT", high, low)
	f.sql("CREATE TABLE t (id VARCHAR(9) PRIMARY KEY" + declared + ");" + fmt.Sprintf(insert, "s"))
	job := f.job("\n- {table: t, time-zone: Europe/Berlin, vertices: {v: {label: User, key: k, properties: {k: id" + properties + "}}}}")
	f.catchUp(0, job)
	f.sql(fmt.Sprintf(insert, "b"))
	f.catchUp(0, job).changes("3 0 0")

	values := func(prefix string) (lines []string) {
		for _, line := range f.Query(f.t, `g.V().has('k', within([1, 2, 3].collect { prefix + it })).properties().toList().findAll { it.key() != 'k' }
			.collect { [it.element().value('k')[1], it.key(), it.value().class, it.value() instanceof Date ? it.value().time : it.value()].join(' ') }`, map[string]any{"prefix": prefix}) {
			lines = append(lines, line.(string))
		}
		return lines
	}
	bySnapshot := values("s")
	if sameLines(f.t, "the binlog's values", bySnapshot, values("b")); len(bySnapshot) < 2*len(columns)-8 {
		f.t.Errorf("only %d values were loaded", len(bySnapshot))
	}
	f.answers(`g.V().has('k', 'b1').next().with { [it.value('c10_bigint'), it.value('c9_int'), it.value('c26_timestamp'), it.value('c23_datetime').toInstant()]*.toString() }`,
		"18446744073709551615 4294967295 2024-07-01T04:00:00.000001Z 2024-07-01T10:00:00.500Z")
	f.sql("DELETE FROM t")
	f.catchUp(0, job)
	f.holds()
}

func syncSettings(f follower) {
	f.sql(`CREATE TABLE parent (id INT PRIMARY KEY); CREATE VIEW v AS SELECT * FROM parent; CREATE TABLE old (id INT, name TEXT) ENGINE = MyISAM;
		CREATE TABLE t (id INT PRIMARY KEY, name TEXT, p INT, CONSTRAINT up FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE);
		SET GLOBAL binlog_format = 'MIXED', GLOBAL binlog_row_image = 'MINIMAL', GLOBAL binlog_row_metadata = 'MINIMAL'`)
	job := f.job(plainSource)
	refusal := f.catchUp(2, job).says("binlog_format = 'ROW'").says("binlog_row_image = 'FULL'").says("binlog_row_metadata = 'FULL'")
	_, fixes, _ := strings.Cut(refusal.stderr.String(), ":\n")
	f.sql(fixes + "\nDO 1")

	f.catchUp(2, job, "--mysql", f.DSN).says("GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO 'reader'@'127.0.0.1';")
	wrong := f.catchUp(2, job, "--mysql", strings.Replace(f.SyncDSN, "@", "x@", 1)).says("Access denied")
	if strings.Contains(wrong.stderr.String(), testservers.MySQLPassword) {
		f.t.Errorf("the password is shown: %v", wrong)
	}
	for _, c := range [][3]string{
		{"table: t", "table: v", "is a view"}, {"table: t", "table: old", "ENGINE = InnoDB;"}, {"table: t", "table: none", "no table shop.none"},
		{"name: name", "name: title", `no column "title"`}, {"table: t", "file: t.csv", "job.yaml:2: sync follows tables"},
	} {
		f.catchUp(2, f.job(strings.Replace(plainSource, c[0], c[1], 1))).says(c[2])
	}
	if !f.MariaDB {
		f.sql("REVOKE RELOAD ON *.* FROM follower@'127.0.0.1'")
		defer f.sql("GRANT RELOAD ON *.* TO follower@'127.0.0.1'")
		f.catchUp(2, f.job(plainSource)).says("GRANT RELOAD")
		f.sql("GRANT LOCK TABLES ON shop.* TO follower@'127.0.0.1'")
	}
	f.catchUp(0, f.job(plainSource))

	// The login must see the table that a cascade comes from, whose own foreign keys may lead on.
	f.sql(`CREATE DATABASE hidden; CREATE TABLE hidden.root (id INT PRIMARY KEY);
		ALTER TABLE parent ADD FOREIGN KEY (id) REFERENCES hidden.root (id) ON DELETE CASCADE`)
	defer f.sql("DROP TABLE t, parent; DROP DATABASE hidden")
	f.catchUp(2, f.job(plainSource)).says("GRANT SELECT ON `hidden`.`root`")
}

func syncDrift(f follower) {
	f.sql(shopTables + `INSERT INTO users VALUES (1, 'Ann', 'a@x', '55', 'p'), (2, 'Bob', 'b@x', '66', NULL), (3, 'Cy', NULL, '55', NULL);
		INSERT INTO calls VALUES (1, 1, 2, 5, 'x'), (2, 1, 2, 5, 'x'), (3, 2, 1, 1, NULL); INSERT INTO orders VALUES (1, 3), (2, 1)`)
	job := f.job(strings.Join(shopSources, ""))
	f.catchUp(0, job)
	f.sql(`INSERT INTO users (id, name) VALUES (4, 'Di'); ALTER TABLE users ADD spare INT FIRST, MODIFY name VARCHAR(50) AFTER tags;
		INSERT INTO users (id, name, email, spare) VALUES (5, 'Ed', 'e@x', 7); ALTER TABLE users DROP spare; UPDATE users SET name = 'Dee' WHERE id = 4;
		CREATE TABLE users_copy AS SELECT 1 AS id WHERE FALSE; TRUNCATE users_copy; DROP TABLE users_copy /* users */`)
	f.catchUp(0, job).says("mapped by name").changes("2 1 0")
	f.equalsTables()

	f.query(`g.addV('Audit').property('k', 'a').as('a').V().has('User', 'k', '1').addE('knows').to('a').iterate()`)
	stops := func(statements string, words ...string) {
		f.t.Helper()
		f.sql(statements)
		f.catchUp(1, job).says(append(words, "--resnapshot")...)
		f.catchUp(0, job, "--resnapshot")
		f.equalsTables("Audit:a", "User:1 -knows-> Audit:a")
	}
	f.sql(`UPDATE users SET email = NULL WHERE id = 1; UPDATE users SET email = 'a@x', tags = 'q' WHERE id = 2; UPDATE users SET email = 'b@x' WHERE id = 1;
		DELETE FROM orders WHERE buyer = 3; DELETE FROM users WHERE id IN (3, 5); DELETE FROM calls WHERE id = 1; UPDATE calls SET secs = 2 WHERE id = 3;
		INSERT INTO users (id, phone) VALUES (6, '77'); FLUSH BINARY LOGS`)
	f.purge()
	f.catchUp(1, job).says("purged")
	stops("DO 1", "no longer has its binlog")
	stops("TRUNCATE /* all */ TABLE `shop`.calls", "TRUNCATE", "shop.calls")
	if long {
		stops("ALTER TABLE users DROP name; ALTER TABLE users ADD name TEXT", "DROP of the mapped column name")
		stops("SET binlog_format = STATEMENT; UPDATE users SET name = 'same'; SET binlog_format = ROW", "UPDATE", "binlog_format")
		stops("SET binlog_row_image = MINIMAL; UPDATE users SET name = 'new'; SET binlog_row_image = FULL", "binlog_row_image")
		stops("XA START 'x'; INSERT INTO users (id) VALUES (8); XA END 'x'; XA PREPARE 'x'; XA ROLLBACK 'x'", "XA")
		stops("CREATE TABLE next LIKE orders; RENAME TABLE orders TO last, next TO orders", "RENAME TABLE")
	}
}
