package yamlfile

import (
	"math/big"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// decimal is a number as people write it. A leading zero does not make it
// octal, and the exponent is short enough to expand.
var decimal = regexp.MustCompile(`^[-+]?([0-9]+(_[0-9]{3})*(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,3})?$`)

// decodeScalar reads the text as v's type asks. Quotes make no difference,
// since templates and exporters add them freely.
func decodeScalar(n *Node, what string, v reflect.Value) error {
	text := strings.TrimSpace(n.Text)
	switch {
	case v.Kind() == reflect.String:
		if n.Kind != Scalar {
			return wrongType(n, what, "text, so put it in quotes")
		}
		v.SetString(n.Text)
	case v.Kind() == reflect.Bool:
		switch strings.ToLower(text) {
		case "true", "yes", "on":
			v.SetBool(true)
		case "false", "no", "off":
			v.SetBool(false)
		default:
			return wrongType(n, what, "true or false")
		}
	case v.Type() == reflect.TypeFor[time.Duration]():
		d, err := time.ParseDuration(text)
		if err != nil {
			return wrongType(n, what, "a duration with its unit, such as 90s or 5m")
		}
		v.SetInt(int64(d))
	case v.CanFloat():
		f, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), v.Type().Bits())
		if err != nil || !decimal.MatchString(text) {
			return wrongType(n, what, "a number such as 2 or 0.5")
		}
		v.SetFloat(f)
	case v.CanInt(), v.CanUint():
		return decodeWhole(n, what, v)
	default:
		panic("yamlfile: cannot decode into " + v.Type().String())
	}
	return nil
}

func decodeWhole(n *Node, what string, v reflect.Value) error {
	const maxLength = 100 // longer is out of range, and slow to convert
	text := strings.TrimSpace(n.Text)
	if len(text) > maxLength || !decimal.MatchString(text) {
		return wrongType(n, what, "a whole number in decimal digits")
	}
	exact, ok := new(big.Rat).SetString(strings.ReplaceAll(text, "_", ""))
	if !ok || !exact.IsInt() {
		return wrongType(n, what, "a whole number")
	}
	switch whole := exact.Num(); {
	case v.CanInt() && whole.IsInt64() && !v.OverflowInt(whole.Int64()):
		v.SetInt(whole.Int64())
	case v.CanUint() && whole.IsUint64() && !v.OverflowUint(whole.Uint64()):
		v.SetUint(whole.Uint64())
	case v.CanUint() && whole.Sign() < 0:
		return wrongType(n, what, "a number that is not negative")
	default:
		return wrongType(n, what, "a number that fits in "+strconv.Itoa(v.Type().Bits())+" bits")
	}
	return nil
}
