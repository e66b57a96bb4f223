package executor

import (
	"bytes"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/testkit/roletest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const answered = vakrav1.Status_STATUS_ANSWERED

func TestTheBriefingHasTheTaskAndNoGold(t *testing.T) {
	n := newNode(t)
	b := n.open(n.grant()).briefing
	if b.GetQuery() != tasks[0].Query || len(b.GetHistory()) != 1 || len(b.GetTools()) != 2 || b.GetScript() != nil {
		t.Errorf("the briefing is %v", b)
	}
	wire, err := proto.Marshal(b)
	check(t, err)
	if bytes.Contains(wire, []byte(goldAnswer)) || bytes.Contains(wire, []byte("Burkina")) {
		t.Errorf("gold is in the briefing %v", b)
	}
}

func TestToolsCanBeLeftOutOfTheBriefingAndAskedFor(t *testing.T) {
	n := newNode(t)
	whole, a, req := n.open(n.grant()).briefing, n.dial(), opening(n.grant())
	req.GetOpening().ToolsOnRequest = true
	brief, err := a.exchange(req)
	check(t, err)
	listed, err := a.exchange(&vakrav1.PlayRequest{Step: &vakrav1.PlayRequest_ListTools{}})
	check(t, err)
	if b := brief.GetBriefing(); len(b.GetTools()) != 0 || b.GetToolsDigest() != whole.GetToolsDigest() || !proto.Equal(listed.GetToolList(), &vakrav1.ToolList{Tools: whole.GetTools()}) {
		t.Errorf("got %v and then %v; want only the digest, and then the tools of %v", b, listed, whole)
	}
}

func TestAStreamOutOfOrderLeavesNoResult(t *testing.T) {
	n := newNode(t)
	used := n.grant()
	for name, tc := range map[string]struct {
		steps []*vakrav1.PlayRequest
		code  codes.Code
		text  string
	}{
		"the opening comes first":  {[]*vakrav1.PlayRequest{ending(answered)}, codes.InvalidArgument, "one opening"},
		"there is one opening":     {[]*vakrav1.PlayRequest{opening(used), opening(used)}, codes.InvalidArgument, "one opening"},
		"a claim must be live":     {[]*vakrav1.PlayRequest{opening("unknown")}, codes.NotFound, "void"},
		"an ending needs a status": {[]*vakrav1.PlayRequest{opening(n.grant()), ending(0)}, codes.InvalidArgument, "status"},
		"the status must be known": {[]*vakrav1.PlayRequest{opening(n.grant()), ending(99)}, codes.InvalidArgument, "status"},
		"hanging up is no ending":  {[]*vakrav1.PlayRequest{opening(n.grant())}, codes.Unknown, "without ending"},
	} {
		t.Run(name, func(t *testing.T) {
			a := n.dial()
			for _, step := range tc.steps {
				check(t, a.Send(step))
			}
			check(t, a.CloseSend())
			var err error
			for err == nil {
				_, err = a.Recv()
			}
			roletest.WantCode(t, err, tc.code, tc.text)
		})
	}
}

func TestAResultIsSentUntilItIsTakenThoughItsGatewayLeaves(t *testing.T) {
	n := newNode(t)
	a := n.open(n.grant())
	check(t, a.Send(ending(answered)))
	first := <-n.commits
	a.leave()
	first.answer <- status.Error(codes.Unavailable, "not the leader")
	second := <-n.commits
	second.answer <- nil
	if !proto.Equal(first.result, second.result) {
		t.Errorf("sent %v, and then %v", first.result, second.result)
	}
}

func TestARefusedResultIsNotReportedAsCommitted(t *testing.T) {
	n := newNode(t)
	a := n.open(n.grant())
	check(t, a.Send(ending(answered)))
	(<-n.commits).answer <- status.Error(codes.NotFound, "no such episode")
	_, err := a.Recv()
	roletest.WantCode(t, err, codes.Unknown, "commit the result: no such episode")
}

func TestStoppingEndsEpisodesInPlayAndInCommit(t *testing.T) {
	n := newNode(t)
	playing, committing := n.open(n.grant()), n.open(n.grant())
	check(t, committing.Send(ending(answered)))
	<-n.commits // and never answered
	n.stop()
	for _, a := range []*agent{playing, committing} {
		if reply, err := a.Recv(); status.Code(err) == codes.OK {
			t.Errorf("a stopped executor sent %v", reply)
		}
	}
}
