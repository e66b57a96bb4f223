package results

import "testing"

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
