package calls

import (
	"context"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/vakra-cluster/vakra/agentgw/broker"
	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/agentgw/model"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// narrowModel takes one call at a time, and notes what each says.
type narrowModel struct {
	settings *endpoints.Model
	heard    []string
}

func (m *narrowModel) Resolve(string, endpoints.Purpose) (*endpoints.Model, error) {
	return m.settings, nil
}

func (m *narrowModel) Complete(_ context.Context, req *model.Request) (*model.Reply, error) {
	m.heard = append(m.heard, req.Messages[0].GetContent())
	time.Sleep(time.Second) // on synctest's clock
	return &model.Reply{Message: &vakrav1.Message{Content: "OK"}, Usage: &vakrav1.Usage{}}, nil
}

// A forwarded call has nothing but its request, so this holds for those too.
func TestTheOwnerTakesTurnsByTheRunInTheRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := &narrowModel{}
		m.settings = &endpoints.Model{Replicas: []model.Provider{m}, Limits: endpoints.Limits{Concurrency: 1}}
		r := &Router{Broker: broker.New(broker.Config{Models: m})}
		defer r.Broker.Close()
		var callers sync.WaitGroup
		for call := range strings.FieldsSeq("a1 a2 a3 a4 b1 b2") {
			callers.Go(func() {
				if _, err := r.pay(t.Context(), &vakrav1.CompleteRequest{
					Model: "test/m", Messages: []*vakrav1.Message{{Content: call}}, Limit: durationpb.New(time.Minute), Account: &vakrav1.Account{Run: call[:1]},
				}); err != nil {
					t.Error(err)
				}
			})
			synctest.Wait()
		}
		if callers.Wait(); strings.Join(m.heard, " ") != "a1 a2 b1 a3 b2 a4" {
			t.Errorf("the model heard %v; want the runs in turn", m.heard)
		}
	})
}
