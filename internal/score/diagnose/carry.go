package diagnose

import (
	"slices"
	"strings"
	"unicode"
)

// memory is what an agent had been told, folded.
type memory struct {
	*trace
	question, history string
	contents          map[int]string // by call, as they are needed
}

func (t *trace) remember() *memory {
	return &memory{t, fold(t.result.GetQuery()), fold(t.result.GetEvidence().GetHistory()), map[int]string{}}
}

func (m *memory) content(call int) string {
	if _, ok := m.contents[call]; !ok {
		m.contents[call] = fold(content(m.calls[call].Call))
	}
	return m.contents[call]
}

// earlier reports whether the question lacks a value that the agent had, before a
// call, from an earlier turn or from the result of a step before at. The peek
// at a table does not count: it names every column.
func (m *memory) earlier(value any, at *step, call int) bool {
	before := m.steps[:slices.Index(m.steps, at)]
	return !mentions(m.question, value) && (mentions(m.history, value) || slices.ContainsFunc(before, func(s *step) bool {
		return s.by != none && s.by < call && s.handle == "" && mentions(m.content(s.by), value)
	}))
}

// carried returns what of one of gold's arguments the agent had to carry on to a
// call: all of it, or the names in a retriever's query.
func (m *memory) carried(s *step, want any, call int) (parts []any) {
	text, _ := want.(string)
	switch source := m.tables.gold[text]; {
	case source != nil:
		if source.by != none && source.by < call {
			parts = []any{want}
		}
	case m.tables.isGoldHandle(want):
		parts = []any{want} // the task's own table
	case s.GetRetriever():
		for _, word := range words(text) {
			if strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) }) && m.earlier(word, s, call) {
				parts = append(parts, word)
			}
		}
	case m.earlier(want, s, call):
		parts = []any{want}
	}
	return parts
}

// dropped reports whether a try lacks a value that had to be carried on. One that
// is nearly right, or was taken from a passage, was carried on badly, not lost.
func (m *memory) dropped(try *mismatch) bool {
	call := slices.Index(m.calls, try.call)
	return !try.call.malformed && slices.ContainsFunc(slices.Concat(try.missing, try.wrong), func(d difference) bool {
		parts := m.carried(try.step, d.want, call)
		if try.step.GetRetriever() {
			query := fold(leavesOf(try.call.args))
			return len(parts) > 0 && !slices.ContainsFunc(parts, func(part any) bool { return mentions(query, part) })
		}
		if handle, _ := d.got.(string); m.tables.isGoldHandle(d.want) && m.tables.isAgentHandle(handle) {
			// A call that differs in more than its table was meant for something else.
			return len(parts) > 0 && len(try.missing)+len(try.wrong) == 1
		}
		return len(parts) > 0 && m.kindOfValue(try, d) == Other
	})
}

// premature reports whether a try came before the result that held its value.
func (m *memory) premature(try *mismatch) bool {
	call := slices.Index(m.calls, try.call)
	return slices.ContainsFunc(slices.Concat(try.missing, try.wrong), func(d difference) bool {
		return len(m.carried(try.step, d.want, call)) == 0 && len(m.carried(try.step, d.want, len(m.calls))) > 0
	})
}

// stateTrackingError is nil unless the agent came to a step with a value to carry on.
func (m *memory) stateTrackingError() (erred *bool) {
	for i, call := range m.calls {
		for j, s := range m.steps {
			if s.by != i && (call.aim != j || call.injected()) {
				continue
			}
			if s.by != i && m.dropped(m.compare(s, call)) {
				return new(true)
			}
			for _, want := range s.args.All() {
				if erred == nil && len(m.carried(s, want, i)) > 0 {
					erred = new(false)
				}
			}
		}
	}
	return erred
}

// kindOfWrongValue takes the first of a try's wrong values that is of a known kind.
func (m *memory) kindOfWrongValue(try *mismatch) string {
	for _, d := range try.wrong {
		if kind := m.kindOfValue(try, d); kind != Other {
			return kind
		}
	}
	return Other
}

func (m *memory) kindOfValue(try *mismatch, d difference) string {
	// A query is no stored name, nor is a table tool's handle, column or operation.
	if try.step.GetRetriever() || m.result.GetOpening() != nil && d.name != "value" {
		return Other
	}
	if !mentions(m.question, d.got) {
		for i, call := range m.calls[:slices.Index(m.calls, try.call)] {
			if call.GetRetriever() && mentions(m.content(i), d.got) {
				return CrossSourceMapping
			}
		}
	}
	if nearMiss(d.want, d.got) {
		return EntityDisambiguation
	}
	return Other
}
