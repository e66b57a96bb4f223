package openai

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"regexp"
	"slices"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// tooLongWords are what embedding servers say besides the wordings of chat servers. llama.cpp
// sends the first with a 500.
var tooLongWords = regexp.MustCompile(`(?i)too large to process|too big compared to KV|must have less than \d+|maximum input length|max_tokens_per_request`)

// Embed implements [model.Embedder].
func (c *Client) Embed(ctx context.Context, texts []string) ([][]float32, *vakrav1.Usage, error) {
	body, _ := wire.Body{"model": c.Model, "input": texts, "encoding_format": "float"}.Encode("") // strings always encode
	response, err := c.server().Post(ctx, "embeddings", body)
	if err != nil {
		return nil, nil, err
	}
	var usage *vakrav1.Usage
	if response.Status == http.StatusOK {
		var counted struct{ Usage json.RawMessage }
		_ = json.Unmarshal(response.Body, &counted) // vectors are good without their counts
		usage = decodeUsage(counted.Usage)
		var vectors [][]float32
		if vectors, err = decodeVectors(response.Body, len(texts)); err == nil {
			return vectors, usage, nil
		}
	}
	fault := c.server().Refused(response, err)
	fault.Usage = usage
	switch {
	case response.Status == http.StatusNotImplemented:
		fault.Kind = model.Misconfigured // a chat server, started without embeddings
	case tooLongWords.Match(response.Body), fault.Kind == model.Passing && wire.Refusal(string(response.Body)) == model.ContextOverflow:
		fault.Kind = model.ContextOverflow
	case fault.Kind == model.BadToolCall:
		fault.Kind = model.Rejected // the body quotes a text
	}
	return nil, nil, fault
}

type embeddingItem struct {
	Index     int             `json:"index"`
	Embedding json.RawMessage `json:"embedding"`
}

// decodeVectors reads n vectors of one length, in the order of their indexes.
func decodeVectors(body []byte, n int) ([][]float32, error) {
	var reply struct {
		Data []embeddingItem `json:"data"`
	}
	if json.Unmarshal(body, &reply) != nil && json.Unmarshal(body, &reply.Data) != nil {
		return nil, errors.New("the reply is not a list of embeddings")
	}
	if len(reply.Data) != n {
		return nil, fmt.Errorf("the reply has %d embeddings for %d texts", len(reply.Data), n)
	}
	// Some servers leave the indexes out, or make them all 0.
	numbered := slices.ContainsFunc(reply.Data, func(item embeddingItem) bool { return item.Index != 0 })
	vectors, width := make([][]float32, n), 0
	for i, item := range reply.Data {
		if numbered {
			i = item.Index
		}
		if i < 0 || i >= n || vectors[i] != nil {
			return nil, fmt.Errorf("the reply has a repeated or impossible index, %d", i)
		}
		vector := decodeVector(item.Embedding)
		if len(vector) == 0 || width != 0 && len(vector) != width {
			return nil, fmt.Errorf("embedding %d is not a list of finite numbers as long as the others", i)
		}
		vectors[i], width = vector, len(vector)
	}
	return vectors, nil
}

// decodeVector reads a list of numbers, a list of one such list, or the base64
// that some servers send unasked. It returns nil for anything else.
func decodeVector(raw json.RawMessage) []float32 {
	var encoded string
	if bytes.HasPrefix(raw, []byte(`"`)) && json.Unmarshal(raw, &encoded) == nil {
		return decodeBase64(encoded)
	}
	if bytes.Contains(raw, []byte("null")) {
		return nil // how NaN is written, which would be read as 0
	}
	var vector []float32
	if json.Unmarshal(raw, &vector) == nil {
		return vector
	}
	var rows [][]float32
	if json.Unmarshal(raw, &rows) == nil && len(rows) == 1 {
		return rows[0]
	}
	return nil
}

func decodeBase64(encoded string) []float32 {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(data)%4 != 0 {
		return nil
	}
	var vector []float32
	for word := range slices.Chunk(data, 4) {
		x := math.Float32frombits(binary.LittleEndian.Uint32(word))
		if math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) {
			return nil
		}
		vector = append(vector, x)
	}
	return vector
}
