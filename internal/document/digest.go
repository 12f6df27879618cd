package document

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/zeebo/xxh3"

	"jgload/schema"
)

// Digest sums up the values that a document has in a Format's fields, whatever their order and spelling.
// It is 0 for a document that has none.
type Digest uint64

// hash is what one value in its canonical spelling adds to a Digest.
func (f *field) hash(value []byte) Digest { return Digest(xxh3.HashSeed(value, f.seed)) }

// tally sums up the values of an array.
type tally struct {
	sum          Digest
	dropsRepeats bool
	seen         map[Digest]bool
}

func (t *tally) add(value Digest) {
	if t.dropsRepeats {
		if t.seen[value] {
			return
		}
		if t.seen == nil {
			t.seen = map[Digest]bool{}
		}
		t.seen[value] = true
	}
	t.sum += value
}

// reader is the buffers for reading one document at a time.
type reader struct {
	source  bytes.Buffer
	decoder jsontext.Decoder
	text    []byte
}

var readers = sync.Pool{New: func() any { return new(reader) }}

// Java's strings may have half of a surrogate pair. The server has refused any repeated name.
var lenient = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

var errNoObject = errors.New("the document is not a JSON object")

// Digest reads a document that anybody has written. It fails only if that is no JSON object.
func (f *Format) Digest(source []byte) (digest Digest, _ error) {
	r := readers.Get().(*reader)
	defer readers.Put(r)
	r.source = *bytes.NewBuffer(source)
	r.decoder.Reset(&r.source, lenient...)
	if r.decoder.PeekKind() != '{' {
		return 0, errNoObject
	}
	err := r.each(func() error {
		name, err := r.decoder.ReadValue()
		if err != nil {
			return err
		}
		r.text, _ = jsontext.AppendUnquote(r.text[:0], name) // it mends what is not UTF-8
		field := f.byName[string(r.text)]
		if field == nil {
			return r.decoder.SkipValue()
		}
		part, err := r.member(field)
		digest += part
		return err
	})
	if err != nil {
		return 0, errors.Join(errNoObject, err)
	}
	if _, err := r.decoder.ReadToken(); err != io.EOF {
		return 0, errNoObject
	}
	return digest, nil
}

// each enters the object or array that is next, and calls read until it ends.
func (r *reader) each(read func() error) error {
	_, err := r.decoder.ReadToken()
	for err == nil && r.decoder.PeekKind() != '}' && r.decoder.PeekKind() != ']' {
		err = read()
	}
	if err == nil {
		_, err = r.decoder.ReadToken()
	}
	return err
}

func (r *reader) member(f *field) (Digest, error) {
	kind := r.decoder.PeekKind()
	switch {
	case kind == 'n':
		return 0, r.decoder.SkipValue()
	case !f.isArray:
		return r.value(f)
	case kind != '[':
		bare, err := r.value(f)
		return ^bare, err // JanusGraph's scripts would fail on it
	}
	// Whether JanusGraph repeats a value of a SET depends on its version and on the order of the writes.
	values := tally{dropsRepeats: f.isSet()}
	err := r.each(func() error {
		value, err := r.value(f)
		values.add(value)
		return err
	})
	return values.sum, err
}

func (r *reader) value(f *field) (_ Digest, err error) {
	r.text, err = r.appendCanonical(r.text[:0])
	if f.key.Type == schema.Date || f.key.Type == schema.Instant {
		r.text = canonicalDate(r.text)
	}
	return f.hash(r.text), err
}

// appendCanonical writes the next value without spaces, with its members in order, and with our spelling of strings and doubles.
func (r *reader) appendCanonical(dst []byte) (_ []byte, err error) {
	switch r.decoder.PeekKind() {
	case '{':
		return r.appendObject(dst)
	case '[':
		dst = append(dst, '[')
		start := len(dst)
		err = r.each(func() (err error) {
			dst, err = r.appendCanonical(separate(dst, len(dst)-start))
			return err
		})
		return append(dst, ']'), err
	}
	value, err := r.decoder.ReadValue()
	switch {
	case value.Kind() == '"' && bytes.IndexByte(value, '\\') >= 0:
		start := len(dst)
		dst, _ = jsontext.AppendUnquote(append(dst, '"'), value) // it mends what is not UTF-8
		return quoteFrom(dst, start), err
	case value.Kind() == '0' && bytes.ContainsAny(value, ".eE"):
		x, _ := strconv.ParseFloat(string(value), 64) // one that is too large gives an infinity
		return appendDouble(dst, x), err
	}
	return append(dst, value...), err
}

func (r *reader) appendObject(dst []byte) ([]byte, error) {
	var members [][]byte
	err := r.each(func() error {
		member, err := r.appendCanonical(nil)
		if err != nil {
			return err
		}
		member, err = r.appendCanonical(append(member, ':'))
		members = append(members, member)
		return err
	})
	slices.SortFunc(members, bytes.Compare)
	dst = append(append(dst, '{'), bytes.Join(members, []byte(","))...)
	return append(dst, '}'), err
}
