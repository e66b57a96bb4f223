package score

import (
	"fmt"
	"strconv"
	"strings"
)

// RulesVersion must rise with any change that can alter a verdict of the rules. A run
// is then judged again when it goes on, and is not compared with one that was not.
const RulesVersion = 2

const versionedRules = RulesName + " (version "

// CurrentRules is what a run's spec calls the rules of this build, and so what their
// verdicts are kept under. The version is in the name and not beside it, because a role
// of another release drops a field that it does not know, and would mix two versions.
func CurrentRules() string { return fmt.Sprintf("%s%d)", versionedRules, RulesVersion) }

// SplitJudge parts the name of a run's judge into what outputs call it and, if it is the
// rules, their version. The bare [RulesName] is version 1, and a model has version 0.
func SplitJudge(stored string) (name string, version int) {
	if stored == RulesName {
		return RulesName, 1
	}
	digits, versioned := strings.CutPrefix(stored, versionedRules)
	if version, err := strconv.Atoi(strings.TrimSuffix(digits, ")")); versioned && err == nil && version > 0 {
		return RulesName, version
	}
	return stored, 0
}

// IsRules reports whether a run's judge is the rules, of any version.
func IsRules(stored string) bool {
	_, version := SplitJudge(stored)
	return version > 0
}

// Outdated reports whether a run's judge is an earlier version of the rules.
func Outdated(stored string) bool {
	_, version := SplitJudge(stored)
	return version > 0 && version < RulesVersion
}
