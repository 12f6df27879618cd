package rules

import (
	"errors"
	"fmt"
	"math"
	"time"

	"jgload/internal/document"
	"jgload/internal/janus"
	"jgload/schema"
)

// maxTermSize is Lucene's limit on a String that is indexed whole. Elasticsearch and Solr are built on it.
const maxTermSize = 32766

// Holder is the element that has a value.
type Holder struct {
	On string // janus.OnVertex, OnEdge or OnProperty
	// Label is the key for a property. It is empty for a vertex whose record gives none, which may have any label in the graph
	// or get one from another record.
	Label string
}

// MayBeRefused is false of nearly every bare value that passes CheckMixed, and far quicker. The key is nil if it is yet to be inferred.
func MayBeRefused(key *janus.RelationType, bare []byte) bool {
	return key != nil && len(key.Indexes) > 0 && isUnusual(key.Type, bare)
}

func isUnusual(t schema.Type, bare []byte) bool {
	switch t {
	case schema.String:
		return len(bare) > maxTermSize || janus.IsGzipped(bare)
	case schema.Float, schema.Double, schema.Date, schema.Instant, schema.Geoshape:
		v, _ := janus.ReadValue(t, bare)
		return v.IsShape() || refusalOfScalar(&v) != nil
	}
	return false
}

// CheckMixed refuses a bare value that a mixed index would have to hold, and cannot.
func CheckMixed(key *janus.RelationType, holder Holder, bare []byte) error {
	for _, ix := range key.Indexes {
		isInDoubt := ix.On == holder.On && ix.Only != "" && holder.Label == ""
		if !ix.Mixed || !ix.Covers(holder.On, holder.Label) && !isInDoubt {
			continue
		}
		v, _ := janus.ReadValue(key.Type, bare)
		err := refusalOf(&v, ix.Mapped[key.ID], ix.IsElastic)
		if err == nil {
			continue
		}
		if isInDoubt {
			err = fmt.Errorf("%w; if the vertex's label is not %q, give it in the record", err, ix.Only)
		}
		return fmt.Errorf("the mixed index %q cannot hold %s: %w", ix.Name, janus.TextUpTo(40, key.Type, bare), err)
	}
	return nil
}

func refusalOf(v *janus.Value, field janus.MappedField, isElastic bool) error {
	switch {
	case v.Type == schema.String && len(v.Bytes) > maxTermSize && isOneTerm(field, isElastic):
		return fmt.Errorf("it is too long; expected at most %d bytes, as the index keeps it whole", maxTermSize)
	case v.IsShape() && !field.TakesShapes():
		return errors.New("expected a point, as other shapes need the mapping PREFIX_TREE or BKD")
	case !isElastic || field.Custom("ignore_malformed") == "true":
		return nil
	case v.IsShape():
		s, err := v.Shape()
		if err != nil {
			return err
		}
		return refusalOfShape(s, field.Mapping == "BKD")
	}
	return refusalOfScalar(v)
}

// isOneTerm reports whether a long String reaches Lucene in one piece. Of the analyzers that Elasticsearch has, keyword does that.
func isOneTerm(field janus.MappedField, isElastic bool) bool {
	switch {
	case !isElastic:
		return field.KeepsWhole()
	case field.Parameters["text-analyzer"] == "keyword" && field.Mapping != "STRING":
		return true
	case field.HasStringAnalyzer():
		return field.KeepsWhole() && field.Parameters["string-analyzer"] == "keyword"
	}
	return field.HasTwin() || field.KeepsWhole() && field.Custom("ignore_above") == ""
}

var (
	errNotFinite = errors.New("expected a finite number; if it means no value, give its text to --null")
	errFarTime   = errors.New("expected a time within 292 million years of 1970")
	errYearZero  = errors.New("expected a time outside the year 0, which JanusGraph spells in a way that the search server cannot read")
	errLeapDay   = errors.New("expected another day: JanusGraph spells it as 29 February of the Julian calendar, " +
		"in a year in which the search server knows no such day")
)

// refusalOfScalar is Elasticsearch's verdict on a number or a time.
func refusalOfScalar(v *janus.Value) error {
	if math.IsNaN(v.Float) || math.IsInf(v.Float, 0) {
		return errNotFinite
	}
	if v.Type != schema.Date && v.Type != schema.Instant {
		return nil
	}
	millis, fits := document.Millis(v)
	if !fits {
		return errFarTime
	}
	if millis >= document.GregorianStart {
		return nil
	}
	year, month, day := document.Day(millis)
	switch {
	case year == 0:
		return errYearZero
	case month == time.February && day == 29 && year%100 == 0 && year%400 != 0:
		return errLeapDay
	}
	return nil
}
