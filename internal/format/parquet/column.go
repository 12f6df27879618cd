package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	meta "github.com/parquet-go/parquet-go/format"

	"jgload/internal/format"
	"jgload/internal/format/value"
	"jgload/internal/janus"
	"jgload/schema"
)

// maxDecimalScale is above the 76 digits of the widest decimal that writers have.
const maxDecimalScale = 100

// leafColumn is a leaf of the file's schema.
type leafColumn struct {
	index    int
	repeated bool
	long     bool // its physical values are bytes, not up to 64 bits
	typ      schema.Type
	// isDecimal says that its values are the text of numbers. The graph has no such type, so they show which one holds them.
	isDecimal bool
	// read sets a value from its physical form. It returns false for text that is not UTF-8.
	read func(p *format.Parser, v *janus.Value, bits uint64, long []byte) bool
}

// newLeafColumn takes the logical type as the file has it, since the library drops those that it does not know.
func newLeafColumn(leaf *parquet.Column, logical meta.LogicalTypeValue) (leafColumn, error) {
	kind := leaf.Type().Kind()
	c := leafColumn{index: leaf.Index(), repeated: leaf.MaxRepetitionLevel() > 0}
	c.long = kind == parquet.Int96 || kind == parquet.ByteArray || kind == parquet.FixedLenByteArray
	signed := func(bits uint64) int64 {
		if kind == parquet.Int32 {
			return int64(int32(bits))
		}
		return int64(bits)
	}
	as := func(t schema.Type, set func(p *format.Parser, v *janus.Value, bits uint64, long []byte)) {
		c.typ, c.read = t, func(p *format.Parser, v *janus.Value, bits uint64, long []byte) bool {
			v.Type = t
			set(p, v, bits, long)
			return true
		}
	}
	asInteger := func(t schema.Type) {
		c.typ, c.read = t, func(_ *format.Parser, v *janus.Value, bits uint64, _ []byte) bool {
			v.Type = t
			v.Int = signed(bits)
			if v.Int > value.MaxInteger[t] || v.Int < -value.MaxInteger[t]-1 {
				v.Type = schema.Long // so that the conversion refuses it
			}
			return true
		}
	}

	if annotation := leaf.Type().LogicalType(); logical == nil && annotation != nil {
		logical = annotation.Value
	}
	switch t := logical.(type) {
	case *meta.IntType:
		switch width := int(t.BitWidth); {
		case t.IsSigned:
			asInteger(schema.Byte + schema.Type(min(width/16, 2)+width/64))
		case width < 32:
			asInteger(schema.Short + schema.Type(width/16))
		default:
			as(schema.Long, func(p *format.Parser, v *janus.Value, bits uint64, _ []byte) {
				if kind == parquet.Int32 {
					bits = uint64(uint32(bits))
				}
				v.Int = int64(bits)
				if v.Int < 0 {
					*v = janus.Value{Bytes: strconv.AppendUint(nil, bits, 10)}
				}
			})
		}
	case *meta.DecimalType:
		if t.Scale < 0 || t.Scale > maxDecimalScale {
			return c, fmt.Errorf("found %v, expected a scale from 0 to %d", t, maxDecimalScale)
		}
		c.isDecimal = true
		as(schema.Untyped, func(_ *format.Parser, v *janus.Value, bits uint64, long []byte) {
			v.Bytes = decimalText(signed(bits), long, c.long, int(t.Scale))
		})
	case *meta.DateType:
		as(schema.Date, func(_ *format.Parser, v *janus.Value, bits uint64, _ []byte) {
			v.Int = signed(bits) * 24 * 3600 * 1000
		})
	case *meta.TimeType:
		as(schema.String, func(_ *format.Parser, v *janus.Value, bits uint64, _ []byte) {
			v.Bytes = sinceEpoch(signed(bits), t.Unit).AppendFormat(nil, "15:04:05.999999999")
		})
	case *meta.TimestampType:
		typ := schema.Instant
		if _, ok := t.Unit.Value.(*meta.MilliSeconds); ok {
			typ = schema.Date
		}
		as(typ, func(p *format.Parser, v *janus.Value, bits uint64, _ []byte) {
			at := sinceEpoch(signed(bits), t.Unit)
			if !t.IsAdjustedToUTC {
				at = value.InZone(at, p.Zone)
			}
			value.SetTime(v, typ, at)
		})
	case *meta.UUIDType:
		as(schema.UUID, func(_ *format.Parser, v *janus.Value, _ uint64, long []byte) { v.Bytes = long })
	case *meta.Float16Type:
		as(schema.Float, func(_ *format.Parser, v *janus.Value, _ uint64, long []byte) { v.Float = halfFloat(long) })
	case *meta.NullType:
		c.read = func(*format.Parser, *janus.Value, uint64, []byte) bool { return true }
	case nil, *meta.StringType, *meta.EnumType, *meta.JsonType:
		switch kind {
		case parquet.Boolean:
			as(schema.Boolean, func(_ *format.Parser, v *janus.Value, bits uint64, _ []byte) { v.Int = int64(bits & 1) })
		case parquet.Int32:
			asInteger(schema.Integer)
		case parquet.Int64:
			asInteger(schema.Long)
		case parquet.Float:
			as(schema.Float, func(_ *format.Parser, v *janus.Value, bits uint64, _ []byte) {
				v.Float = float64(math.Float32frombits(uint32(bits)))
			})
		case parquet.Double:
			as(schema.Double, func(_ *format.Parser, v *janus.Value, bits uint64, _ []byte) { v.Float = math.Float64frombits(bits) })
		case parquet.Int96: // Impala's and Spark's timestamp: nanoseconds of the day, then the Julian day
			as(schema.Instant, func(_ *format.Parser, v *janus.Value, _ uint64, long []byte) {
				const epochDay = 2440588
				day := int64(int32(binary.LittleEndian.Uint32(long[8:]))) - epochDay
				value.SetTime(v, schema.Instant, time.Unix(day*24*3600, int64(binary.LittleEndian.Uint64(long))))
			})
		default:
			if logical == nil && leaf.Type().ConvertedType() != nil {
				return c, fmt.Errorf("found the type %v, which cannot be loaded; cast it to text", leaf.Type())
			}
			c.typ, c.read = schema.String, func(_ *format.Parser, v *janus.Value, _ uint64, long []byte) bool {
				v.Type = schema.String
				v.Bytes = long
				return utf8.Valid(long)
			}
		}
	default:
		return c, fmt.Errorf("found the type %v, which cannot be loaded; cast it to a number or to text", logical)
	}
	return c, nil
}

// halfFloat reads the two bytes of IEEE 754's binary16. Anything else is NaN.
func halfFloat(stored []byte) float64 {
	if len(stored) != 2 {
		return math.NaN()
	}
	bits := int(binary.LittleEndian.Uint16(stored))
	sign := float64(1 - bits>>15*2)
	switch exponent, fraction := bits>>10&0x1f, bits&0x3ff; {
	case exponent == 0:
		return sign * math.Ldexp(float64(fraction), -24)
	case exponent < 0x1f:
		return sign * math.Ldexp(float64(0x400+fraction), exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

func sinceEpoch(n int64, unit meta.TimeUnit) time.Time {
	switch unit.Value.(type) {
	case *meta.MilliSeconds:
		return time.UnixMilli(n).UTC()
	case *meta.MicroSeconds:
		return time.UnixMicro(n).UTC()
	}
	return time.Unix(0, n).UTC()
}

// decimalText writes an unscaled value, which is short or else in two's complement, with all its digits.
func decimalText(short int64, long []byte, isLong bool, scale int) []byte {
	n := big.NewInt(short)
	if isLong {
		n.SetBytes(long)
		if len(long) > 0 && long[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(long))))
		}
	}
	return []byte(new(big.Rat).SetFrac(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale))
}
