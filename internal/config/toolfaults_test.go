package config

import (
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/runspec"
)

func TestParseToolFaults(t *testing.T) {
	for text, want := range map[string]string{
		"0.3":                   "timeout=0.1,error=0.1,cut=0.1,seed=5",
		"1":                     "timeout=0.333333,error=0.333333,cut=0.333333,seed=5",
		"0.3, seed=-2":          "timeout=0.1,error=0.1,cut=0.1,seed=-2",
		"cut=0.25,timeout=0.75": "timeout=0.75,error=0,cut=0.25,seed=5",
		"0":                     "unset",
		"none":                  "unset",
		"20":                    "a rate is 20; want 0 to 1",
		"NaN":                   "a rate is NaN",
		"20%":                   `"20%" is not a number`,
		"0,2":                   "a rate is 2",
		"0.1,0.2":               "the rate is given twice",
		"cut=0.1,cut=0.2":       "cut is given twice",
		"timout=0.1":            `did you mean "timeout"?`,
		"=0.1":                  `unknown kind ""`,
		"0.1,cut=0.1":           "either one rate or rates by kind",
		"seed=1":                "either one rate or rates by kind",
		"0.1,seed=x":            `the seed is "x"`,
		"cut=0.6,error=0.6":     "at most 1",
	} {
		faults, err := parseToolFaults(text, 5)
		got := runspec.DescribeToolFaults(faults)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %s; want %s", text, got, want)
		}
	}
}

func FuzzParseToolFaults(f *testing.F) {
	f.Add("0.2")
	f.Add("timeout=0.1,error=1e-3,cut=0,seed=3")
	f.Fuzz(func(t *testing.T, text string) {
		if faults, err := parseToolFaults(text, 0); err == nil && faults != nil && runspec.CheckToolFaults(faults) != nil {
			t.Errorf("%q gives %v, which a coordinator refuses", text, faults)
		}
	})
}
