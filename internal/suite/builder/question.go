package builder

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/parser"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/input"
	"github.com/vakra-cluster/vakra/internal/suite/builder/query"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
)

// question is one of the user's whose SQL runs, a variant of one, or one that we generated.
type question struct {
	input.Question
	// key ends its tasks' ids.
	key                string
	variant, generated bool
	query              *query.Query
	rows               [][]any
}

var plainID = regexp.MustCompile(`^[\w.-]{1,60}$`)

func (d *domain) readQuestions(ctx context.Context) (questions []*question) {
	keys, seen := english.Names{}, map[[2]string]int{}
	for _, entry := range d.questions {
		if !d.Hints {
			entry.Hint = ""
		}
		q := &question{Question: entry, key: strconv.Itoa(entry.Number)}
		if plainID.MatchString(entry.ID) {
			q.key = entry.ID
		}
		q.key = keys.Take(q.key)
		same := [2]string{entry.Text, entry.SQL}
		if line, repeated := seen[same]; entry.Text == "" || entry.SQL == "" {
			d.dropped = append(d.dropped, dropped(entry, 0, Incomplete, "it lacks its question or its SQL"))
		} else if repeated {
			d.dropped = append(d.dropped, dropped(entry, 0, Duplicate, fmt.Sprintf("line %d has the same question and SQL", line)))
		} else if err := d.answer(ctx, q); err != nil {
			d.dropped = append(d.dropped, d.failed(entry, err))
		} else {
			questions, seen[same] = append(questions, q), entry.At.Line
		}
	}
	for _, q := range questions {
		for _, pair := range q.query.Joins() {
			d.db.Joined(ctx, pair[0].Column, pair[1].Column)
		}
	}
	return d.fewEmpty(questions)
}

// emptyOneIn bounds the questions whose answer is empty, since "none" answers them all.
const emptyOneIn = 20

func (d *domain) fewEmpty(questions []*question) []*question {
	others := len(slices.DeleteFunc(slices.Clone(questions), (*question).empty))
	room := max(min(others, 1), others/(emptyOneIn-1))
	return slices.DeleteFunc(questions, func(q *question) bool {
		if !q.empty() {
			return false
		}
		if room--; room < 0 {
			d.dropped = append(d.dropped, dropped(q.Question, 0, Empty, fmt.Sprintf("its SQL finds nothing, and only one question in %d may; check its values", emptyOneIn)))
		}
		return room < 0
	})
}

// empty reports whether the answer has no rows, or only NULL, as a sum of no rows has.
func (q *question) empty() bool {
	return !slices.ContainsFunc(slices.Concat(q.rows...), func(cell any) bool { return cell != nil })
}

// answer parses and runs a question's SQL.
func (d *domain) answer(ctx context.Context, q *question) (err error) {
	if q.query, err = query.Parse(d.db, q.SQL, q.states); err != nil {
		return err
	}
	if q.rows, err = d.db.Rows(ctx, q.SQL, d.MaxRows); errors.Is(err, schema.ErrTooManyRows) {
		return fmt.Errorf("%w for an answer: --max-rows is %d", err, d.MaxRows)
	} else if err != nil {
		return err
	}
	return q.query.CheckTies(ctx, q.rows, d.MaxRows)
}

// failed quotes neither the question nor the error if it is about a secret column, since
// they may state one of its values.
func (d *domain) failed(q input.Question, err error) Drop {
	if c := d.found.ReadBy(q.SQL); c != nil {
		q.Text = ""
		return dropped(q, 0, LeftOut, fmt.Sprintf("it reads %s, which is left out", c))
	}
	return dropped(q, 0, d.reason(err), err.Error())
}

func (d *domain) reason(err error) Reason {
	_, syntax := errors.AsType[*parser.Error](err)
	switch {
	case errors.Is(err, query.ErrWrites):
		return Writes
	case errors.Is(err, query.ErrChanges):
		return Unrepeatable
	case errors.Is(err, query.ErrTied):
		return Tied
	case errors.Is(err, d.db.ErrStopped()):
		return TooSlow
	case errors.Is(err, schema.ErrTooManyRows):
		return TooManyRows
	case errors.Is(err, schema.ErrNotText):
		return Unreadable
	case syntax, errors.Is(err, query.ErrSeveral), errors.Is(err, query.ErrHasMarks):
		return BadSyntax
	}
	return SQLFails
}

func (q *question) states(value any) bool { return english.States(q.Text+"\n"+q.Hint, value) }

// unsaid lists the parameters whose values an agent could not know: neither the question
// nor what told returns for the parameter gives them.
func (q *question) unsaid(told func(param int) string) (params []*query.Param) {
	for i, p := range q.query.Params {
		// "The most" says LIMIT 1, and "never" or "any" compares with 0 or 1.
		evident := p.Value == int64(1) && p.Relation != query.Equal || p.Value == int64(0)
		if !evident && !q.states(p.Value) && !explains(told(i), p.Value) {
			params = append(params, p)
		}
	}
	return params
}

// explains reports whether a description gives a code, as in "cl: chlorine".
func explains(description string, value any) bool {
	text, isText := value.(string)
	return isText && (english.States(description, value) || strings.Contains(" "+description, " "+text+":"))
}

// aside is what follows the question: its hint, and the values that are left unsaid.
func (q *question) aside(unsaid []*query.Param) string {
	var parts, uses []string
	if q.Hint != "" {
		parts = append(parts, "Hint: "+q.Hint)
	}
	for _, p := range unsaid {
		if use := english.Quote(p.Value) + " for the " + q.query.ParamLabel(p); !slices.Contains(uses, use) {
			uses = append(uses, use)
		}
	}
	if len(uses) > 0 {
		parts = append(parts, "Use "+english.List(uses, "and")+".")
	}
	return strings.Join(parts, "\n")
}

// spans finds where the text states each parameter. It gives none for one that could not
// be changed there without changing something else.
func (q *question) spans() [][]english.Span {
	params := q.query.Params
	all := make([][]english.Span, len(params))
	for i, p := range params {
		all[i] = english.Mentions(q.Text, p.Value)
	}
	spans := make([][]english.Span, len(params))
	for i, p := range params {
		_, text := p.Value.(string)
		shared := func(span english.Span) bool {
			for j, others := range all {
				if j != i && slices.ContainsFunc(others, span.Overlaps) {
					return true
				}
			}
			return false
		}
		if p.Column() != nil && p.Relation <= query.AtMost && (text || len(all[i]) == 1) && !slices.ContainsFunc(all[i], shared) {
			spans[i] = all[i]
		}
	}
	return spans
}

func (d *domain) newTask(q *question, capability int, unsaid []*query.Param) *task {
	t := &task{aside: q.aside(unsaid), given: q.query.Values(), empty: q.empty(), shape: q.query.Shape}
	t.ID, t.Capability, t.Query = fmt.Sprintf("%s-%d-%s", d.name, capability, q.key), capability, q.Text
	t.origin = Origin{Line: q.At.Line, QuestionID: q.ID, Variant: q.variant, Supplied: len(unsaid) > 0, SQL: []string{q.SQL}}
	return t
}

// keep takes a question's task if it was proved, and else notes why not.
func (d *domain) keep(q *question, t *task, flaw *flaw) {
	switch {
	case flaw == nil && (q.variant || q.generated || !d.VariantsOnly):
		d.tasks = append(d.tasks, t)
	case flaw != nil && !q.variant && !q.generated:
		d.dropped = append(d.dropped, dropped(q.Question, t.Capability, flaw.reason, flaw.detail))
	}
}

// statesAlone reports whether the question needs no hint, which a chain does not show.
func (q *question) statesAlone() bool {
	return !slices.ContainsFunc(q.query.Values(), func(value any) bool { return q.states(value) && !english.States(q.Text, value) })
}
