package rules_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/testkit"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// record is a task of the reference data, or a prediction for one.
type record struct {
	UUID   string
	Output []struct {
		Query    string
		Answer   json.RawMessage
		Sequence struct {
			Responses []json.RawMessage `json:"tool_response"`
		}
	}
}

func readRecords(t *testing.T, pattern string) []record {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(testkit.Shared(t, "vakra-mini"), pattern))
	if err != nil || len(files) == 0 {
		t.Fatalf("no files match %s: %v", pattern, err)
	}
	var all []record
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var records []record
		if err := json.Unmarshal(data, &records); err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		all = append(all, records...)
	}
	return all
}

// goldCase has gold's stored rows in place of the tools' responses.
func goldCase(r record) score.Case {
	turn := r.Output[len(r.Output)-1]
	c := score.Case{Question: turn.Query, Gold: score.ParseGold(string(turn.Answer))}
	for _, response := range turn.Sequence.Responses {
		c.Calls = append(c.Calls, &vakrav1.Call{Response: string(response)})
	}
	return c
}

func TestGoldTextIsRightForEveryReferenceTask(t *testing.T) {
	for _, r := range readRecords(t, "data/test/capability_[234]*/output/*.json") {
		c := goldCase(r)
		c.Answer = score.GoldText(string(r.Output[len(r.Output)-1].Answer))
		for _, finding := range []*vakrav1.Finding{right(c, true), grounded(c)} {
			if !finding.GetPass() {
				t.Errorf("%s: %s", r.UUID, finding.GetExplanation())
			}
		}
	}
}

// With -v this lists the answers that fail, to be read after a change of rules.
func TestRealAnswers(t *testing.T) {
	gold := map[string]record{}
	for _, r := range readRecords(t, "data/test/capability_2*/output/*.json") {
		gold[r.UUID] = r
	}
	expected, err := os.ReadFile(testkit.Shared(t, "vakra-mini", "predictions", "real", "expected.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	exact := map[string]bool{}
	for line := range strings.Lines(string(expected)) {
		var e struct {
			UUID  string
			Exact bool `json:"exact_match"`
		}
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			t.Fatal(err)
		}
		exact[e.UUID] = e.Exact
	}

	var rights, groundeds int
	for i, r := range readRecords(t, "predictions/real/capability_2*/*.json") {
		c := goldCase(gold[r.UUID])
		if len(r.Output) > 0 {
			if err := json.Unmarshal(r.Output[0].Answer, &c.Answer); err != nil {
				t.Fatal(err)
			}
		}
		if finding := right(c, true); finding.GetPass() {
			rights++
		} else {
			t.Logf("%d wrong: %s", i, finding.GetExplanation())
		}
		if !exact[r.UUID] {
			continue // it saw other responses than gold's
		}
		if finding := grounded(c); finding.GetPass() {
			groundeds++
		} else {
			t.Logf("%d ungrounded: %s", i, finding.GetExplanation())
		}
	}
	if rights != 149 || groundeds != 137 {
		t.Errorf("%d answers are right and %d grounded; docs/benchmarks.md says 149 and 137", rights, groundeds)
	}
}
