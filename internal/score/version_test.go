package score

import "testing"

func TestAJudgesNameHoldsTheRulesVersion(t *testing.T) {
	for stored, want := range map[string]struct {
		name     string
		version  int
		outdated bool
	}{
		"rules":                {"rules", 1, true},
		CurrentRules():         {"rules", RulesVersion, false},
		"rules (version 900)":  {"rules", 900, false},
		"rules/large":          {"rules/large", 0, false},
		"openai/j (best of 3)": {"openai/j (best of 3)", 0, false},
		"7":                    {"7", 0, false},
	} {
		name, version := SplitJudge(stored)
		if name != want.name || version != want.version || Outdated(stored) != want.outdated || IsRules(stored) != (version > 0) {
			t.Errorf("%q is %q of version %d, outdated %v; want %+v", stored, name, version, Outdated(stored), want)
		}
	}
}
