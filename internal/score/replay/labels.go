package replay

import (
	"context"
	"errors"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// columnReader is all that labels need of a session.
type columnReader interface {
	Column(ctx context.Context, handle, name string) (string, error)
}

// labels holds what each label stands for, and how much more a replay may keep.
type labels struct {
	tables columnReader
	values map[string]labelled
	room   int
}

type labelled struct {
	value any
	size  int
}

func newLabels(tables columnReader) *labels {
	return &labels{tables: tables, values: map[string]labelled{}, room: maxGoldBytes}
}

func (l *labels) add(label string, call *vakrav1.Call) {
	if label == "" || call.GetOutcome() != vakrav1.CallOutcome_CALL_OUTCOME_OK {
		delete(l.values, label) // gold uses labels again, and the earlier result is not what is meant
		return
	}
	value, err := pyjson.Parse(call.GetResponse())
	if err != nil {
		value = call.GetResponse()
	}
	if table, ok := value.(*pyjson.Object); ok && table.Value("handle") != nil {
		value = table.Value("handle")
	}
	l.values[label] = labelled{value, len(call.GetResponse())}
}

func (l *labels) spend(size int) error {
	if l.room -= size; l.room < 0 {
		return errGoldTooLarge
	}
	return nil
}

// substitute replaces the references in args. It leaves one that it cannot resolve,
// for the tool to refuse.
func (l *labels) substitute(ctx context.Context, args *pyjson.Object) (err error) {
	pyjson.MapLeaves(args, func(leaf any) any {
		if text, _ := leaf.(string); err == nil && len(text) > 2 && strings.HasPrefix(text, "$") && strings.HasSuffix(text, "$") {
			leaf, err = l.lookUp(ctx, text)
		}
		return leaf
	})
	return err
}

func (l *labels) lookUp(ctx context.Context, reference string) (any, error) {
	whole := reference[1 : len(reference)-1]
	if known, ok := l.values[whole]; ok {
		return known.value, l.spend(known.size)
	}
	label, column, _ := strings.Cut(whole, ".")
	handle, ok := l.values[label].value.(string)
	if !ok {
		return reference, nil
	}
	list, err := l.tables.Column(ctx, handle, column)
	if _, refused := errors.AsType[tools.Failure](err); refused {
		return reference, nil
	}
	if err = errors.Join(err, l.spend(len(list))); err != nil {
		return nil, err
	}
	return pyjson.Parse(list)
}
