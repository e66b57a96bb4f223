package env

import (
	"log/slog"
	"testing"

	"github.com/vakra-cluster/vakra/internal/plan"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// defaults are the settings of the command with no flag but the suite's.
func defaults(at source.Location) Config {
	spec := runspec.Default()
	spec.Agents = []*vakrav1.AgentSpec{runspec.DefaultAgent("remote")}
	return Config{Request: plan.Request{Spec: spec}, Location: at, MaxEpisodes: DefaultMaxEpisodes, Log: slog.New(slog.DiscardHandler)}
}
