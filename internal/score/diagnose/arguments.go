package diagnose

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// maxDifferences is how many differences the evidence names.
	maxDifferences = 3
	// weight is the size of a difference, where an optional argument left out or added is 1.
	weight = 4
)

// mismatch is how a call to a step's tool differs from gold's.
type mismatch struct {
	step *step
	call *attempt

	missing, invented, wrong []difference
	// omitted and added are optional arguments, which may well hold their defaults.
	// They are blamed only when nothing else differs.
	omitted, added []difference
}

// difference is one argument. A side that lacks it has nil.
type difference struct {
	name      string
	want, got any
}

func (t *trace) compare(s *step, call *attempt) *mismatch {
	m := &mismatch{step: s, call: call}
	for name, want := range s.args.All() {
		got, given := call.args.Get(name)
		switch d := (difference{name, want, got}); {
		case !given && slices.Contains(s.optional, name):
			m.omitted = append(m.omitted, d)
		case !given:
			m.missing = append(m.missing, d)
		case !t.sameValue(want, got):
			m.wrong = append(m.wrong, d)
		}
	}
	for name, got := range call.args.All() {
		_, wanted := s.args.Get(name)
		switch d := (difference{name: name, got: got}); {
		case wanted:
		case slices.Contains(s.optional, name):
			m.added = append(m.added, d)
		default:
			m.invented = append(m.invented, d)
		}
	}
	return m
}

func (t *trace) sameValue(want, got any) bool {
	if handle, _ := want.(string); t.tables.isGoldHandle(want) {
		return t.sameTable(handle, got)
	}
	return same(want, got)
}

// size says how unlike the two calls are.
func (m *mismatch) size() int {
	return weight*(len(m.missing)+len(m.invented)+len(m.wrong)) + len(m.omitted) + len(m.added)
}

// blame returns the kind of failure and the arguments behind it. The kind is ""
// if the call is gold's.
func (m *mismatch) blame() (kind string, arguments []difference) {
	switch {
	case m.call.malformed || len(m.missing) > 0:
		return MissingArgument, m.missing
	case len(m.invented) > 0:
		return HallucinatedArgument, m.invented
	case len(m.wrong) > 0:
		return WrongValue, m.wrong
	case len(m.omitted) > 0:
		return MissingArgument, m.omitted
	case len(m.added) > 0:
		return HallucinatedArgument, m.added
	}
	return "", nil
}

// reach is the stage of the sieve that stops the call.
func (m *mismatch) reach() stage {
	switch kind, _ := m.blame(); kind {
	case "":
		return atAnswer
	case WrongValue:
		return atValues
	}
	return atNames
}

// wrongArguments explains a try with the right tool and another result.
func (t *trace) wrongArguments(m *mismatch) cause {
	kind, blamed := m.blame()
	why, tool := cause{kind: kind, try: m, call: m.call}, m.step.GetName()
	switch {
	case m.call.malformed:
		why.evidence = fmt.Sprintf("the arguments of %s are not a JSON object: %s", tool, brief(m.call.GetArguments()))
	case kind == MissingArgument:
		why.evidence = fmt.Sprintf("expected %s, got no such argument", list(blamed, ", ", t.wanted))
		if len(m.invented) > 0 {
			why.evidence += " but " + list(m.invented, ", ", func(d difference) string { return brief(d.name) })
		}
	case kind == HallucinatedArgument:
		given := list(blamed, ", ", func(d difference) string { return brief(d.name) + "=" + show(d.got) })
		why.evidence = fmt.Sprintf("got %s, which gold's call to %s does not have", given, tool)
	case kind == WrongValue:
		why.evidence = list(blamed, "; ", func(d difference) string { return fmt.Sprintf("expected %s, got %s", t.wanted(d), show(d.got)) })
		if m.step.GetRetriever() {
			why.evidence += ", which did not find gold's passages"
		}
	case m.step.GetRetriever() && !m.call.failed():
		why.kind, why.evidence = WrongValue, fmt.Sprintf("it asked %s what gold asks, but this index did not return gold's passages", tool)
	default:
		// The values differ only in type or form, and the tool minds that.
		why.kind = WrongValue
		why.evidence = fmt.Sprintf("expected %s, got %s, which returned %s", brief(m.step.GetArguments()), brief(m.call.GetArguments()), brief(m.call.GetResponse()))
	}
	return why
}

// wanted writes gold's argument, with a table under the name that the agent knew it by.
func (t *trace) wanted(d difference) string {
	if handle, _ := d.want.(string); t.tables.isGoldHandle(d.want) && t.ownHandle(handle) != "" {
		return d.name + "=" + show(t.ownHandle(handle))
	}
	return d.name + "=" + show(d.want)
}

func list(differences []difference, separator string, write func(difference) string) string {
	var parts []string
	for _, d := range differences[:min(len(differences), maxDifferences)] {
		parts = append(parts, write(d))
	}
	if more := len(differences) - maxDifferences; more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(parts, separator)
}
