package compare

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

// ErrJudges refuses folders whose difference could be their judges' alone.
var ErrJudges = errors.New("the judges differ")

// checkJudges refuses two versions of the rules, which nobody chose. Two judges that users
// chose may be what they want to see, so those are refused only under the gate.
func checkJudges(base, next *folder, o Options) error {
	a, b := base.summary.Manifest.Judge, next.summary.Manifest.Judge
	bothRules := a.Version > 0 && b.Version > 0
	if sameJudge(a, b) || o.MixedJudges || !bothRules && !o.Gating {
		return nil
	}
	return fmt.Errorf("%w: %s in %s, and %s in %s, so a change could be the judges' alone\n%s\nTo compare them as they are, give --mixed-judges",
		ErrJudges, describeJudge(a), base.dir, describeJudge(b), next.dir, howToJudgeAlike(base, next))
}

// sameJudge needs no more, since a name holds all of a model's settings but its prompts.
func sameJudge(a, b results.JudgeManifest) bool {
	return a.Label() == b.Label() && a.Prompts == b.Prompts
}

// checkJudgeOfRun is the gate's refusal, for a run that can still be given another judge.
func checkJudgeOfRun(base, next *folder) error {
	a, b := base.summary.Manifest.Judge, next.summary.Manifest.Judge
	if sameJudge(a, b) {
		return nil
	}
	remedy := "To have them judged alike, give this run the base's judge, or the base this run's: vakra runs rejudge " + base.dir + " --judge " + cmp.Or(b.Model, b.Name)
	if a.Name == b.Name {
		remedy = howToJudgeAlike(base, next)
	}
	return fmt.Errorf("%w: %s in %s, and %s in %s, so a change could be the judges' alone\n%s", ErrJudges, describeJudge(a), base.dir, describeJudge(b), next.dir, remedy)
}

func howToJudgeAlike(base, next *folder) string {
	a, b := base.summary.Manifest.Judge, next.summary.Manifest.Judge
	switch {
	case a.Name == b.Name && a.Version == 0:
		return "To have them judged alike, run both on a suite with the same prompts"
	case a.Version == 0 && b.Version == 0:
		return "To have them judged alike, give both the same --judge: vakra runs rejudge FOLDER --judge JUDGE"
	case max(a.Version, b.Version) > score.RulesVersion:
		return "To have them judged alike, upgrade vakra and then give each to vakra runs rejudge"
	}
	var commands []string
	for _, f := range []*folder{base, next} {
		if f.summary.Manifest.Judge.Version != score.RulesVersion {
			commands = append(commands, "vakra runs rejudge "+f.dir+" --judge rules")
		}
	}
	return "To have them judged alike, with no episode played and no model called: " + strings.Join(commands, " && ")
}

func describeJudge(judge results.JudgeManifest) string {
	var details []string
	if judge.Model != "" && judge.Model != judge.Name {
		details = append(details, "model "+judge.Model)
	}
	if judge.Prompts != "" {
		details = append(details, judge.Prompts+" prompts")
	}
	if judge.Votes > 1 {
		details = append(details, plain.Count(judge.Votes, "vote"))
	}
	if judge.Sampling != nil {
		sampling, _ := json.Marshal(judge.Sampling) // it was read from JSON
		details = append(details, string(sampling))
	}
	if len(details) == 0 {
		return judge.Label()
	}
	return fmt.Sprintf("%s (%s)", judge.Name, strings.Join(details, ", "))
}
