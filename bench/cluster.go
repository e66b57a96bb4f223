package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/score"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

// The made-up suite has VAKRA's numbers of domains and tasks.
const (
	simulatedDomains = 62
	simulatedTasks   = 84 // in each
)

// simulation drives a real coordinator and etcd with simulated executors.
type simulation struct {
	*setup
	executors, models, epochs, concurrency int
	episodeTime                            time.Duration
	live                                   bool
	gigabytes                              float64
	sizes                                  map[string]int64 // of each domain, by digest
}

func (s *setup) clusterCommand() *cobra.Command {
	sim := &simulation{setup: s, sizes: map[string]int64{}}
	command := &cobra.Command{
		Use:   "cluster",
		Short: "Drive a real coordinator and etcd with simulated executors",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return sim.run(command.Context(), command.OutOrStdout())
		},
	}
	flags := command.Flags()
	flags.IntVar(&sim.executors, "executors", 200, "how many executors there are")
	flags.IntVar(&sim.models, "models", 20, "how many models play")
	flags.IntVar(&sim.epochs, "epochs", 1, "how often each plays each task")
	flags.IntVar(&sim.concurrency, "concurrency", 100, "episodes in flight for each model")
	flags.DurationVar(&sim.episodeTime, "episode", time.Second, "how long an episode takes on average; 0 finds the coordinator's limit")
	flags.Float64Var(&sim.gigabytes, "gb", 35, "the size of all the databases, of which the largest is 2,000 times the smallest")
	flags.BoolVar(&sim.live, "live", false, "then open the live page, for which the coordinator exports the run and reads it")
	return command
}

// emptyDomain is the content of a simulated domain. A coordinator takes no run without it.
func emptyDomain(i int) *vakrav1.Chunk {
	data, _ := proto.Marshal(&vakrav1.DomainManifest{Format: 1, Name: fmt.Sprint(i)}) // valid text always encodes
	return &vakrav1.Chunk{Digest: chunk.Digest(data), Data: data}
}

func (s *simulation) spec() *vakrav1.RunSpec {
	spec := &vakrav1.RunSpec{Name: "simulated", Epochs: int32(s.epochs), Concurrency: int32(s.concurrency), Judge: &vakrav1.JudgeSpec{Name: score.CurrentRules()}}
	step := math.Pow(2000, 1.0/(simulatedDomains-1))
	smallest := s.gigabytes * 1e9 * (step - 1) / (math.Pow(step, simulatedDomains) - 1)
	for i := range simulatedDomains {
		shard := &vakrav1.Shard{Domain: fmt.Sprintf("domain_%02d", i), Digest: emptyDomain(i).GetDigest()}
		shard.Bytes = int64(smallest * math.Pow(step, float64(i*23%simulatedDomains))) // in no order of size
		s.sizes[shard.GetDigest()] = shard.GetBytes()
		for task := range simulatedTasks {
			shard.Tasks = append(shard.Tasks, &vakrav1.TaskRef{Capability: 2, Id: fmt.Sprint(task), HasGold: true})
		}
		spec.Shards = append(spec.Shards, shard)
	}
	for i := range s.models {
		spec.Agents = append(spec.Agents, &vakrav1.AgentSpec{Name: fmt.Sprint("model-", i), Kind: &vakrav1.AgentSpec_Lexical{Lexical: &vakrav1.LexicalAgent{}}})
	}
	return spec
}

func (s *simulation) run(outer context.Context, out io.Writer) error {
	c, err := s.startStanding(outer, nil)
	if err != nil {
		return err
	}
	defer c.stop()
	var nodes sync.WaitGroup
	defer nodes.Wait()
	ctx, stop := context.WithCancelCause(outer)
	defer stop(nil)
	spec, gateway := s.spec(), &simulatedGateway{executors: map[string]*simulatedExecutor{}, failed: stop}
	for range s.executors {
		e := &simulatedExecutor{sim: s, member: make(chan *cluster.Member, 1), held: map[string]chan struct{}{}}
		if e.node, err = newNode(c.etcd.Endpoints()); err != nil {
			return err
		}
		nodes.Go(func() { stop(e.run(ctx, cluster.Executor, e.serve)) })
		select {
		case m := <-e.member:
			e.member <- m
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		gateway.executors[e.process.Address()] = e
	}
	if gateway.node, err = newNode(c.etcd.Endpoints()); err != nil {
		return err
	}
	vakrav1.RegisterGatewayServiceServer(gateway.process.Server, gateway)
	nodes.Go(func() { stop(gateway.run(ctx, cluster.Gateway, gateway.serve)) })

	began, err := play(ctx, c.address, spec)
	if err != nil {
		return errors.Join(err, context.Cause(ctx))
	}
	lines := s.figures(gateway.executors, began)
	if err := printTable(out, append(lines, "coordinator\t"+c.running[0].memory())...); err != nil || !s.live {
		return err
	}
	stop(nil)
	nodes.Wait()
	began = time.Now()
	if err := c.openLivePage(outer, spec.GetName()); err != nil {
		return fmt.Errorf("open the live page: %w", err)
	}
	_, err = fmt.Fprintf(out, "The live page had exported and read all results in %s; the coordinator's peak is now %s\n", brief(time.Since(began)), c.running[0].memory())
	return err
}

func (s *simulation) episodes() int { return simulatedDomains * simulatedTasks * s.epochs * s.models }

// play submits a run, and returns when it is complete.
func play(ctx context.Context, address string, spec *vakrav1.RunSpec) (began time.Time, err error) {
	conn, err := rpc.Dial(address)
	if err != nil {
		return began, err
	}
	defer conn.Close()
	push, err := vakrav1.NewChunkServiceClient(conn).PushChunks(ctx)
	if err != nil {
		return began, err
	}
	for i := range simulatedDomains {
		_ = push.Send(&vakrav1.PushChunksRequest{Chunk: emptyDomain(i)}) // closing says why it failed
	}
	if _, err := push.CloseAndRecv(); err != nil {
		return began, err
	}
	runs := vakrav1.NewRunServiceClient(conn)
	if _, err := runs.SubmitRun(ctx, &vakrav1.SubmitRunRequest{Spec: spec}); err != nil {
		return began, err
	}
	began = time.Now()
	stream, err := runs.WatchRun(ctx, &vakrav1.WatchRunRequest{Run: spec.GetName()})
	for err == nil {
		var reply *vakrav1.WatchRunResponse
		if reply, err = stream.Recv(); reply.GetStatus().GetState() == vakrav1.RunState_RUN_STATE_FINISHED {
			return began, nil
		}
	}
	return began, fmt.Errorf("the run did not complete: %w", err)
}

func (s *simulation) figures(executors map[string]*simulatedExecutor, began time.Time) []string {
	whole := time.Since(began)
	var moved, least int64
	var ends times
	var episodes []int
	copies := 0
	for _, e := range executors {
		e.mu.Lock()
		if moved, copies, episodes = moved+e.moved, copies+len(e.held), append(episodes, e.episodes); e.episodes > 0 {
			ends = append(ends, e.lastEnd.Sub(began))
		}
		e.mu.Unlock()
	}
	for _, size := range s.sizes {
		least += size
	}
	slices.Sort(episodes)
	ideal := time.Duration(float64(s.episodeTime) * float64(s.episodes()) / float64(s.models*s.concurrency))
	return []string{
		fmt.Sprintf("episodes\t%d in %s, where the models alone would take %s", s.episodes(), brief(whole), brief(ideal)),
		fmt.Sprintf("claims\t%.0f a second, each begun, committed and judged", float64(s.episodes())/whole.Seconds()),
		fmt.Sprintf("executors used\t%d of %d", len(ends), len(executors)),
		fmt.Sprintf("episodes of an executor\tleast %d, median %d, most %d", episodes[0], episodes[len(episodes)/2], episodes[len(episodes)-1]),
		fmt.Sprintf("an executor's last result\tfirst %s, median %s, last %s", brief(ends.at(0)), brief(ends.median()), brief(ends.at(1))),
		fmt.Sprintf("databases moved\t%.1f GB in %d copies: %.2f times the least, which is each once", float64(moved)/1e9, copies, float64(moved)/float64(max(least, 1))),
	}
}
