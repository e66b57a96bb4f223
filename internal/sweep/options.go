package sweep

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw"
	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/text/secret"
	"github.com/vakra-cluster/vakra/internal/tools/mcp"
)

// most bounds any count, far above what a sweep needs.
const most = 1_000_000

// ClusterVariable names the environment variable that stands in for --cluster.
const ClusterVariable = "VAKRA_CLUSTER"

// Options are a sweep's settings, one for each flag of "vakra run".
type Options struct {
	source.Location
	Selection

	Models       []string
	Agents       []string
	Designs      []string
	Predictions  string
	Temperature  *float64 // nil leaves it unsent
	MaxTokens    *int64   // nil leaves it to the server
	MaxSteps     int
	Timeout      time.Duration
	TopKTools    int
	ToolEmbedder string
	Embedder     string

	// Repair is the output folder of a run whose failed episodes are to be played again.
	Repair string
	// ToolFaults is a rate, or rates by kind.
	ToolFaults string

	// Judge is empty for the rules, or in a rejudging for the run's own judge.
	Judge       string
	JudgeVotes  int
	Epochs      int
	Seed        *int64 // nil leaves it unsent
	Concurrency int
	BudgetNanos int64 // zero is no limit

	Config string
	DryRun bool
	Detach bool
	// Out is a folder, or s3://BUCKET/PREFIX.
	Out  string
	Name string

	Connection
	// These set up the embedded cluster.
	Executors     int
	Patience      time.Duration
	AgentListen   string
	AgentSecurity rpc.Security
	MCP           []mcp.Server
	CacheDir      string

	config config
	repair *repair // what Repair holds, once it is read
}

// Connection is the way to a standing cluster.
type Connection struct {
	// Cluster has its coordinators' addresses, and is empty for an embedded one.
	Cluster string
	Access  rpc.Access
	// ConnectTimeout is how long they may fail to answer at first.
	ConnectTimeout time.Duration
}

// Defaults returns the options of a command with no flags, but for the cache.
func Defaults() Options {
	return Options{
		Designs: []string{reactDesign}, Temperature: proto.Float64(0), MaxSteps: 30, Timeout: 300 * time.Second, TopKTools: 128,
		JudgeVotes: 1, Epochs: 1, Concurrency: 32,
		Connection: Connection{ConnectTimeout: DefaultConnectTimeout},
		Executors:  1, Patience: agentgw.DefaultPatience,
	}
}

// Check refuses options that are wrong whatever the suite.
func (o *Options) Check() error {
	for _, check := range []func() error{o.checkCluster, o.checkPushed, o.checkNumbers, o.checkNames, o.checkJudge, o.checkRepair, o.checkModels} {
		if err := check(); err != nil {
			return secret.Guess(err)
		}
	}
	return nil
}

func (o *Options) checkCluster() error {
	if o.Cluster == "" && o.Detach {
		return o.config.blame("detach", errors.New("--detach needs --cluster, since an embedded cluster ends with its command"))
	}
	if o.Cluster == "" {
		return nil
	}
	if at, ok := o.config.places[endpoints.Section]; ok {
		return at.Errorf("endpoints sets up the embedded gateway, so it cannot go with %s; move it to the file that the cluster's gateways get as --config", o.clusterSource())
	}
	for _, flag := range []string{"executors", "patience", "mcp", "agent-listen", "agent-tls-cert", "agent-tls-key", "tokens"} {
		if o.config.given(flag) {
			return o.config.blame(flag, fmt.Errorf("--%s sets up the embedded cluster, so it cannot go with %s", flag, o.clusterSource()))
		}
	}
	return nil
}

// clusterSource names what gave the cluster, which the user may have forgotten.
func (o *Options) clusterSource() string {
	if o.config.given("cluster") {
		return "--cluster"
	}
	return ClusterVariable
}

func (o *Options) checkNumbers() error {
	for _, n := range []struct {
		flag               string
		value, least, most int
	}{
		{"limit", o.Limit, 0, most}, {"max-steps", o.MaxSteps, 1, most}, {"top-k-tools", o.TopKTools, 0, most},
		{"epochs", o.Epochs, 1, most}, {"concurrency", o.Concurrency, 1, most}, {"executors", o.Executors, 1, 256},
	} {
		if n.value < n.least || n.value > n.most {
			return o.config.blame(n.flag, fmt.Errorf("--%s is %d; want %d to %d", n.flag, n.value, n.least, n.most))
		}
	}
	if o.MaxTokens != nil && *o.MaxTokens < 1 {
		return o.config.blame("max-tokens", fmt.Errorf("--max-tokens is %d; want 1 or more", *o.MaxTokens))
	}
	notPositive := errors.New("--timeout and --patience must be positive, such as 300s")
	if o.Timeout <= 0 {
		return o.config.blame("timeout", notPositive)
	}
	if o.Patience <= 0 {
		return o.config.blame("patience", notPositive)
	}
	for _, capability := range o.Capabilities {
		if err := suite.CheckCapability(capability); err != nil {
			return o.config.blame("capability", err)
		}
	}
	return nil
}

func (o *Options) checkNames() error {
	if err := CheckOut(o.Out); err != nil {
		return o.config.blame("out", err)
	}
	if o.Name != "" {
		return o.config.blame("name", runspec.CheckName(o.Name))
	}
	return nil
}

// CheckOut refuses what cannot be an output folder.
func CheckOut(out string) error {
	if inBucket(out) && !strings.HasPrefix(out, "s3://") {
		scheme, _, _ := strings.Cut(out, ":") // the rest may hold a secret
		return fmt.Errorf("--out starts with %s:; want a folder, or s3://BUCKET/PREFIX", scheme)
	}
	return nil
}

// predictionsName is what outputs call a submission: its folder's name.
func (o *Options) predictionsName() string {
	path, err := filepath.Abs(o.Predictions)
	if err != nil {
		path = o.Predictions
	}
	return strings.ToValidUTF8(filepath.Base(path), "_")
}
