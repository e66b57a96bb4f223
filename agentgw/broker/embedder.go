package broker

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/broker/throttle"
	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/agentgw/model"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	// EmbedBatch is the most texts to give [Embedder.Embed]. It is the default
	// limit of Text Embeddings Inference, the lowest among common servers.
	EmbedBatch = 32
	// Canary is the text of an embedder's probes. Kept vectors are found by its
	// vector, so changing it forgets them all.
	Canary = "This text tests the model. In 1987, a naïve heron sold 42 violins to the harbour's football club; why did SELECT count(*) return nothing?"

	// embedsAtOnce keeps a collection from filling the queue of a small server.
	embedsAtOnce = 8
	// embedLimit allows for that many batches of long texts on a CPU.
	embedLimit = 10 * time.Minute
	// maxTextBytes is beyond the window of any common embedding model.
	maxTextBytes = 256 << 10
	// cutPrecision is the share, as a divisor, by which a cut text may be shorter than it could be.
	cutPrecision = 64
)

// Embedder is one embedding model. It waits and retries as an [Endpoint] does,
// and is safe for concurrent use.
type Embedder struct{ endpoint *Endpoint }

// Embedder returns the way to an embedding model named PROVIDER/NAME. An error
// is of kind [model.Misconfigured].
func (b *Broker) Embedder(name string) (*Embedder, error) {
	e, err := b.endpoint(endpointKey{name, endpoints.Embedding})
	if err != nil {
		return nil, err
	}
	return &Embedder{e}, nil
}

// Probe is [Endpoint.Probe] for an embedding model.
func (e *Embedder) Probe(ctx context.Context, meter model.Meter) (notReady string, err error) {
	e.endpoint.freshStart()
	t, err := e.endpoint.once(ctx, embedCall(nil, meter, nil).probe(), greetingLimit)
	return e.endpoint.greeted(ctx, t, err)
}

// embedCall embeds texts into vectors.
func embedCall(texts []string, meter model.Meter, vectors *[][]float32) call {
	request := call{size: throttle.Size{MaxOutput: 1}, meter: meter, allowance: embedLimit}
	for _, text := range texts {
		request.size.Bytes += len(text)
	}
	request.probe = func() call { return asProbe(embedCall([]string{Canary}, meter, new([][]float32))) }
	request.send = func(ctx context.Context, server model.Provider) (usage *vakrav1.Usage, err error) {
		if *vectors, usage, err = server.(model.Embedder).Embed(ctx, texts); err != nil {
			return nil, err
		}
		return estimate(usage, request.size.Bytes, 0), nil
	}
	return request
}

// Embed returns a vector for each text. A text too long for the model gets the
// vector of its beginning. Errors are as for [Endpoint.Complete]. meter may be nil.
func (e *Embedder) Embed(ctx context.Context, meter model.Meter, texts []string) ([][]float32, error) {
	if err := e.endpoint.batches.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer e.endpoint.batches.Release(1)
	return e.divide(ctx, meter, texts)
}

// divide halves a batch that is refused, since servers limit its count and its
// size in many wordings, and none says reliably which text is too long.
func (e *Embedder) divide(ctx context.Context, meter model.Meter, texts []string) ([][]float32, error) {
	vectors, err := e.send(ctx, meter, texts, maxTextBytes)
	switch {
	case len(texts) == 1 && isKind(err, model.ContextOverflow):
		return e.cut(ctx, meter, texts[0], err)
	case len(texts) > 1 && isKind(err, model.ContextOverflow, model.Rejected):
		first, err := e.divide(ctx, meter, texts[:len(texts)/2])
		if err != nil {
			return nil, err
		}
		second, err := e.divide(ctx, meter, texts[len(texts)/2:])
		if err != nil {
			return nil, err
		}
		return slices.Concat(first, second), nil
	}
	return vectors, err
}

// cut bisects for the longest beginning that the model takes. We do not have its tokenizer.
func (e *Embedder) cut(ctx context.Context, meter model.Meter, text string, refusal error) ([][]float32, error) {
	var best [][]float32
	for fits, fails := 0, min(len(text), maxTextBytes); fails-fits > max(1, fits/cutPrecision); {
		size := (fits + fails) / 2
		switch vectors, err := e.send(ctx, meter, []string{text}, size); {
		case err == nil:
			best, fits = vectors, size
		case isKind(err, model.ContextOverflow):
			fails = size
		default:
			return nil, err
		}
	}
	if best == nil {
		return nil, refusal
	}
	return best, nil
}

// send embeds the first size bytes of each text.
func (e *Embedder) send(ctx context.Context, meter model.Meter, texts []string, size int) (vectors [][]float32, err error) {
	sent := make([]string, len(texts))
	for i, text := range texts {
		if sent[i] = strings.ToValidUTF8(text[:min(len(text), size)], ""); strings.TrimSpace(sent[i]) == "" {
			sent[i] = "." // servers refuse an empty text, and an agent may ask one
		}
	}
	_, err = e.endpoint.persist(ctx, embedLimit, embedCall(sent, meter, &vectors))
	return vectors, err
}

func isKind(err error, kinds ...model.Kind) bool {
	fault, ok := errors.AsType[*model.Error](err)
	return ok && slices.Contains(kinds, fault.Kind)
}
