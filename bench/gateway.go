package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/client"
	"github.com/vakra-cluster/vakra/internal/suite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// relay times model calls on their way through the gateway, and through the peer.
type relay struct {
	*setup
	peer             string
	calls, kilobytes int

	tools []*vakrav1.Tool
	// arrived counts the calls that reached the model with all the tools.
	arrived atomic.Int64
}

func (s *setup) gatewayCommand() *cobra.Command {
	r := &relay{setup: s}
	command := &cobra.Command{
		Use:   "gateway [--peer COMMAND]",
		Short: "Time what the gateway adds to a remote agent's model calls, beside a peer",
		Long: `Time model calls in each format: straight to the model, through the gateway and through the peer.

The peer is a shell command that serves /v1/chat/completions, /v1/responses and /v1/messages
on 127.0.0.1:$PORT, to callers with the key $PROXY_KEY. It sends calls for "openai/model"
on to $OPENAI_BASE_URL, which speaks only Chat Completions.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return r.run(command.Context(), command.OutOrStdout()) },
	}
	command.Flags().StringVar(&r.peer, "peer", "", "the peer's `COMMAND`")
	command.Flags().IntVar(&r.calls, "calls", 2000, "how many calls to make in each way")
	command.Flags().IntVar(&r.kilobytes, "kb", 60, "the size of the tool list, as JSON")
	return command
}

// format is how one API spells a request.
type format struct {
	name, path string
	// body takes the question and the tools; tool takes a name, a description and a schema.
	body, tool string
}

var (
	chat = format{
		"Chat Completions", "/chat/completions", `{"model":"openai/model","messages":[{"role":"user","content":%q}],"tools":[%s]}`,
		`{"type":"function","function":{"name":%q,"description":%s,"parameters":%s}}`,
	}
	responses = format{
		"Responses", "/responses", `{"model":"openai/model","input":[{"role":"user","content":%q}],"tools":[%s]}`,
		`{"type":"function","name":%q,"description":%s,"parameters":%s}`,
	}
	messages = format{
		"Anthropic's Messages", "/messages", `{"model":"openai/model","max_tokens":1024,"messages":[{"role":"user","content":%q}],"tools":[%s]}`,
		`{"name":%q,"description":%s,"input_schema":%s}`,
	}
)

func (f format) encode(tools ...*vakrav1.Tool) []byte {
	each := make([][]byte, len(tools))
	for i, tool := range tools {
		description, _ := json.Marshal(tool.GetDescription())             // a string always encodes
		schema, _ := json.Marshal(json.RawMessage(tool.GetInputSchema())) // and so does a suite's schema
		each[i] = fmt.Appendf(nil, f.tool, tool.GetName(), description, schema)
	}
	return bytes.Join(each, []byte(","))
}

// takeTools takes the suite's tools in turn until they have the size.
func (r *relay) takeTools(ctx context.Context, w *workload) error {
	for round, size := 0, 0; ; round++ {
		tools, err := w.toolList(ctx, w.domains[round%len(w.domains)])
		if err != nil {
			return err
		}
		for _, tool := range tools {
			tool = &vakrav1.Tool{Name: fmt.Sprintf("%.60s_%d", tool.GetName(), round), Description: tool.GetDescription(), InputSchema: tool.GetInputSchema()}
			if r.tools, size = append(r.tools, tool), size+len(chat.encode(tool))+1; size > r.kilobytes*1000 {
				return nil
			}
		}
	}
}

const (
	proxyKey = "sk-bench-on-loopback-only"
	greeting = "Hello from the model"
)

// ServeHTTP is the model.
func (r *relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body := bodies.Get().(*bytes.Buffer)
	defer bodies.Put(body)
	body.Reset()
	_, _ = body.ReadFrom(request.Body) // a cut request is not counted
	if request.URL.Path == "/v1"+chat.path && bytes.Count(body.Bytes(), []byte(`"parameters":`)) >= len(r.tools) {
		r.arrived.Add(1)
	}
	writeCompletion(w, "stop", map[string]any{"content": greeting})
}

// way is one path to the model.
type way struct {
	name string
	// prepare does what is not timed, and returns the call.
	prepare func(question string) func() error
	took    times
	// through is nil on the straight way. cpu is its time during the timed calls.
	through *process
	cpu     time.Duration
}

func (w *way) cpuSoFar() time.Duration {
	if w.through == nil {
		return 0
	}
	return w.through.cpuSoFar()
}

func (r *relay) overHTTP(name string, through *process, url string, f format) *way {
	tools := f.encode(r.tools...)
	return &way{name: f.name + " " + name, through: through, prepare: func(question string) func() error {
		body := fmt.Appendf(nil, f.body, question, tools)
		return func() error { return post(url+f.path, body) }
	}}
}

func (r *relay) overGRPC(ctx context.Context, through *process, episode *client.Episode) *way {
	return &way{name: "gRPC through the gateway", through: through, prepare: func(question string) func() error {
		return func() error {
			_, err := episode.Complete(ctx, "openai/model", []*vakrav1.Message{{Role: vakrav1.Role_ROLE_USER, Content: question}}, r.tools, nil)
			return err
		}
	}}
}

func post(url string, body []byte) error {
	request, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + proxyKey}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply := bodies.Get().(*bytes.Buffer) // a reply of the Responses API repeats the tools
	defer bodies.Put(reply)
	reply.Reset()
	if _, err = reply.ReadFrom(response.Body); err == nil && !bytes.Contains(reply.Bytes(), []byte(greeting)) {
		err = fmt.Errorf("%s, without the model's reply: %.2000s", response.Status, reply)
	}
	return err
}

// turn is how many calls a way makes before the next. The ways thus share the machine's good and bad
// moments, but seldom the work that another does after its reply.
const turn = 50

func (r *relay) takeTurn(ctx context.Context, w *way, calls int) error {
	began := w.cpuSoFar()
	for range calls {
		before := r.arrived.Load()
		call, start := w.prepare(fmt.Sprint("Question ", before)), time.Now()
		if err := cmp.Or(call(), ctx.Err()); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		if w.took = append(w.took, time.Since(start)); r.arrived.Load() == before {
			return fmt.Errorf("%s: the call did not reach the model with its %d tools", w.name, len(r.tools))
		}
	}
	w.cpu += w.cpuSoFar() - began
	return nil
}

func (r *relay) time(ctx context.Context, ways []*way) error {
	for _, w := range ways {
		if err := r.takeTurn(ctx, w, min(turn, r.calls)); err != nil {
			return err
		}
		w.took, w.cpu = nil, 0 // that warmed it up
	}
	for left := r.calls; left > 0; left -= turn {
		for _, w := range ways {
			if err := r.takeTurn(ctx, w, min(turn, left)); err != nil {
				return err
			}
		}
	}
	return nil
}

// startPeer returns once the peer listens.
func (r *relay) startPeer(ctx context.Context, env []string) (_ *process, url string, _ error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, "", err
	}
	address := free.Addr().(*net.TCPAddr)
	_ = free.Close() // it accepted nothing
	peer, err := r.start(peerCommand(r.peer, append(env, fmt.Sprint("PORT=", address.Port), "PROXY_KEY="+proxyKey)...))
	for err == nil {
		if conn, err := net.DialTCP("tcp", nil, address); err == nil {
			return peer, fmt.Sprintf("http://%s/v1", address), conn.Close()
		}
		select {
		case <-peer.exited:
			err = peer.failed(fmt.Errorf("it ended before it listened on %s", address))
		case <-ctx.Done():
			peer.stop()
			err = ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
	return nil, "", err
}

func (r *relay) run(ctx context.Context, out io.Writer) error {
	w, err := r.workload(suite.Endpoints)
	if err == nil {
		err = r.takeTools(ctx, w)
	}
	if err != nil {
		return err
	}
	model := httptest.NewServer(r)
	defer model.Close()
	var theirs []*way
	if r.peer != "" {
		peer, url, err := r.startPeer(ctx, modelEnv(model))
		if err != nil {
			return err
		}
		defer peer.stop()
		for _, f := range []format{chat, responses, messages} {
			theirs = append(theirs, r.overHTTP("through the peer", peer, url, f))
		}
	}
	run, err := r.start(r.vakraCommand(ctx, modelEnv(model), slices.Concat([]string{"run"}, r.suiteFlags(), []string{
		"--capability", "2", "--domain", w.domains[0], "--limit", "1", "--agent", "remote:bench",
		"--max-steps", fmt.Sprint(4 * (r.calls + turn)), "--timeout", "1h", "--out", filepath.Join(r.dir, "out"),
	})...))
	if err != nil {
		return err
	}
	defer run.stop()
	address, err := run.await(`Remote agents connect to (\S+)\n`)
	if err != nil {
		return err
	}
	gateway, err := client.Dial(address)
	if err != nil {
		return err
	}
	defer gateway.Close()
	episode, err := gateway.Claim(ctx, client.Queue{Name: "bench"})
	if err != nil {
		return err
	}
	defer episode.Close()

	const name = "through the gateway"
	straight, ours := r.overHTTP("straight to the model", nil, model.URL+"/v1", chat), []*way{
		r.overHTTP(name, run, episode.GetOpenaiUrl(), chat), r.overHTTP(name, run, episode.GetOpenaiUrl(), responses),
		r.overHTTP(name, run, episode.GetAnthropicUrl()+"/v1", messages), r.overGRPC(ctx, run, episode),
	}
	if err := r.time(ctx, slices.Concat([]*way{straight}, ours, theirs)); err != nil {
		return err
	}
	if _, err := episode.Answer(ctx, "done"); err != nil {
		return err
	}
	if err := run.wait(); err != nil {
		return err
	}
	return r.print(out, straight, ours, theirs)
}

func (r *relay) print(out io.Writer, straight *way, ours, theirs []*way) error {
	added := func(w *way, share float64) time.Duration { return w.took.at(share) - straight.took.at(share) }
	lines := []string{fmt.Sprintf("%d TOOLS IN %d KB\tMEDIAN\tP99\tADDED AT THE MEDIAN\tAT P99\tCPU FOR A CALL\t", len(r.tools), len(chat.encode(r.tools...))/1000)}
	for _, w := range slices.Concat([]*way{straight}, ours, theirs) {
		lines = append(lines, fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%s\t", w.name, brief(w.took.median()), brief(w.took.at(0.99)),
			brief(added(w, 0.5)), brief(added(w, 0.99)), brief(w.cpu/time.Duration(max(r.calls, 1)))))
	}
	if theirs != nil {
		lines[0] += "THE PEER ADDS, TIMES AS MUCH"
		for i, w := range ours { // gRPC comes round to the peer's Chat Completions
			lines[2+i] += fmt.Sprintf("%.1f", added(theirs[i%len(theirs)], 0.5).Seconds()/added(w, 0.5).Seconds())
		}
	}
	return printTable(out, lines...)
}
