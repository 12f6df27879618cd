package parquet

import (
	"cmp"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"
)

// cursor reads the values of one column of a row group.
type cursor struct {
	leafColumn
	pages  parquet.Pages
	page   parquet.Page
	values parquet.ValueReader
	next   []parquet.Value
	buffer [256]parquet.Value
}

// fill makes next hold a value, unless there is none.
func (c *cursor) fill() error {
	for len(c.next) == 0 {
		if c.values == nil {
			parquet.Release(c.page)
			var err error
			c.page, err = c.pages.ReadPage()
			if err != nil {
				c.page = nil
				return err
			}
			c.values = c.page.Values()
		}
		n, err := c.values.ReadValues(c.buffer[:])
		c.next = c.buffer[:n]
		if err == io.EOF {
			c.values = nil
		} else if err != nil || n == 0 {
			return cmp.Or(err, io.ErrNoProgress)
		}
	}
	return nil
}

var errFewValues = errors.New("a column has fewer values than the row group has rows")

// definitionLevel is that of the next value, which must be there.
func (c *cursor) definitionLevel() (int, error) {
	switch err := c.fill(); err {
	case nil:
		return c.next[0].DefinitionLevel(), nil
	case io.EOF:
		return 0, errFewValues
	default:
		return 0, err
	}
}

// take returns the next value, which fill has found. It is valid until the next fill.
func (c *cursor) take() *parquet.Value {
	v := &c.next[0]
	c.next = c.next[1:]
	return v
}

func (c *cursor) close() {
	parquet.Release(c.page)
	c.pages.Close()
}
