package calls

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/vakra-cluster/vakra/agentgw/broker"
	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/agentgw/model"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/replycache"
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

type blankModel struct{ narrowModel }

func (m *blankModel) Complete(context.Context, *model.Request) (*model.Reply, error) {
	m.heard = append(m.heard, "")
	return &model.Reply{Message: &vakrav1.Message{}}, nil
}

func TestABlankReplyIsNeverReplayed(t *testing.T) {
	m := &blankModel{}
	m.settings = &endpoints.Model{Replicas: []model.Provider{m}}
	replies, err := replycache.Open(t.TempDir(), 1<<28)
	if err != nil {
		t.Fatal(err)
	}
	defer replies.Close()
	r := &Router{Broker: broker.New(broker.Config{Models: m}), Replies: replies}
	defer r.Broker.Close()
	for range 2 {
		before := len(m.heard)
		got, err := r.serve(t.Context(), &vakrav1.CompleteRequest{Model: "test/m", ReplyKey: "k", Limit: durationpb.New(time.Minute)})
		if err != nil || got.GetReplayed() || len(m.heard) == before {
			t.Errorf("serve = %v, %v; want the model asked", got, err)
		}
	}
}

func TestCallersThatAskTogetherPayInTurnUntilAReplyIsKept(t *testing.T) {
	replies, err := replycache.Open(t.TempDir(), 1<<28)
	if err != nil {
		t.Fatal(err)
	}
	defer replies.Close()
	r := &Router{Replies: replies}
	var paid atomic.Int32
	pay := func() (*vakrav1.CompleteResponse, error) {
		runtime.Gosched()
		return &vakrav1.CompleteResponse{Outcome: &vakrav1.CompleteResponse_Reply{Reply: &vakrav1.Message{Content: fmt.Sprint(paid.Add(1))}}}, nil
	}
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			if got, err := r.Cached(t.Context(), "k", pay, func(m *vakrav1.Message) bool { return m.GetContent() == "2" }); got.GetReply() == nil {
				t.Errorf("Cached = %v, %v", got, err)
			}
		})
	}
	if callers.Wait(); paid.Load() != 2 {
		t.Errorf("paid %d times; want once in vain, and once for the reply that is kept", paid.Load())
	}
}
