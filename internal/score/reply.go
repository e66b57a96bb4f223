package score

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/plain"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	maxExplanation = 500
	// maxObjects bounds the search for JSON, which starts afresh at each brace.
	maxObjects = 100
)

var (
	thoughtEnd   = regexp.MustCompile(`(?is)^.*(?:</(?:think|thinking|reasoning)>|<\|channel\|>final<\|message\|>)`)
	thoughtStart = regexp.MustCompile(`(?is)(?:<(?:think|thinking|reasoning)>|<\|channel\|>analysis).*`)

	// scoreField finds a score outside valid JSON, where it must be a quoted key or
	// begin a line or a sentence. Its value must end there, unlike "1 or 0".
	scoreField = regexp.MustCompile(`(?im)(?:^[\s*#>-]*(?:final )?|[.{,]\s*\**|["'])score["'*]*\s*[:=][\s*]*["']?(\w+(?:\.\d+)?)["'*]*\.?[ \t]*(?:\r?$|}|,\s*["'}])`)
)

// withoutThoughts drops a model's reasoning, in which it tries out verdicts.
// Servers may leave out the opening tag, and a reply cut short lacks the closing one.
func withoutThoughts(reply string) string {
	return strings.TrimSpace(thoughtStart.ReplaceAllString(thoughtEnd.ReplaceAllString(reply, ""), ""))
}

// readCorrectness reads {"explanation": ..., "score": 0 or 1} wherever it stands
// in a reply. It returns nil unless there is a score, and all scores agree.
func readCorrectness(reply string) *vakrav1.Finding {
	text := withoutThoughts(reply)
	scores, explanation := scoresInJSON(text)
	if len(scores) == 0 {
		explanation = text
		for _, m := range scoreField.FindAllStringSubmatch(text, -1) {
			scores = append(scores, m[1])
		}
	}
	if len(scores) == 0 {
		scores = []string{strings.Trim(text, "`*. \n")}
	}

	verdicts := map[bool]bool{}
	for _, score := range scores {
		switch strings.ToLower(strings.Trim(score, `" `)) {
		case "1", "1.0", "true", "yes":
			verdicts[true] = true
		case "0", "0.0", "false", "no":
			verdicts[false] = true
		default:
			return nil
		}
	}
	if len(verdicts) != 1 {
		return nil
	}
	return &vakrav1.Finding{Pass: verdicts[true], Explanation: oneLine(explanation)}
}

// scoresInJSON returns the score of each JSON object that has one, and the last
// such object's explanation.
func scoresInJSON(text string) (scores []string, explanation string) {
	for range maxObjects {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			break
		}
		text = text[start:]
		var object struct{ Score, Explanation json.RawMessage }
		decoder := json.NewDecoder(strings.NewReader(text))
		if decoder.Decode(&object) != nil || object.Score == nil {
			text = text[1:]
			continue
		}
		scores = append(scores, string(object.Score))
		if json.Unmarshal(object.Explanation, &explanation) != nil {
			explanation = string(object.Explanation)
		}
		text = text[decoder.InputOffset():]
	}
	return scores, explanation
}

func oneLine(s string) string {
	return plain.Excerpt(strings.Join(strings.Fields(s), " "), maxExplanation)
}
