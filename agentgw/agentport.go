package agentgw

import (
	"context"
	"errors"
	"net"
	"path"
	"strconv"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/agentgw/remote"
	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	"github.com/vakra-cluster/vakra/internal/text/secret"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// agentPort is where remote agents are served.
type agentPort struct {
	listener net.Listener
	server   *remote.Server
}

func (g *Gateway) listenForAgents(cfg Config) error {
	if cfg.AgentListen == "" {
		return nil
	}
	s, log := cfg.Security, g.process.Log
	// Agents show tokens, never certificates, so no authority is needed here.
	files, flags := s.AgentTLS, "--agent-tls"
	if own := (auth.Files{Cert: s.TLS.Cert, Key: s.TLS.Key}); files == (auth.Files{}) && own != files {
		files, flags = own, "--tls"
	}
	server := remote.NewServer(backend{g}, log)
	server.Key = cfg.AgentKey
	secret.Remember("agents' port", string(cfg.AgentKey))
	listener, err := server.Listen(remote.Port{Address: cfg.AgentListen, Flag: "--agent-listen", TLS: files, TLSFlags: flags, Tokens: s.Tokens, Insecure: cfg.Insecure})
	if err != nil {
		return err
	}
	g.agents, g.process.AgentAddress = &agentPort{listener, server}, reachedAt(listener.Addr().(*net.TCPAddr), g.process.Address())
	g.onClose(func() { _ = listener.Close() }) // already closed if it was served
	return nil
}

// reachedAt gives a port that listens on every address the host that the gateway advertises.
func reachedAt(port *net.TCPAddr, advertised string) string {
	if host, _, err := net.SplitHostPort(advertised); err == nil && port.IP.IsUnspecified() {
		return net.JoinHostPort(host, strconv.Itoa(port.Port))
	}
	return port.String()
}

// AgentAddress is where remote agents connect, or "" if they cannot. It holds the
// port's key, if there is one, so it is not for the log.
func (g *Gateway) AgentAddress() string {
	if g.agents == nil {
		return ""
	}
	return path.Join(g.agents.listener.Addr().String(), string(g.agents.server.Key))
}

func (g *Gateway) serveAgents(ctx context.Context) error {
	g.process.Log.Info("serving remote agents", "address", g.agents.listener.Addr().String())
	return g.agents.server.Serve(ctx, g.agents.listener)
}

// backend is the gateway as remote agents use it.
type backend struct{ *Gateway }

func (b backend) Claim(ctx context.Context, queue, run string) (*vakrav1.Claim, bool, error) {
	if queue == "" {
		// An empty queue would ask for the gateway's own agents, gold among them.
		return nil, false, errors.New("the agent's name is empty")
	}
	reply, err := b.claim(ctx, &vakrav1.ClaimEpisodesRequest{Room: 1, RemoteQueue: queue, Run: run})
	if claims := reply.GetClaims(); len(claims) > 0 {
		return claims[0], false, nil
	}
	return nil, reply.GetFinished(), err
}

func (b backend) Play(claim *vakrav1.Claim, player agent.Agent) error {
	return b.attempt(claim, player)
}

func (b backend) Model(claim *vakrav1.Claim, name string) agent.Model {
	return b.router.Model(claim, name)
}

func (b backend) Embed(ctx context.Context, claim *vakrav1.Claim, name string, texts []string) ([][]float32, *vakrav1.Usage, error) {
	vectors, cost, err := b.embed(ctx, &vakrav1.EmbedRequest{Model: name, Texts: texts, Account: claim.GetAccount()})
	usage := &vakrav1.Usage{ModelCalls: 1, CostNanos: cost}
	if _, price, _ := b.router.Catalog.Terms(name); price == nil {
		usage.UnpricedCalls = 1
	}
	return vectors, usage, err
}

func (b backend) HasProvider(name string) bool { return b.router.Catalog.HasProvider(name) }

func (b backend) Models() []string { return b.router.Catalog.Named() }

func (b backend) Shortlist(ctx context.Context, claim *vakrav1.Claim, task *agent.Episode) ([]*vakrav1.Tool, error) {
	spec := claim.GetAgent().GetRemote()
	return task.Tools.Shortlist(ctx, task.Briefing.GetQuery(), topK(b.router.Catalog, spec), b.toolEmbedder(claim, spec))
}
