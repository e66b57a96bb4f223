package executor

import (
	"context"
	"fmt"
	"time"

	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/machine/awake"
	"github.com/vakra-cluster/vakra/internal/rpc"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// gatewayWait is how long a search goes on asking while no gateway answers.
const gatewayWait = 30 * time.Second

// embedder gets vectors from a gateway, since only gateways know providers.
type embedder struct {
	gateways *cluster.Pool
}

// accountKey finds who pays in a search's context. An index is shared by runs, so it
// cannot hold an account itself.
type accountKey struct{}

// Embed implements [search.Embedder].
func (e embedder) Embed(ctx context.Context, model string, texts []string) ([][]float32, error) {
	patience, cancel := awake.WithTimeout(ctx, gatewayWait)
	defer cancel()
	account, _ := ctx.Value(accountKey{}).(*vakrav1.Account)
	var reply *vakrav1.EmbedResponse
	err := rpc.Retry(patience, func() error {
		conn, err := e.gateways.Any(cluster.Gateway)
		if err == nil {
			reply, err = vakrav1.NewGatewayServiceClient(conn).Embed(ctx, &vakrav1.EmbedRequest{Model: model, Texts: texts, Account: account})
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("embed: %s", rpc.Reason(err))
	}
	vectors := make([][]float32, len(reply.GetVectors()))
	for i, vector := range reply.GetVectors() {
		vectors[i] = vector.GetValues()
	}
	return vectors, nil
}
