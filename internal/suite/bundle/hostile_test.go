package bundle_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/embedded"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite/sqlitetest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

const (
	secret = "the-canary-sings"
	pets   = "CREATE TABLE pet (name); INSERT INTO pet VALUES ('Rex');"
)

// hostile is a domain as a client that checks nothing would send it. Its one task
// has gold that calls the tool "t".
type hostile struct {
	script   string // builds the database; the default is pets
	sql      string
	tool     func(*suite.SQLTool)
	tools    string // JSON, in place of the one tool
	task     func(*suite.Task)
	manifest func(*vakrav1.DomainManifest)
	// want is part of the tool's complaint, or of the reason for a hole.
	want string
}

func (h hostile) pack(t *testing.T, sources *chunk.Sources, name string) *vakrav1.Shard {
	tool := suite.SQLTool{Name: "t", Database: "db", SQL: h.sql, Result: `{"$each": "$row"}`, Empty: "[]"}
	task := suite.Task{ID: "task", Capability: 2, Query: "?", Gold: &suite.Gold{Answer: `"Rex"`, Calls: []suite.GoldCall{{Name: "t", Arguments: "{}"}}}}
	if h.tool != nil {
		h.tool(&tool)
	}
	if h.task != nil {
		h.task(&task)
	}
	if h.tools == "" {
		h.tools = string(must(json.Marshal(suite.Toolset{SQL: []suite.SQLTool{tool}})))
	}
	if h.script == "" {
		h.script = pets
	}
	tasks := sources.AddBytes("tasks", must(json.Marshal(task)))
	manifest := &vakrav1.DomainManifest{
		Format: 1, Name: name, Tools: sources.AddBytes("tools", []byte(h.tools)), Tasks: tasks,
		TaskIndex: []*vakrav1.TaskLocation{{Capability: int32(task.Capability), Id: task.ID, Length: tasks.GetSize()}},
		Databases: []*vakrav1.Database{{Name: "db", File: sources.AddBytes("db", sqlitetest.Bytes(t, h.script))}},
	}
	if h.manifest != nil {
		h.manifest(manifest)
	}
	// The shard declares no MCP server, so placement does not hold it back.
	return &vakrav1.Shard{
		Domain: name, Digest: sources.AddWhole("manifest", must(proto.Marshal(manifest))),
		Tasks: []*vakrav1.TaskRef{{Capability: int32(task.Capability), Id: task.ID, HasGold: true}},
	}
}

// canary is a folder on the executor's machine that no suite may read or change.
type canary struct{ dir, database, text string }

func newCanary(t *testing.T) canary {
	database := sqlitetest.File(t, "CREATE TABLE secret AS SELECT '"+secret+"' AS v")
	c := canary{dir: filepath.Dir(database), database: database, text: database + ".json"}
	if err := os.WriteFile(c.text, []byte(`{"id": "1", "text": "`+secret+`"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	before := c.state()
	t.Cleanup(func() {
		if after := c.state(); after != before {
			t.Errorf("the canary's folder changed from %s to %s", before, after)
		}
	})
	return c
}

func (c canary) state() (state string) {
	for _, entry := range must(os.ReadDir(c.dir)) {
		state += fmt.Sprintf("%s:%.8s ", entry.Name(), chunk.Digest(must(os.ReadFile(filepath.Join(c.dir, entry.Name())))))
	}
	return state
}

// wantRefused has real roles play each domain, and then a sound one on the same executor.
func wantRefused(t *testing.T, domains map[string]hostile) {
	sources := &chunk.Sources{}
	sources.AddBytes("spaces", []byte(spaces))
	var shards []*vakrav1.Shard
	for name, h := range domains {
		shards = append(shards, h.pack(t, sources, name))
	}
	sound := hostile{sql: "SELECT name FROM pet"}.pack(t, sources, "sound")
	var refused, after []*vakrav1.EpisodeRecord
	err := embedded.Run(embedded.Config{Dir: t.TempDir(), Executors: 1}, func(ctx context.Context, at embedded.Addresses) (err error) {
		conn := must(rpc.Dial(at.Coordinator))
		defer conn.Close()
		if err = rpc.Retry(ctx, func() error { return push(ctx, conn, sources) }); err == nil {
			refused, err = play(ctx, conn, "hostile", shards...)
		}
		if err == nil {
			after, err = play(ctx, conn, "after", sound)
		}
		return err
	})
	if err != nil || len(refused) != len(domains) {
		t.Fatalf("%d of %d episodes came back: %v", len(refused), len(domains), err)
	}
	for _, episode := range refused {
		name, said := episode.GetKey().GetDomain(), episode.GetHole()
		for _, call := range episode.GetResult().GetCalls() {
			said += call.GetResponse()
		}
		if !strings.Contains(said, domains[name].want) || strings.Contains(episode.String(), secret) {
			t.Errorf("%s gave %.300q; want %q", name, said, domains[name].want)
		}
	}
	if len(after) != 1 || !after[0].GetVerdict().GetScore() {
		t.Errorf("a sound suite then gave %v; want a score of 1", after)
	}
}

var spaces = strings.Repeat(" ", chunk.Size)

// repeated is a file that takes one chunk to push, however large.
func repeated(size int64) *vakrav1.File {
	return &vakrav1.File{Size: size, Chunks: slices.Repeat([]string{chunk.Digest([]byte(spaces))}, int(size/chunk.Size))}
}

func push(ctx context.Context, conn *grpc.ClientConn, sources *chunk.Sources) error {
	stream, err := vakrav1.NewChunkServiceClient(conn).PushChunks(ctx)
	if err != nil {
		return err
	}
	for _, digest := range sources.Digests() {
		_ = stream.Send(&vakrav1.PushChunksRequest{Chunk: must(sources.Read(digest))}) // closing says why it failed
	}
	_, err = stream.CloseAndRecv()
	return err
}

func play(ctx context.Context, conn *grpc.ClientConn, run string, shards ...*vakrav1.Shard) (episodes []*vakrav1.EpisodeRecord, err error) {
	runs := vakrav1.NewRunServiceClient(conn)
	spec := &vakrav1.RunSpec{
		Name: run, Shards: shards, Epochs: 1, Concurrency: 2, Judge: &vakrav1.JudgeSpec{Name: score.CurrentRules()},
		Agents: []*vakrav1.AgentSpec{{Name: "gold", Kind: &vakrav1.AgentSpec_Gold{Gold: &vakrav1.GoldAgent{}}}},
	}
	err = rpc.Retry(ctx, func() error {
		_, err := runs.SubmitRun(ctx, &vakrav1.SubmitRunRequest{Spec: spec})
		return err
	})
	if err == nil {
		_, err = drain(runs.WatchRun(ctx, &vakrav1.WatchRunRequest{Run: run}))
	}
	if err != nil {
		return nil, err
	}
	items, err := drain(runs.ExportRun(ctx, &vakrav1.ExportRunRequest{Run: run}))
	for _, item := range items {
		if item.GetEpisode() != nil {
			episodes = append(episodes, item.GetEpisode())
		}
	}
	return episodes, err
}

func drain[T any](stream grpc.ServerStreamingClient[T], err error) (all []*T, _ error) {
	for err == nil {
		var message *T
		if message, err = stream.Recv(); err == nil {
			all = append(all, message)
		}
	}
	if errors.Is(err, io.EOF) {
		return all, nil
	}
	return nil, err
}
