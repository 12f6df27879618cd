// Goes before the scripts that take definitions. Binding: packed, a list of items as base64 of gzip of JSON.
def items = new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper()
  .readValue(new java.util.zip.GZIPInputStream(new ByteArrayInputStream(packed.decodeBase64())), List)
def types = [String, Character, Boolean, Byte, Short, Integer, Long, Float, Double,
  java.util.Date, java.time.Instant, java.util.UUID, org.janusgraph.core.attribute.Geoshape, Object, java.time.Duration, HashMap,
  byte[], short[], int[], long[], float[], double[], char[], boolean[], String[]].collectEntries { [it.simpleName, it] }

