package rules_test

import (
	"context"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func calls(responses ...string) []*vakrav1.Call {
	var all []*vakrav1.Call
	for _, response := range responses {
		all = append(all, &vakrav1.Call{Name: "tool", Response: response, Outcome: vakrav1.CallOutcome_CALL_OUTCOME_OK})
	}
	return all
}

// The tests ask as the waterfall does, so that gold is read as in a run.
func right(c score.Case, all bool) *vakrav1.Finding {
	ask := score.Rules().Correct
	if all {
		ask = score.Rules().Complete
	}
	finding, _ := ask(context.Background(), c)
	return finding
}

func grounded(c score.Case) *vakrav1.Finding {
	finding, _ := score.Rules().Grounded(context.Background(), c)
	return finding
}

// checkFinding wants a pass if complaint is empty, or else a failure that says it.
func checkFinding(t *testing.T, got *vakrav1.Finding, complaint string) {
	t.Helper()
	if got.GetPass() != (complaint == "") || !strings.Contains(got.GetExplanation(), complaint) {
		t.Errorf("pass = %t, %q; want the complaint %q", got.GetPass(), got.GetExplanation(), complaint)
	}
}

func TestRulesFindValues(t *testing.T) {
	for name, tc := range map[string]struct {
		gold, answer string
		right        bool
	}{
		"digit is not in a year":                 {`1`, "It was 1986.", false},
		"digit is not in an identifier":          {`1`, "It is TR001_1.", false},
		"digit is not in a name":                 {`3`, "It is the 3DS.", false},
		"digit is not in a version":              {`5`, "Use v1.5 or 2.5.1.", false},
		"number is not in a date":                {`12`, "On 2014-07-12.", false},
		"number is not in a time":                {`30`, "At 12:30.", false},
		"number is not in a larger one":          {`286`, "There are 12,286.", false},
		"letter is not in a word":                {`"c"`, "It is carbon.", false},
		"letter is not a possessive":             {`"s"`, "The molecule's atom is oxygen.", false},
		"letter is not an article":               {`"A"`, "A student got a B.", false},
		"letter is not a pronoun":                {`"i"`, "I think I found carbon.", false},
		"grade counts in capitals":               {`"A"`, "She got grade A in maths.", true},
		"code counts when set apart":             {`"in"`, "The country code is 'in'.", true},
		"item that opens with a function word":   {`["Other"]`, "Regions:\n* Other regions", true},
		"sign is part of a grade":                {`"A+"`, "The type is A-.", false},
		"sign is part of a name":                 {`"C"`, "It is C++.", false},
		"case and spacing fold":                  {`"Super  Strength"`, "super\nstrength", true},
		"accents and width fold":                 {`"Pokémon Straße"`, "ＰＯＫＥＭＯＮ STRASSE", true},
		"typographic marks fold":                 {`"Barq's® Root-Beer"`, "Barq’s root‑beer", true},
		"ampersand is and":                       {`"Ratchet & Clank"`, "Ratchet and Clank", true},
		"unspaced script is searched":            {`"東京"`, "首都は東京です。", true},
		"Markdown is not content":                {`["TR001_1", "x y"]`, "- __TR001\\_1__\n- `x` **y**", true},
		"gold is decoded":                        {`"Caf\u00e9 \"Z\""`, `Café "Z"`, true},
		"copied escapes are decoded":             {`"Café"`, `Caf\u00e9`, true},
		"value may hold a comma":                 {`["mixi, Inc", "Inc"]`, "mixi, Inc; Inc", true},
		"value inside another does not count":    {`["Mario", "Mario Kart"]`, "Mario Kart", false},
		"items do not merge into a value":        {`["a1", "b1", "a1 b1"]`, "a1, b1, a1 b1", true},
		"number inside a name does not count":    {`[["FIFA 2003", 2003]]`, "FIFA 2003", false},
		"thousands separators fold":              {`1234567`, "1,234,567", true},
		"narrow spaces group thousands":          {`12286`, "12\u202f286", true},
		"list without spaces is a list":          {`[53, 109, 114]`, "53,109,114", true},
		"list that looks like one number":        {`[100, 200]`, "100,200", true},
		"currency and percent signs fold":        {`[[1200.5, 44.3]]`, "$1,200.50 and 44.3%", true},
		"ratio may be a percentage":              {`0.36170212`, "36.17%", true},
		"percentage is not a count":              {`1`, "100%", false},
		"unit may touch":                         {`[[180, 3]]`, "180cm, in 3rd place", true},
		"gold may be a number in a string":       {`"3.50"`, "3.5", true},
		"padded code is not a number":            {`"007"`, "7", false},
		"negative needs its sign":                {`-39`, "It is 39.", false},
		"positive refuses a sign":                {`39`, "It is **-39**.", false},
		"minus may be typographic":               {`-3.5`, "It is −$3.50.", true},
		"minus may be a word":                    {`-39`, "minus 39", true},
		"hyphen in a range is no sign":           {`[2000, 2003]`, "2000-2003", true},
		"bullet is no sign":                      {`39`, "- 39", true},
		"fraction rounds as stated":              {`38.698505`, "38.70%", true},
		"fraction rounds to a whole":             {`38.7`, "about 39", true},
		"half rounds either way":                 {`[732.125, 0.125]`, "732.13 and 0.12", true},
		"fraction is not truncated":              {`66.6666667`, "66.66", false},
		"fraction does not round to tens":        {`38.7`, "about 40", false},
		"small fraction keeps a digit":           {`1.4`, "1", false},
		"fraction does not round to nothing":     {`0.004`, "0.00", false},
		"float noise is ignored":                 {`207000.00000000003`, "207,000.00000000000", true},
		"point may come first":                   {`0.5`, "It is .5", true},
		"count is exact":                         {`1234567`, "1.2 million", false},
		"count may end in zeros":                 {`71`, "71.0", true},
		"count is exact beyond a float":          {`9007199254740993`, "9007199254740992", false},
		"scale word scales":                      {`881910000.0`, "881.9 million", true},
		"scale word may be the unit":             {`201.63`, "201.63 million units", true},
		"scientific notation is read":            {`[1.234e-05, 1200000]`, "1.23 × 10⁻⁵ and 1.2e6", true},
		"number words are read":                  {`[3, 21]`, "three and twenty-one", true},
		"compound word is one number":            {`1`, "twenty-one", false},
		"pronoun one is no number":               {`1`, "The one with most is one of the games.", false},
		"counted one is a number":                {`1`, "Only one of them does.", true},
		"list numbering is no number":            {`2`, "1. Ann\n2. Bob\n**3.** Cy", false},
		"numbered item is a number":              {`2`, "1. 2", true},
		"sentence may open with the number":      {`42`, "42. That is all.", true},
		"dates fold":                             {`"2014-07-02 00:00:00.0"`, "On July 2nd, 2014.", true},
		"day may come first":                     {`"2014-07-02"`, "the 2nd of July 2014", true},
		"another day is another date":            {`"2014-07-02"`, "July 3, 2014", false},
		"yes is true":                            {`"TRUE"`, "Yes, it is.", true},
		"no before a noun is no answer":          {`"No"`, "Yes, with no exception.", false},
		"symbol in bold":                         {`"-"`, "The symbol **-**.", true},
		"symbol in quotes":                       {`["=", "*"]`, `They are ('=') and "*".`, true},
		"symbol after a label":                   {`"+"`, "* **TR000**: +", true},
		"symbol in a table":                      {`"-"`, "| a | - |", true},
		"symbol in a sentence":                   {`"-"`, "The type is - (single).", true},
		"symbol alone":                           {`"#"`, "#", true},
		"bullet, dash and hyphen are no symbols": {`"-"`, "- A double-bond - that is -5\n|---|", false},
		"heading is no symbol":                   {`"#"`, "# Result\nIt is #1.", false},
		"operator is no symbol":                  {`"="`, "count = 5", false},
		"nulls need no mention":                  {`[["Ann", null], [null, ""]]`, "Ann", true},
		"duplicates need one mention":            {`[["c"], ["c"], ["o"]]`, "o and c", true},
		"every column is needed":                 {`[["Ann", 5]]`, "Ann", false},
		"zero may be none":                       {`[[0]]`, "It did not release any games.", true},
		"none beside a count is not zero":        {`[[0]]`, "12 atoms have no bromine.", false},
		"empty gold wants none":                  {`[]`, "No heroes match.", true},
		"null gold wants none":                   {`[[null]]`, "The weight is not recorded.", true},
		"empty gold refuses a value":             {`[]`, "It is Batman.", false},
		"empty gold refuses a blank":             {`[]`, " ", false},
		"declining is not none":                  {`[]`, "I cannot answer that.", false},
		"unanswerable wants a refusal":           {`"I can not answer."`, "Sorry, I’m unable to determine that.", true},
		"unanswerable refuses an answer":         {`"I can not answer."`, "Nintendo", false},
	} {
		t.Run(name, func(t *testing.T) {
			c := score.Case{Answer: tc.answer, Gold: score.ParseGold(tc.gold)}
			if got := right(c, true); got.GetPass() != tc.right {
				t.Errorf("right = %t, %q; want %t", got.GetPass(), got.GetExplanation(), tc.right)
			}
		})
	}
}

func TestRulesWeighWhatElseIsSaid(t *testing.T) {
	const heroes = `{"heroes": [["Ann", 91], ["Bob", 82], ["Cy", 73], ["Di", 64], ["Ed", 55]]}`
	for name, tc := range map[string]struct{ question, gold, response, answer, complaint string }{
		"missing value is named":       {"", `["Ann", "Bob"]`, heroes, "Ann", `lacks "Bob"`},
		"detail from the row is fine":  {"", `"Ann"`, heroes, "Ann, with 91.", ""},
		"runner-up is fine":            {"", `"Ann"`, heroes, "Ann, ahead of Bob.", ""},
		"dump fails":                   {"", `"Ann"`, heroes, heroes, `lists "Bob"`},
		"dump of two objects fails":    {"", `"Ann"`, `[{"n": "Ann"}, {"n": "Bob"}]`, `[{"n": "Ann"}, {"n": "Bob"}]`, `"Bob"`},
		"dump of symbols fails":        {"", `"-"`, `["-", "=", "#"]`, `"-", "=", "#"`, `lists "="`},
		"dump of a wide row fails":     {"", `1`, `[[1,2,3,4,5,6,7,8,9,10,11,12,13]]`, "1 2 3 4 5 6 7 8 9 10 11 12 13", "singles nothing out"},
		"extra item in the list fails": {"", `["Ann", "Bob"]`, heroes, "Cy, Ann and Bob", `lists "Cy"`},
		"ranking is a list":            {"", `"Ann"`, heroes, "1. Ann\n2. Bob", `lists "Bob"`},
		"alternative fails":            {"", `"Blue"`, `{"eye": "Blue", "hair": "Red"}`, "Red or Blue", `lists "Red"`},
		"many rivals fail":             {"", `"Ann"`, heroes, "I see Ann. I see Bob. I see Cy. I see Di.", "singles nothing out"},
		"question's names are free":    {"Is Ann or Bob stronger?", `"Ann"`, heroes, "Of Ann and Bob, Ann is.", ""},
		"longer value is not gold":     {"", `"Sony"`, `["Sony Music"]`, "Sony Music", `lacks "Sony"`},
		"joined gold is gold":          {"", `[["Jo", "Ng"]]`, `["Jo Ng"]`, "Jo Ng", ""},
		"quantity gives its number":    {"", `180`, `["180 cm"]`, "180 cm", ""},
		"none may name a hop":          {"", `[]`, `{"hero": "Gog", "id": 7}`, "Gog (id 7) has no powers.", ""},
		"none with a list fails":       {"", `[]`, heroes, "No more than Ann, Bob and Cy.", "singles nothing out"},
		"echo beside a count fails":    {"How many games has genre 3?", `3`, `[7]`, "Genre 3 has 7 games.", "claims 7"},
		"echo beside none fails":       {"How many games has genre 3?", `3`, `[]`, "Genre 3 has no games.", "repeating the question"},
		"echo in a refusal fails":      {"Where is bond TR1 of TR9?", `"TR9"`, `[]`, "I cannot answer for TR1 of TR9.", "does not commit"},
		"value said anew is no echo":   {"How many games has genre 3?", `3`, `[3, 50]`, "Genre 3 has 3 games.", ""},
	} {
		t.Run(name, func(t *testing.T) {
			c := score.Case{Question: tc.question, Answer: tc.answer, Calls: calls(tc.response), Gold: score.ParseGold(tc.gold)}
			checkFinding(t, right(c, true), tc.complaint)
		})
	}
}

func TestRulesGroundedness(t *testing.T) {
	for name, tc := range map[string]struct{ question, gold, response, answer, complaint string }{
		"blank is not grounded":       {"", `1`, `[1]`, "\n", "blank"},
		"number needs a source":       {"", `5`, `{"n": 5}`, "5, or 12%.", "states 12,"},
		"source is a whole number":    {"", `19`, `{"id": "TR19", "y": 1986}`, "19", "states 19,"},
		"sign needs a source":         {"", `5`, `{"n": 5}`, "-5", "states -5,"},
		"size of a difference is one": {"", `-39`, `{"n": -39}`, "39 fewer", ""},
		"question is a source":        {"Sales in 2007?", `5`, `[5]`, "5 in 2007", ""},
		"range in the question":       {"Ids 10 to 13?", `5`, `[5]`, "Id 12 has 5.", ""},
		"source may be rounded":       {"", `1`, `[1234567, 0.36170]`, "1.2 million, 36.2%", ""},
		"rows may be counted":         {"", `"x"`, `{"r": ["x", "y", "y"]}`, "3 rows, 2 different", ""},
		"numbering claims nothing":    {"", `"x"`, `["x", "y", "z"]`, "1. x\n2. y\n| 3 | z |", ""},
		"parts of a date are sources": {"", `"x"`, `["2014-07-02 09:45"]`, "Day 2 of month 7 in 2014, minute 45", ""},
		"gold text needs a source":    {"", `"Ann"`, `["Anna"]`, "Ann", `states "Ann"`},
		"gold symbol needs a source":  {"", `"+"`, `["-"]`, `"+"`, `states "+"`},
		"gold in words needs one":     {"", `7`, `{"n": 5}`, "seven", "states seven"},
		"source is decoded":           {"", `"Café \"Z\""`, `["Caf\u00e9 \"Z\""]`, `Café "Z"`, ""},
		"source may be prose":         {"", `"Ann"`, `Written by Ann in 1999.`, "Ann, 1999", ""},
		"refusal needs no source":     {"", `"I can not answer."`, `[]`, "I can not answer.", ""},
	} {
		t.Run(name, func(t *testing.T) {
			checkFinding(t, grounded(score.Case{Question: tc.question, Answer: tc.answer, Calls: calls(tc.response), Gold: score.ParseGold(tc.gold)}), tc.complaint)
		})
	}
}

func TestAComplaintIsNoSource(t *testing.T) {
	complaint := &vakrav1.Call{Response: "no tool named 42", Outcome: vakrav1.CallOutcome_CALL_OUTCOME_UNKNOWN_TOOL}
	checkFinding(t, grounded(score.Case{Answer: "42", Calls: []*vakrav1.Call{complaint}, Gold: score.ParseGold("42")}), "states 42")
}

// awkward are pieces that the tokenizer treats specially.
var awkward = strings.Split(`1~2~07~100~2014~1.5~e5~.~,~, ~-~ ~ ~ ~a~A~I~no~one~the~of~twenty~minus~July~million~%~$~&~_~'~"~*~+~:~30~)~|~;~\~é~東~x~cm~`+"\n", "~")

func TestGoldTextIsAlwaysRightAndGrounded(t *testing.T) {
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(awkward), 0, 5), func(parts []string) string { return strings.Join(parts, "") })
	cell := rapid.OneOf(text.AsAny(), text.AsAny(), rapid.String().AsAny(), rapid.Int64().AsAny(), rapid.Float64().AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil))
	row := rapid.SliceOfN(cell, 1, 3).AsAny()
	rapid.Check(t, func(t *rapid.T) {
		gold := pyjson.Dumps(rapid.SliceOfN(row, 0, 4).Draw(t, "gold"))
		c := score.Case{Answer: score.GoldText(gold), Calls: calls(gold), Gold: score.ParseGold(gold)}
		for _, finding := range []*vakrav1.Finding{right(c, true), grounded(c)} {
			if !finding.GetPass() {
				t.Fatalf("gold %s, answer %q: %s", gold, c.Answer, finding.GetExplanation())
			}
		}
	})
}

func FuzzRules(f *testing.F) {
	f.Add(`[["a", 1.5]]`, `{"r": [["a", 1.5], ["-", 2]]}`, "1. **a** or -1,000.5e3% on July 2, 2014")
	f.Fuzz(func(t *testing.T, gold, response, answer string) {
		c := score.Case{Question: response, Answer: answer, Calls: calls(response), Gold: score.ParseGold(gold)}
		for _, finding := range []*vakrav1.Finding{right(c, false), grounded(c)} {
			if finding.GetExplanation() == "" {
				t.Error("a finding has no explanation")
			}
		}
	})
}
