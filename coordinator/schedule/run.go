package schedule

import (
	"cmp"
	"slices"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

type state uint8

const (
	pending state = iota
	claimed
	hole
	absent  // the run is a repair, and this episode is no part of it
	skipped // the agent is held against a base, which needs no result of this episode
	played
	judging
	unjudged
	unscored // played, and the task has no gold
	failed
	passed
	stateCount
)

func (s state) hasResult() bool { return s >= played }

// episode is kept small: a sweep has up to a million.
type episode struct {
	claim    *Claim
	state    state
	attempts uint8
	lost     uint8 // further ones, lost with a part of the cluster
	outlived uint8 // of those, how many with their executor
	kills    uint8 // of those, how many while it was alone there
	suspect  bool  // it is played only alone
	strict   bool  // its verdict's
}

type episodeRef struct {
	agent   *agent
	episode int
}

type task struct {
	*vakrav1.TaskRef
	shard int
}

type taskKey struct {
	capability int32
	domain, id string
}

// run numbers an agent's episodes epoch by epoch, each in the order of tasks.
type run struct {
	spec      *vakrav1.RunSpec
	paused    bool
	cancelled bool
	load      int    // live claims
	tasks     []task // by capability, domain, and the suite's order
	taskIndex map[taskKey]int
	agents    []*agent
	places    []placement               // by shard
	placedAt  int                       // the count of changes to the executors that places reflect
	deadly    map[*vakrav1.TaskRef]bool // tasks with an episode that was set aside

	toJudge     []episodeRef // may hold episodes that have moved on
	judgeHalted string       // why nothing more is judged
}

// agent is one agent's part of a run.
type agent struct {
	run      *run
	spec     *vakrav1.AgentSpec
	episodes []episode
	counts   [stateCount]int32
	ended    int32                     // of the claimed
	queues   [][]int32                 // pending episodes by shard; may hold some that have moved on
	suspects []int32                   // pending episodes that wait to be played alone; likewise
	reasons  map[int]string            // for holes and unjudged episodes
	causes   map[int]vakrav1.HoleCause // for holes
	failedOn map[int]*executor         // for episodes on their last attempt: where the one before failed
	given    map[int]int32             // for the episodes of a repair: how many of gold's steps
	course   *course                   // nil unless it is held against a base
	halted   string                    // why nothing more is played
	trouble  string
}

func newRun(spec *vakrav1.RunSpec) *run {
	shards := spec.GetShards()
	r := &run{spec: spec, paused: true, taskIndex: map[taskKey]int{}, places: make([]placement, len(shards)), deadly: map[*vakrav1.TaskRef]bool{}}
	for i, shard := range shards {
		for _, ref := range shard.GetTasks() {
			r.tasks = append(r.tasks, task{ref, i})
		}
	}
	slices.SortStableFunc(r.tasks, func(a, b task) int {
		return cmp.Or(cmp.Compare(a.GetCapability(), b.GetCapability()), cmp.Compare(shards[a.shard].GetDomain(), shards[b.shard].GetDomain()))
	})
	for i, t := range r.tasks {
		r.taskIndex[taskKey{t.GetCapability(), shards[t.shard].GetDomain(), t.GetId()}] = i
	}
	total := len(r.tasks) * int(spec.GetEpochs())
	for _, agentSpec := range spec.GetAgents() {
		a := &agent{
			run: r, spec: agentSpec, episodes: make([]episode, total),
			queues: make([][]int32, len(shards)), reasons: map[int]string{}, causes: map[int]vakrav1.HoleCause{},
			failedOn: map[int]*executor{}, given: map[int]int32{},
		}
		if spec.GetJudgeOnly() {
			a.halted = "not played, since the run was only judged; run its command again"
		}
		a.counts[pending] = int32(total)
		r.agents = append(r.agents, a)
	}
	if spec.GetRepair() != nil {
		r.narrow(spec.GetRepair())
	}
	for _, a := range r.agents {
		a.setCourse()
		for i := range total {
			if a.episodes[i].state == pending {
				a.enqueue(i)
			}
		}
	}
	return r
}

// narrow leaves a new run only the episodes of its repair.
func (r *run) narrow(repair *vakrav1.Repair) {
	for _, repaired := range repair.GetEpisodes() {
		if a, i := r.find(repaired.GetKey()); a != nil {
			a.given[i] = repaired.GetGivenSteps()
		}
	}
	for _, a := range r.agents {
		for i := range a.episodes {
			if a.given[i] == 0 {
				a.move(i, absent)
			}
		}
	}
}

func (a *agent) total() int32 { return int32(len(a.episodes)) - a.counts[absent] - a.counts[skipped] }

func (r *run) task(episode int) task { return r.tasks[episode%len(r.tasks)] }

// find returns a nil agent for an episode that is not in the run.
func (r *run) find(key *vakrav1.EpisodeKey) (*agent, int) {
	a := slices.IndexFunc(r.agents, func(a *agent) bool { return a.spec.GetName() == key.GetAgent() })
	t, known := r.taskIndex[taskKey{key.GetCapability(), key.GetDomain(), key.GetTask()}]
	if a < 0 || !known || key.GetEpoch() < 1 || key.GetEpoch() > r.spec.GetEpochs() {
		return nil, 0
	}
	i := int(key.GetEpoch()-1)*len(r.tasks) + t
	if r.agents[a].episodes[i].state == absent {
		return nil, 0
	}
	return r.agents[a], i
}

func (a *agent) key(episode int) *vakrav1.EpisodeKey {
	r, t := a.run, a.run.task(episode)
	return &vakrav1.EpisodeKey{
		Run: r.spec.GetName(), Agent: a.spec.GetName(), Capability: t.GetCapability(),
		Domain: r.spec.GetShards()[t.shard].GetDomain(), Task: t.GetId(), Epoch: int32(episode/len(r.tasks)) + 1,
	}
}

func (a *agent) move(episode int, to state) {
	if a.skips(episode, to) {
		to = skipped
	}
	e := &a.episodes[episode]
	a.counts[e.state]--
	a.counts[to]++
	if e.state = to; to == passed || to == failed || to == hole || to == unjudged {
		a.advance()
	}
}

func (a *agent) enqueue(episode int) {
	if a.episodes[episode].suspect {
		a.suspects = append(a.suspects, int32(episode))
		return
	}
	shard := a.run.task(episode).shard
	a.queues[shard] = append(a.queues[shard], int32(episode))
}

// backlog returns how long a shard's queue is, having dropped stale entries and
// deadly tasks from its front. If it is not empty, its first episode is pending.
func (a *agent) backlog(shard int) int {
	queue := a.queues[shard]
	for ; len(queue) > 0; queue = queue[1:] {
		i := int(queue[0])
		if a.episodes[i].state != pending {
			continue
		}
		if !a.run.deadly[a.run.task(i).TaskRef] {
			break
		}
		a.episodes[i].suspect = true
		a.enqueue(i)
	}
	a.queues[shard] = queue
	return len(queue)
}
