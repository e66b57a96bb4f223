package audit

import (
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builtin"
	"github.com/vakra-cluster/vakra/internal/tools/toolbox"
)

func TestAFindingThatRowsShareIsCountedOnce(t *testing.T) {
	var parts []*part
	for _, capability := range []int{2, 3} {
		p := &part{Group: Group{Capability: capability, Domain: "zoo", Tasks: 1}}
		for range 2 {
			p.find(Finding{Kind: MalformedFile, Detail: "zoo.sql is cut short"})
		}
		parts = append(parts, p)
	}
	r := gather("mine", parts)
	if len(r.Findings) != 1 || r.Groups[0].Findings != 1 || r.Groups[1].Findings != 0 {
		t.Errorf("gather = %+v; want one finding, counted in the first row", r)
	}
}

// firstPolicyUnread is a suite whose first task has a policy that nobody can read.
type firstPolicyUnread struct{ suite.Source }

func (s firstPolicyUnread) Tasks(domain string, capability int) ([]suite.Task, error) {
	tasks, err := s.Source.Tasks(domain, capability)
	if err != nil {
		return nil, err
	}
	first := tasks[0]
	first.Policy, first.Rule = "Be brief.", suite.UnknownRule
	return []suite.Task{first, tasks[1]}, nil
}

func TestATaskWithAFindingIsNotSound(t *testing.T) {
	src, err := builtin.Open()
	if err != nil {
		t.Fatal(err)
	}
	host, err := toolbox.NewHost(toolbox.HostConfig{})
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close()
	p := &part{src: firstPolicyUnread{src}, host: host, Group: Group{Capability: suite.MultiTurn, Domain: src.Domains()[0]}}
	if err := p.audit(t.Context()); err != nil || len(p.findings) != 1 || p.findings[0].Kind != UnreadablePolicy || p.Sound != 1 {
		t.Errorf("%d of 2 tasks are sound, with %+v and the error %v; want the policy's finding, and 1", p.Sound, p.findings, err)
	}
}
