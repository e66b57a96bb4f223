package rpc

import (
	"strings"

	"github.com/vakra-cluster/vakra/internal/rpc/auth"
)

// rule says who serves a gRPC method, and who may call it.
type rule struct {
	server  auth.Identity // empty if every role does
	callers who
	open    bool // to strangers too
}

type who = []auth.Identity

// rules is the whole policy of the roles' ports: what is not here is refused. A row
// names a method, or a service whose methods are all alike. No row names an agent,
// which has a port of its own.
var rules = map[string]rule{
	// A standby passes these on under its own certificate, once it has let the caller in.
	"vakra.v1.RunService":                     {server: auth.Coordinator, callers: who{auth.Operator, auth.Coordinator}},
	"vakra.v1.SuiteService":                   {server: auth.Coordinator, callers: who{auth.Operator, auth.Coordinator}},
	"vakra.v1.ChunkService/FindMissingChunks": {server: auth.Coordinator, callers: who{auth.Operator, auth.Coordinator}},

	"vakra.v1.ChunkService/PushChunks":  {server: auth.Coordinator, callers: who{auth.Operator}},
	"vakra.v1.ChunkService/FetchChunks": {server: auth.Coordinator, callers: who{auth.Executor, auth.Operator}},

	"vakra.v1.WorkService/ClaimEpisodes": {server: auth.Coordinator, callers: who{auth.Gateway}},
	"vakra.v1.WorkService/ReleaseClaim":  {server: auth.Coordinator, callers: who{auth.Gateway}},
	"vakra.v1.WorkService/ChargeRun":     {server: auth.Coordinator, callers: who{auth.Gateway}},
	"vakra.v1.WorkService/BeginEpisode":  {server: auth.Coordinator, callers: who{auth.Executor}},
	"vakra.v1.WorkService/EndEpisode":    {server: auth.Coordinator, callers: who{auth.Executor}},
	"vakra.v1.WorkService/CommitResult":  {server: auth.Coordinator, callers: who{auth.Executor}},

	"vakra.v1.ExecutorService/Play": {server: auth.Executor, callers: who{auth.Gateway}},

	"vakra.v1.GatewayService/Probe":    {server: auth.Gateway, callers: who{auth.Coordinator, auth.Gateway}},
	"vakra.v1.GatewayService/Judge":    {server: auth.Gateway, callers: who{auth.Coordinator}},
	"vakra.v1.GatewayService/Embed":    {server: auth.Gateway, callers: who{auth.Executor, auth.Gateway}},
	"vakra.v1.GatewayService/Complete": {server: auth.Gateway, callers: who{auth.Gateway}},

	"grpc.health.v1.Health":                    {open: true},
	"grpc.reflection.v1.ServerReflection":      {callers: who{auth.Operator}},
	"grpc.reflection.v1alpha.ServerReflection": {callers: who{auth.Operator}},
}

// ruleFor takes a method as gRPC names it: /package.Service/Method.
func ruleFor(method string) (rule, bool) {
	name := strings.TrimPrefix(method, "/")
	if r, ok := rules[name]; ok {
		return r, true
	}
	service, _, _ := strings.Cut(name, "/")
	r, ok := rules[service]
	return r, ok
}
