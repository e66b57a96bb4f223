package results

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
)

// fill sets every field that there is, or leaves it zero.
func fill(v reflect.Value, random *rand.Rand) {
	pieces := []string{"plain text ", `"`, `\`, "\n\b\f\x00\x7f", "<&>", "é\u0085\u2028\U0001F600", "\xff", `{"a": [NaN, 2.0, "\u0085"]}`}
	var text string
	for range random.IntN(4) {
		text += pieces[random.IntN(len(pieces))]
	}
	switch {
	case random.IntN(8) == 0:
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		v.SetBytes(objectOrText(text))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), random)
		}
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), random)
	case v.Kind() == reflect.Slice:
		n := random.IntN(3)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			fill(v.Index(i), random)
		}
	case v.CanInt():
		v.SetInt(int64(random.Int32()))
	case v.CanFloat():
		v.SetFloat(random.NormFloat64() * math.Pow10(random.IntN(50)-25))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	default:
		v.SetString(text)
	}
}

func TestAppendLineWritesWhatTheStandardEncoderDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var e Episode
		fill(reflect.ValueOf(&e).Elem(), random)
		var want bytes.Buffer
		if err := WriteLine(&want, &e); err != nil {
			t.Fatal(err)
		}
		if got, err := e.AppendLine(nil); err != nil || !bytes.Equal(got, want.Bytes()) {
			t.Fatalf("AppendLine = %s, %v; want %s", got, err, &want)
		}
	}
}

func TestObjectOrText(t *testing.T) {
	for name, tc := range map[string]struct{ text, want string }{
		"keys keep their order":        {`{"z":1,"a":2}`, `{"z":1,"a":2}`},
		"numbers keep their type":      {`{"a":2,"b":2.0,"c":123456789012345678901}`, `{"a":2,"b":2.0,"c":123456789012345678901}`},
		"NaN and infinity become text": {`{"a":NaN,"b":[-Infinity,{"c":1e999}]}`, `{"a":"NaN","b":["-Infinity",{"c":"Infinity"}]}`},
		"a list stays text":            {`[1]`, `"[1]"`},
		"broken JSON stays text":       {`{"a":`, `"{\"a\":"`},
		"nothing stays text":           {``, `""`},
	} {
		t.Run(name, func(t *testing.T) {
			if got := string(objectOrText(tc.text)); got != tc.want {
				t.Errorf("objectOrText(%s) = %s; want %s", tc.text, got, tc.want)
			}
		})
	}
}
