package upstream

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const resultsFile = "results.json"

// ResultsWriter writes one agent's first epoch in the shape of VAKRA's
// evaluator, as <capability folder>/results.json. It holds one capability's
// verdicts at a time, and no tool responses. It is not safe for concurrent use.
//
// It adds keys to that shape: "judge", "judge_version", and in each domain "unscored", for
// the episodes that have no score through no fault of the agent. Those count in
// no mean.
type ResultsWriter struct {
	dir     string
	order   fileOrder
	current capabilityResults
}

type capabilityResults struct {
	name    string
	judge   string
	hasGold bool
	passK   bool
	domains []*domainResults
}

type domainResults struct {
	name      string
	played    int64
	dialogues []any
	unscored  []any
	tally     tally
}

// NewResultsWriter returns a writer into dir, which it makes when it has
// something to write.
func NewResultsWriter(dir string) *ResultsWriter {
	return &ResultsWriter{dir: dir}
}

// Add takes the next episode, in the order of capability, domain and task.
func (w *ResultsWriter) Add(episode *vakrav1.EpisodeRecord) error {
	key, result := episode.GetKey(), episode.GetResult()
	if key.GetEpoch() != 1 || result != nil && result.GetEvidence() == nil {
		return nil
	}
	folder, err := capabilityFolder(int(key.GetCapability()))
	if err != nil {
		return fmt.Errorf("write results: %w", err)
	}
	if err := w.order.enter(key, filepath.Join(w.dir, folder, resultsFile), w.flush); err != nil {
		return err
	}
	c := &w.current
	c.name = "capability_" + capabilityNames[int(key.GetCapability())]
	d := c.domain(key.GetDomain())
	if result == nil {
		d.leaveUnscored(episode, "not played yet")
		return nil
	}
	c.hasGold, c.passK = true, result.GetEvidence().GetRules().GetPassK()
	d.played++
	if episode.GetVerdict() == nil {
		d.leaveUnscored(episode, "not judged yet")
		return nil
	}
	c.judge = episode.GetVerdict().GetJudge()
	d.dialogues = append(d.dialogues, dialogueResult(c.name, episode))
	d.tally.scored++
	d.tally.correct += points(episode.GetVerdict().GetScore())
	return nil
}

// Close writes the last file.
func (w *ResultsWriter) Close() error { return w.flush() }

// flush writes nothing unless some task is known to have gold. A hole does not
// say whether its task has.
func (w *ResultsWriter) flush() error {
	if w.current.hasGold {
		if err := writeJSON(w.order.path, w.current.object()); err != nil {
			return fmt.Errorf("write results: %w", err)
		}
	}
	w.current = capabilityResults{}
	return nil
}

func (c *capabilityResults) domain(name string) *domainResults {
	if i := slices.IndexFunc(c.domains, func(d *domainResults) bool { return d.name == name }); i >= 0 {
		return c.domains[i]
	}
	c.domains = append(c.domains, &domainResults{name: name})
	return c.domains[len(c.domains)-1]
}

func (d *domainResults) leaveUnscored(episode *vakrav1.EpisodeRecord, otherwise string) {
	entry := pyjson.NewObject("uuid", episode.GetKey().GetTask(), "reason", cmp.Or(episode.GetHole(), otherwise))
	if cause := episode.GetHoleCause(); cause != vakrav1.HoleCause_HOLE_CAUSE_UNSPECIFIED {
		entry.Set("cause", strings.ToLower(strings.TrimPrefix(cause.String(), "HOLE_CAUSE_")))
	}
	d.unscored = append(d.unscored, entry)
}

func (c *capabilityResults) object() *pyjson.Object {
	domains := pyjson.NewObject()
	var total tally
	var unscored int64
	for _, d := range c.domains {
		domains.Set(d.name, d.object(c.passK))
		total.scored += d.tally.scored
		total.correct += d.tally.correct
		unscored += int64(len(d.unscored))
	}
	var judge, judgeVersion any
	name, version := score.SplitJudge(c.judge)
	if name != "" {
		judge = name
	}
	if version > 0 {
		judgeVersion = int64(version)
	}
	results := pyjson.NewObject(
		"capability_name", c.name,
		"groundtruth_dir", "", // outputs hold no paths
		"prediction_dir", "",
		"judge", judge,
		"judge_version", judgeVersion,
		"domains", domains,
		"summary", total.addFigures(pyjson.NewObject(
			"n_domains", int64(len(c.domains)),
			"n_paired_dialogues", total.scored,
			"n_missing_predictions", int64(0),
			"n_extra_predictions", int64(0),
			"n_unscored", unscored,
			"n_samples", total.scored,
			"n_correct", total.correct,
		), c.passK),
	)
	if c.passK {
		results.Set("groundedness_k", int64(1))
	}
	return results
}

func (d *domainResults) object(passK bool) *pyjson.Object {
	return pyjson.NewObject(
		"domain", d.name,
		"n_groundtruth", d.tally.scored+int64(len(d.unscored)),
		"n_prediction", d.played,
		"n_paired", d.tally.scored,
		// A task with no prediction is an episode like any other, with score 0.
		"missing_prediction_uuids", []any{},
		"extra_prediction_uuids", []any{},
		"dialogues", d.dialogues,
		"unscored", d.unscored,
		"summary", d.tally.addFigures(pyjson.NewObject("num_samples", d.tally.scored, "num_correct", d.tally.correct), passK),
	)
}

// tally sums scores that are each 0 or 1.
type tally struct {
	scored  int64
	correct float64
}

// addFigures ends a summary with the mean, least and greatest score. Of no
// scores these are null, where upstream writes a 0 that reads as a result.
func (t tally) addFigures(summary *pyjson.Object, passK bool) *pyjson.Object {
	var mean, least, greatest any
	if n := float64(t.scored); n > 0 {
		mean, least, greatest = t.correct/n, points(t.correct == n), points(t.correct > 0)
	}
	summary.Set("mean_dialogue_score", mean)
	summary.Set("min_dialogue_score", least)
	summary.Set("max_dialogue_score", greatest)
	if passK {
		addPassK(summary, mean)
	}
	return summary
}
