package testservers

import (
	"cmp"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// MySQLPassword is that of the logins in a MySQL's DSNs.
const MySQLPassword = "secret-of-the-test"

// MySQLOptions choose a server. The zero value is the mysqld on PATH, where `make test` puts it, with no binlog.
type MySQLOptions struct {
	MariaDB bool   // the mariadbd on PATH
	Version string // of MySQL, such as 8.0, which is then installed
	Binlog  bool   // with the settings that sync needs
	GTID    bool   // for MySQL
}

// MySQL is a server with one database, named shop. Its time zone is not UTC.
type MySQL struct {
	MySQLOptions
	Address string
	DSN     string  // of a login that may only read
	SyncDSN string  // of one with just what sync needs
	DB      *sql.DB // as root; it takes several statements at once

	t       Owner
	command []string
	kill    func()
}

// StartMySQL returns when the server is ready.
func StartMySQL(t Owner, options MySQLOptions) *MySQL {
	t.Helper()
	mysql.SetLogger(&mysql.NopLogger{}) // it would report each restart
	me, err := user.Current()
	check(t, err)
	port := FreePort(t, "127.0.0.1")
	m := &MySQL{MySQLOptions: options, Address: hostPort("127.0.0.1", port), t: t}
	// A server that starts deletes the temporary tables in its --tmpdir, even those of another.
	dir := t.TempDir()
	common := []string{"--no-defaults", "--user=" + me.Username, "--datadir=" + filepath.Join(dir, "data"), "--tmpdir=" + dir}
	var initialize []string
	if options.MariaDB {
		initialize = slices.Concat([]string{"mariadb-install-db"}, common, []string{"--auth-root-authentication-method=normal", "--skip-test-db"})
		m.command = slices.Concat([]string{"mariadbd"}, common, []string{"--character-set-server=utf8mb4"})
	} else {
		m.command = slices.Concat([]string{mysqld(t, options.Version)}, common,
			[]string{"--performance-schema=OFF", "--innodb-flush-method=nosync", "--innodb-redo-log-capacity=64M", "--mysqlx=OFF", "--skip-log-bin"})
		initialize = append(slices.Clone(m.command), "--initialize-insecure")
	}
	if printed, err := exec.Command(initialize[0], initialize[1:]...).CombinedOutput(); err != nil {
		t.Fatalf("%v; scripts/test-tools.sh installs %s, and prints the folders to put on PATH\n%s", err, initialize[0], printed)
	}
	m.command = append(m.command, "--bind-address=127.0.0.1", fmt.Sprint("--port=", port), "--socket=mysql.sock", "--default-time-zone=+08:00",
		"--innodb-flush-log-at-trx-commit=2")
	if options.Binlog {
		m.command = append(slices.DeleteFunc(m.command, func(flag string) bool { return flag == "--skip-log-bin" }),
			"--log-bin=binlog", "--server-id=1", "--binlog-format=ROW", "--binlog-row-metadata=FULL", "--sync-binlog=0")
	}
	if options.GTID {
		m.command = append(m.command, "--gtid-mode=ON", "--enforce-gtid-consistency=ON")
	}

	address := "@tcp(" + m.Address + ")/"
	m.DB, err = sql.Open("mysql", "root"+address)
	check(t, err)
	m.start()
	m.Exec(t, "CREATE DATABASE shop")
	m.DB.Close()
	m.DSN, m.SyncDSN = "reader:"+MySQLPassword+address+"shop", "follower:"+MySQLPassword+address+"shop"
	m.DB, err = sql.Open("mysql", "root"+address+"shop?multiStatements=true")
	check(t, err)
	t.Cleanup(func() { m.DB.Close() })
	m.Exec(t, strings.ReplaceAll(`CREATE USER reader@'127.0.0.1' IDENTIFIED BY 'PASSWORD'; GRANT SELECT ON shop.* TO reader@'127.0.0.1';
		CREATE USER follower@'127.0.0.1' IDENTIFIED BY 'PASSWORD'; GRANT SELECT ON shop.* TO follower@'127.0.0.1';
		GRANT REPLICATION SLAVE, REPLICATION CLIENT, RELOAD ON *.* TO follower@'127.0.0.1';
		DELETE FROM mysql.user WHERE user = ''; FLUSH PRIVILEGES`,
		"PASSWORD", MySQLPassword))
	return m
}

// mysqld passes over the link of that name that MariaDB installs.
func mysqld(t Owner, version string) string {
	if version == "" {
		for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
			if program, err := filepath.EvalSymlinks(filepath.Join(folder, "mysqld")); err == nil && filepath.Base(program) != "mariadbd" {
				return program
			}
		}
		t.Fatal("MySQL's mysqld is not on PATH; scripts/test-tools.sh installs it, and prints the folders to put there")
	}
	cache, err := os.UserCacheDir()
	check(t, err)
	prefix := filepath.Join(cache, "jgload-test-tools", "mysql-"+version)
	program := filepath.Join(prefix, "bin", "mysqld")
	if _, err := os.Stat(program); err != nil {
		install := exec.Command("micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", "mysql-server="+version)
		if printed, err := install.CombinedOutput(); err != nil {
			t.Fatalf("installing MySQL %s: %v\n%s", version, err, printed)
		}
	}
	return program
}

func (m *MySQL) start() {
	m.t.Helper()
	m.kill = startProgram(m.t, nil, m.command[0], m.command[1:]...)
	retry(m.t, m.DB.Ping)
}

// Restart kills the server, and starts it on the same files.
func (m *MySQL) Restart() {
	m.t.Helper()
	m.kill()
	m.start()
}

func (o MySQLOptions) String() string {
	if o.MariaDB {
		return "MariaDB"
	}
	return "MySQL " + cmp.Or(o.Version, "8.4") + map[bool]string{true: " with GTIDs"}[o.GTID]
}

// Exec runs statements as root.
func (m *MySQL) Exec(t Owner, statements string) {
	t.Helper()
	if _, err := m.DB.Exec(statements); err != nil {
		t.Fatalf("%v\nin: %.300s", err, statements)
	}
}

// Empty drops all tables.
func (m *MySQL) Empty(t Owner) {
	t.Helper()
	m.Exec(t, "DROP DATABASE shop; CREATE DATABASE shop")
	m.DB.SetMaxIdleConns(0) // those that are open have no database now
	m.DB.SetMaxIdleConns(2)
}
