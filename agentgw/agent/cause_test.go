package agent

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/model"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

type failsAs model.Kind

func (k failsAs) Complete(context.Context, *model.Request, time.Duration) (*model.Reply, time.Duration, error) {
	return nil, 0, fmt.Errorf("call: %w", &model.Error{Kind: model.Kind(k), Message: "why"})
}

func TestWhatAModelsErrorMakesOfAnEpisode(t *testing.T) {
	for name, tc := range map[string]struct {
		kind   model.Kind
		status vakrav1.Status
		cause  vakrav1.HoleCause
	}{
		"a cut reply is scored":         {kind: model.OutputLimit, status: vakrav1.Status_STATUS_OUTPUT_LIMIT},
		"a filter is a hole set apart":  {kind: model.Filtered, cause: vakrav1.HoleCause_HOLE_CAUSE_CONTENT_FILTER},
		"an outage is an ordinary hole": {kind: model.Unavailable},
	} {
		t.Run(name, func(t *testing.T) {
			ending, err := React{Model: failsAs(tc.kind), Timeout: time.Minute}.Play(t.Context(), &Episode{Tools: NewTools("", nil)})
			if ending.GetStatus() != tc.status || (err == nil) != (ending.GetError() == "why") || Cause(err) != tc.cause {
				t.Errorf("Play = %v, %v, with the cause %v", ending, err, Cause(err))
			}
		})
	}
}
