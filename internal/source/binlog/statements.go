package binlog

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A statement in the binlog comes without the rows that it changed. So it passes only if it is of a kind that is known to
// change none that are followed. The kinds are those of the chapters "SQL Statements" in the manuals of MySQL 8.4 and MariaDB.

// effect is what a statement may have done to the followed rows, from the least to the worst.
type effect int

const (
	harmless effect = iota
	// mayChange is mended by comparing the tables with the graph.
	mayChange
	// breaks stops the sync, as the mapping may no longer fit, or a comparison might remove more than anybody meant.
	breaks
)

type verdict struct {
	effect effect
	cause  string
	// redefines says that foreign keys may have come or gone.
	redefines bool
}

var (
	// harmlessVerbs begin statements about transactions, accounts, caches and plugins.
	harmlessVerbs = strings.Fields("BEGIN COMMIT ROLLBACK SAVEPOINT RELEASE XA GRANT REVOKE FLUSH OPTIMIZE INSTALL UNINSTALL")
	// harmlessObjects have no rows, so they may be created, altered, renamed and dropped. An index that does not fit fails.
	harmlessObjects = strings.Fields("USER ROLE VIEW TRIGGER FUNCTION PROCEDURE PACKAGE EVENT LIBRARY SERVER INSTANCE " +
		"TABLESPACE LOGFILE RESOURCE REFERENCE INDEX TEMPORARY")
	// objectOptions may stand between CREATE or ALTER and the kind of object.
	objectOptions = strings.Fields("OR REPLACE ONLINE IGNORE UNIQUE FULLTEXT SPATIAL VECTOR AGGREGATE UNDO " +
		"ALGORITHM = UNDEFINED MERGE TEMPTABLE SQL SECURITY INVOKER JSON RELATIONAL DUALITY")
)

// judge tells what a statement does, which ran in a default database.
func (w *watch) judge(database, statement string, mode sqlMode) verdict {
	list := splitWords(statement, mode)
	first := list.at(0)
	switch {
	case len(list) == 0 || first.is(harmlessVerbs...):
		return verdict{}
	case first.is("ANALYZE") && list[1:].skip("NO_WRITE_TO_BINLOG", "LOCAL").at(0).is("TABLE", "TABLES"):
		return verdict{} // MariaDB's other ANALYZE runs a statement
	case list.startWith("SET", "PASSWORD") || list.startWith("SET", "DEFAULT", "ROLE"):
		return verdict{}
	case !utf8.ValidString(statement) && slices.ContainsFunc(w.tables, (*Table).hasWideName):
		return verdict{effect: mayChange, cause: "a statement that is not in UTF-8 may name a followed table", redefines: true}
	case len(list) == maxWords:
		return w.judgeOther(database, list)
	case first.is("TRUNCATE"):
		return w.judgeTables("TRUNCATE", w.named(database, list[1:]))
	case first.is("REPAIR"):
		return w.judgeTables("REPAIR TABLE", w.named(database, list[1:]))
	case first.is("CREATE", "ALTER", "DROP", "RENAME"):
		return w.judgeDefinition(database, list)
	}
	return w.judgeOther(database, list)
}

func (t *Table) hasWideName() bool { return utf8.RuneCountInString(t.String()) < len(t.String()) }

// skipObjectOptions returns the words from the kind of object on.
func skipObjectOptions(list words) words {
	for {
		list = list.skip(objectOptions...)
		switch {
		case list.startWith("DEFINER", "=") && list.at(3).is("@"):
			list = list.from(5)
		case list.startWith("DEFINER", "="):
			list = list.from(3)
		case list.startWith("DEFINER"):
			list = list[1:]
		default:
			return list
		}
	}
}

func (w *watch) judgeDefinition(database string, list words) verdict {
	verb, replaces := strings.ToUpper(list[0].text), list[1:].startWith("OR", "REPLACE")
	if replaces {
		verb += " OR REPLACE"
	}
	object := skipObjectOptions(list[1:])
	rest := object.from(1).skip("IF", "NOT", "EXISTS")
	isTable := object.at(0).is("TABLE", "TABLES", "SEQUENCE") // MariaDB keeps a sequence as a table
	switch {
	case object.startWith("TEMPORARY") && rest.have("SELECT"):
		return loggedWithoutRows("CREATE TABLE ... SELECT")
	case object.at(0).is(harmlessObjects...):
		return verdict{}
	case object.at(0).is("DATABASE", "SCHEMA") && (verb == "CREATE" || verb == "ALTER"):
		return verdict{}
	case object.at(0).is("DATABASE", "SCHEMA"):
		return w.judgeTables(verb+" DATABASE", w.inDatabase(rest.at(0).text))
	case !isTable:
		return w.judgeOther(database, list)
	case verb == "ALTER":
		return w.judgeAlter(database, rest, list[:len(list)-len(object)].have("IGNORE"))
	case verb == "DROP" || verb == "RENAME":
		return w.judgeTables(verb+" TABLE", w.named(database, rest))
	}
	name, definition := rest.cutTableName(database)
	t := w.find(name)
	switch {
	case t != nil && replaces:
		return w.judgeTables(verb+" TABLE", []*Table{t})
	case definition.have("SELECT") && t != nil:
		return w.judgeTables("CREATE TABLE ... SELECT", []*Table{t})
	case definition.have("SELECT"): // with rows in the binlog, the query is left out
		return loggedWithoutRows("CREATE TABLE ... SELECT")
	}
	return verdict{redefines: t != nil}
}

// judgeTables is for a statement that may replace all rows of some watched tables.
func (w *watch) judgeTables(what string, tables []*Table) verdict {
	if i := slices.IndexFunc(tables, w.follows); i >= 0 {
		const format = "%s changed %s, and the binlog does not have the rows that it changed"
		return verdict{effect: breaks, cause: fmt.Sprintf(format, what, tables[i])}
	}
	if len(tables) > 0 {
		return verdict{effect: mayChange, cause: fmt.Sprintf("%s changed %s, whose changes cascade", what, tables[0]), redefines: true}
	}
	return verdict{}
}

// judgeOther is for a change of rows that was logged as a statement, and for all that is unknown. Either may reach any table,
// through a view, a trigger, a function or a foreign key.
func (w *watch) judgeOther(database string, list words) verdict {
	verb := strings.ToUpper(list[0].text)
	target, rest := list[1:].skip("INTO", "FROM", "IGNORE", "LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED").cutTableName(database)
	isInsert := list[0].is("INSERT", "REPLACE")
	hasOneTable := isInsert || list[0].is("UPDATE", "DELETE") && (len(rest) == 0 || rest.at(0).is("SET", "WHERE"))
	// A managed server keeps its house in that database, which can have no triggers.
	if hasOneTable && target.database == "mysql" && !rest.have("SELECT") {
		return verdict{}
	}
	if hasOneTable {
		return w.judgeTargets(verb, []*Table{w.find(target)})
	}
	return w.judgeTargets(verb, w.named(database, list[1:]))
}

func (w *watch) judgeTargets(verb string, targets []*Table) verdict {
	if i := slices.IndexFunc(targets, w.follows); i >= 0 {
		const format = "%s on %s was logged as a statement, without its rows; its writer must use binlog_format = ROW"
		return verdict{effect: breaks, cause: fmt.Sprintf(format, verb, targets[i])}
	}
	return loggedWithoutRows(verb)
}

func loggedWithoutRows(verb string) verdict {
	const format = "%.40s was logged as a statement, which may have changed any table (binlog_format = ROW in its session would avoid that)"
	return verdict{effect: mayChange, cause: fmt.Sprintf(format, verb)}
}
