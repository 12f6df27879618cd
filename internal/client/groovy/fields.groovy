// Goes before the scripts that read cells. cells.go has the form of the fields.
import org.janusgraph.diskstorage.Entry
import org.janusgraph.diskstorage.StaticBuffer
import org.janusgraph.diskstorage.keycolumnvalue.KeySliceQuery
import org.janusgraph.diskstorage.keycolumnvalue.SliceQuery

@groovy.transform.CompileStatic
static List<StaticBuffer> splitFields(String text) {
  def input = java.nio.ByteBuffer.wrap(Base64.decoder.decode(text))
  List<StaticBuffer> fields = []
  while (input.hasRemaining()) {
    byte[] field = new byte[input.getInt()]
    input.get(field)
    fields.add(org.janusgraph.diskstorage.util.StaticArrayBuffer.of(field))
  }
  fields
}

@groovy.transform.CompileStatic
static void writeCells(ByteArrayOutputStream bytes, StaticBuffer row, Iterator<Entry> entries, int limit) {
  def out = new DataOutputStream(bytes)
  while (bytes.size() < limit && entries.hasNext()) {
    Entry entry = entries.next()
    for (StaticBuffer field : [row, entry.column, entry.value]) {
      out.writeInt(field.length())
      out.write(field.getBytes(0, field.length()))
    }
    Integer ttl = entry.hasMetaData() ? (Integer) entry.metaData.get(org.janusgraph.diskstorage.EntryMetaData.TTL) : null
    out.writeInt(ttl == null ? -1 : ttl.intValue())
  }
}

static StaticBuffer columnAfter(StaticBuffer column) {
  org.janusgraph.diskstorage.util.StaticArrayBuffer.of(Arrays.copyOf(column.getBytes(0, column.length()), column.length() + 1))
}

