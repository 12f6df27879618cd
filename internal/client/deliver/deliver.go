// Package deliver hands finished SSTables to Cassandra by way of Java: by import on one node of this machine, or by
// sstableloader. Package streaming needs no Java.
//
// Given a Cassandra distribution, it runs its nodetool or sstableloader for each delivery. Otherwise one JVM, the agent,
// serves all of a Deliverer's imports with the calls that nodetool makes; it starts in the background, so that its start-up
// overlaps the writing of the files. No child outlives this process.
//
// Logins and keys reach a child through its environment or a pipe, never by its arguments or a file.
//
// Success here means that Cassandra took every file, not that the files were sound: streaming checks
// nothing, and import little. Check them first.
package deliver

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"jgload/internal/client/access"
)

// Options say where the tools are.
type Options struct {
	// CassandraHome is a Cassandra distribution whose bin folder has the tools. It may be empty.
	CassandraHome string
	// Home is jgload's home, which keeps the compiled agent.
	Home string
}

// Deliverer delivers folders of SSTables. It is safe for concurrent use on different folders.
type Deliverer struct {
	tool    string // for messages
	deliver func(context.Context, folder) error
	flush   func(ctx context.Context, keyspace string, tables []string) error // nil unless it imports
	agent   *agent                                                            // nil with a distribution
}

// folder holds file sets for one table.
type folder struct {
	keyspace, table string
	path            string
	dataFiles       []string // the name of each set's Data.db
}

var cqlName = regexp.MustCompile(`^\w+$`)

// Deliver hands over all file sets in dir, which is <...>/<keyspace>/<table> and must hold no
// unfinished one. Import moves the files away; streaming leaves them. After an error, Cassandra may
// have some of them, or get them yet; to deliver a set twice does no harm.
func (d *Deliverer) Deliver(ctx context.Context, keyspace, table, dir string) error {
	f, err := readFolder(keyspace, table, dir)
	if err == nil {
		err = d.deliver(ctx, f)
	}
	if err != nil {
		return fmt.Errorf("%s of %s: %w", d.tool, dir, err)
	}
	return nil
}

// Flush has the node write what it holds of the tables in memory to disk, one table after the other. It is only for import.
func (d *Deliverer) Flush(ctx context.Context, keyspace string, tables ...string) error {
	if err := d.flush(ctx, keyspace, tables); err != nil {
		return fmt.Errorf("%s: flushing %s: %w", d.tool, keyspace, explain(access.JMX, err))
	}
	return nil
}

// Close stops the agent, and with it any delivery still under way.
func (d *Deliverer) Close() error {
	if d.agent != nil {
		d.agent.stop()
	}
	return nil
}

func readFolder(keyspace, table, dir string) (folder, error) {
	if !cqlName.MatchString(keyspace) || !cqlName.MatchString(table) {
		return folder{}, fmt.Errorf("%q.%q is not the name of a table", keyspace, table)
	}
	path, err := filepath.Abs(dir)
	if err != nil {
		return folder{}, err
	}
	if !strings.HasSuffix(path, "/"+keyspace+"/"+table) {
		return folder{}, fmt.Errorf("the folder's path must end in %s/%s", keyspace, table)
	}
	names, err := dataFiles(path)
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("the folder holds no SSTable")
	}
	return folder{keyspace, table, path, names}, err
}

func dataFiles(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), "-Data.db") {
			names = append(names, entry.Name())
		}
	}
	return names, err
}
