package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vakra-cluster/vakra/agentgw"
	"github.com/vakra-cluster/vakra/internal/config"
	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/runclient"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/text/usd"
	"github.com/vakra-cluster/vakra/internal/tools/mcp"
)

func suiteFlags(flags *pflag.FlagSet, l *source.Location) {
	flags.StringVar(&l.Suite, "suite", "", "a native suite or a VAKRA checkout, as a `DIR` (default: the built-in suite)")
	flags.StringVar(&l.Data, "data", "", "VAKRA's dataset, as a `DIR` (default: data in the checkout)")
	flags.StringVar(&l.Split, "split", "", "the `SPLIT` of VAKRA or of a suite with parts: test or train (default: test, if it has tasks)")
}

// wholeSuiteFlags are for a command that reads both parts of a native suite unless it is told one.
func wholeSuiteFlags(flags *pflag.FlagSet, l *source.Location) {
	suiteFlags(flags, l)
	flags.Lookup("split").Usage = "only this `SPLIT`: test or train (default: both of a native suite; VAKRA's test, if it has tasks)"
}

func narrowFlags(flags *pflag.FlagSet, capabilities *[]int, domains *[]string) {
	flags.IntSliceVar(capabilities, "capability", nil, "only these capabilities, as a `LIST` such as 2,3")
	flags.StringSliceVar(domains, "domain", nil, "only these domains, as a `LIST`")
}

// clusterFlags adds the way to a standing cluster.
func clusterFlags(flags *pflag.FlagSet, c *runclient.Connection) {
	flags.StringVar(&c.Cluster, "cluster", "", "use the cluster whose coordinator is at `ADDR`, or at one of a comma list (default: $"+runclient.ClusterVariable+")")
	c.Cluster = os.Getenv(runclient.ClusterVariable)
	flags.DurationVar(&c.ConnectTimeout, "connect-timeout", runclient.DefaultConnectTimeout, "how long to wait for the cluster's first answer")
	accessFlags(flags, &c.Access)
}

func mcpFlag(flags *pflag.FlagSet, servers *[]mcp.Server) {
	flags.Var(mcpServers{servers}, "mcp", "allow an MCP server that the suite names, as `NAME=URL` or 'NAME=COMMAND'; repeatable")
}

// mcpServers is a flag that adds a server each time it is given.
type mcpServers struct{ list *[]mcp.Server }

func (mcpServers) Type() string   { return "server" }
func (mcpServers) String() string { return "" }

func (m mcpServers) Set(text string) error {
	server, err := mcp.ParseServer(text)
	*m.list = append(*m.list, server)
	return err
}

// taskNames is a flag that takes a list as we print one. pflag's own reads CSV, in which an
// id with a quote is an error.
type taskNames struct{ list *[]string }

func (taskNames) Type() string   { return "stringSlice" }
func (taskNames) String() string { return "" }

func (t taskNames) Set(text string) error {
	for name := range strings.SplitSeq(text, ",") {
		if name = strings.TrimSpace(name); name != "" {
			*t.list = append(*t.list, name)
		}
	}
	return nil
}

func patienceFlag(flags *pflag.FlagSet, patience *time.Duration) {
	flags.DurationVar(patience, "patience", agentgw.DefaultPatience, "how long a model's server may be down before the model is paused")
}

// cacheDir returns where data is kept between runs, or "" if there is no such place.
func cacheDir() string {
	if dir := os.Getenv("VAKRA_CACHE_DIR"); dir != "" {
		return dir
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "vakra")
}

// dollars is a flag that takes an amount of money.
type dollars struct{ nanos *int64 }

func (dollars) Type() string   { return "usd" }
func (dollars) String() string { return "" }

func (d dollars) Set(text string) (err error) {
	*d.nanos, err = usd.Parse(text)
	return err
}

// settingFlag adds the flag of a field of the run's spec, or of its agents'.
func settingFlag(flags *pflag.FlagSet, o *config.Options, name, usage string) {
	flags.Var(o.Setting(name), name, usage)
}

// yesFlag adds --yes, and returns what asks a question unless it is given.
func yesFlag(command *cobra.Command) func(ctx context.Context, question string) error {
	yes := command.Flags().BoolP("yes", "y", false, "do not ask first")
	return func(ctx context.Context, question string) error {
		if *yes {
			return nil
		}
		return console.Confirm(ctx, question, command.InOrStdin(), command.ErrOrStderr())
	}
}
