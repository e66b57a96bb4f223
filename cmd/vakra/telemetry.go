package main

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/machine/openfiles"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/telemetry"
	"github.com/vakra-cluster/vakra/internal/telemetry/logs"
)

func init() { logs.CaptureGRPC() }

// observable is what a role shows of itself.
type observable interface {
	Process() *cluster.Process
	Metrics() []prometheus.Collector
}

// observation is a role's logs, metrics and traces.
type observation struct {
	metrics, logFormat, logLevel string
}

func (o *observation) flags(flags *pflag.FlagSet) {
	flags.StringVar(&o.metrics, "metrics", "", "the `ADDR` to serve /metrics, /healthz and /readyz on, in plain HTTP (default: none)")
	flags.StringVar(&o.logFormat, "log-format", "text", "the log's `FORMAT`: text or json")
	flags.StringVar(&o.logLevel, "log-level", "info", "the least `LEVEL` to log: debug, info, warn or error")
}

// running is a server that has started, as it is observed.
type running struct {
	log     *slog.Logger
	ready   func() bool
	metrics []prometheus.Collector
	run     func(context.Context) error
}

// run starts a role and observes it until it stops.
func (o *observation) run(command *cobra.Command, name cluster.Role, cfg *cluster.Config, start func() (role, error)) error {
	return o.serve(command, string(name), cmp.Or(cfg.Advertise, cfg.Listen), func(log *slog.Logger) (running, error) {
		cfg.Log = log
		r, err := start()
		if err != nil {
			return running{}, err
		}
		return running{r.Process().Log, r.Process().Server.Ready, r.Metrics(), r.Run}, nil
	})
}

// serve starts a server and observes it until it stops.
func (o *observation) serve(command *cobra.Command, name, address string, start func(*slog.Logger) (running, error)) error {
	own, err := logs.New(command.ErrOrStderr(), o.logFormat, o.logLevel)
	if err != nil {
		return err
	}
	own = own.With("role", name)
	log := own.With("node", address) // until the process knows its address
	logs.Share(log)
	stopTracing, err := telemetry.StartTracing("vakra-"+name, log)
	if err != nil {
		return work(err)
	}
	defer stopTracing()
	var port *telemetry.Port
	if o.metrics != "" {
		if port, err = telemetry.OpenPort(o.metrics, name, log); err != nil {
			return work(err)
		}
		defer port.Close()
	}
	if err := openfiles.Need(2 * openfiles.ForRole); err != nil {
		return work(err)
	}
	r, err := start(own)
	if err != nil {
		return work(err)
	}
	logs.Share(r.log)
	if port != nil {
		port.Show(r.ready, r.metrics)
		r.log.Info("serving metrics", "address", port.Address())
	}
	go func() { // a role goes on, or whoever can connect to it could end it
		for err := openfiles.Watch(command.Context()); err != nil; err = openfiles.Watch(command.Context()) {
			r.log.Error("out of open files", "error", err)
			_ = await.Sleep(command.Context(), time.Minute)
		}
	}()
	return work(r.run(command.Context()))
}
