package export

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

// inspectVersion is that of Inspect AI's log format.
const inspectVersion = 2

type object = map[string]any

// inspectEncoder writes one agent's episodes as an .eval log: a zip file with a member for
// each sample, their summaries, and a header.
type inspectEncoder struct {
	zip      *zip.Writer
	manifest results.Manifest
	agent    results.AgentSummary
	// chosen are the flags that chose some of its episodes, which the run's figures do not describe.
	chosen []string

	summaries []sampleSummary
	ids       []string
	scored    int
	usage     results.Usage
}

// newInspect needs a choice of one agent.
func newInspect(w io.Writer, summary *results.Summary, c Choice) *inspectEncoder {
	i := slices.IndexFunc(summary.Agents, func(a results.AgentSummary) bool { return a.Agent == c.Agents[0] })
	c.Agents = nil
	return &inspectEncoder{zip: zip.NewWriter(w), manifest: summary.Manifest, agent: summary.Agents[i], chosen: c.flags()}
}

func (n *inspectEncoder) add(e *results.Episode) (string, error) {
	s := sampleOf(e)
	if len(n.ids) == 0 || n.ids[len(n.ids)-1] != s.ID { // a task's epochs are together
		n.ids = append(n.ids, s.ID)
	}
	if n.usage.Add(e.Usage.Agent); e.Score != nil {
		n.scored++
	}
	n.summaries = append(n.summaries, s.summary())
	return "", n.write(fmt.Sprintf("samples/%s_epoch_%d.json", s.ID, s.Epoch), s)
}

func (n *inspectEncoder) write(name string, value any) error {
	member, err := n.zip.Create(name)
	if err != nil {
		return err
	}
	return results.WriteLine(member, value)
}

func (n *inspectEncoder) finish() (notes []string, _ error) {
	spec, plan := n.spec(), object{"name": "vakra", "steps": []object{}}
	// No end is recorded, and without one Inspect's viewer shows a duration of NaN.
	header := object{
		"version": inspectVersion, "status": "success", "eval": spec, "plan": plan,
		"stats": object{"started_at": spec["created"], "completed_at": spec["created"], "model_usage": usageByModel(n.agent.Agent, n.usage)},
		"results": object{"total_samples": len(n.summaries), "completed_samples": n.scored, "scores": []object{
			n.score(byScore, n.agent.Overall.Score, n.agent.Overall.ScoreBounds), n.score(byStrict, n.agent.Overall.Strict, n.agent.Overall.StrictBounds),
		}},
	}
	// Inspect's tools take a log that says "success" for a finished evaluation.
	if c := n.agent.Overall.Coverage; c.Holes() > 0 {
		header["status"], header["error"] = "error", newInspectError(fmt.Sprintf("The run is incomplete: %d of %s are holes.", c.Holes(), plain.Count(c.Total, "episode")))
		notes = append(notes, fmt.Sprintf("%s has holes, so its log has the status \"error\", and bounds in place of a score.", plain.Line(n.agent.Agent)))
	}
	if len(n.chosen) > 0 {
		notes = append(notes, "The log has no overall figures, since only some episodes were chosen.")
	}
	for _, member := range []struct {
		name  string
		value any
	}{
		{"_journal/start.json", object{"version": inspectVersion, "eval": spec, "plan": plan}}, {"summaries.json", n.summaries}, {"header.json", header},
	} {
		if err := n.write(member.name, member.value); err != nil {
			return nil, err
		}
	}
	return notes, n.zip.Close()
}

func (n *inspectEncoder) spec() object {
	m := n.manifest
	created := results.OrZero(m.Started()).UTC().Format(time.RFC3339)
	// Inspect takes logs that share an id for retries of one evaluation, and shows only the last.
	id := func(of ...string) string {
		return fmt.Sprintf("%.11x", sha256.Sum256(fmt.Appendf(nil, "%q %s %q", m.Run, created, of)))
	}
	own, tags := id(append([]string{n.agent.Agent}, n.chosen...)...), []string{}
	for _, key := range slices.Sorted(maps.Keys(m.Tags)) {
		tags = append(tags, key+"="+m.Tags[key])
	}
	// Inspect lists logs by task, where a run of failures must not stand beside scores.
	task := "vakra"
	if m.Settings.FailedIn != "" {
		task = "vakra-failures"
	}
	if part := partOf(m, n.agent); part != "" {
		tags = append(tags, part)
	}
	return object{
		"eval_id": own, "task_id": own, "run_id": id(), "created": created,
		"task": task, "model": n.agent.Agent, "tags": tags,
		"dataset":  object{"name": m.Suite.Name, "samples": len(n.ids), "sample_ids": n.ids},
		"config":   object{"epochs": m.Settings.Epochs},
		"packages": object{"vakra": m.Version},
		"scorers":  []object{{"name": byScore}, {"name": byStrict}},
		"metadata": object{"run": m.Run, "experiment": n.agent.Experiment, "manifest": m},
	}
}

// score has the summary's own figures, since a plain mean of the samples is not VAKRA's.
func (n *inspectEncoder) score(name string, estimate *results.Estimate, bounds *results.Bounds) object {
	metrics := object{}
	set := func(name string, value float64) { metrics[name] = object{"name": name, "value": value} }
	switch {
	case len(n.chosen) > 0:
	case bounds != nil:
		set("at_least", bounds.Lower)
		set("at_most", bounds.Upper)
	case estimate != nil:
		// Keys are written in order, and Inspect's headline is the first.
		set("accuracy", estimate.Value)
		set("ci_high", estimate.High)
		set("ci_low", estimate.Low)
	}
	return object{"name": name, "scorer": name, "scored_samples": n.scored, "unscored_samples": len(n.summaries) - n.scored, "metrics": metrics}
}

func newInspectError(message string) object {
	return object{"message": message, "traceback": message, "traceback_ansi": message}
}

// usageByModel counts input as Inspect does, without what a prompt cache read or wrote.
func usageByModel(model string, u results.Usage) object {
	if u.ModelCalls == 0 && u.Tokens() == 0 {
		return object{}
	}
	return object{model: object{
		"input_tokens": max(0, u.InputTokens-u.CachedInputTokens-u.CacheWriteTokens), "output_tokens": u.OutputTokens, "total_tokens": u.Tokens(),
		"input_tokens_cache_read": u.CachedInputTokens, "input_tokens_cache_write": u.CacheWriteTokens,
		"reasoning_tokens": u.ReasoningTokens, "total_cost": u.Cost(),
	}}
}
