package config

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/internal/results/outdir"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/suite/bundle"
)

const mostVotes = 15

var errRulesVote = errors.New("--judge-votes needs a model as --judge; the rules always give the same verdict")

func (o *Options) checkCluster() error {
	if o.Cluster == "" && o.Detach {
		return o.blame("detach", errors.New("--detach needs --cluster, since an embedded cluster ends with its command"))
	}
	if o.Cluster == "" && o.Gateway != "" {
		return o.blame("gateway", errors.New("--gateway needs --cluster; the embedded cluster's own address is --agent-listen"))
	}
	if o.Cluster == "" {
		return nil
	}
	if at, ok := o.places[endpoints.Section]; ok {
		return at.Errorf("endpoints sets up the embedded gateway, so it cannot go with %s; move it to the file that the cluster's gateways get as --config", o.ClusterSource())
	}
	for _, flag := range []string{"executors", "patience", "mcp", "agent-listen", "agent-tls-cert", "agent-tls-key", "tokens"} {
		if o.given(flag) {
			return o.blame(flag, fmt.Errorf("--%s sets up the embedded cluster, so it cannot go with %s", flag, o.ClusterSource()))
		}
	}
	return nil
}

// checkPushed refuses flags that cannot go with --suite cluster:NAME.
func (o *Options) checkPushed() error {
	name, version, pushed := o.Pushed()
	if !pushed {
		return nil
	}
	err := bundle.CheckSuiteName(name)
	switch {
	case err != nil:
	case o.Cluster == "":
		err = fmt.Errorf("--suite %s names a pushed suite, so it needs --cluster", o.Suite)
	case o.Data != "" || o.Split != "":
		err = fmt.Errorf("--data and --split were settled when %s was pushed; leave them out, or push another split under another name", o.Suite)
	case version != "":
		err = bundle.CheckSuiteVersion(version)
	}
	return o.blame("suite", err)
}

func (o *Options) checkNumbers() error {
	const mostExecutors = 256
	switch executors := o.Embedded.Executors; {
	case o.Limit < 0 || o.Limit > runspec.Most:
		return o.blame("limit", fmt.Errorf("--limit is %d; want 0 to %d", o.Limit, runspec.Most))
	case executors < 1 || executors > mostExecutors:
		return o.blame("executors", fmt.Errorf("--executors is %d; want 1 to %d", executors, mostExecutors))
	case o.given("patience") && o.Embedded.Patience <= 0:
		return o.blame("patience", errors.New("--patience must be positive, such as 300s"))
	}
	return o.blame("capability", o.Check())
}

func (o *Options) checkNames() error {
	if err := outdir.Check(o.Out); err != nil || o.Name == "" {
		return o.blame("out", err)
	}
	return o.blame("name", runspec.CheckName(o.Name))
}

func (o *Options) checkJudge() error {
	if o.JudgeVotes < 1 || o.JudgeVotes > mostVotes || o.JudgeVotes%2 == 0 {
		return o.blame("judge-votes", fmt.Errorf("--judge-votes is %d; want an odd number from 1 to %d, so that there is always a majority", o.JudgeVotes, mostVotes))
	}
	// Without --judge, a rejudging or a repair has the run's own, which is not known yet.
	if o.JudgeVotes > 1 && (o.Judge == score.RulesName || o.Judge == "" && !o.Rejudging && o.Repair == "") {
		return o.blame("judge-votes", errRulesVote)
	}
	return nil
}

// checkModels refuses a model that no gateway could find. It needs neither keys nor
// servers, and knows only the form of a name where the gateways are outside.
func (o *Options) checkModels() error {
	catalog, err := endpoints.Open(o.Embedded.Endpoints) // it makes no connection, so there is none to close
	if err != nil {
		return err
	}
	o.ProviderVariables = catalog.Variables()
	o.Prices = func(model string) (*endpoints.Price, error) { return nil, endpoints.CheckName(model) }
	if o.Cluster == "" {
		o.Prices = func(model string) (*endpoints.Price, error) {
			_, price, err := catalog.Terms(model)
			return price, cmp.Or(endpoints.CheckName(model), err)
		}
	}
	shared := runspec.DefaultAgent("react")
	if err := o.flagged().apply(shared); err != nil {
		return err
	}
	for _, m := range []struct{ flag, what, name string }{
		{"embedder", "--embedder", o.Spec.GetEmbedder()},
		{"tool-embedder", "--tool-embedder", shared.GetReact().GetToolEmbedder()},
		{"agent-model", "--agent-model", o.AgentModel},
		{"judge", "--judge takes rules or a model", o.Judge},
	} {
		if _, err := o.Prices(m.name); err != nil && m.name != "" && (m.flag != "judge" || m.name != score.RulesName) {
			return o.blame(m.flag, fmt.Errorf("%s: %w", m.what, err))
		}
	}
	return nil
}
