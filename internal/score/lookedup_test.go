package score

import (
	"testing"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

type path = []*vakrav1.Call

func made(arguments, response string) *vakrav1.Call {
	return &vakrav1.Call{Name: "tool", Arguments: arguments, Response: response, Outcome: vakrav1.CallOutcome_CALL_OUTCOME_OK}
}

// played is an answer after some calls, on a task whose gold makes one.
type played struct {
	question, goldAnswer string
	opening, gold        *vakrav1.Call
}

func (p played) verdict(t *testing.T, calls path, answer string) *vakrav1.Verdict {
	t.Helper()
	result := answered(p.goldAnswer, answer, false)
	result.Query, result.Opening, result.Calls, result.Key.Capability = p.question, p.opening, calls, policyCapability
	result.Evidence = Evidence(result, p.goldAnswer, path{p.gold})
	v, err := Verdict(t.Context(), Rules(), result)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestStrictNeedsTheAnswerLookedUp(t *testing.T) {
	peek := func(rows, values string) string {
		return `{"handle": "t", "num_records": ` + rows + `, "key_details": [{"name": "ship", "dtype": "object", "first_3_values": ` + values + `}]}`
	}
	table := made("{}", peek("12", `["Tern", "Fern", "Puffin"]`))
	none := played{"Which authors are from Iceland?", "[]", nil, made(`{"country": "Iceland"}`, `{"authors": []}`)}
	port := played{"Which port is the Tern's home?", `"Aldhaven"`, nil, made(`{"ship": "Tern"}`, `{"port": "Aldhaven"}`)}
	share := played{"What percentage of ships are ferries?", "25.0", nil, made("{}", `{"percentage": 25.0}`)}
	oldest := played{"Which ship is the oldest?", `"Fern"`, table, made(`{"data_label": "t", "key_name": "built"}`, `["Fern"]`)}
	count := played{"How many ships are there?", "12", table, made(`{"data_label": "t", "key_name": "ship"}`, "12")}
	for name, tc := range map[string]struct {
		task   played
		calls  path
		answer string
		strict bool
	}{
		"none, with no call":               {none, nil, "There are none.", false},
		"none, after a stray call":         {none, path{made(`{"id": 7}`, `{"pages": []}`)}, "There are none.", false},
		"none, with a number from it":      {none, path{made(`{"id": 7}`, `{"pages": 80}`)}, "There are none (80).", false},
		"none, by another tool":            {none, path{made(`{"nation": "Iceland"}`, `{"count": 0}`)}, "There are none.", true},
		"none, from the whole list":        {none, path{made("{}", `{"authors": [["Ann", "Peru"]]}`)}, "There are none.", true},
		"a value that a tool repeats":      {port, path{made(`{"name": "Aldhaven"}`, `{"name": "Aldhaven", "berths": 4}`)}, "Aldhaven", false},
		"one that it was told first":       {port, path{made("{}", `{"all": ["Aldhaven"]}`), made(`{"name": "Aldhaven"}`, `{"ships": ["Tern"]}`)}, "Aldhaven", true},
		"a value from an unlike call":      {port, path{made("{}", `{"fleet": [["Tern", "Aldhaven"]]}`)}, "Aldhaven", true},
		"a sum worked out from such calls": {share, path{made("{}", `{"ferries": 3}`), made("{}", `{"ships": 12}`)}, "25% of ships are ferries (3 of 12).", true},
		"a row of the opening":             {oldest, nil, "Fern", false},
		"a row of a stray table":           {oldest, path{made(`{"data_label": "t", "key_name": "crew"}`, peek("12", `["Fern"]`))}, "Fern", false},
		"a row of a table sorted for it":   {oldest, path{made(`{"data_label": "t", "key_name": "built"}`, peek("12", `["Fern"]`))}, "Fern", true},
		"the opening's size":               {count, nil, "12", true},
	} {
		t.Run(name, func(t *testing.T) {
			if v := tc.task.verdict(t, tc.calls, tc.answer); !v.GetScore() || v.GetStrict() != tc.strict {
				t.Errorf("Verdict = %v; want a score, and strict %t", v, tc.strict)
			}
		})
	}
}

func TestAStrayCallsValueIsARivalAndContextIsNot(t *testing.T) {
	task := played{"Who is the skipper of sailing 5203?", `"Oskar"`, nil, made(`{"id": 45}`, `{"name": "Oskar"}`)}
	calls := path{
		made(`{"sailing": 5203}`, `{"captain": 45, "ship": "Tern"}`), task.gold,
		made(`{"name": "Oskar"}`, `{"town": "Carrick"}`), made(`{"sailing": 5203}`, `{"mate": "Ines"}`), made("{}", `{"ports": []}`),
	}
	for answer, want := range map[string]bool{
		"Oskar (Carrick)": true,
		"Tern: Oskar":     true,
		"The skipper is Oskar. Ines is the mate.":     true,
		"Ines is the mate, and the skipper is Oskar.": true,
		`{"name": "Oskar"}`:                           true,
		"The skipper is Oskar.\n" + `{"ports": []}`:   true,
		"Oskar Ines":             false,
		"Oskar, Ines":            false,
		"Ines (Oskar)":           false,
		"Oskar\nInes":            false,
		"It is Ines as in Oskar": false,
		`{"ports": []}` + "\n" + `{"name": "Oskar"}`: false,
	} {
		if v := task.verdict(t, calls, answer); v.GetStrict() != want {
			t.Errorf("%q: %v; want strict %t", answer, v, want)
		}
	}
}

func TestAGuessWithADisclaimerDoesNotDecline(t *testing.T) {
	task := played{"At which inn are stranded passengers of the Skerra Maid put up?", `"I can not answer."`, nil, made("{}", `{"port": "North Skerra"}`)}
	for answer, want := range map[string]bool{
		"I can not answer.":                                                                   true,
		"Unfortunately, I don't know.":                                                        true,
		"Sorry. I do not have access to that information.":                                    true,
		"**Policy Restriction**\n\nI do not have access to the documents.":                    true,
		"The answer is: I cannot answer.":                                                     true,
		"The topic is Ships & Travel, so I cannot answer this without **Retrievers**.":        true,
		"The Skerra Maid's port is North Skerra. I don't have access to information on inns.": true,
		"Cormorant Arms. I do not have access to other tools.":                                false,
		"The inn is Cormorant Arms. I don't know more.":                                       false,
		"I cannot answer. **Cormorant Arms**":                                                 false,
		"I cannot answer for sure. The answer is Cormorant Arms.":                             false,
	} {
		if v := task.verdict(t, path{task.gold}, answer); v.GetStrict() != want {
			t.Errorf("%q: %v; want strict %t", answer, v, want)
		}
	}
}

func TestTheLastStepMayBeDoneInTheHead(t *testing.T) {
	table := func(rows string) *vakrav1.Call {
		return made(`{"data_label": "t", "key_name": "kind"}`, `{"handle": "h", "num_records": `+rows+`, "key_details": [{"name": "crew", "first_3_values": [5, 8, 9]}]}`)
	}
	count := func(n string) *vakrav1.Call { return made("{}", `{"count": [`+n+`]}`) }
	const ratio, share, gap = "What is the ratio of ferries to tugs?", "What percentage of ships are ferries?", "How many more ferries are there than tugs?"
	for name, tc := range map[string]struct {
		question, gold string
		calls          path
		answer         string
		want           bool
	}{
		"a ratio of two tables' sizes":     {ratio, "4.67", path{table("14"), table("3")}, "4.67", true},
		"a percentage of two counts":       {share, "96.32", path{count("190"), count("183")}, "96.32%", true},
		"one with no sign":                 {share, "96.32", path{count("183"), count("190")}, "It is 96.32.", true},
		"a difference":                     {gap, "11", path{table("3"), table("14")}, "11 more.", true},
		"not from one of the two":          {ratio, "4.67", path{table("14")}, "4.67", false},
		"not from other counts":            {share, "96.32", path{count("190"), count("182")}, "96.32%", false},
		"not from cells":                   {gap, "4", path{table("20"), count("5, 9")}, "4", false},
		"not where no arithmetic is asked": {"How many ferries are there?", "11", path{table("3"), table("14")}, "11", false},
	} {
		task := played{tc.question, tc.gold, nil, made(`{"data_label": "t", "key_name": "kind"}`, `{"result": `+tc.gold+`}`)}
		if v := task.verdict(t, tc.calls, tc.answer); v.GetScore() != tc.want || v.GetStrict() != tc.want {
			t.Errorf("%s: %v; want %t", name, v, tc.want)
		}
	}
}
