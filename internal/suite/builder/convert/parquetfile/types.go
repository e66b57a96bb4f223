package parquetfile

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/source"
)

// unixJulianDay is 1 January 1970 in the days of an INT96, the timestamp of Spark and Hive.
const unixJulianDay = 2_440_588

// converter follows parquet-format's LogicalTypes.md.
func converter(t parquet.Type, logical format.LogicalTypeValue) (source.Kind, func(parquet.Value) any) {
	if l := t.LogicalType(); logical == nil && l != nil { // from an old file's converted type
		logical = l.Value
	}
	text := func(v parquet.Value) any { return strings.ToValidUTF8(string(v.ByteArray()), "\ufffd") }
	switch l := logical.(type) {
	case *format.StringType, *format.EnumType, *format.NullType:
		return source.Text, text
	case *format.JsonType:
		return source.JSON, text
	case *format.UUIDType:
		return source.Text, func(v parquet.Value) any {
			b := v.ByteArray()
			return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		}
	case *format.DateType:
		return source.Date, func(v parquet.Value) any { return time.Unix(integer(v)*86400, 0).UTC().Format(time.DateOnly) }
	case *format.TimestampType:
		return source.Moment, func(v parquet.Value) any { return source.Stamp(moment(v, l.Unit)) }
	case *format.TimeType:
		return source.Text, func(v parquet.Value) any { return moment(v, l.Unit).Format("15:04:05.999999999") }
	case *format.DecimalType:
		return source.Number, func(v parquet.Value) any { return decimal(v, l.Scale) }
	case *format.Float16Type:
		return source.Number, half
	case *format.IntType:
		if !l.IsSigned && l.BitWidth == 64 {
			return source.Number, func(v parquet.Value) any { return source.Decimal(strconv.FormatUint(v.Uint64(), 10)) }
		} else if !l.IsSigned {
			return source.Number, func(v parquet.Value) any { return int64(v.Uint32()) }
		}
	}
	switch t.Kind() {
	case parquet.Boolean:
		return source.Boolean, func(v parquet.Value) any { return v.Int64() }
	case parquet.Int32, parquet.Int64:
		return source.Number, func(v parquet.Value) any { return integer(v) }
	case parquet.Float: // 0.1, and not 0.10000000149
		return source.Number, func(v parquet.Value) any { return source.Decimal(strconv.FormatFloat(float64(v.Float()), 'e', -1, 32)) }
	case parquet.Double:
		return source.Number, func(v parquet.Value) any { return source.Float(v.Double()) }
	case parquet.Int96:
		return source.Moment, func(v parquet.Value) any {
			parts := v.Int96()
			return source.Stamp(time.Unix((int64(parts[2])-unixJulianDay)*86400, int64(parts[1])<<32|int64(parts[0])))
		}
	}
	return source.Bytes, func(v parquet.Value) any { return v.ByteArray() }
}

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func moment(v parquet.Value, unit format.TimeUnit) time.Time {
	n, tick := integer(v), int64(unit.Value.Duration())
	return time.Unix(n/(1e9/tick), n%(1e9/tick)*tick).UTC()
}

func decimal(v parquet.Value, scale int32) any {
	n := new(big.Int)
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		n.SetInt64(integer(v))
	} else if b := v.ByteArray(); n.SetBytes(b).BitLen() == 8*len(b) && len(b) > 0 { // two's complement
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	if scale == 0 {
		return source.Decimal(n.String())
	}
	return source.Decimal(n.String() + "e" + strconv.Itoa(int(-scale)))
}

func half(v parquet.Value) any {
	bits := int(binary.LittleEndian.Uint16(v.ByteArray()))
	sign, exponent, fraction := float64(1-bits>>15*2), bits>>10&31, float64(bits&1023)
	switch exponent {
	case 31:
		return nil
	case 0:
		return sign * math.Ldexp(fraction, -24)
	}
	return sign * math.Ldexp(1024+fraction, exponent-25)
}
