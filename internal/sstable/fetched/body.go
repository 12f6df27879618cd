package fetched

// numbers reads the fields of an item. Past its end, all reads give zeros.
type numbers struct {
	rest    []byte
	isShort bool
}

func (n *numbers) take(size uint64) []byte {
	if size > uint64(len(n.rest)) {
		n.isShort = true
		n.rest = nil
		return nil
	}
	taken := n.rest[:size:size]
	n.rest = n.rest[size:]
	return taken
}

func (n *numbers) byte() byte {
	if b := n.take(1); b != nil {
		return b[0]
	}
	return 0
}

func (n *numbers) vint() uint64 {
	value, size := nextVint(n.rest)
	n.isShort = n.isShort || size == 0
	n.rest = n.rest[size:]
	return value
}

// body reads what an item says of times and values.
type body struct {
	numbers
	*encoding
	isInvalid bool
}

func (c *cursor) openBody() body {
	b := body{numbers: numbers{rest: c.item.body}, encoding: &c.file.encoding}
	b.vint() // the size of the previous item
	return b
}

func (b *body) close() error {
	if b.isShort || b.isInvalid || len(b.rest) > 0 {
		return damaged("a row or a deletion is not in Cassandra's format")
	}
	return nil
}

func (b *body) timestamp() int64 { return int64(b.vint()) + b.baseTimestamp }

func (b *body) ttl() int64 {
	ttl := int64(int32(b.vint()) + int32(b.baseTTL))
	b.isInvalid = b.isInvalid || ttl <= 0
	return ttl
}

// second is an expiry, or the time of a deletion. Cassandra 5.0 has them wrap around to reach past 2038.
func (b *body) second() int64 {
	second := int64(int32(b.vint())) + b.baseDeletion
	b.isInvalid = b.isInvalid || second < 0 && !b.isUnsigned
	return int64(uint32(second))
}

func (b *body) deletion() deletion { return deletion{b.timestamp(), b.second()} }

// passMarker has the cursor's marker take effect.
func (c *cursor) passMarker() error {
	b := c.openBody()
	kind := c.item.kind
	b.isInvalid = kind.closes != (c.ofRange != noDeletion)
	if kind.closes {
		b.deletion()
		c.ofRange = noDeletion
	}
	if kind.opens {
		c.ofRange = b.deletion()
	}
	return b.close()
}

// readRow decodes the cursor's row.
func (c *cursor) readRow(mark, cell *version) (deletion, error) {
	b := c.openBody()
	flags := c.item.flags
	*mark, *cell = noVersion, noVersion
	if flags&hasTimestamp != 0 {
		mark.timestamp = b.timestamp()
	}
	if flags&hasTTL != 0 {
		mark.ttl = b.ttl()
		mark.end = b.second()
	}
	ofRow := noDeletion
	if flags&hasDeletion != 0 {
		ofRow = b.deletion()
	}
	lacksValue := flags&hasAllColumns == 0 && b.vint() != 0
	if b.hasValues && !lacksValue {
		b.readCell(mark, cell)
	}
	return ofRow, b.close()
}

func (b *body) readCell(mark, cell *version) {
	flags := b.byte()
	b.isInvalid = b.isInvalid || flags >= 2*usesRowTTL
	cell.timestamp = mark.timestamp
	if flags&usesRowTimestamp == 0 {
		cell.timestamp = b.timestamp()
	}
	switch {
	case flags&usesRowTTL != 0:
		cell.end, cell.ttl = mark.end, mark.ttl
	case flags&isExpiring != 0:
		cell.end = b.second()
		cell.ttl = b.ttl()
	case flags&isDeleted != 0:
		cell.end = b.second()
	}
	if flags&isEmpty == 0 {
		cell.value = b.take(b.vint())
	}
}
