package usd

import "testing"

func TestParse(t *testing.T) {
	for text, want := range map[string]int64{
		"25": 25e9, " $0.07 ": 7e7, "1e-3": 1e6, ".5": 5e8,
		"0": 0, "-1": 0, "1,50": 0, "NaN": 0, "0x10": 0, "1e30": 0, "1e-12": 0, "": 0,
	} {
		if got, err := Parse(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("Parse(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestOnlyNothingPrintsAsZero(t *testing.T) {
	for nanos, want := range map[int64]string{0: "$0.00", 1: "$0.000000001", 1234567: "$0.0012", 5e7: "$0.05", 99999999: "$0.10", 12345e6: "$12.35"} {
		if got := FormatNanos(nanos); got != want {
			t.Errorf("FormatNanos(%d) = %s; want %s", nanos, got, want)
		}
	}
}
