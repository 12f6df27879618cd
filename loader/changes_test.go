//go:build servers

package loader_test

import (
	"strings"
	"sync"
	"testing"

	"jgload/internal/testing/testgraph"
	"jgload/loader"
	"jgload/parsers"
)

// during runs a script once, as a phase of the job is reported. Every phase is, at its end if not before.
func during(t *testing.T, g *testgraph.Graph, phase, script string) func(loader.Progress) {
	var once sync.Once
	return func(p loader.Progress) {
		if p.Phase == phase {
			once.Do(func() {
				if _, err := g.Client.Submit(t.Context(), script, nil); err != nil {
					t.Error(err)
				}
			})
		}
	}
}

func wantFailure(t *testing.T, opt loader.Options, text string) error {
	t.Helper()
	_, err := loader.Load(t.Context(), opt)
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want one with %q", err, text)
	}
	return err
}

const indexOnName = `
	def m = graph.openManagement(), index = m.buildIndex('byName', Vertex).addKey(m.getPropertyKey('name'))`

func TestAnIndexAddedWhileAJobWritesGetsItsElements(t *testing.T) {
	g := newGraph(t)
	opt := options(t, g, "~id,name\nann,Ann\n")
	opt.Progress = during(t, g, "write", indexOnName+`; index.buildCompositeIndex(); m.commit()`)
	wantLoad(t, opt, loader.Loaded, loader.Counts{Read: 1, Existing: 1})

	// The index is asked directly, as it is not enabled.
	found := g.Query(t, `def m = graph.openManagement(), tx = graph.newTransaction()
		try {
		  def index = m.getGraphIndex('byName').baseIndex
		  def slice = graph.indexSerializer.getQuery(index, Collections.singletonList(['Ann'].toArray()))
		  graph.indexSerializer.query(new org.janusgraph.graphdb.query.graph.JointIndexQuery.Subquery(index, slice), tx.txHandle, tx).count()
		} finally { tx.rollback(); m.rollback() }`, nil)
	if found[0] != int64(1) {
		t.Errorf("the index has %v entries for the vertex", found[0])
	}
}

func TestAUniqueIndexAddedWhileAJobReadsIsNoticed(t *testing.T) {
	g := newGraph(t)
	opt := options(t, g, "~id,name,inferred\nann,Same,x\nbo,Same,x\n")
	opt.Progress = during(t, g, "read", indexOnName+`; index.unique().buildCompositeIndex(); m.commit()`)
	wantFailure(t, opt, `definition of "name" changed`)

	opt.Progress, opt.MaxErrors = nil, 1
	opt.RejectsFile = t.TempDir() + "/rejects.jsonl"
	wantLoad(t, opt, loader.Loaded, loader.Counts{Read: 2, Created: 1, Rejected: 1})
}

func TestAResumedJobWritesAgainWhatWasDeliveredAndLost(t *testing.T) {
	g := newGraph(t)
	opt := options(t, g, "~id,name\nann,Ann\nbo,Bo\n")
	wantLoad(t, opt, loader.Loaded, loader.Counts{Read: 2, Created: 2})

	// Put the ledger back to just before the job closed, and take its vertices' rows away.
	g.Query(t, `
		def cql = graph.backend.storeManager.session, keyspace = graph.backend.storeManager.keyspaceName
		def blob = { java.nio.ByteBuffer.wrap(it.getBytes('UTF-8')) }, text = { java.nio.charset.StandardCharsets.UTF_8.decode(it).toString() }
		def rows = cql.execute('SELECT column1, value FROM ' + keyspace + '.jgload_ledger WHERE key = ?', blob('jobs'))
			.collectEntries { [text(it.getByteBuffer(0)), text(it.getByteBuffer(1))] }
		def id = rows.keySet().find { it.startsWith('job/') } - 'job/'
		rows.each { column, value ->
			def changed = value.replace('"state":"done"', '"state":"writing"').replace('"nonce"', '"writing":"' + id + '","nonce"')
			cql.execute('UPDATE ' + keyspace + '.jgload_ledger SET value = ? WHERE key = ? AND column1 = ? IF EXISTS', blob(changed), blob('jobs'), blob(column))
		}
		def kept = cql.execute('SELECT key, column1, value FROM ' + keyspace + '.edgestore').findAll { it.getByteBuffer(0).get(7) & 1 }
		cql.execute('TRUNCATE ' + keyspace + '.edgestore')
		kept.each { cql.execute('INSERT INTO ' + keyspace + '.edgestore (key, column1, value) VALUES (?, ?, ?)',
			it.getByteBuffer(0), it.getByteBuffer(1), it.getByteBuffer(2)) }
		[]`, nil)
	if n := g.Query(t, `g.V().count()`, nil)[0]; n != int64(0) {
		t.Fatalf("the graph still has %v vertices", n)
	}
	wantLoad(t, opt, loader.Loaded, loader.Counts{Read: 2, Created: 2})
	if got := g.Query(t, `g.V().values('name').toList().sort().join(' ')`, nil)[0]; got != "Ann Bo" {
		t.Errorf("the graph has %q", got)
	}
}

func TestUndeliveredFilesAreNotHiddenByALaterDeletion(t *testing.T) {
	g := testgraph.New(t)
	g.Query(t, `
		def m = graph.openManagement()
		m.buildIndex('byUid', Vertex).addKey(m.makePropertyKey('uid').dataType(String).make()).unique().buildCompositeIndex()
		m.commit()`, nil)
	opt := options(t, g, "~id\nann\n")
	opt.Deliver = "none"
	wantLoad(t, opt, loader.Undelivered, loader.Counts{Read: 1, Created: 1})

	g.Query(t, `g.addV().property('uid', 'ann').iterate()`, nil)
	g.Query(t, `g.V().drop().iterate()`, nil)
	opt.Deliver = "stream"
	wantLoad(t, opt, loader.Loaded, loader.Counts{Read: 1, Created: 1})
	if n := g.Query(t, `g.V().has('uid', 'ann').count()`, nil)[0]; n != int64(1) {
		t.Errorf("the index finds %v vertices", n)
	}
}

// The copy of a source that can be read only once goes to the job that takes the first one's place.
func TestAJobWithACopyOfItsInputCanStartOver(t *testing.T) {
	g := newGraph(t)
	wantLoad(t, options(t, g, "~id\nann\n"), loader.Loaded, loader.Counts{Read: 1, Created: 1})
	opt := options(t, g, "")
	opt.OnMissingVertex = "create"
	opt.Inputs = []loader.Input{{Path: "queue", Records: func(yield func(parsers.TextRecord, error) bool) {
		yield(parsers.TextRecord{Kind: parsers.Edge, Label: "knows", From: "ann", To: "bo"}, nil)
	}}}
	opt.Progress = during(t, g, "encode", `g.V().has('uid', 'ann').drop().iterate()`)
	if _, err := loader.Load(t.Context(), opt); err != nil {
		t.Fatal(err)
	}
	if got := g.Query(t, `g.V().has('uid', 'bo').in().values('uid').toList().join(' ')`, nil)[0]; got != "ann" {
		t.Errorf("the edges come from %q", got)
	}
}
