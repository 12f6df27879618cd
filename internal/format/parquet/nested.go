package parquet

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/internal/format"
	"jgload/internal/format/mapper"
	"jgload/internal/format/value"
	"jgload/internal/janus"
	"jgload/schema"
)

// assembler puts the values of several leaves together as JSON. Each method takes the cursors of its node's leaves.
type assembler struct {
	parser format.Parser
	value  janus.Value
	text   []byte
}

// appendField adds a field that is not simple to an item: each element of a list, or else the whole.
func (a *assembler) appendField(item []byte, f *field, cursors []cursor, room *room) ([]byte, error) {
	add := func(n *node) error {
		a.text = a.text[:0]
		if err := a.write(n, cursors); err != nil {
			return err
		}
		switch {
		case string(a.text) != "null":
			item = format.AppendText(append(item, markValue), a.text)
		case n != f.node:
			item = append(item, markNullElement)
		}
		return room.take(item)
	}
	level, err := cursors[0].definitionLevel()
	switch {
	case err != nil:
	case f.node.kind != listNode:
		err = add(f.node)
	case level < f.node.present:
		item = append(item, markNullList)
		err = skipOne(cursors)
	default:
		err = eachElement(f.node, cursors, func() error { return add(f.node.inner[0]) })
	}
	return append(item, markEnd), err
}

func (a *assembler) write(n *node, cursors []cursor) error {
	level, err := cursors[0].definitionLevel()
	switch {
	case err != nil:
		return err
	case len(a.text) > format.MaxRecordSize:
		return errLongRow
	case level < n.present:
		a.text = append(a.text, "null"...)
		return skipOne(cursors)
	case n.kind == leafNode:
		return a.writeLeaf(&cursors[0])
	case n.kind == structNode:
		return a.enclose('{', '}', func() error { return a.writeMembers(n, cursors) })
	case n.kind == mapNode:
		return a.enclose('{', '}', func() error {
			return eachElement(n, cursors, func() error { return a.writeEntry(n.inner[0], cursors) })
		})
	}
	return a.enclose('[', ']', func() error {
		return eachElement(n, cursors, func() error { return a.writeListed(n.inner[0], cursors) })
	})
}

// enclose takes a function that ends each value with a comma.
func (a *assembler) enclose(opening, closing byte, write func() error) error {
	a.text = append(a.text, opening)
	err := write()
	if last := len(a.text) - 1; a.text[last] == ',' {
		a.text = a.text[:last]
	}
	a.text = append(a.text, closing)
	return err
}

func (a *assembler) writeListed(n *node, cursors []cursor) error {
	err := a.write(n, cursors)
	a.text = append(a.text, ',')
	return err
}

func (a *assembler) writeMembers(n *node, cursors []cursor) error {
	for _, inner := range n.inner {
		if len(inner.leaves) == 0 {
			continue
		}
		a.text, _ = jsontext.AppendQuote(a.text, inner.name) // it marks what is not UTF-8
		a.text = append(a.text, ':')
		if err := a.writeListed(inner, cursors[:len(inner.leaves)]); err != nil {
			return err
		}
		cursors = cursors[len(inner.leaves):]
	}
	return nil
}

// writeEntry quotes a key that is no text, as JSON demands.
func (a *assembler) writeEntry(entry *node, cursors []cursor) error {
	key, start := entry.inner[0], len(a.text)
	if err := a.write(key, cursors[:len(key.leaves)]); err != nil {
		return err
	}
	if a.text[start] != '"' {
		a.text, _ = jsontext.AppendQuote(a.text[:start], string(a.text[start:]))
	}
	a.text = append(a.text, ':')
	return a.writeListed(entry.inner[1], cursors[len(key.leaves):])
}

var errNotText = errors.New("expected text in UTF-8")

func (a *assembler) writeLeaf(c *cursor) error {
	v := c.take()
	var bits uint64
	var long []byte
	if c.long {
		long = v.ByteArray()
	} else {
		bits = v.Uint64()
	}
	a.parser.Scratch = a.parser.Scratch[:0]
	if !c.read(&a.parser, value.Reset(&a.value, schema.Untyped), bits, long) {
		return fmt.Errorf("found %s, %w", format.Show(long), errNotText)
	}
	if c.typ == schema.Untyped {
		a.text = append(a.text, "null"...)
		return nil
	}
	a.text = mapper.AppendJSON(a.text, &a.parser, &a.value)
	return nil
}

// eachElement calls visit to read each element of a list, or entry of a map, that is not null.
func eachElement(n *node, cursors []cursor, visit func() error) error {
	first := &cursors[0]
	if first.next[0].DefinitionLevel() < n.filled {
		return skipOne(cursors)
	}
	for {
		if err := visit(); err != nil {
			return err
		}
		switch err := first.fill(); {
		case err == io.EOF:
			return nil
		case err != nil:
			return err
		case first.next[0].RepetitionLevel() < n.repetition:
			return nil
		}
	}
}

// skipOne passes over the one value that each leaf has for a node that is null or empty.
func skipOne(cursors []cursor) error {
	for i := range cursors {
		if _, err := cursors[i].definitionLevel(); err != nil {
			return err
		}
		cursors[i].take()
	}
	return nil
}
