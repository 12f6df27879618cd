// Goes before a script. Describes a graph with the class of every value and all meta-properties, and with no id.
// With core, values are first made what GraphSON's core types can hold.
def typed = { target, boolean core ->
  def show = { p ->
    def x = p.value()
    if (core && (x instanceof Byte || x instanceof Short)) x = x.intValue()
    if (core && x instanceof Geoshape && x.type.name() == 'POINT') x = 'POINT (' + [x.point.longitude, x.point.latitude].collect {
      BigDecimal.valueOf(it).stripTrailingZeros().toPlainString() }.join(' ') + ')'
    if (core && x instanceof Geoshape && x.type.name() == 'CIRCLE') x = x.toString().replaceFirst(/, .*/, ', ' + x.shape.radius + ')')
    if (core && (x instanceof Character || x instanceof java.time.Instant || x instanceof Geoshape)) x = x.toString()
    def text = x instanceof Date ? String.valueOf(x.time) : x.toString()
    p.key() + '=' + (text.length() > 100 ? text.sha256() : text.toCharArray().collect { it > 126 ? '\\' + (it as int) : it }.join('')) + ':' + x.class.simpleName
  }
  def vertices = target.vertices().toList()
  def names = vertices.collectEntries { v ->
    [v.id(), v.label() + v.properties().toList().sort { it.key() }.collect { show(it) + it.properties().collect(show).sort() }]
  }
  def edges = { v, direction ->
    v.edges(direction).collect { [direction, names[it.outVertex().id()].md5(), it.label(), names[it.inVertex().id()].md5(), it.properties().collect(show).sort()].join(' ') }
  }
  vertices.collectMany { [names[it.id()]] + edges(it, Direction.OUT) + edges(it, Direction.IN) }
}
