package builder

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/score/replay"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/audit"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
	"github.com/vakra-cluster/vakra/internal/tools/toolbox"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// flaw is why a task is not kept.
type flaw struct {
	reason Reason
	detail string
}

func gold(rows [][]any, calls ...suite.GoldCall) *suite.Gold {
	answer := make([]any, len(rows))
	for i, row := range rows {
		answer[i] = row
	}
	return &suite.Gold{Answer: pyjson.Dumps(answer), Calls: calls}
}

// box serves tools as an executor would. Retrievers rank by BM25.
func (d *domain) box(toolset *suite.Toolset) *toolbox.Box {
	content := toolbox.Content{Databases: map[string]sqlite.File{d.name: d.db.File}}
	if len(toolset.Retrievers) > 0 {
		content.Collections = map[string]sqlite.File{d.name: bytes.NewReader(suite.EncodePassages(d.walker.Passages))}
	}
	return toolbox.New(toolset, content, toolbox.Host{})
}

// prove plays a task as the gold agent will, has check hold its responses against the SQL,
// and asks the rules judge whether they bear the answer out. An error is a fault of ours.
func prove(ctx context.Context, box *toolbox.Box, t *task, check func([]*vakrav1.Call) *flaw) (*flaw, error) {
	result, err := audit.Play(ctx, box, &t.Task)
	if _, broken := errors.AsType[tools.Failure](err); broken || errors.Is(err, replay.ErrNoTable) {
		return &flaw{GoldFails, err.Error()}, nil
	} else if err != nil {
		return nil, fmt.Errorf("prove %s: %w", t.ID, err)
	}
	for _, call := range result.GetCalls() {
		if call.GetOutcome() != vakrav1.CallOutcome_CALL_OUTCOME_OK {
			return &flaw{GoldFails, fmt.Sprintf("%.300s", strings.TrimPrefix(call.GetResponse(), "Error: "))}, nil
		}
	}
	if flaw := check(result.GetCalls()); flaw != nil {
		return flaw, nil
	}
	return t.judge(ctx, result)
}

func (t *task) judge(ctx context.Context, result *vakrav1.Result) (*flaw, error) {
	result.Query = t.question()
	result.Ending = &vakrav1.Ending{Status: vakrav1.Status_STATUS_ANSWERED, Answer: score.GoldText(t.Gold.Answer)}
	result.Evidence = score.Evidence(result, t.Gold.Answer, replay.Expected(t.Gold, result.GetCalls()))
	verdict, err := score.Verdict(ctx, score.Rules(), result)
	if err != nil || verdict.GetStrict() {
		return nil, err
	}
	why := ""
	for _, finding := range []*vakrav1.Finding{verdict.GetCorrect(), verdict.GetGrounded(), verdict.GetComplete()} {
		if !finding.GetPass() {
			why += finding.GetExplanation()
		}
	}
	return &flaw{Unreadable, "the rules judge does not pass its own answer: " + why}, nil
}

func (t *task) checkSteps(calls []*vakrav1.Call) *flaw {
	for i, s := range t.steps {
		if s.endpoint != nil {
			if flaw := differ(s.endpoint.Rows(calls[i].GetResponse()), s.rows, false); flaw != nil {
				return flaw
			}
			continue
		}
		found, _ := pyjson.Parse(calls[i].GetResponse()) // the call succeeded
		if !slices.Contains(slices.Collect(pyjson.Leaves(found)), any(t.Gold.Calls[i].Passages[0])) {
			return &flaw{GoldDiffers, "its search does not find its passage"}
		}
	}
	return nil
}

// differ compares rows in any order, since the judge does. The table tools add floats in
// another order than SQLite, and turn whole numbers into floats.
func differ(got, want [][]any, distinct bool) *flaw {
	spell := func(rows [][]any) (lines []string) {
		for _, row := range rows {
			cells := make([]string, len(row))
			for i, cell := range row {
				cells[i] = roughly(cell)
			}
			lines = append(lines, strings.Join(cells, ", "))
		}
		if slices.Sort(lines); distinct {
			return slices.Compact(lines)
		}
		return lines
	}
	a, b := spell(got), spell(want)
	if slices.Equal(a, b) {
		return nil
	}
	if len(a) != len(b) {
		return &flaw{GoldDiffers, fmt.Sprintf("the tools give %d rows, and the SQL %d", len(a), len(b))}
	}
	for a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	return &flaw{GoldDiffers, fmt.Sprintf("the tools give %.80s, and the SQL %.80s", a[0], b[0])}
}

func roughly(cell any) string {
	f, ok := cell.(float64)
	switch {
	case !ok:
		return pyjson.Dumps(cell)
	case math.IsNaN(f): // the table tools' NULL
		return "null"
	case f == float64(int64(f)):
		return strconv.FormatInt(int64(f), 10)
	}
	return strconv.FormatFloat(f, 'g', 10, 64)
}
