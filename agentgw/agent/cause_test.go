package agent

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/model"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

type failsAs model.Kind

func (k failsAs) Complete(context.Context, *model.Request, time.Duration) (*model.Reply, time.Duration, error) {
	return nil, 0, &model.Error{Kind: model.Kind(k), Message: "why"}
}

func TestCause(t *testing.T) {
	play := func(kind model.Kind) error {
		_, err := React{Model: failsAs(kind), Timeout: time.Minute}.Play(t.Context(), &Episode{Tools: NewTools("", nil)})
		return err
	}
	for name, tc := range map[string]struct {
		err  error
		want vakrav1.HoleCause
	}{
		"a filter is set apart":       {play(model.Filtered), vakrav1.HoleCause_HOLE_CAUSE_CONTENT_FILTER},
		"an outage is ordinary":       {play(model.Unavailable), vakrav1.HoleCause_HOLE_CAUSE_UNSPECIFIED},
		"an agent cannot claim one":   {fmt.Errorf("%w: content_filter", ErrReported), vakrav1.HoleCause_HOLE_CAUSE_REPORTED},
		"a process that went away":    {fmt.Errorf("%w: its stream closed", ErrLeft), vakrav1.HoleCause_HOLE_CAUSE_AGENT_LEFT},
		"a fault of ours is ordinary": {errors.New("executor lost"), vakrav1.HoleCause_HOLE_CAUSE_UNSPECIFIED},
	} {
		if got := Cause(tc.err); tc.err == nil || got != tc.want {
			t.Errorf("%s: Cause(%v) = %v; want %v", name, tc.err, got, tc.want)
		}
	}
}
