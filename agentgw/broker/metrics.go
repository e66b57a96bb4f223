package broker

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/telemetry"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

var (
	requests = telemetry.Counter("vakra_model_requests_total", "Requests sent to a model's server, retries and probes included.", "model", "outcome")
	latency  = telemetry.Histogram("vakra_model_request_duration_seconds", "How long a model took over a request that it answered.", "model")
	tokens   = telemetry.Counter("vakra_model_tokens_total", "Tokens that a model's server reported.", "model", "direction")
	cost     = telemetry.Counter("vakra_model_cost_usd_total", "US dollars, at the prices in the gateway's config.", "model")

	names telemetry.Names
)

// Label is a model's name in metrics. A remote agent can make up any number of names.
func Label(name string) string { return names.Label(name) }

// count records one request, which was sent with ctx.
func (e *Endpoint) count(ctx context.Context, took time.Duration, usage *vakrav1.Usage, err error) {
	name, outcome := Label(e.name), model.Class(err)
	if err != nil && errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		outcome = model.KindNames[model.OutOfTime]
	} else if err != nil && ctx.Err() != nil {
		outcome = model.Class(ctx.Err())
	}
	if requests.WithLabelValues(name, outcome).Inc(); err == nil {
		latency.WithLabelValues(name).Observe(took.Seconds())
	} else if usage == nil {
		return
	}
	// A counter panics at a negative number, and these are the server's.
	tokens.WithLabelValues(name, "input").Add(float64(max(0, usage.GetInputTokens())))
	tokens.WithLabelValues(name, "output").Add(float64(max(0, usage.GetOutputTokens())))
	cost.WithLabelValues(name).Add(float64(max(0, usage.GetCostNanos())) / 1e9)
}

// Metrics returns the metrics of the models that this broker has called.
func (b *Broker) Metrics() []prometheus.Collector {
	return []prometheus.Collector{
		requests, latency, tokens, cost,
		b.gauge("vakra_model_requests_in_flight", "Requests that a model's server has not answered yet.",
			func(e *Endpoint) float64 { return float64(e.limits.InFlight()) }),
		b.gauge("vakra_model_concurrency_limit", "The most requests in flight, as configured or as the server has shown; +Inf if there is no limit.",
			func(e *Endpoint) float64 { return min(math.Floor(e.limits.Concurrency()), slotsOf(e.replicas)) }),
		b.gauge("vakra_model_paused", "1 if the model was given up on, and has not answered since.",
			func(e *Endpoint) float64 {
				return telemetry.Flag(e.givenUp != nil && e.answered.Before(e.givenUpUntil.Add(-pauseLasts)))
			}),
	}
}

// gauge calls read with each endpoint's lock held. Endpoints that share a label add up.
func (b *Broker) gauge(name, help string, read func(*Endpoint) float64) prometheus.Collector {
	return telemetry.Gauge(name, help, []string{"model"}, func(report telemetry.Report) {
		b.mu.Lock()
		all := slices.Collect(maps.Values(b.endpoints))
		b.mu.Unlock()
		sums := map[string]float64{}
		for _, e := range all {
			e.mu.Lock()
			sums[Label(e.name)] += read(e)
			e.mu.Unlock()
		}
		for label, sum := range sums {
			report(sum, label)
		}
	})
}
