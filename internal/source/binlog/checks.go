package binlog

import (
	"context"
	"fmt"
	"slices"
	"strings"

	protocol "github.com/go-mysql-org/go-mysql/mysql"

	"jgload/internal/source/mysql"
	"jgload/internal/work"
)

// readSettings also tells what server this is.
func (s *Source) readSettings(ctx context.Context) error {
	rows, err := s.session.Texts(ctx, `SHOW GLOBAL VARIABLES WHERE variable_name IN ('version', 'server_id', 'server_uuid', 'gtid_mode',
		'log_bin', 'binlog_format', 'binlog_row_image', 'binlog_row_metadata', 'binlog_row_value_options', 'lower_case_table_names',
		'log_slave_updates', 'hostname', 'port', 'datadir')`)
	if err != nil {
		return err
	}
	login, err := s.session.Texts(ctx, "SELECT CURRENT_USER()")
	if err != nil {
		return err
	}
	at := strings.LastIndex(login[0][0], "@")
	s.settings = map[string]string{"login": fmt.Sprintf("'%s'@'%s'", login[0][0][:at], login[0][0][at+1:])}
	for _, row := range rows {
		s.settings[row[0]] = row[1]
	}
	s.identity.ID = s.settings["server_uuid"]
	s.identity.Home = s.identity.ID
	if strings.Contains(s.settings["version"], "MariaDB") {
		s.flavor = protocol.MariaDBFlavor
		s.identity.ID = s.settings["server_id"]
		s.identity.Home = s.settings["hostname"] + ":" + s.settings["port"] + ":" + s.settings["datadir"]
	}
	return nil
}

var neededSettings = []struct{ name, value string }{
	{"binlog_format", "ROW"}, {"binlog_row_image", "FULL"}, {"binlog_row_metadata", "FULL"}, {"binlog_row_value_options", ""},
}

// checkSettings refuses a server whose binlog would lack changes or values, with all that has to change.
func (s *Source) checkSettings(ctx context.Context) error {
	if _, ok := s.settings["binlog_row_metadata"]; !ok {
		return work.Refuse("the binlog of version %s has no names of columns; sync needs MySQL 8.0 or MariaDB 10.5, or later",
			s.settings["version"])
	}
	set := "SET PERSIST"
	if s.isMariaDB() {
		set = "SET GLOBAL"
	}
	var fixes []string
	if s.settings["log_bin"] != "ON" {
		fixes = append(fixes, "-- log_bin is OFF: restart the server with --log-bin")
	}
	for _, need := range neededSettings {
		if have := s.settings[need.name]; have != need.value {
			fixes = append(fixes, fmt.Sprintf("%s %s = '%s'; -- it is %s", set, need.name, need.value, have))
		}
	}
	if len(fixes) == 0 {
		return s.checkReplica(ctx)
	}
	if s.isMariaDB() {
		fixes = append(fixes, "-- and put the same in the server's option file")
	}
	return work.Refuse("its binlog would not show every change in full. "+
		"As an administrator, run this, and then have the writers reconnect:\n  %s", strings.Join(fixes, "\n  "))
}

func (s *Source) checkFilters(ctx context.Context, session *mysql.Session, tables []*Table) error {
	status, err := s.status(ctx, session)
	if err != nil {
		return err
	}
	only, ignored := strings.Split(status[2], ","), strings.Split(status[3], ",")
	for _, t := range tables {
		if status[2] != "" && !slices.Contains(only, t.Database) || status[2] == "" && slices.Contains(ignored, t.Database) {
			return work.Refuse("its binlog leaves out the database %s; "+
				"restart it with other --binlog-do-db and --binlog-ignore-db options", t.Database)
		}
	}
	return nil
}

func (s *Source) checkReplica(ctx context.Context) error {
	if s.settings["log_slave_updates"] != "OFF" {
		return nil
	}
	// A login that may not ask is no reason to stop.
	if sources, _ := s.session.Texts(ctx, "SHOW REPLICA STATUS"); len(sources) > 0 {
		return work.Refuse("it is a replica whose binlog lacks what it replicates; restart it with --log-slave-updates")
	}
	return nil
}
