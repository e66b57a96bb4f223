package chains

import (
	"slices"

	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
)

// draw chooses a step that takes a kind of value, and after which the rest of the
// sources have a way on. With no kind it begins a chain, and if the step needs a value
// to begin with, start is the field that has it.
func (w *Walker) draw(kind *schema.Column, source Source, rest []Source) (s step, start *field) {
	for range draws {
		if s, start = w.drawAny(kind, source); s == nil {
			continue
		}
		if len(rest) == 0 || s.gives() != nil && w.leadsOn(s.gives(), rest[0]) {
			return s, start
		}
	}
	return nil, nil
}

func (w *Walker) leadsOn(kind *schema.Column, source Source) bool {
	if source == RAG {
		return len(w.searches[kind]) > 0
	}
	return len(w.entries[kind])+len(w.questions[kind]) > 0
}

func (w *Walker) drawAny(kind *schema.Column, source Source) (step, *field) {
	if source == RAG {
		s := pick(w.random, w.searches[kind])
		if l, ok := s.(*lookup); ok {
			return l, l.in
		}
		return s, nil
	}
	if question := pick(w.random, w.questions[kind]); question != nil && w.random.IntN(4) == 0 {
		if w.Hides(question.Query) {
			return nil, nil
		}
		return question, nil
	}
	in := pick(w.random, w.entries[kind])
	if in == nil || w.db.Spared(in.of.Table) && in != in.of.identity && !in.column.Narrows() {
		return nil, nil
	}
	l := w.drawLookup(in, kind == nil)
	if l == nil || slices.ContainsFunc(w.withheld, l.reads) {
		return nil, nil
	}
	return l, in
}

func (w *Walker) drawLookup(in *field, begins bool) *lookup {
	t := in.of
	l := &lookup{in: in, out: pick(w.random, t.fields)}
	if first, last := t.fullName(); begins && in == last {
		l.first = first
	} else if in != t.identity && !in.handle && !in.distinct {
		l.form = pick(w.random, []form{only, only, extreme, extreme, extreme, extreme, commonest, commonest, count, count, average, total, peak, list})
	}
	if in != t.identity && t.identity != nil && l.form != commonest && (l.out == nil || w.random.IntN(3) > 0) {
		l.out = t.identity
	}
	switch l.form {
	case count:
		l.out = nil
		return l
	case average, total, peak, extreme:
		l.by, l.end = pick(w.random, t.fields), w.random.IntN(2)
		if l.by == nil || l.by == in || l.by.extremes == nil || l.by == l.out && l.form == extreme ||
			l.form == average && !l.by.measures || l.form == total && (!l.by.measures || !amountLike.MatchString(l.by.words)) {
			return nil
		}
		if l.form != extreme {
			l.out = nil
			return l
		}
	}
	if l.out == nil || l.out == in || l.out == l.first || l.form == commonest && (!l.out.selects() || l.out.distinct) {
		return nil
	}
	return l
}
