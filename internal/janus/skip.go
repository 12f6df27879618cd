package janus

import (
	"cmp"
	"slices"

	"jgload/schema"
)

// skipper says how to find the end of a value of some class. The zero value cannot.
type skipper struct {
	name    string // of the class, unless it is one of the schema's types
	typed   schema.Type
	bits    int  // of each item of an array
	strings bool // it is an array of them
	flagged bool // a byte says whether it is null
	object  bool // each value names its own class
}

// classes are those of JanusGraph's own that jgload can pass over, by the number that stands before a value of the type Object.
var classes = map[uint64]*skipper{
	10: {typed: schema.Byte}, 11: {typed: schema.Short}, 12: {typed: schema.Integer}, 13: {typed: schema.Long},
	14: {typed: schema.Character}, 15: {typed: schema.Boolean}, 16: {typed: schema.Date}, 17: {typed: schema.Geoshape},
	18: {typed: schema.String}, 19: {typed: schema.Float}, 20: {typed: schema.Double}, 21: {typed: schema.UUID},
	22: {name: "byte[]", bits: 8}, 23: {name: "short[]", bits: 16}, 24: {name: "int[]", bits: 32}, 25: {name: "long[]", bits: 64},
	26: {name: "float[]", bits: 32}, 27: {name: "double[]", bits: 64}, 28: {name: "char[]", bits: 16}, 29: {name: "boolean[]", bits: 1},
	30: {name: "String[]", strings: true},
	64: {name: "Duration", typed: schema.Instant, flagged: true}, // seconds and nanoseconds, as an Instant has
	65: {typed: schema.Instant},
	68: {name: "HashMap", bits: 8, flagged: true}, // in Java's serialization
}

var unknownClass = &skipper{}

func skipperOf(key *RelationType) *skipper {
	if key.Type != schema.Untyped {
		return &skipper{typed: key.Type}
	}
	for _, class := range classes {
		if class.name == key.TypeName {
			return class
		}
	}
	return &skipper{name: key.TypeName, object: key.TypeName == "Object"}
}

// skip passes over a value as cells hold it. It returns the bare value if its key has one of the schema's types.
func (c *cursor) skip(s *skipper) (bare []byte, isNull bool) {
	switch {
	case s.name == "":
		bare = c.value(s.typed)
		return bare, bare == nil
	case s.object:
		class := c.number()
		return nil, class == 0 || c.skipBare(cmp.Or(classes[class], unknownClass))
	case s.flagged:
		flag := c.take(1)
		return nil, flag == nil || flag[0] == 0xff || c.skipBare(s)
	}
	return nil, c.skipBare(s)
}

// skipBare reports a null, which an array says in its length.
func (c *cursor) skipBare(s *skipper) (isNull bool) {
	if s.bits == 0 && !s.strings {
		_, rest, err := splitBare(s.typed, c.rest)
		c.rest = rest
		if err != nil {
			c.fail(err)
		}
		return false
	}
	length := c.number()
	switch {
	case length == 0:
		return true
	case length-1 > 8*uint64(len(c.rest)):
		c.fail(ErrMalformed)
	case s.strings:
		for range length - 1 {
			c.value(schema.String)
		}
	default:
		c.take((int(length-1)*s.bits + 7) / 8)
	}
	return false
}

// take returns nil if there are fewer bytes.
func (c *cursor) take(n int) []byte {
	if n > len(c.rest) {
		c.fail(ErrMalformed)
		return nil
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

// skipOrdered passes over what appendOrdered writes, whose bits a descending sort key has inverted.
func (c *cursor) skipOrdered(t schema.Type, inverted bool) (isNull bool) {
	zero := []byte{0, 0}
	if inverted {
		zero = []byte{0xff, 0xff}
	}
	if flag := c.take(1); flag == nil || flag[0] != zero[0] {
		return true
	}
	switch {
	case t == schema.String:
		for c.err == nil && !slices.Equal(c.take(2), zero) {
		}
	case t == schema.Integer:
		c.take(4)
	case fixedSizes[t] > 0:
		c.take(fixedSizes[t])
	default:
		c.fail(ErrUncovered)
	}
	return false
}
