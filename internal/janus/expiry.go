package janus

import "jgload/schema"

// ExpiryKey stands for a cell's time to live, and is no key of any graph: JanusGraph reserves its name. From an export to the
// server, an element or a property has under it the second since 1970 at which it expires, or NeverExpires.
var ExpiryKey = &RelationType{Name: "~expires", TypeName: schema.Long.String(), Type: schema.Long, Cardinality: schema.Single.String()}

// NeverExpires is for a cell that was written before its label or key got a TTL.
const NeverExpires = 0
