package score

import (
	"strings"
	"testing"
	"unicode/utf8"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

type replyCase struct{ reply, want string }

func outcome(f *vakrav1.Finding) string {
	switch {
	case f == nil:
		return "unreadable"
	case f.GetPass():
		return "pass"
	}
	return "fail"
}

var correctnessReplies = map[string]replyCase{
	"plain JSON":               {`{"explanation": "same", "score": 1}`, "pass"},
	"fence after prose":        {"Sure {see below}:\n```json\n{\"Score\": \"0\"}\n```", "fail"},
	"boolean":                  {`{"score": true}`, "pass"},
	"nested object":            {`{"result": {"score": 1.0}}`, "pass"},
	"explanation is not read":  {`{"explanation": "not {\"score\": 1}", "score": 0}`, "fail"},
	"thoughts are not read":    {`<think>{"score": 1}</think>{"score": 0}`, "fail"},
	"opening tag may be lost":  {`{"score": 1}? No.</think>{"score": 0}`, "fail"},
	"cut off in thought":       {`<think>so {"score": 1}`, "unreadable"},
	"broken JSON with a score": {`{"explanation": "says "x"", "score": 1}`, "pass"},
	"Python dict":              {`{'score': 0, 'explanation': 'x'}`, "fail"},
	"labelled line":            {"They agree.\n**Score:** 1", "pass"},
	"bare score":               {"0", "fail"},
	"echoed format is skipped": {"{\"score\": 1 or 0}\n{\"score\": 0}", "fail"},
	"echoed format alone":      {`{"score": 1 or 0}`, "unreadable"},
	"scores disagree":          {`{"score": 1} {"score": 0}`, "unreadable"},
	"score between":            {`{"score": 0.5}`, "unreadable"},
	"score on another scale":   {"Score: 1/10", "unreadable"},
	"null score":               {`{"score": null}`, "unreadable"},
	"digit in prose":           {"Only 1 value matches.", "unreadable"},
	"empty":                    {"", "unreadable"},
}

var groundednessReplies = map[string]replyCase{
	"two lines":                     {"yes\nNo claim lacks support.", "pass"},
	"label words in prose first":    {"I see no unsupported claim.\nyes", "pass"},
	"sentence that opens with no":   {"No claim is unsupported.\n\n**Yes**", "pass"},
	"plain label outranks prose":    {"no\nYes, the name is there, but not the year.", "fail"},
	"reason on the same line":       {"Yes - all of it is there.", "pass"},
	"reason that opens with no":     {"Yes, no claim is invented.", "pass"},
	"fence":                         {"```text\nno\nThe year is invented.\n```", "fail"},
	"announced":                     {"Claim 1\nGrounded: yes\nSo the final verdict is: **no**.", "fail"},
	"JSON":                          {`{"label": "yes", "explanation": "fine"}`, "pass"},
	"conclusion outranks the rest":  {"no\n<conclusion>\nyes\nfine\n</conclusion>", "pass"},
	"conclusion left open":          {"<conclusion>no", "fail"},
	"thoughts are not read":         {"<think>\nyes\n</think>\nno", "fail"},
	"channels are not read":         {"<|channel|>analysis<|message|>\nno\n<|channel|>final<|message|>yes", "pass"},
	"partial fails":                 {"partial\nNeeds outside knowledge.", "fail"},
	"verdict in words":              {"The response is partially grounded.", "fail"},
	"words that go on":              {"Not grounded? It is.", "unreadable"},
	"unsure fails":                  {"Label: unsure", "fail"},
	"options on one line":           {"[yes, partial, no, unsure]\nno", "fail"},
	"options with meanings":         {"<conclusion>\n- \"yes\" is for one thing,\n- \"no\" is for another\nno\n</conclusion>", "fail"},
	"options one to a line":         {"- yes\n- partial\n- no\n- unsure\nyes", "pass"},
	"options alone":                 {"- yes: fine\n- partial: some\n- no: not\n- unsure: who knows", "unreadable"},
	"choice is no verdict":          {"Verdict: yes or no", "unreadable"},
	"verdicts disagree":             {"yes\nOn second thought:\nno", "unreadable"},
	"qualified yes":                 {"Yes, but only in part.", "unreadable"},
	"label word inside a sentence":  {"There is no problem with it.", "unreadable"},
	"label word inside a long word": {"Yesterday's figures.", "unreadable"},
	"empty":                         {" ", "unreadable"},
}

func checkReplies(t *testing.T, read func(string) *vakrav1.Finding, cases map[string]replyCase) {
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			if got := outcome(read(tc.reply)); got != tc.want {
				t.Errorf("%q reads as %s; want %s", tc.reply, got, tc.want)
			}
		})
	}
}

func TestReadCorrectness(t *testing.T)  { checkReplies(t, readCorrectness, correctnessReplies) }
func TestReadGroundedness(t *testing.T) { checkReplies(t, readGroundedness, groundednessReplies) }

func TestAnEchoOfOurPromptsIsNoVerdict(t *testing.T) {
	for _, f := range []*vakrav1.Finding{readCorrectness(correctnessPrompt), readGroundedness(groundednessPrompt)} {
		if f != nil {
			t.Errorf("read %v", f)
		}
	}
}

func FuzzReplies(f *testing.F) {
	for _, cases := range []map[string]replyCase{correctnessReplies, groundednessReplies} {
		for _, tc := range cases {
			f.Add(tc.reply)
		}
	}
	f.Fuzz(func(t *testing.T, reply string) {
		reply = strings.ToValidUTF8(reply, "?")
		for _, read := range []func(string) *vakrav1.Finding{readCorrectness, readGroundedness} {
			got := read(reply)
			if !utf8.ValidString(got.GetExplanation()) {
				t.Errorf("explanation %q is not UTF-8", got.GetExplanation())
			}
			if after := read("<think>yes\n{\"score\": 1}</think>" + reply); outcome(after) != outcome(got) {
				t.Errorf("a thought turned %s into %s", outcome(got), outcome(after))
			}
		}
	})
}
