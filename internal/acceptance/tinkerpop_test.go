//go:build servers

package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const tinkerPopSchema = `
vertexLabels: [person, place]
edgeLabels: {knows: {}, visited: {}}
propertyKeys:
  name: {type: String}
  age: {type: Integer}
  big: {type: Long}
  share: {type: Float}
  weight: {type: Double}
  active: {type: Boolean}
  born: {type: Date}
  token: {type: UUID}
  site: {type: Geoshape}
  lived: {type: String, cardinality: LIST}
  from: {type: Integer}
  note: {type: String}`

// Both graphs are described by their names, since the loaded one has the other's ids as its keys.
const describeByName = `g.V().toList().collectMany { v ->
  def show = { p -> p.key() + '=' + p.value() + ':' + p.value().class.simpleName }
  def values = v.properties().findAll { it.key() != keyProperty }.sort { it.key() }.collect { show(it) + it.properties().collect(show).sort() }
  [v.label() + values] + v.edges(Direction.OUT).collect { v.value('name') + it.label() + it.inVertex().value('name') + it.properties().collect(show).sort() }
}.sort().join('\n')`

func TestFilesThatTinkerPopWrote(t *testing.T) {
	t.Parallel()
	source, g := newGraph(t), newGraph(t)
	source.applySchema(tinkerPopSchema)
	source.query(`def ann = graph.addVertex(T.label, 'person', 'name', 'Zoë <&>\n"', 'age', 31, 'big', 9007199254740993L, 'share', 0.1f, 'active', true)
		def bo = graph.addVertex(T.label, 'person', 'name', 'bo'), ulm = graph.addVertex('name', 'ulm')
		ann.addEdge('knows', bo, 'weight', 0.5d); ann.addEdge('knows', bo, 'weight', 0.5d); bo.addEdge('knows', bo); bo.addEdge('visited', ulm, 'note', '')
		[]`)
	export := func(name, writer string) string {
		text := source.query(`def out = new ByteArrayOutputStream(), io = org.apache.tinkerpop.gremlin.structure.io.graphson.GraphSONVersion
			def graphSON = { version -> graph.io(org.apache.tinkerpop.gremlin.structure.io.graphson.GraphSONIo.build(version)).writer().create() }
			` + writer + `.writeGraph(out, graph)
			out.toString('UTF-8')`)[0].(string)
		return g.file(name, text)
	}
	loads := func(file string, engine []string) {
		t.Helper()
		g.load(0, with(engine, file)...).reports(counts{Created: 3}, counts{Created: 4})
		if got, want := g.query(describeByName)[0], source.query(describeByName)[0]; got != want {
			t.Errorf("%s gave\n%s\nwant\n%s", file, got, want)
		}
		g.snapshot()
		g.verifies(file)
	}
	loads(export("graph.xml", "graph.io(IoCore.graphml()).writer().create()"), byStream)
	g.dropEverything()

	source.query(`def ann = g.V().has('age', 31).next()
		ann.property('born', new Date(-1234L), 'note', 'a guess'); ann.property('token', new UUID(1L, -2L)); ann.property('site', Geoshape.point(59.5d, -10.25d))
		ann.property('lived', 'Ulm', 'note', 'first', 'from', 1997); ann.property('lived', 'Bonn'); ann.property('lived', 'Ulm', 'from', 2004)
		[]`)
	loads(export("v2.json", "graphSON(io.V2_0)"), byCQL)
	g.dropEverything()
	file := export("v3.json", "graphSON(io.V3_0)")
	loads(file, byImport)

	g.query("g.V().properties('lived').has('from', 2004).property('from', 2005).iterate()")
	g.finds([]string{file}, lineOf(t, g.dir+"/"+file, `"Bonn"`)+` different: "Ulm" {from=2005}, not "Ulm" {from=2004}`)
}

// lineOf returns FILE:LINE for the first line that has the text.
func lineOf(t *testing.T, path, text string) string {
	content, err := os.ReadFile(path)
	must(t, err)
	before, _, _ := strings.Cut(string(content), text)
	return fmt.Sprintf("%s:%d", filepath.Base(path), 1+strings.Count(before, "\n"))
}
