package binlog

import (
	"fmt"
	"slices"
	"strings"
)

var (
	// harmlessClauses begin the parts of an ALTER TABLE that keep every row and value, or else fail.
	harmlessClauses = phrases("ALTER, DISABLE KEYS, ENABLE KEYS, FORCE, ORDER BY, WITH VALIDATION, WITHOUT VALIDATION, " +
		"ADD INDEX, ADD KEY, ADD UNIQUE, ADD FULLTEXT, ADD SPATIAL, ADD VECTOR INDEX, ADD VECTOR KEY, ADD FOREIGN KEY, ADD CHECK, " +
		"DROP INDEX, DROP KEY, DROP PRIMARY KEY, DROP CHECK, RENAME INDEX, RENAME KEY, " +
		"ADD PARTITION, ANALYZE PARTITION, CHECK PARTITION, OPTIMIZE PARTITION, REBUILD PARTITION, COALESCE PARTITION, " +
		"REMOVE PARTITIONING, PARTITION BY, SECONDARY_LOAD, SECONDARY_UNLOAD")
	// convertingClauses may change values, or hide a cascade that is no longer defined. The mapping still fits afterwards.
	convertingClauses = phrases("CONVERT TO, ADD PRIMARY KEY, ADD PERIOD FOR, DROP PERIOD FOR, DROP FOREIGN KEY, DROP CONSTRAINT, " +
		"REORGANIZE PARTITION")
	// harmlessOptions are the options of a table that say how it is stored. Each takes one value.
	harmlessOptions = strings.Fields("ALGORITHM LOCK AUTOEXTEND_SIZE AUTO_INCREMENT AVG_ROW_LENGTH CHARSET CHECKSUM COLLATE COMMENT " +
		"COMPRESSION DELAY_KEY_WRITE ENCRYPTED ENCRYPTION ENCRYPTION_KEY_ID ENGINE_ATTRIBUTE KEY_BLOCK_SIZE MAX_ROWS MIN_ROWS PACK_KEYS " +
		"PAGE_CHECKSUM PAGE_COMPRESSED PAGE_COMPRESSION_LEVEL ROW_FORMAT SECONDARY_ENGINE SECONDARY_ENGINE_ATTRIBUTE STATS_AUTO_RECALC " +
		"STATS_PERSISTENT STATS_SAMPLE_PAGES STORAGE TABLESPACE TRANSACTIONAL")
)

func phrases(text string) (list [][]string) {
	for phrase := range strings.SplitSeq(text, ",") {
		list = append(list, strings.Fields(phrase))
	}
	return list
}

func (list words) startWithAny(phrases [][]string) bool {
	return slices.ContainsFunc(phrases, func(phrase []string) bool { return list.startWith(phrase...) })
}

// judgeAlter takes an ALTER TABLE from the table's name on. With MariaDB's IGNORE, it deletes the rows that do not fit.
func (w *watch) judgeAlter(database string, list words, ignores bool) verdict {
	name, list := list.cutTableName(database)
	if list.startWith("WAIT") {
		list = list.from(2)
	}
	t := w.find(name)
	worst, what := harmless, ""
	if ignores {
		worst, what = breaks, "ALTER IGNORE TABLE"
	}
	touched := []*Table{t}
	for _, clause := range list.skip("NOWAIT").clauses() {
		touched = append(touched, w.otherTablesOf(database, clause)...)
		found, detail := judgeClause(t, clause)
		if found > worst {
			worst, what = found, "ALTER TABLE ... "+detail
		}
		if clause.at(0).is("ORDER", "ANALYZE", "CHECK", "OPTIMIZE", "REBUILD", "REORGANIZE") {
			break // the other commas are those of its list
		}
	}
	touched = slices.DeleteFunc(touched, func(t *Table) bool { return t == nil })
	switch {
	case worst == breaks:
		return w.judgeTables(what, touched)
	case worst == mayChange && t != nil:
		return verdict{effect: mayChange, cause: fmt.Sprintf("%s changed %s", what, t), redefines: true}
	}
	return verdict{redefines: t != nil}
}

// otherTablesOf returns the watched tables whose name or rows a clause takes, or gives rows to.
func (w *watch) otherTablesOf(database string, clause words) []*Table {
	if clause.at(0).is("RENAME", "EXCHANGE", "CONVERT") && !clause.at(1).is("COLUMN", "INDEX", "KEY") {
		return w.named(database, clause[1:])
	}
	return nil
}

// judgeClause also names the clause. The table is nil if it is not watched.
func judgeClause(t *Table, clause words) (effect, string) {
	if clause.startWith("ADD", "CONSTRAINT") {
		kind := slices.IndexFunc(clause, func(w word) bool { return w.is("PRIMARY", "UNIQUE", "FOREIGN", "CHECK") })
		clause = append(words{clause[0]}, clause.from(max(kind, 2))...)
	}
	verb := strings.ToUpper(clause.at(0).text)
	what := strings.TrimSpace(verb + " " + strings.ToUpper(clause.at(1).text))
	switch {
	case clause.have("SYSTEM", "VERSIONING"): // deleted rows then stay, as history
		return breaks, verb + " SYSTEM VERSIONING"
	case clause.startWithAny(harmlessClauses):
		return harmless, what
	case clause.startWithAny(convertingClauses):
		return mayChange, what
	case clause.at(1).is("PARTITION"):
		return breaks, what
	case clause.at(0).is("ADD", "DROP", "MODIFY", "CHANGE") || clause.startWith("RENAME", "COLUMN"):
		return judgeColumns(t, verb, clause[1:].skip("COLUMN", "IF", "NOT", "EXISTS"))
	case areHarmlessOptions(clause):
		return harmless, what
	}
	return breaks, verb
}

// judgeColumns takes a clause from the name of its column on.
func judgeColumns(t *Table, verb string, rest words) (effect, string) {
	if t == nil {
		return harmless, verb
	}
	names := []string{rest.at(0).text}
	switch {
	case verb == "ADD" && rest.startWith("("):
		definitions, _ := rest.cutBracket()
		names = append(names, namesIn(definitions)...)
	case verb == "CHANGE":
		names = append(names, rest.at(1).text)
	case verb == "RENAME":
		names = append(names, rest.at(2).text)
	}
	// MariaDB's ADD IF NOT EXISTS is logged even if the column was there.
	keepsNames := verb == "ADD" || verb == "MODIFY" || verb != "DROP" && strings.EqualFold(names[0], names[1])
	ifMapped := breaks
	if keepsNames {
		ifMapped = mayChange
	}
	for _, name := range names {
		if t.uses(name) {
			return ifMapped, verb + " of the mapped column " + name
		}
	}
	if (verb == "MODIFY" || verb == "CHANGE") && t.UsesGenerated() {
		return mayChange, verb + " of a column from which a mapped one may be generated"
	}
	return harmless, verb
}

// areHarmlessOptions reads options, which need no commas between them.
func areHarmlessOptions(list words) bool {
	for len(list) > 0 && !list.startWithAny(harmlessClauses) {
		list = list.skip("DEFAULT")
		option, value := strings.ToUpper(list.at(0).text), list.from(1).skip("SET", "=")
		isCharset := list.startWith("CHARACTER", "SET") || list.startWith("CHAR", "SET")
		staysInnoDB := option == "ENGINE" && strings.EqualFold(value.at(0).text, "InnoDB")
		if !isCharset && !staysInnoDB && !slices.Contains(harmlessOptions, option) {
			return false
		}
		list = value.from(1)
	}
	return true
}
