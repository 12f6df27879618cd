package document

import (
	"bytes"
	"strconv"
	"time"

	"jgload/internal/janus"
	"jgload/schema"
)

// GregorianStart is 15 October 1582, in epoch milliseconds.
const GregorianStart = -12219292800000

const (
	dateEnd    = `+00:00"`
	oldDateEnd = `+0000"` // as JanusGraph wrote it before 0.6
)

// Millis returns a Date, or an Instant cut to milliseconds. It is false of an Instant that no Date can hold.
func Millis(v *janus.Value) (_ int64, fits bool) {
	if v.Type == schema.Date {
		return v.Int, true
	}
	millis := v.Int*1000 + int64(v.Nanos)/1e6
	return millis, time.UnixMilli(millis).Unix() == v.Int
}

// Day returns the day of a time as a document has it. Java's calendar is the Julian one until October 1582.
func Day(millis int64) (year int, month time.Month, day int) {
	t := time.UnixMilli(millis).UTC()
	if millis >= GregorianStart {
		return t.Date()
	}
	// The Julian calendar repeats after four years. Its years 1968 to 1971 have the days of ours, and began 13 days after them.
	const cycle = (4*365 + 1) * 24 * 60 * 60
	start := time.Date(1968, time.January, 1, 0, 0, 0, 0, time.UTC).Unix()
	since := t.Unix() - start - 13*24*60*60
	within := (since%cycle + cycle) % cycle
	year, month, day = time.Unix(start+within, 0).UTC().Date()
	return year + 4*int((since-within)/cycle), month, day
}

func appendDate(dst []byte, millis int64) []byte {
	year, month, day := Day(millis)
	dst = append(dst, '"')
	switch {
	case year < 0:
		dst = append(dst, '-')
		year = -year
	case year == 0 || year > 9999:
		dst = append(dst, '+')
	}
	if year > 9999 {
		dst = strconv.AppendInt(dst, int64(year/10000), 10)
	}
	dst = appendTwoDigits(appendTwoDigits(dst, year/100), year)
	dst = appendTwoDigits(append(dst, '-'), int(month))
	dst = appendTwoDigits(append(dst, '-'), day)

	t := time.UnixMilli(millis).UTC()
	hour, minute, second := t.Clock()
	fraction := t.Nanosecond() / 1e6
	dst = appendTwoDigits(append(dst, 'T'), hour)
	dst = appendTwoDigits(append(dst, ':'), minute)
	dst = appendTwoDigits(append(dst, ':'), second)
	dst = appendTwoDigits(append(dst, '.', '0'+byte(fraction/100)), fraction)
	return append(dst, dateEnd...)
}

// appendTwoDigits writes the last two.
func appendTwoDigits(dst []byte, n int) []byte { return append(dst, '0'+byte(n/10%10), '0'+byte(n%10)) }

// canonicalDate overwrites a value that is another spelling of a date with ours.
func canonicalDate(value []byte) []byte {
	if bytes.HasSuffix(value, []byte(dateEnd)) {
		return value
	}
	for _, end := range [...]string{oldDateEnd, `Z"`} {
		if start, ok := bytes.CutSuffix(value, []byte(end)); ok {
			return append(start, dateEnd...)
		}
	}
	// The server reads a number by the Gregorian calendar alone.
	if millis, err := strconv.ParseInt(string(value), 10, 64); err == nil && millis >= GregorianStart {
		return appendDate(value[:0], millis)
	}
	return value
}
