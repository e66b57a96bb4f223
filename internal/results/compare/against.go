package compare

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/download"
	"github.com/vakra-cluster/vakra/internal/results/stats"
	"github.com/vakra-cluster/vakra/internal/runspec"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Against is what a run that has yet to be played is to be held against.
type Against struct {
	// Out is an output folder, on disk or in a bucket. Agent may be empty where it leaves no doubt.
	Out, Agent string
	// Margin is in points.
	Margin float64
	// Seed chooses the order of play.
	Seed int64
}

// Prepare gives a spec that has its tasks the base's scores, and an order to play them in.
// It refuses what the gate would refuse after the run.
func (a Against) Prepare(ctx context.Context, spec *vakrav1.RunSpec, warn func(string)) (err error) {
	local, err := download.Open(ctx, a.Out)
	if err != nil {
		return err
	}
	defer local.Close(&err)
	base, err := openFolder(a.Out, local.Path)
	if err != nil {
		return err
	}
	if run := base.summary.Manifest.Settings.FailedIn; run != "" {
		return fmt.Errorf("%s has only tasks that failed in run %s, and a drop would show in those that passed; give a --sample or a whole run", a.Out, run)
	}
	next := planned(spec)
	if err := checkJudgeOfRun(base, next); err != nil {
		return err
	}
	against := &vakrav1.Against{Out: a.Out, Margin: a.Margin / 100, Judge: spec.GetJudge().GetName()}
	if against.Bases, err = a.match(base, spec); err != nil {
		return err
	}
	if err := base.read(ctx); err != nil {
		return err
	}
	r := &Result{}
	r.warnOfRuns(base, next, nil)
	for _, b := range against.GetBases() {
		agent := base.agent(b.GetName())
		side := newSide(base, agent, base.scoredTasks(b.GetName()))
		if b.Digest, b.Holes = base.digest(b.GetName()), int32(side.Holes); !base.pair(b, a.Seed, next) {
			return fmt.Errorf("%s has scored none of this run's tasks; select tasks that it played, with gold", side)
		}
		r.warnOfSide(side)
		if b.StoppedEarly = side.StoppedEarly; side.StoppedEarly {
			r.warn("%s stopped early, on few tasks that lean towards its own verdict. For a fair base, repeat its command without --against.", side)
		}
	}
	for _, warning := range r.Warnings {
		warn(warning)
	}
	spec.Against = against
	return nil
}

// planned is a run that has no results yet.
func planned(spec *vakrav1.RunSpec) *folder {
	f := &folder{dir: "this run", summary: &results.Summary{Manifest: results.NewManifest(spec, ""), Agents: []results.AgentSummary{{}}}, index: map[results.Task]int{}}
	standsFor, agent := runspec.StandsFor(spec), &f.summary.Agents[0]
	for _, shard := range spec.GetShards() {
		seen := map[int32]bool{}
		for _, ref := range shard.GetTasks() {
			key, s := results.Task{Capability: int(ref.GetCapability()), Domain: shard.GetDomain(), ID: ref.GetId()}, runspec.StratumOf(ref)
			if f.tasks = append(f.tasks, task{key, float64(s.Weight), standsFor[s]}); s.HasGold {
				f.index[key] = len(f.tasks) - 1
			}
			if !seen[s.Capability] {
				seen[s.Capability] = true
				agent.Capabilities = append(agent.Capabilities, results.CapabilitySummary{Capability: s.Capability, Domains: []results.DomainSummary{{Domain: key.Domain}}})
			}
		}
	}
	return f
}

// match gives each agent the base's of its name, or else the only one.
func (a Against) match(base *folder, spec *vakrav1.RunSpec) (bases []*vakrav1.BaseAgent, _ error) {
	named, err := base.named(a.Agent)
	if err != nil {
		return nil, err
	}
	for _, agent := range spec.GetAgents() {
		twin := cmp.Or(named, base.counterpart(agent.GetName()))
		if twin == nil {
			return nil, fmt.Errorf("%w: %s, and none is named %s; give --base-agent", ErrWhichAgents, base.roster(), agent.GetName())
		}
		i := slices.IndexFunc(bases, func(b *vakrav1.BaseAgent) bool { return b.GetName() == twin.Agent })
		if i < 0 {
			i, bases = len(bases), append(bases, &vakrav1.BaseAgent{Name: twin.Agent})
			base.want(twin)
		}
		bases[i].Agents = append(bases[i].Agents, agent.GetName())
	}
	return bases, nil
}

// pair gives b the tasks of next that it has scored, in the order of play. It reports whether there are any.
func (f *folder) pair(b *vakrav1.BaseAgent, seed int64, next *folder) bool {
	var numbers []int
	var tasks []stats.Task
	for i, t := range next.tasks {
		if _, hasGold := next.index[t.Task]; hasGold && f.outcome(b.GetName(), 0, t.Task).Scored > 0 {
			twin := f.tasks[f.index[t.Task]]
			numbers = append(numbers, i)
			tasks = append(tasks, stats.Task{Capability: int32(t.Capability), Weight: max(t.weight, twin.weight) * pairStandsFor(f, next, twin, t)})
		}
	}
	// The number of tasks is in the seed, so that a base which itself stopped early is not
	// met in the order that it stopped in.
	luck := func(i int) float64 {
		sum := sha256.Sum256(fmt.Appendf(nil, "against %d %d %s", seed, len(tasks), next.tasks[numbers[i]].Name()))
		return float64(binary.BigEndian.Uint64(sum[:])>>11+1) / (1 << 53)
	}
	for _, i := range stats.Shuffle(tasks, luck) {
		key := next.tasks[numbers[i]].Task
		b.Tasks, b.Weights = append(b.Tasks, int32(numbers[i])), append(b.Weights, tasks[i].Weight)
		b.Score, b.Strict = append(b.Score, f.outcome(b.GetName(), 0, key).share()), append(b.Strict, f.outcome(b.GetName(), 1, key).share())
	}
	return len(tasks) > 0
}

// digest tells an agent's scores from any others.
func (f *folder) digest(agent string) string {
	var lines []string
	for _, t := range f.tasks {
		if score, strict := f.outcome(agent, 0, t.Task), f.outcome(agent, 1, t.Task); score.Scored > 0 {
			lines = append(lines, fmt.Sprintf("%q %d %d %d", t.Name(), score.Scored, score.Passed, strict.Passed))
		}
	}
	slices.Sort(lines)
	sum := sha256.Sum256([]byte(strings.Join(lines, "\n")))
	return hex.EncodeToString(sum[:])
}
