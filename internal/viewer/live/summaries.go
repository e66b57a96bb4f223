package live

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/aggregate"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/version"
	"github.com/vakra-cluster/vakra/internal/viewer/history"
	"github.com/vakra-cluster/vakra/internal/viewer/host"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// retryAfter is how long a run that could not be summed up is left alone.
const retryAfter = 30 * time.Second

// summaries keeps the history's entry for each run that is not running. A cluster stores
// no summary, so each is summed from the run's episodes, once for as long as the run stays
// as it is. That goes a run at a time, newest first, and only while somebody looks.
type summaries struct {
	work *background
	runs vakrav1.RunServiceClient

	mu     sync.Mutex
	known  map[string]summed
	wanted []*vakrav1.RunListing // the next is last
	asked  time.Time
	busy   bool
}

type summed struct {
	run   history.Run
	stamp string
	at    time.Time
}

func stampOfListed(run *vakrav1.RunListing) string {
	return run.GetId() + " " + stampOf(&vakrav1.RunSpec{Judge: &vakrav1.JudgeSpec{Name: run.GetJudge()}}, run.GetStatus())
}

// history returns what is known by now, and starts on the rest.
func (s *summaries) history(r *http.Request) (history.History, error) {
	ctx, cancel := context.WithTimeout(r.Context(), askWithin)
	defer cancel()
	reply, err := s.runs.ListRuns(ctx, &vakrav1.ListRunsRequest{})
	if err != nil {
		return history.History{}, explain(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	was, runs := s.known, []history.Run{}
	s.known, s.wanted, s.asked = map[string]summed{}, nil, time.Now()
	for _, listed := range reply.GetRuns() {
		var run history.Run
		switch own := was[listed.GetName()]; {
		case listed.GetUnreadable() != "":
			run = history.Run{Missing: listed.GetUnreadable(), Unreadable: true}
		case listed.GetStatus().GetState() == vakrav1.RunState_RUN_STATE_RUNNING:
			run.Missing = "It is running."
		case own.stamp == stampOfListed(listed) && (!own.run.Unreadable || time.Since(own.at) < retryAfter):
			run, s.known[listed.GetName()] = own.run, own
		default:
			run.Missing, s.wanted = "Its results are being read.", append(s.wanted, listed)
		}
		if run.Name, run.Tags = listed.GetName(), listed.GetTags(); listed.GetCreated() != nil {
			run.Started = new(listed.GetCreated().AsTime())
		}
		runs = append(runs, run)
	}
	if len(s.wanted) > 0 && !s.busy {
		s.busy = s.work.start(s.sumWanted)
	}
	h := history.New(runs)
	h.Reading = len(s.wanted)
	return h, nil
}

func (s *summaries) sumWanted(ctx context.Context) {
	for listed := s.next(); listed != nil && ctx.Err() == nil; listed = s.next() {
		began, own := time.Now(), summed{stamp: stampOfListed(listed)}
		if summary, err := s.sum(ctx, listed.GetName()); err != nil {
			own.run = history.Run{Missing: rpc.Reason(err), Unreadable: true}
		} else {
			own.run = history.Of(listed.GetName(), summary)
		}
		s.mu.Lock()
		own.at = time.Now()
		s.known[listed.GetName()] = own
		s.wanted = slices.DeleteFunc(s.wanted, func(run *vakrav1.RunListing) bool { return run.GetName() == listed.GetName() })
		s.mu.Unlock()
		select { // the leader has runs to serve, so this takes half of its time at most
		case <-time.After(time.Since(began)):
		case <-ctx.Done():
		}
	}
}

// next is nil once the work is to end.
func (s *summaries) next() *vakrav1.RunListing {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.busy = len(s.wanted) > 0 && time.Since(s.asked) < watchedFor; !s.busy {
		return nil
	}
	return s.wanted[len(s.wanted)-1]
}

// sum gives the summary that an export would have, and writes nothing.
func (s *summaries) sum(ctx context.Context, name string) (summary *results.Summary, err error) {
	err = results.Receive(ctx, s.runs, name, func(stream results.Stream) error {
		run := aggregate.New(stream.Spec, stream.Status, version.String())
		err := stream.Each(func(record *vakrav1.EpisodeRecord, _ *vakrav1.ToolList) error {
			_, err := run.Count(record, run.Describe(record))
			return err
		})
		if err == nil {
			summary, err = run.Finish()
		}
		return err
	})
	return summary, err
}

// side finds a run's export for a comparison, and starts one if the last is out of date.
func (s status) side(r *http.Request, name string) (history.Side, error) {
	ctx, cancel := context.WithTimeout(r.Context(), askWithin)
	defer cancel()
	run, err := s.runs.GetRun(ctx, &vakrav1.GetRunRequest{Run: name})
	if err != nil {
		return history.Side{}, explain(err)
	}
	if run.GetStatus().GetState() == vakrav1.RunState_RUN_STATE_RUNNING {
		return history.Side{}, &host.Error{Status: http.StatusUnprocessableEntity, Text: "run " + name + " is running; compare it once it has ended"}
	}
	switch export := s.snapshots.want(run.GetSpec(), run.GetStatus(), time.Now().Add(-time.Millisecond)); {
	case export.Error != "" && !export.Exporting:
		return history.Side{}, errors.New(export.Error)
	case !export.Current:
		return history.Side{}, host.ErrNotYet
	}
	folder, err := s.snapshots.folder(name)
	if err != nil {
		return history.Side{}, err
	}
	return history.Side{Run: name, Dir: folder.Dir()}, nil
}
