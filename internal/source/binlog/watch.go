package binlog

import (
	"context"
	"slices"
	"strings"

	protocol "github.com/go-mysql-org/go-mysql/mysql"

	"jgload/internal/source/mysql"
	"jgload/internal/work"
)

// Action is what a foreign key does to the rows that refer to a row.
type Action int

// The actions. InnoDB takes them below the binlog, which shows only the parent's change.
const (
	NoAction Action = iota
	UpdatesRows
	DeletesRows
)

// ForeignKey is one with an action. Neither of its tables need be followed.
type ForeignKey struct {
	Name                   string
	Child, Parent          *Table
	Columns, ParentColumns []string
	OnDelete, OnUpdate     Action
	// Next are the keys that refer to the child, and so pass its changes on.
	Next []*ForeignKey
}

// reachesMapping reports whether an action can change anything that is mapped.
func (k *ForeignKey) reachesMapping(action Action) bool {
	if action != UpdatesRows {
		return action == DeletesRows
	}
	return slices.ContainsFunc(k.Columns, k.Child.uses) || k.Child.UsesGenerated() || slices.ContainsFunc(k.Next, k.updatesParentOf)
}

func (k *ForeignKey) updatesParentOf(next *ForeignKey) bool {
	isChanged := func(column string) bool { return containsName(k.Columns, column) }
	return next.OnUpdate != NoAction && slices.ContainsFunc(next.ParentColumns, isChanged)
}

// Updates reports whether the key may change the values of rows.
func (k *ForeignKey) Updates() bool { return k.OnDelete == UpdatesRows || k.OnUpdate == UpdatesRows }

// SetsOff reports whether the key's actions can lead to those of one of its Next.
func (k *ForeignKey) SetsOff(next *ForeignKey) bool {
	return k.OnDelete == DeletesRows && next.OnDelete != NoAction || k.Updates() && k.updatesParentOf(next)
}

func containsName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// watch is the tables whose changes matter: the followed ones, and those whose changes cascade to them. It never changes.
type watch struct {
	source *Source
	tables []*Table
	keys   map[*Table][]*ForeignKey // by their parent
}

func (w *watch) follows(t *Table) bool { return slices.Contains(w.source.Tables, t) }

// find returns nil for a table that is not watched.
func (w *watch) find(name tableName) *Table {
	for _, t := range w.tables {
		if w.source.sameName(t.Name, name.name) && w.source.sameName(t.Database, name.database) {
			return t
		}
	}
	return nil
}

// named returns the watched tables that any of the words may name.
func (w *watch) named(database string, list words) (tables []*Table) {
	for len(list) > 0 {
		if list[0].kind == literal {
			list = list[1:]
			continue
		}
		var name tableName
		name, list = list.cutTableName(database)
		if t := w.find(name); t != nil {
			tables = append(tables, t)
		}
	}
	return tables
}

func (w *watch) inDatabase(database string) []*Table {
	return slices.DeleteFunc(slices.Clone(w.tables), func(t *Table) bool { return !w.source.sameName(t.Database, database) })
}

// readWatch walks up the foreign keys as they are now. A statement that drops one is itself a reason to compare the tables,
// so it does no harm that the binlog may be older.
func (s *Source) readWatch(ctx context.Context, session *mysql.Session) (*watch, error) {
	w := &watch{source: s, tables: slices.Clone(s.Tables), keys: map[*Table][]*ForeignKey{}}
	for i := 0; i < len(w.tables); i++ {
		child := w.tables[i]
		// MariaDB's information_schema hides constraints from a login that may only select.
		definition, err := session.Texts(ctx, "SHOW CREATE TABLE "+child.Quoted())
		if hasCode(err, protocol.ER_TABLEACCESS_DENIED_ERROR) {
			return nil, work.Refuse("the login must be able to read all of %s, as its changes or its foreign keys reach the followed tables; "+
				"as an administrator, run:\n  GRANT SELECT ON %s TO %s;", child, child.Quoted(), s.settings["login"])
		}
		if hasCode(err, protocol.ER_NO_SUCH_TABLE, protocol.ER_BAD_DB_ERROR) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if !w.follows(child) {
			if err := describe(ctx, session, child); err != nil {
				return nil, err
			}
		}
		w.addKeys(child, definition[0][1])
	}
	for _, keys := range w.keys {
		for _, key := range keys {
			key.Next = w.keys[key.Child]
		}
	}
	return w, s.checkFilters(ctx, session, w.tables)
}

// addKeys reads the text of SHOW CREATE TABLE.
func (w *watch) addKeys(child *Table, definition string) {
	list := splitWords(definition, ansiQuotes)
	parts, _ := list.from(max(list.find("("), 0)).cutBracket()
	for _, part := range parts.clauses() {
		if !part.startWith("CONSTRAINT") || !part.from(2).startWith("FOREIGN", "KEY") {
			continue
		}
		columns, rest := part.from(4).cutBracket()
		parent, rest := rest.skip("REFERENCES").cutTableName(child.Database)
		parentColumns, actions := rest.cutBracket()
		key := &ForeignKey{Name: part[1].text, Child: child, Columns: namesIn(columns), ParentColumns: namesIn(parentColumns)}
		if actions.have("DELETE", "CASCADE") {
			key.OnDelete = DeletesRows
		} else if actions.have("DELETE", "SET") {
			key.OnDelete = UpdatesRows
		}
		if actions.have("UPDATE", "CASCADE") || actions.have("UPDATE", "SET") {
			key.OnUpdate = UpdatesRows
		}
		if key.OnDelete == NoAction && key.OnUpdate == NoAction {
			continue
		}
		key.Parent = w.find(parent)
		if key.Parent == nil {
			key.Parent = &Table{Database: parent.database, Name: parent.name}
			w.tables = append(w.tables, key.Parent)
		}
		w.keys[key.Parent] = append(w.keys[key.Parent], key)
	}
}

func namesIn(list words) (names []string) {
	for _, clause := range list.clauses() {
		names = append(names, clause.at(0).text)
	}
	return names
}

// Cascades returns the foreign keys by which rows of the followed tables can change.
func (s *Source) Cascades() (keys []*ForeignKey) {
	for _, parent := range s.watch.tables {
		for _, key := range s.watch.keys[parent] {
			if s.watch.follows(key.Child) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}
