// Package writer lets a build call a model through a gateway in this process, so that
// it has the providers, keys, limits and retries of a run.
package writer

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/vakra-cluster/vakra/agentgw/calls"
	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/embedded"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/runspec"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// callLimit is how long the model may take for one text.
const callLimit = 2 * time.Minute

// Model is a writer. It can be called only during [Model.Serve].
type Model struct {
	// Model is PROVIDER/NAME, and Config the file of endpoints, if any.
	Model, Config string
	// CacheDir keeps the replies, so that the same server, text and Seed give the same wording again.
	CacheDir string
	Seed     int64

	gateway vakrav1.GatewayServiceClient
	server  [sha256.Size]byte
}

// Name is PROVIDER/NAME.
func (m *Model) Name() string { return m.Model }

// Serve runs a gateway for as long as use does.
func (m *Model) Serve(use func() error) error {
	dir, err := os.MkdirTemp("", "vakra-writer-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	cfg := embedded.Config{Dir: dir, Archive: filepath.Join(dir, "archive"), Endpoints: endpoints.Source{Path: m.Config, Shared: true}}
	if catalog, err := endpoints.Open(cfg.Endpoints); err == nil { // the gateway and its probe report what is wrong
		if settings, err := catalog.Resolve(m.Model, endpoints.Chat); err == nil {
			m.server = settings.Identity
		}
	}
	if m.CacheDir != "" {
		cfg.CacheDir = filepath.Join(m.CacheDir, "writer")
	}
	return embedded.Run(cfg, func(_ context.Context, at embedded.Addresses) error {
		conn, err := rpc.Dial(at.Gateway)
		if err != nil {
			return err
		}
		defer conn.Close()
		m.gateway = vakrav1.NewGatewayServiceClient(conn)
		return use()
	})
}

// Probe makes one small call.
func (m *Model) Probe(ctx context.Context) error {
	var reply *vakrav1.ProbeResponse
	err := rpc.Retry(ctx, func() (err error) {
		reply, err = m.gateway.Probe(ctx, &vakrav1.ProbeRequest{Subject: &vakrav1.ProbeRequest_Judge{Judge: &vakrav1.JudgeSpec{Name: m.Model, Model: m.Model}}})
		return err
	})
	switch {
	case err != nil:
		return fmt.Errorf("--writer: %s", rpc.Reason(err))
	case reply.GetNotReady() != "":
		return fmt.Errorf("--writer: %s", reply.GetNotReady())
	}
	return nil
}

// Rewrite returns "" if the model refuses the text, or does not finish it.
func (m *Model) Rewrite(ctx context.Context, instructions, text string) (string, error) {
	req := &vakrav1.CompleteRequest{Model: m.Model, Sampling: runspec.DefaultSampling(), Limit: durationpb.New(callLimit), Messages: []*vakrav1.Message{
		{Role: vakrav1.Role_ROLE_SYSTEM, Content: instructions}, {Role: vakrav1.Role_ROLE_USER, Content: text},
	}}
	key, err := calls.Digest(fmt.Sprint("writer ", m.Seed, m.server), req)
	if err != nil {
		return "", err
	}
	req.ReplyKey = key
	response, err := m.gateway.Complete(ctx, req)
	reply, err := calls.Unpack(m.Model, response, err)
	if fault, ok := errors.AsType[*model.Error](err); ok && (fault.Kind == model.Rejected || fault.Kind == model.ContextOverflow || fault.Kind == model.Filtered) {
		return "", nil
	} else if err != nil || reply.Message.GetCut() != "" {
		return "", err
	}
	return model.WithoutThoughts(reply.Message.GetContent()), nil
}
