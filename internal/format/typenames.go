package format

// TypeNames lists for a message the types that schema.ParseType reads.
const TypeNames = "String, Character, Boolean, Byte, Short, Integer, Long, Float, Double, Date, Instant, UUID or Geoshape"
