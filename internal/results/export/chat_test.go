package export

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/results"
)

func chatOf(t *testing.T, o Options, e *results.Episode) (line string, parsed example, messages string) {
	t.Helper()
	o.Dir, _ = folder(t, e)
	o.Format = Chat
	line, messages = export(t, o)
	check(t, json.Unmarshal([]byte(line), &parsed))
	return line, parsed, messages
}

func TestAnAgentWithNoMessagesGetsAConversationFromItsCalls(t *testing.T) {
	line, _, messages := chatOf(t, Options{}, played("gold", "t1", func(e *results.Episode) {
		e.HistoryTurns, e.History = 1, []results.Turn{{Query: "Which league?", Answer: "NHL"}}
		e.Calls = slices.Insert(e.Calls, 0, results.Call{Name: "count_teams", Arguments: json.RawMessage(`"year: 1"`), Response: "Error: not JSON"})
		e.Tools.Shortlist = []string{"count_teams", "list_coaches"}
	}))
	want := `{"messages":[{"role":"user","content":"Which league?"},{"role":"assistant","content":"NHL","weight":0},{"role":"user","content":"How many teams?"},` +
		`{"role":"assistant","tool_calls":[{"id":"call00000","type":"function","function":{"name":"count_teams","arguments":"{}"}}],"weight":0},` +
		`{"role":"tool","content":"Error: not JSON","tool_call_id":"call00000"},` +
		`{"role":"assistant","tool_calls":[{"id":"call00001","type":"function","function":{"name":"count_teams","arguments":"{\"year\":1990,\"scale\":2.0}"}}]},` +
		`{"role":"tool","content":"{\"teams\": 21}","tool_call_id":"call00001"},{"role":"assistant","content":"21"}],"tools":[` +
		`{"type":"function","function":{"name":"count_teams","description":"Tally clubs.","parameters":{"type":"object","properties":{"year":{"type":"integer"}}}}},` +
		`{"type":"function","function":{"name":"list_coaches","description":"List coaches.","parameters":{"properties":{},"type":"object"}}}]}` + "\n"
	if line != want || messages != "" {
		t.Errorf("got\n%s%swant\n%s", line, messages, want)
	}
}

func TestARebuiltConversationHasTheTableAndThePolicy(t *testing.T) {
	_, got, _ := chatOf(t, Options{}, played("gold", "t1", func(e *results.Episode) {
		e.Opening, e.Policy = &results.Call{Arguments: json.RawMessage("{}"), Response: "handle_1"}, new("No retrievers.")
	}))
	mustContain(t, got.Messages[0].Role+*got.Messages[0].Content, "system", "handle_1", "No retrievers.")
}

func talked(e *results.Episode) {
	arguments := json.RawMessage(`{"year":1990}`)
	e.Calls = slices.Insert(e.Calls, 0, results.Call{Name: "coach.salary", Arguments: arguments, Response: "Error"})
	e.Messages = []results.Message{
		{Role: system, Content: "Be brief."}, {Role: user, Content: "Which league?"}, {Role: assistant, Content: "NHL"}, {Role: user, Content: e.Query},
		{Role: assistant, Content: "Let me see.", ToolCalls: []results.MessageCall{{ID: "a", Name: "coach.salary", Arguments: arguments}}, Usage: &results.Usage{}},
		{Role: tool, ToolCallID: "a", Content: "Error"},
		{Role: assistant, Content: `{"name": "count_teams"}`, CallsFromText: true, ToolCalls: []results.MessageCall{{ID: "b", Name: "count_teams", Arguments: arguments}}},
		{Role: tool, ToolCallID: "b"},
		{Role: assistant, Content: "It is 21.", ProviderData: json.RawMessage(`{"reasoning":"hm"}`)},
	}
}

func TestAModelsOwnConversationIsKept(t *testing.T) {
	line, _, messages := chatOf(t, Options{}, played("m", "t1", talked, failed))
	alias := model.Alias("coach.salary")
	mustContain(t, line, `{"messages":[{"role":"system","content":"Be brief."},`, `"content":"NHL","weight":0}`,
		`"content":"Let me see.","tool_calls":[{"id":"a","type":"function","function":{"name":"`+alias+`","arguments":"{\"year\":1990}"}}],"weight":0}`,
		`{"role":"assistant","tool_calls":[{"id":"b","type":"function","function":{"name":"count_teams","arguments":"{\"year\":1990}"}}]}`,
		`{"role":"tool","content":"","tool_call_id":"b"},{"role":"assistant","content":"It is 21."}]`, `{"name":"`+alias+`","description"`)
	mustContain(t, messages, "1 episode that failed")
}

func TestMessagesThatAreNotOneConversationAreRebuilt(t *testing.T) {
	for name, spoil := range map[string]func(m []results.Message) []results.Message{
		"threads":            func(m []results.Message) []results.Message { m[0].Thread = "planner"; return m },
		"a call unanswered":  func(m []results.Message) []results.Message { return slices.Delete(m, 5, 6) },
		"an answer uncalled": func(m []results.Message) []results.Message { return slices.Delete(m, 4, 5) },
		"no last reply":      func(m []results.Message) []results.Message { return m[:8] },
		"no question":        func(m []results.Message) []results.Message { return m[4:] },
		"none of the calls":  func(m []results.Message) []results.Message { return slices.Delete(m, 4, 8) },
	} {
		_, got, messages := chatOf(t, Options{}, played("m", "t1", talked, func(e *results.Episode) { e.Messages = spoil(e.Messages) }))
		if len(got.Messages) != 6 || got.Messages[2].ToolCallID != "call00000" || !strings.Contains(messages, "Rebuilt 1 episode") {
			t.Errorf("%s: got %+v and %q", name, got.Messages, messages)
		}
	}
}

func TestAShortlistKeepsTheToolsThatWereCalled(t *testing.T) {
	_, got, messages := chatOf(t, Options{MaxTools: 3}, played("gold", "t1", func(e *results.Episode) { e.Query = "List all coaches, and one salary" }))
	var names []string
	for _, offered := range got.Tools {
		names = append(names, offered.Function.Name)
	}
	if !slices.Equal(names, []string{"count_teams", "list_coaches", "search"}) || !strings.Contains(messages, "Shortlisted") {
		t.Errorf("got %v and %q", names, messages)
	}
}

func TestWhatChatLeavesOutIsCounted(t *testing.T) {
	dir, _ := folder(t, played("m", "t1"), played("m", "t2", lost), played("m", "t3", func(e *results.Episode) { e.Answer = " " }),
		played("m", "t4", func(e *results.Episode) { e.Experiment = new(results.RepairExperiment) }))
	out, messages := export(t, Options{Dir: dir, Format: Chat})
	mustContain(t, messages, "2 with no answer", "1 repaired or under tool faults")
	more, _ := export(t, Options{Dir: dir, Format: Chat, Experiments: true})
	if strings.Count(out, "\n") != 1 || strings.Count(more, "\n") != 2 {
		t.Errorf("got\n%sand with experiments\n%s", out, more)
	}

	check(t, os.Remove(filepath.Join(dir, "tools.jsonl")))
	if out, messages = export(t, Options{Dir: dir, Format: Chat}); strings.Contains(out, `"tools"`) || !strings.Contains(messages, "1 episode with no tool definitions") {
		t.Errorf("with no tools.jsonl, got %s%s", out, messages)
	}
	write(t, dir, "tools.jsonl", toolLines[:len(toolLines)-9])
	if _, _, err := try(t, Options{Dir: dir, Format: Chat}); err == nil || !strings.Contains(err.Error(), "tools.jsonl, line 2") {
		t.Errorf("with a cut tools.jsonl, got %v", err)
	}
}
