// Builds, by JanusGraph's API, a graph of all that jgload itself would not write.
import java.time.Duration
import org.janusgraph.core.Cardinality as Many
import org.janusgraph.core.Multiplicity

def m = graph.openManagement()
def key = { name, type, cardinality = Many.SINGLE -> m.makePropertyKey(name).dataType(type).cardinality(cardinality).make() }
// The keys of a relation are stored in the order of their creation, so each of these has a key after it.
def odd = [
  any: Object, bytes: byte[], flags: boolean[], chars: char[], longs: long[], texts: String[], span: Duration, map: HashMap,
].collectEntries { name, type -> [name, key(name, type)] }
def name = key('name', String), city = key('city', String), since = key('since', Integer), weight = key('weight', Double)
def history = key('history', String, Many.LIST), tags = key('tags', String, Many.SET), things = key('things', Object, Many.SET)
def brief = key('brief', String)
key('unused', UUID)

m.makeVertexLabel('person').make()
m.makeVertexLabel('nobody').make()
m.makeVertexLabel('hub').partition().make()
m.makeVertexLabel('event').setStatic().make()
def flash = m.makeVertexLabel('flash').setStatic().make()
def knows = m.makeEdgeLabel('knows').make(), glance = m.makeEdgeLabel('glance').make()
m.makeEdgeLabel('seen').unidirected().make()
m.makeEdgeLabel('near').signature(odd.span, odd.bytes, since).make()
m.makeEdgeLabel('up').sortKey(name, since, weight).make()
m.makeEdgeLabel('down').sortKey(name, since, weight).sortOrder(org.janusgraph.graphdb.internal.Order.DESC).make()
for (multiplicity in Multiplicity.values()) m.makeEdgeLabel(multiplicity.name()).multiplicity(multiplicity).make()
[flash, glance, brief].each { m.setTTL(it, Duration.ofSeconds(1)) }

m.buildIndex('byName', Vertex).addKey(name).unique().buildCompositeIndex()
m.buildIndex('byCity', Vertex).addKey(city).buildCompositeIndex()
m.buildIndex('byTagAndCity', Vertex).addKey(tags).addKey(city).indexOnly(m.getVertexLabel('person')).buildCompositeIndex()
m.buildIndex('byThing', Vertex).addKey(things).buildCompositeIndex()
m.buildIndex('bySince', Edge).addKey(since).buildCompositeIndex()
m.buildIndex('cities', Vertex).addKey(city).buildMixedIndex('search')
m.buildIndex('weights', Edge).addKey(weight).buildMixedIndex('search')
m.buildIndex('neverWritten', Vertex).addKey(m.getPropertyKey('unused')).buildMixedIndex('search')
m.buildEdgeIndex(knows, 'recent', Direction.BOTH, Order.desc, since)
m.buildEdgeIndex(knows, 'heavy', Direction.IN, Order.asc, weight)
m.buildPropertyIndex(history, 'historyBySince', since)
for (fate in ['disabled', 'dropped']) {
  m.buildIndex(fate, Vertex).addKey(city).addKey(name).buildCompositeIndex()
  m.buildEdgeIndex(knows, fate + 'Copies', Direction.OUT, Order.asc, weight)
}
m.commit()

def random = new Random(7)
def people = (0..<40).collect { graph.addVertex(T.label, 'person', 'name', "p$it".toString(), 'city', "c${it % 3}".toString()) }
def hubs = (0..<3).collect { graph.addVertex(T.label, 'hub', 'name', "h$it".toString()) }
def plain = graph.addVertex(), event = graph.addVertex(T.label, 'event', 'name', 'e')
graph.addVertex('name', 'alone')
def all = people + hubs + [plain, event], pick = { all[random.nextInt(all.size())] }
120.times { pick().addEdge('knows', it % 3 ? pick() : hubs[0], 'since', it % 7) }
20.times { hubs[it % 2].addEdge('knows', pick(), 'weight', it as double) }
for (v in [people[0], hubs[0], hubs[1]]) ['knows', 'seen', 'SIMPLE'].each { v.addEdge(it, v) }
for (multiplicity in Multiplicity.values()) {
  people[1].addEdge(multiplicity.name(), hubs[2], 'weight', 1d)
  hubs[2].addEdge(multiplicity.name(), event)
  hubs[0].addEdge(multiplicity.name(), hubs[1])
}
for (v in [event, hubs[1], plain]) people[2].addEdge('seen', v)
for (label in ['up', 'down', 'near']) {
  people[3].addEdge(label, plain, 'name', 'é\u0100', 'since', -5, 'weight', 0.5d, 'city', 'x')
  people[3].addEdge(label, plain, 'since', 0, 'any', 3L)
  people[3].addEdge(label, plain, 'name', '', 'weight', -1d)
}

def oddValues = [
  bytes: [1, 2] as byte[], flags: [true] * 9 as boolean[], chars: 'aé'.toCharArray(), longs: [] as long[],
  texts: ['a', null, 'é'] as String[], span: Duration.ofMillis(1500), map: new HashMap([a: 1]),
]
def anyValues = oddValues.values() + [
  1 as byte, 2 as short, 300, 4L, 'c' as char, true, new Date(5), Geoshape.point(1, 2), Geoshape.circle(1, 2, 3), 'text',
  'é' * 17000, 1.5f, 2.5d, new UUID(1, 2), java.time.Instant.ofEpochMilli(1500), [1] as short[], [1] as int[], [1] as float[], [1] as double[],
]
for (pair in oddValues.collect { [it.key, it.value] } + anyValues.collect { ['any', it] }) {
  people[4].addEdge('MULTI', people[5], pair[0], pair[1], 'city', 'after')
  people[6].property('history', 'old', pair[0], pair[1], 'since', 1999)
}
anyValues.eachWithIndex { value, i -> people[i].property('any', value, 'weight', 1d) }
for (v in people.take(5) + hubs[0]) {
  ['a', 'b'].each { v.property('tags', it) }
  ['a', 2].each { v.property('things', it, 'since', 1) }
}

people[7].property('brief', 'soon gone')
people[7].addEdge('glance', people[8])
people[7].addEdge('seen', graph.addVertex('flash'))
graph.tx().commit()

// No other instance has the graph open, so there is nobody to wait for.
def act = { String fate, List actions ->
  for (action in actions) {
    m = graph.openManagement()
    for (index in [m.getGraphIndex(fate), m.getRelationIndex(m.getEdgeLabel('knows'), fate + 'Copies')]) {
      m.updateIndex(index, org.janusgraph.core.schema.SchemaAction.valueOf(action)).get()
    }
    m.commit()
  }
}
act('disabled', ['DISABLE_INDEX'])
act('dropped', ['DISABLE_INDEX', 'MARK_DISCARDED', 'DROP_INDEX'])
[]
