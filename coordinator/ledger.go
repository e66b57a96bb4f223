package coordinator

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/vakra-cluster/vakra/internal/score"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// maxWarnings keeps a server that words each warning anew from filling a status.
const maxWarnings = 20

// ledger is what a run has committed besides its episodes: money, and warnings.
// The zero value is empty.
type ledger struct {
	mu       sync.Mutex
	byAgent  map[string]*vakrav1.Spend
	total    int64
	warnings []string

	reservations map[string]reservation // by the id of the charge to come
	reserved     int64
}

// add takes in a committed batch.
func (l *ledger) add(batch *vakrav1.Batch) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byAgent == nil {
		l.byAgent = map[string]*vakrav1.Spend{}
	}
	for _, more := range batch.GetSpend() {
		old := l.byAgent[more.GetAgent()]
		l.byAgent[more.GetAgent()] = &vakrav1.Spend{
			AgentNanos: old.GetAgentNanos() + more.GetAgentNanos(), JudgeNanos: old.GetJudgeNanos() + more.GetJudgeNanos(),
		}
		l.total += more.GetAgentNanos() + more.GetJudgeNanos()
	}
	for _, result := range batch.GetResults() {
		for _, warning := range result.GetEnding().GetWarnings() {
			if warning = result.GetKey().GetAgent() + ": " + warning; len(l.warnings) < maxWarnings && !slices.Contains(l.warnings, warning) {
				l.warnings = append(l.warnings, warning)
			}
		}
	}
}

// fill adds the ledger to a status.
func (l *ledger) fill(status *vakrav1.RunStatus) {
	l.mu.Lock()
	defer l.mu.Unlock()
	status.Warnings = slices.Clone(l.warnings)
	for _, agent := range status.GetAgents() {
		spend := l.byAgent[agent.GetAgent()]
		agent.AgentNanos, agent.JudgeNanos = spend.GetAgentNanos(), spend.GetJudgeNanos()
	}
}

// refusal says why a run with this budget may make no more calls, if it may not.
func (l *ledger) refusal(budget int64) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if budget == 0 || l.total < budget {
		return ""
	}
	return fmt.Sprintf("the run's budget of $%s is spent; raise --budget to go on", strconv.FormatFloat(float64(budget)/1e9, 'f', -1, 64))
}

// checkBudget reports whether a submission takes away its run's budget. It refuses
// to judge alone on a spent one: that would only swap the run's scores for holes.
func (l *leader) checkBudget(spec *vakrav1.RunSpec) (lifted bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	old := l.scheduler.Spec(spec.GetName())
	if old == nil {
		return false, nil
	}
	refusal := l.journals[spec.GetName()].ledger.refusal(spec.GetBudgetNanos())
	if refusal != "" && spec.GetJudgeOnly() && !score.IsRules(spec.GetJudge().GetName()) {
		return false, errRefused(errors.New(refusal))
	}
	return old.GetBudgetNanos() > 0 && spec.GetBudgetNanos() == 0, nil
}

func account(spec *vakrav1.RunSpec, agent string, judge bool) *vakrav1.Account {
	return &vakrav1.Account{Run: spec.GetName(), RunId: spec.GetId(), Agent: agent, Judge: judge, Budgeted: spec.GetBudgetNanos() > 0}
}
