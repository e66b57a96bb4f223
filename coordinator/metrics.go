package coordinator

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/vakra-cluster/vakra/coordinator/schedule"
	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/telemetry"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// The reasons for which the leader itself ends a claim.
const (
	executorGone = "executor_gone"
	gatewayGone  = "gateway_gone"
	notBegun     = "not_begun"
)

var (
	resultsTotal = telemetry.Zeroed(telemetry.Counter("vakra_results_total", "Results that were committed, or dropped because their episode had one.", "outcome"),
		"committed", "duplicate")
	commitsTotal  = telemetry.Zeroed(telemetry.Counter("vakra_commits_total", "Batches of records, by whether the archive took them.", "outcome"), "ok", "refused")
	commitLatency = telemetry.Histogram("vakra_commit_duration_seconds", "How long a batch took to reach the archive, etcd and the index.")
	lostTotal     = telemetry.Zeroed(telemetry.Counter("vakra_attempts_lost_total", "Claims that ended without a result.", "reason"),
		executorGone, gatewayGone, notBegun, "unreachable", "model_halted", "agent_left", "reported", "content_filter", "fault")
)

// Process is the coordinator's place in the cluster.
func (c *Coordinator) Process() *cluster.Process { return c.process }

// Metrics returns the coordinator's metrics. A standby has no series for the
// cluster's state, so that a sum over all coordinators is the leader's figure.
func (c *Coordinator) Metrics() []prometheus.Collector {
	return []prometheus.Collector{
		resultsTotal, commitsTotal, commitLatency, lostTotal,
		telemetry.Gauge("vakra_runs", "Runs that have not ended, and those that cannot be read.", []string{"state"}, c.countRuns),
		telemetry.Gauge("vakra_leader", "1 if this coordinator leads.", nil, func(report telemetry.Report) {
			report(telemetry.Flag(c.leader.Load() != nil))
		}),
		telemetry.Gauge("vakra_episodes", "Episodes that are still to be played or judged.", []string{"state"},
			c.census(func(census schedule.Census, report telemetry.Report) {
				report(float64(census.Queued), "queued")
				report(float64(census.Running), "running")
				report(float64(census.Judging), "judging")
				report(float64(census.Paused), "paused")
			})),
		telemetry.Gauge("vakra_episodes_startable", "Queued episodes that their runs' concurrency would let start now.", nil,
			c.census(func(census schedule.Census, report telemetry.Report) { report(float64(census.Startable)) })),
		telemetry.Gauge("vakra_nodes", "Processes that are registered in etcd.", []string{"kind"},
			c.census(func(census schedule.Census, report telemetry.Report) {
				report(float64(census.Executors), string(cluster.Executor))
				report(float64(census.Gateways), string(cluster.Gateway))
			})),
	}
}

func (c *Coordinator) census(read func(schedule.Census, telemetry.Report)) func(telemetry.Report) {
	return func(report telemetry.Report) {
		if l := c.leader.Load(); l != nil {
			var census schedule.Census
			l.view(func(s *schedule.Scheduler) { census = s.Census() })
			read(census, report)
		}
	}
}

func (c *Coordinator) countRuns(report telemetry.Report) {
	l := c.leader.Load()
	if l == nil {
		return
	}
	var running, paused, unreadable float64
	l.view(func(*schedule.Scheduler) {
		for _, j := range l.journals {
			running += telemetry.Flag(j.open && j.state == vakrav1.RunState_RUN_STATE_RUNNING)
			paused += telemetry.Flag(j.open && j.state == vakrav1.RunState_RUN_STATE_PAUSED)
			unreadable += telemetry.Flag(!j.open && j.closed != nil)
		}
	})
	report(running, "running")
	report(paused, "paused")
	report(unreadable, "unreadable")
}

// countCommit records what came of a journal's entries. batch is what was new among them.
func countCommit(entries []*entry, batch *vakrav1.Batch, refused error, took time.Duration) {
	if refused != nil {
		commitsTotal.WithLabelValues("refused").Inc()
		return // their senders try again
	}
	if batch != nil {
		commitsTotal.WithLabelValues("ok").Inc()
		commitLatency.WithLabelValues().Observe(took.Seconds())
	}
	sent := 0
	for _, e := range entries {
		if _, isResult := e.record.(*vakrav1.Result); isResult {
			sent++
		}
	}
	resultsTotal.WithLabelValues("committed").Add(float64(len(batch.GetResults())))
	resultsTotal.WithLabelValues("duplicate").Add(float64(sent - len(batch.GetResults())))
}

// countLost is deferred around a change to the scheduler, and counts the claims
// that it ends. So a claim counts once, though its gateway and a lease both report it.
func (l *leader) countLost(reason string) (done func()) {
	before := l.scheduler.Claims()
	return func() {
		lost := max(0, before-l.scheduler.Claims())
		lostTotal.WithLabelValues(reason).Add(float64(lost))
		if unreported := reason == executorGone || reason == gatewayGone || reason == notBegun; lost > 0 && unreported {
			l.log.Warn("claims were freed", "reason", reason, "claims", lost)
		}
	}
}

func releaseReason(req *vakrav1.ReleaseClaimRequest) string {
	switch {
	case req.GetLoss() != vakrav1.Loss_LOSS_UNSPECIFIED && !leftByChance(req):
		return "unreachable"
	case req.GetHaltAgent():
		return "model_halted"
	case req.GetFault().GetCause() != vakrav1.HoleCause_HOLE_CAUSE_UNSPECIFIED:
		return telemetry.Word(req.GetFault().GetCause(), "HOLE_CAUSE_")
	}
	return "fault"
}
