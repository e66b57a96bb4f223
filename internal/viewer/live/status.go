package live

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"time"

	"google.golang.org/grpc/codes"
	grpcstatus "google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/text/usd"
	"github.com/vakra-cluster/vakra/internal/viewer/host"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// askWithin bounds a call to the leader. The page asks again by itself.
const askWithin = 15 * time.Second

// wire writes every field, by its name in the .proto file.
var wire = protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}

// status answers what the page polls for. None of it reads an episode.
type status struct {
	process   *cluster.Process
	leader    *cluster.Leader
	runs      vakrav1.RunServiceClient
	snapshots *snapshots
}

func (s status) listRuns(r *http.Request) (any, error) {
	ctx, cancel := context.WithTimeout(r.Context(), askWithin)
	defer cancel()
	reply, err := s.runs.ListRuns(ctx, &vakrav1.ListRunsRequest{})
	if err != nil {
		return nil, explain(err)
	}
	s.snapshots.keepOnly(reply.GetRuns())
	encoded, err := wire.Marshal(reply)
	return json.RawMessage(encoded), err
}

// getRun also keeps the run's results fresh, so that costs nothing while nobody looks.
func (s status) getRun(r *http.Request) (any, error) {
	ctx, cancel := context.WithTimeout(r.Context(), askWithin)
	defer cancel()
	name := r.FormValue("run")
	run, err := s.runs.GetRun(ctx, &vakrav1.GetRunRequest{Run: name})
	if grpcstatus.Code(err) == codes.NotFound {
		s.snapshots.forget(name)
	}
	if err != nil {
		return nil, explain(err)
	}
	asOf, _ := strconv.ParseInt(r.FormValue("as_of"), 10, 64) // without one, any export will do
	encoded, err := wire.Marshal(run.GetStatus())
	return map[string]any{
		"status": json.RawMessage(encoded), "suite": run.GetSpec().GetSuite(), "started": runspec.Created(run.GetSpec()).AsTime(),
		"words":   wordsOf(run.GetSpec(), run.GetStatus()),
		"results": s.snapshots.want(run.GetSpec(), run.GetStatus(), time.UnixMilli(asOf)),
	}, err
}

// words are the figures that a terminal shows too, as it writes them. Each may be empty.
type words struct {
	Budget string `json:"budget"`
	// Left is the run's time to go, and AgentsLeft each agent's.
	Left       string   `json:"left"`
	AgentsLeft []string `json:"agents_left"`
}

func wordsOf(spec *vakrav1.RunSpec, status *vakrav1.RunStatus) words {
	clock := func(left *durationpb.Duration) string {
		if left == nil {
			return ""
		}
		return console.Clock(left.AsDuration())
	}
	w := words{Left: clock(status.GetTimeLeft())}
	for _, agent := range status.GetAgents() {
		w.AgentsLeft = append(w.AgentsLeft, clock(agent.GetTimeLeft()))
	}
	if budget := spec.GetBudgetNanos(); budget > 0 {
		w.Budget = usd.FormatNanos(budget) + console.Excess(console.Sum(status).SpentNanos, budget)
	}
	return w
}

type node struct {
	Role     cluster.Role `json:"role"`
	Address  string       `json:"address"`
	Domains  int          `json:"domains"`
	Draining bool         `json:"draining"`
	Leader   bool         `json:"leader"`
	// Own marks the coordinator that serves the page.
	Own bool `json:"own"`
}

func (s status) listNodes(r *http.Request) (any, error) {
	all := []node{}
	for _, role := range []cluster.Role{cluster.Coordinator, cluster.Executor, cluster.Gateway} {
		nodes, err := s.process.Nodes(r.Context(), role)
		if err != nil {
			return nil, &host.Error{Status: http.StatusServiceUnavailable, Text: err.Error()}
		}
		slices.SortFunc(nodes, func(a, b *vakrav1.Node) int { return cmp.Compare(a.GetAddress(), b.GetAddress()) })
		for _, n := range nodes {
			at := n.GetAddress()
			all = append(all, node{role, at, len(n.GetDomains()), n.GetDraining(), at == s.leader.Address(), at == s.process.Address()})
		}
	}
	return all, nil
}

func explain(err error) error {
	switch grpcstatus.Code(err) {
	case codes.NotFound, codes.InvalidArgument:
		return &host.Error{Status: http.StatusNotFound, Text: rpc.Reason(err)}
	case codes.Unavailable, codes.DeadlineExceeded:
		return &host.Error{Status: http.StatusServiceUnavailable, Text: "the leader does not answer: " + rpc.Reason(err)}
	}
	return &host.Error{Status: http.StatusBadGateway, Text: rpc.Reason(err)}
}
